#include "backends/cpu/codegen/entry.h"

#include <array>
#include <cstddef>
#include <numeric>
#include <vector>

#include "backends/cpu/codegen/hot_loops.h"
#include "backends/cpu/codegen/positions.h"
#include "backends/cpu/codegen/prefetch.h"
#include "backends/cpu/codegen/streaming.h"
#include "backends/cpu/codegen/wave_builder.h"
#include "backends/cpu/launch/abi.h"
#include "llvm/IR/Module.h"

namespace argot::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Value;

// Keeps a position within a run of packed groups far from overflow.
constexpr uint32_t kMaxRunInvocations = 1 << 30;

class EntryEmitter {
 public:
  EntryEmitter(Kernel& kernel, llvm::Function& entry, llvm::Function& wave, const Regions& regions)
      : kernel_(kernel),
        plan_(kernel.plan()),
        wave_(wave),
        regions_(regions),
        b_(entry, plan_.lanes, kernel.program().architecture.capabilities) {
    kernel.program().lines.MoveTo(b_, kernel.module()[kernel.entry().function].loc);
    context_[kDispatch] = entry.getArg(0);
    context_[kGroupMemory] = entry.getArg(3);
    context_[kFrame] = b_.CreatePtrAdd(entry.getArg(3), b_.getInt64(kernel.group_bytes()));
    context_[kNotes] = b_.Allocate(
        llvm::ArrayType::get(b_.getInt64Ty(), Notes::OfCommon(kernel, regions.common_values)));
    context_[kRunOffset] = context_[kRegion] = b_.getInt32(0);
  }

  void Emit() {
    const Notes notes(b_, context_[kNotes]);
    ResumePrefetching(kernel_, b_, notes, context_[kGroupMemory]);
    for (uint32_t i = 0; i < regions_.common_values; ++i)
      notes.Set(Notes::OfCommon(kernel_, i) + Notes::kNextCommon, b_.getInt64(0));
    if (kernel_.has_outputs()) StartStreaming(b_, context_[kDispatch], notes);
    Value* first = b_.function().getArg(1);
    Value* end = b_.function().getArg(2);
    b_.When(b_.CreateICmpULT(first, end), [&] { ForEachGroup(first, b_.CreateSub(end, first)); });
    SuspendPrefetching(kernel_, b_, notes, context_[kGroupMemory]);
    if (kernel_.has_outputs()) FinishStreaming(b_, context_[kDispatch]);
    b_.CreateRetVoid();
  }

 private:
  using Arguments = std::array<Value*, kRegion + 1>;

  Value* Umin(Value* x, Value* y) { return b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, x, y); }
  Value* Wide(Value* x) { return b_.CreateZExt(x, b_.getInt64Ty()); }
  Value* Narrow(Value* x) { return b_.CreateTrunc(x, b_.getInt32Ty()); }

  Value* CallWave(const Arguments& arguments) {
    MarkTrip(kernel_, b_, {});
    return b_.CreateCall(&wave_, arguments);
  }

  // Divides once, then counts along x and carries into y and z.
  void ForEachGroup(Value* first, Value* count) {
    Value* width = LoadGroupCount(b_, context_[kDispatch], 0);
    Value* height = LoadGroupCount(b_, context_[kDispatch], 1);
    Value* row = b_.CreateUDiv(first, Wide(width));
    const Values initial = {Narrow(b_.CreateURem(first, Wide(width))),
                            Narrow(b_.CreateURem(row, Wide(height))),
                            Narrow(b_.CreateUDiv(row, Wide(height))), count};
    BasicBlock* header = b_.NewBlock();
    BasicBlock* before = b_.CreateBr(header)->getParent();
    b_.Enter(header);
    std::array<llvm::PHINode*, 4> state = {};
    for (size_t i = 0; i < state.size(); ++i) {
      state[i] = b_.CreatePHI(initial[i]->getType(), 2);
      state[i]->addIncoming(initial[i], before);
    }
    const auto [x, y, z, left] = state;
    context_[kGroupY] = y;
    context_[kGroupZ] = z;

    Value* most =
        Umin(b_.CreateSub(width, x), b_.getInt32(kMaxRunInvocations / plan_.group_size[0]));
    Value* run = Narrow(Umin(Wide(most), left));
    if (plan_.packs_groups || plan_.sweeps_rows) {
      ForEachRow([&](Value* first_index) {
        plan_.packs_groups ? RunPackedRow(first_index, x, run) : RunRow(first_index, x, run);
      });
    } else {
      b_.Count(run, 1, [&](Value* i) {
        context_[kGroupX] = b_.CreateAdd(x, i);
        RunGroup();
        PlanNextGroup(kernel_, b_, {b_, context_[kNotes]});
      });
    }

    Value* next_x = b_.CreateAdd(x, run);
    Value* row_ends = b_.CreateICmpEQ(next_x, width);
    Value* next_y = b_.CreateAdd(y, b_.CreateZExt(row_ends, b_.getInt32Ty()));
    Value* plane_ends = b_.CreateICmpEQ(next_y, height);
    const Values next = {b_.CreateSelect(row_ends, b_.getInt32(0), next_x),
                         b_.CreateSelect(plane_ends, b_.getInt32(0), next_y),
                         b_.CreateAdd(z, b_.CreateZExt(plane_ends, b_.getInt32Ty())),
                         b_.CreateSub(left, Wide(run))};
    for (size_t i = 0; i < state.size(); ++i) state[i]->addIncoming(next[i], b_.GetInsertBlock());
    BasicBlock* after = b_.NewBlock();
    b_.ForbidUnrolling(b_.CreateCondBr(b_.CreateIsNotNull(next.back()), header, after));
    b_.Enter(after);
  }

  // The lanes that are below `count` when lane 0 is at `first`.
  Value* MaskBelow(Value* first, Value* count) {
    return b_.CreateICmpSLT(b_.Steps(b_.getInt32Ty()), b_.Splat(b_.CreateSub(count, first)));
  }

  // `body` takes the local_index at which a row of the group starts. Planes go innermost, so that a
  // row's neighbours in the next plane are still in the cache.
  void ForEachRow(absl::FunctionRef<void(Value*)> body) {
    b_.Count(b_.getInt32(plan_.pitch(2)), plan_.pitch(1), [&](Value* row) {
      b_.Count(b_.getInt32(plan_.invocations()), plan_.pitch(2),
               [&](Value* plane) { body(b_.CreateNUWAdd(plane, row)); });
    });
  }

  void RunPackedRow(Value* first_index, Value* first_group, Value* groups) {
    Value* length = b_.CreateMul(groups, b_.getInt32(plan_.group_size[0]));
    b_.Count(length, plan_.lanes, [&](Value* offset) {
      Arguments arguments = context_;
      arguments[kGroupX] = first_group;
      arguments[kFirstIndex] = first_index;
      arguments[kRunOffset] = offset;
      arguments[kMask] = MaskBelow(offset, length);
      CallWave(arguments);
    });
  }

  void RunRow(Value* first_index, Value* first_group, Value* groups) {
    b_.Count(groups, 1, [&](Value* group) {
      b_.Count(b_.getInt32(plan_.group_size[0]), plan_.lanes, [&](Value* offset) {
        Arguments arguments = context_;
        arguments[kGroupX] = b_.CreateAdd(first_group, group);
        arguments[kFirstIndex] = b_.CreateNUWAdd(first_index, offset);
        arguments[kMask] = b_.AllOn();
        CallWave(arguments);
      });
    });
  }

  void ForEachWave(absl::FunctionRef<void(Value*)> body) {
    b_.Count(b_.getInt32(plan_.waves()), 1, body);
  }

  Value* RunWave(Value* wave, Value* region) {
    Arguments arguments = context_;
    arguments[kFirstIndex] = b_.CreateNUWMul(wave, b_.getInt32(plan_.lanes));
    arguments[kMask] = MaskBelow(arguments[kFirstIndex], b_.getInt32(plan_.invocations()));
    arguments[kRegion] = region;
    if (kernel_.has_regions()) {
      Value* offset = b_.CreateMul(Wide(wave), b_.getInt64(kernel_.frame_bytes()));
      arguments[kFrame] = b_.CreatePtrAdd(context_[kFrame], offset);
    }
    return CallWave(arguments);
  }

  // What the waves saved at a barrier is what they restore after it.
  void PassCommonValues() {
    const Notes notes(b_, context_[kNotes]);
    for (uint32_t i = 0; i < regions_.common_values; ++i) {
      const uint32_t word = Notes::OfCommon(kernel_, i);
      notes.Set(word, notes.Get(word + Notes::kNextCommon));
    }
  }

  void RunGroup() {
    if (regions_.count == 1)
      return ForEachWave([&](Value* wave) { RunWave(wave, b_.getInt32(0)); });

    // Each wave waits to run some region, or is done. The earliest such region runs next, for the
    // waves that wait for it, which in a correct kernel are all that have not returned.
    llvm::Type* word = b_.getInt32Ty();
    Value* waiting = b_.Allocate(llvm::ArrayType::get(word, plan_.waves()));
    Value* next = b_.Allocate(word);
    BasicBlock* header = b_.NewBlock();
    BasicBlock* done = b_.NewBlock();
    std::vector<BasicBlock*> starts(regions_.facts.size());
    for (size_t i = 1; i < starts.size(); ++i) starts[i] = b_.NewBlock();

    const auto run_region = [&](Value* region, const Region& facts) {
      const bool is_known = facts.has_every_wave && facts.next &&
                            (facts.next == kDone || regions_.facts[*facts.next].has_every_wave);
      b_.CreateStore(b_.getInt32(kDone), next);
      const auto run = [&](Value* wave) {
        if (is_known || regions_.is_lockstep) {
          b_.CreateStore(RunWave(wave, region), next);
          return;
        }
        Value* state = b_.CreateGEP(word, waiting, wave);
        Value* is_due = facts.has_every_wave ? b_.getTrue()
                                             : b_.CreateICmpEQ(b_.CreateLoad(word, state), region);
        b_.When(is_due, [&] { b_.CreateStore(RunWave(wave, region), state); });
        Value* earliest = b_.CreateLoad(word, next);
        b_.CreateStore(Umin(earliest, b_.CreateLoad(word, state)), next);
      };

      b_.Count(b_.getInt32(plan_.waves()), facts.copies, [&](Value* first) {
        for (uint32_t i = 0; i < facts.copies; ++i) run(b_.CreateNUWAdd(first, b_.getInt32(i)));
      });
      PassCommonValues();
      b_.CreateBr(!is_known ? header : facts.next == kDone ? done : starts[*facts.next]);
    };
    run_region(b_.getInt32(0), regions_.are_separable ? regions_.facts[0] : Region());

    b_.Enter(header);
    Value* region = b_.CreateLoad(word, next);
    if (regions_.are_separable) {
      // Inlining a call with a constant region copies only that region's code.
      llvm::SwitchInst* branch = b_.CreateSwitch(region, done);
      for (uint32_t i = 1; i < regions_.count; ++i) {
        if (regions_.facts[i].is_chosen) branch->addCase(b_.getInt32(i), starts[i]);
        b_.Enter(starts[i]);
        run_region(b_.getInt32(i), regions_.facts[i]);
      }
    } else {
      BasicBlock* block = b_.NewBlock();
      b_.CreateCondBr(b_.CreateICmpEQ(region, b_.getInt32(kDone)), done, block);
      b_.Enter(block);
      run_region(region, {.has_every_wave = false});
    }
    b_.Enter(done);
  }

  Kernel& kernel_;
  const WavePlan& plan_;
  llvm::Function& wave_;
  const Regions& regions_;
  WaveBuilder b_;
  Arguments context_ = {};
};

llvm::Constant* Describe(Kernel& kernel, llvm::Function& entry, llvm::Constant* next) {
  const WavePlan& plan = kernel.plan();
  const uint32_t grain =
      plan.packs_groups ? plan.lanes / std::gcd(plan.lanes, plan.group_size[0]) : 1;
  const uint64_t waves = plan.packs_groups ? plan.invocations() * grain / plan.lanes : plan.waves();
  const auto work = static_cast<uint64_t>(kernel.program().usage.Of(kernel.entry().function).work);

  llvm::IRBuilder<> b(entry.getContext());
  static_assert(offsetof(ArgotCpuKernel, run) == 48 && sizeof(ArgotCpuKernel) == 80);
  const Architecture& architecture = kernel.program().architecture;
  llvm::Constant* name =
      b.CreateGlobalString(architecture.name, "argot.name", 0, &kernel.program().output);
  llvm::Constant* description = llvm::ConstantStruct::getAnon(
      {b.getInt32(ARGOT_CPU_ABI_VERSION), b.getInt32(plan.lanes), b.getInt32(plan.group_size[0]),
       b.getInt32(plan.group_size[1]), b.getInt32(plan.group_size[2]), b.getInt32(grain),
       b.getInt64(kernel.argument_count()), b.getInt64(kernel.scratch_bytes()),
       b.getInt64(work * waves), &entry, b.getInt64(architecture.feature_bits), name,
       next != nullptr ? next : llvm::Constant::getNullValue(b.getPtrTy())});
  auto* global = new llvm::GlobalVariable(kernel.program().output, description->getType(), true,
                                          llvm::GlobalValue::InternalLinkage, description,
                                          entry.getName() + ".description");
  global->setAlignment(llvm::Align(alignof(ArgotCpuKernel)));
  return global;
}

}  // namespace

llvm::Constant* EmitEntry(Kernel& kernel, llvm::Function& wave, const Regions& regions,
                          llvm::Constant* next) {
  llvm::IRBuilder<> b(wave.getContext());
  llvm::FunctionType* type = llvm::FunctionType::get(
      b.getVoidTy(), {b.getPtrTy(), b.getInt64Ty(), b.getInt64Ty(), b.getPtrTy()}, false);
  llvm::Function& entry =
      *kernel.NewFunction(type, kernel.entry().name + "." + kernel.program().architecture.label);
  entry.addDereferenceableParamAttr(0, sizeof(ArgotCpuDispatch));
  entry.addParamAttr(3, llvm::Attribute::getWithAlignment(
                            entry.getContext(), llvm::Align(ARGOT_CPU_SCRATCH_ALIGNMENT)));
  wave.setLinkage(llvm::GlobalValue::InternalLinkage);
  if (regions.are_separable) wave.addFnAttr(llvm::Attribute::AlwaysInline);
  EntryEmitter(kernel, entry, wave, regions).Emit();
  return Describe(kernel, entry, next);
}

}  // namespace argot::cpu
