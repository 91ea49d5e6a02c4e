#include "backends/cpu/codegen/control_flow.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "backends/cpu/codegen/full_waves.h"
#include "backends/cpu/codegen/guards.h"
#include "backends/cpu/codegen/hot_loops.h"
#include "backends/cpu/codegen/joins.h"
#include "backends/cpu/codegen/mask_fences.h"
#include "backends/cpu/codegen/streaming.h"
#include "backends/cpu/codegen/values.h"
#include "backends/llvm/elementwise.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

namespace argot::cpu {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using llvm::BasicBlock;
using llvm::Value;

// An arm with no more leaves than this to compute costs less than a mispredicted skip.
constexpr uint64_t kMaxUnskippedWork = 12;
// How many instructions of a function may have a second copy, for waves with all lanes on. Masks
// weigh most in short code, and loops count as long.
constexpr double kMaxCopiedWork = 200;
constexpr uint32_t kFullWavesPerPartial = 8;
constexpr int kSplitsPerFence = 12;

class FunctionEmitter {
 public:
  FunctionEmitter(Kernel& kernel, const Variant& variant)
      : kernel_(kernel),
        variant_(variant),
        function_(kernel.module()[variant.function]),
        b_(*kernel.FunctionFor(variant), kernel.plan().lanes,
           kernel.program().architecture.capabilities, kernel.plan().row_lanes()),
        values_(kernel, variant, b_),
        joins_(variant, b_) {
    b_.setFastMathFlags(llvmgen::FlagsFor(kernel.program().fp_mode));
    kernel.program().lines.MoveTo(b_, function_.loc);
  }

  void Emit() {
    const WavePlan& plan = kernel_.plan();
    const bool is_root = &variant_ == &kernel_.root();
    mask_ = b_.function().getArg(kMask);
    if (is_root && !plan.packs_groups && plan.invocations() % plan.lanes == 0) mask_ = b_.AllOn();
    Parts arguments;
    for (const Shape shape : ShapesOf(function_.params())) {
      arguments.push_back(Lanes::Of(shape, b_.function().getArg(kContextSize + arguments.size())));
    }
    values_.Bind(function_.params(), arguments);

    const Place end = {Place::kReturn};
    joins_.Open(end, mask_, kernel_.leaves().Of(function_.result));
    EmitWithFullPath(function_.body, 0, is_root, nullptr);
    b_.Enter(joins_.BlockOf(end));
    Value* result =
        is_root ? b_.getInt32(kDone) : llvm::Constant::getNullValue(b_.function().getReturnType());
    const Parts parts = joins_.ValuesAt(end);
    for (uint32_t i = 0; i < parts.size(); ++i) {
      result = b_.CreateInsertValue(result, b_.Carrier(parts[i].shape, parts[i]), i);
    }
    b_.CreateRet(result);

    joins_.MakePhis();
    llvm::removeUnreachableBlocks(b_.function());
    TestFullWavesByEnds(b_.function());
    MergeGuards(b_);
    EmitStreamingStores(b_.function());
  }

 private:
  struct Loop {
    BasicBlock* header;
    Joins::Slots mask;  // If it may shrink.
    Joins::Slots parameters;
  };

  std::vector<Shape> ShapesOf(std::span<const InstId> values) const {
    std::vector<Shape> all;
    for (const InstId id : values) std::ranges::copy(variant_.shapes(id), std::back_inserter(all));
    return all;
  }
  std::vector<Leaf> LeavesOf(std::span<const InstId> values) const {
    std::vector<Leaf> all;
    for (const InstId id : values) {
      std::ranges::copy(kernel_.leaves().Of(function_[id].type), std::back_inserter(all));
    }
    return all;
  }

  // ---- Joins ----

  // Goes on at `place`, with `values` bound to what was passed. False if no lane ever gets there.
  // The mask may be empty if the place has an IfEmpty.
  bool Arrive(Place place, std::span<const InstId> values) {
    const Join& join = variant_.join(place);
    b_.Enter(joins_.BlockOf(place));
    if (!join.is_reached) {
      b_.CreateBr(joins_.BlockOf(join.if_empty));
      return false;
    }
    mask_ = joins_.MaskAt(place);
    values_.Bind(values, joins_.ValuesAt(place));
    return true;
  }

  BasicBlock* IfEmpty(Place place) const {
    const Place stop = variant_.join(place).if_empty;
    return stop ? joins_.BlockOf(stop) : nullptr;
  }

  void SkipIfEmpty(BasicBlock* to) {
    if (to == nullptr) return;
    BasicBlock* onward = b_.NewBlock();
    b_.CreateCondBr(b_.Any(mask_), onward, to);
    b_.Enter(onward);
  }

  // ---- Constructs ----

  // Emits `block` from its instruction `first` on, and if it is short, once more with no mask.
  // A wave with no lanes goes to `if_empty` instead, unless that is null.
  void EmitWithFullPath(BlockId block, size_t first, bool is_often_full, BasicBlock* if_empty) {
    const Usage& usage = kernel_.program().usage.Of(variant_.function, block);
    // Waves in different copies would not meet at a barrier.
    if (!is_often_full || mask_ == b_.AllOn() || usage.barrier || usage.work > copy_budget_ ||
        IsCheap(block)) {
      SkipIfEmpty(if_empty);
      return EmitBlock(block, first);
    }
    copy_budget_ -= usage.work;
    BasicBlock* full = b_.NewBlock();
    BasicBlock* partial = b_.NewBlock();
    b_.CreateCondBr(b_.All(mask_), full, partial,
                    llvm::MDBuilder(b_.getContext()).createBranchWeights(kFullWavesPerPartial, 1))
        ->setMetadata(kFullWaveTag, llvm::MDNode::get(b_.getContext(), {}));
    const bool was_muted = kernel_.set_muted(true);
    b_.Enter(partial);
    SkipIfEmpty(if_empty);
    EmitBlock(block, first);
    kernel_.set_muted(was_muted);
    b_.Enter(full);
    mask_ = b_.AllOn();
    EmitBlock(block, first);
  }

  void EmitBlock(BlockId block, size_t first = 0) {
    for (size_t i = first; i < function_[block].insts.size(); ++i) {
      const InstId id = function_[block].insts[i];
      const Op op = function_[id].op;
      kernel_.program().lines.MoveTo(b_, function_[id].loc);
      if (ir::IsConstruct(op)) {
        const bool was_full = mask_ == b_.AllOn();
        if (!EmitConstruct(id)) return;
        BasicBlock* if_empty = IfEmpty({Place::kExit, id});
        if (was_full && mask_ != b_.AllOn()) return EmitWithFullPath(block, i + 1, true, if_empty);
        SkipIfEmpty(if_empty);
      } else if (op == Op::kRepeat) {
        EmitRepeat(id);
      } else if (op == Op::kUnreachable) {
        b_.CreateBr(joins_.BlockOf(variant_.stops[id]));
      } else if (ir::IsTerminator(op)) {
        const Place target = TargetOf(function_, id);
        joins_.Deliver(target, mask_, values_.Get(function_.operands(id)));
        b_.CreateBr(joins_.BlockOf(variant_.stops[id] ? variant_.stops[id] : target));
      } else {
        values_.Emit(id, mask_);
      }
    }
  }

  bool EmitConstruct(InstId id) {
    const Op op = function_[id].op;
    const Place exit = {Place::kExit, id};
    joins_.Open(exit, mask_, LeavesOf(function_.results(id)));
    if (op == Op::kScope) {
      EmitBlock(function_.blocks(id)[0]);
    } else if (op == Op::kLoop) {
      EmitLoop(id);
    } else if (variant_.splits[id]) {
      EmitMaskedArms(id);
    } else {
      EmitBranch(id);
    }
    if (variant_.splits[id] || (op == Op::kLoop && variant_.IsDivergent(id))) {
      kernel_.Remark(ARGOT_REMARK_ANALYSIS, function_[id].loc,
                     op == Op::kLoop ? "lanes may leave this loop at different times"
                                     : "lanes may take different sides of this branch");
    }
    return Arrive(exit, function_.results(id));
  }

  llvm::ConstantInt* CaseNumber(ir::ConstantId number) {
    return llvm::cast<llvm::ConstantInt>(values_.GetScalar(number).first);
  }

  void EmitBranch(InstId id) {
    const std::span<const BlockId> arms = function_.blocks(id);
    Value* selector = values_.GetScalar(function_.operand(id, 0)).first;
    std::vector<BasicBlock*> blocks(arms.size());
    std::ranges::generate(blocks, [&] { return b_.NewBlock(); });
    if (function_[id].op == Op::kIf) {
      b_.CreateCondBr(selector, blocks[0], blocks[1]);
    } else {
      llvm::SwitchInst* branch = b_.CreateSwitch(selector, blocks.back());
      for (size_t i = 0; i < arms.size(); ++i) {
        for (const ir::ConstantId number : function_[arms[i]].cases) {
          branch->addCase(CaseNumber(number), blocks[i]);
        }
      }
    }
    Value* mask = mask_;
    for (size_t i = 0; i < arms.size(); ++i) {
      mask_ = mask;
      b_.Enter(blocks[i]);
      EmitBlock(arms[i]);
    }
  }

  // For each arm, the lanes that would take it.
  Values ArmConditions(InstId id) {
    Value* selector = b_.Vector(values_.GetScalar(function_.operand(id, 0)));
    if (function_[id].op == Op::kIf) return {selector, b_.CreateNot(selector)};
    Value* none = llvm::Constant::getNullValue(mask_->getType());
    Value* listed = none;
    Values conditions;
    for (const BlockId arm : function_.blocks(id)) {
      Value* takes = none;
      for (const ir::ConstantId number : function_[arm].cases) {
        takes = b_.CreateOr(b_.CreateICmpEQ(selector, b_.Splat(CaseNumber(number))), takes);
      }
      conditions.push_back(takes);
      listed = b_.CreateOr(takes, listed);
    }
    conditions.back() = b_.CreateNot(listed);
    return conditions;
  }

  // Whether `pointer` is to a block of uniforms, or a field in one, and so may always be read.
  bool IsUniformField(ir::Value pointer) const {
    while (pointer.is_inst() && function_[pointer.inst()].op == Op::kFieldPtr)
      pointer = function_.operand(pointer.inst(), 0);
    const ir::Module& module = kernel_.module();
    return pointer.is_global() &&
           module.types[module.TypeOf(function_, pointer)].space == ir::AddressSpace::kUniform;
  }

  // Whether it is safe, and quicker, to run `block` without asking if any lane is on.
  bool IsCheap(BlockId block) const {
    uint64_t work = 0;
    for (const InstId id : function_[block].insts) {
      const Op op = function_[id].op;
      if (ir::IsTerminator(op) || op == Op::kConstruct || op == Op::kInsert || op == Op::kExtract) {
        continue;
      }
      if ((op == Op::kFieldPtr || op == Op::kLoad) && IsUniformField(function_.operand(id, 0)))
        continue;
      if (!ir::IsElementwise(op) || op == Op::kDiv || op == Op::kRem || op == Op::kSqrt)
        return false;
      work += variant_.shapes(id).size();
    }
    return work <= kMaxUnskippedWork;
  }

  void EmitMaskedArms(InstId id) {
    if (mask_ != b_.AllOn() && ++splits_ % kSplitsPerFence == 0) mask_ = FenceMask(b_, mask_);
    const std::span<const BlockId> arms = function_.blocks(id);
    const Values conditions = ArmConditions(id);
    // Cheap arms go first, which leaves blending to those that may be skipped. Arms with a barrier
    // go last, since it waits for the lanes that return from the others.
    enum Rank : uint8_t { kCheap, kOrdinary, kWaits };
    std::vector<std::pair<Rank, size_t>> order;
    for (size_t i = 0; i < arms.size(); ++i) {
      const bool waits = kernel_.program().usage.Of(variant_.function, arms[i]).barrier;
      order.emplace_back(IsCheap(arms[i]) ? kCheap : waits ? kWaits : kOrdinary, i);
    }
    std::ranges::sort(order);
    if (kernel_.program().reports && order.size() > 1 && order[order.size() - 2].first == kWaits) {
      kernel_.program().host.AddWarning(
          function_[id].loc.raw,
          "more than one side of this branch has a barrier, and its condition is not known "
          "to be the same across the group; invocations on different sides will not wait "
          "for each other");
    }

    Value* parting = mask_;
    const Joins::Split outer = joins_.BeginSplit(parting);
    for (const auto& [rank, i] : order) {
      BasicBlock* end = joins_.OpenArmEnd(id);
      mask_ = b_.Both(parting, conditions[i]);
      EmitWithFullPath(arms[i], 0, parting == b_.AllOn(), rank != kCheap ? end : nullptr);
      b_.Enter(end);
    }
    joins_.EndSplit(outer);
    b_.CreateBr(joins_.BlockOf({Place::kExit, id}));
  }

  void EmitLoop(InstId id) {
    const BlockId body = function_.blocks(id)[0];
    const BlockId continuing = function_.blocks(id)[1];
    const std::vector<InstId>& parameters = function_[body].params;
    const Join& exit = variant_.join({Place::kExit, id});
    const Loop& loop = loops_[id] = {
        b_.NewBlock(), exit.gathers || exit.leaks ? joins_.NewMaskSlot() : Joins::Slots(),
        joins_.NewSlots(ShapesOf(parameters), LeavesOf(parameters))};
    joins_.WriteMask(loop.mask, mask_);
    joins_.Write(loop.parameters, values_.Get(function_.operands(id)));
    b_.CreateBr(loop.header);

    joins_.BeginLoop();
    const bool waits = kernel_.program().usage.Of(variant_.function, body).barrier;
    const LoopKind outer =
        values_.set_loop(waits ? LoopKind::kWithBarrier : LoopKind::kWithoutBarrier);
    b_.Enter(loop.header);
    MarkTrip(kernel_, b_, function_[id].loc);
    if (!loop.mask.empty()) mask_ = joins_.ReadMask(loop.mask);
    values_.Bind(parameters, joins_.Read(loop.parameters));
    joins_.Open({Place::kContinuing, id}, mask_, LeavesOf(function_[continuing].params));
    EmitBlock(body);
    if (Arrive({Place::kContinuing, id}, function_[continuing].params)) {
      SkipIfEmpty(IfEmpty({Place::kContinuing, id}));
      if (waits) values_.prefetcher().FetchTiles();
      EmitBlock(continuing);
    }
    values_.set_loop(outer);
    joins_.EndLoop();
  }

  void EmitRepeat(InstId id) {
    const InstId construct = function_[id].target();
    const Loop& loop = loops_.at(construct);
    const Place exit = {Place::kExit, construct};
    const std::span<const ir::Value> operands = function_.operands(id);
    const size_t carried = function_[function_.blocks(construct)[0]].params.size();
    const Lanes again = values_.GetScalar(operands[0]);
    const Parts results = values_.Get(operands.subspan(1 + carried));
    joins_.Write(loop.parameters, values_.Get(operands.subspan(1, carried)));

    llvm::Instruction* back_edge = nullptr;
    if (kernel_.module().AsInteger(operands[0]) == 1) {
      joins_.WriteMask(loop.mask, mask_);
      back_edge = b_.CreateBr(loop.header);
    } else if (variant_.splits[id]) {
      Value* stays = b_.Vector(again);
      const Joins::Split outer = joins_.BeginSplit(mask_);
      joins_.Deliver(exit, b_.Both(mask_, b_.CreateNot(stays)), results);
      joins_.EndSplit(outer);
      mask_ = b_.Both(mask_, stays);
      joins_.WriteMask(loop.mask, mask_);
      back_edge = b_.CreateCondBr(b_.Any(mask_), loop.header, joins_.BlockOf(exit));
    } else {
      BasicBlock* leave = b_.NewBlock();
      joins_.WriteMask(loop.mask, mask_);
      back_edge = b_.CreateCondBr(again.first, loop.header, leave);
      b_.Enter(leave);
      joins_.Deliver(exit, mask_, results);
      b_.CreateBr(joins_.BlockOf(exit));
    }
    // Copies of a body with masks and blends only run out of registers.
    if (static_cast<ir::Unroll>(function_[construct].imm) == ir::Unroll::kNever ||
        variant_.IsDivergent(construct)) {
      b_.ForbidUnrolling(back_edge);
    }
  }

  Kernel& kernel_;
  const Variant& variant_;
  const ir::Function& function_;
  WaveBuilder b_;
  ValueEmitter values_;
  Joins joins_;

  Value* mask_ = nullptr;  // Empty only in a cheap arm.
  int splits_ = 0;
  double copy_budget_ = kMaxCopiedWork;
  std::map<InstId, Loop> loops_;
};

}  // namespace

llvm::Function& EmitWaveFunction(Kernel& kernel) {
  llvm::Function& wave = *kernel.FunctionFor(kernel.root());
  while (const Variant* variant = kernel.NextToDefine()) FunctionEmitter(kernel, *variant).Emit();
  return wave;
}

}  // namespace argot::cpu
