#include "backends/llvm/simt/control_flow.h"

#include <algorithm>
#include <vector>

#include "backends/llvm/simt/regions.h"

namespace argot::simt {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using llvm::BasicBlock;

// Values pass between blocks through slots, which LLVM turns into phis.
class BodyEmitter {
 public:
  BodyEmitter(Context& context, ir::FunctionId id, Operations& operations, llvm::Value* result)
      : c_(context),
        b_(context.builder),
        f_(context.module[id]),
        operations_(operations),
        regions_(context.module, f_, context.uses_waves,
                 {context.entry->group_size, context.options.wave_size}),
        carries_mask_(context.traits.needs_member_mask),
        is_kernel_(id == context.entry->function),
        result_(result),
        landings_(regions_.size()),
        slots_(f_.inst_count()) {}

  void Run(Lanes lanes) {
    const bool gives_value = f_.result != ir::kVoid && !c_.memory.IsBulky(f_.result);
    if (gives_value) result_ = c_.memory.Allocate(c_.memory.TypeOf(f_.result));
    Open(Regions::kFunction, false);
    EmitBlock(f_.body, Regions::kFunction, lanes);
    Land(Regions::kFunction, lanes);
    b_.CreateRet(gives_value ? Read(result_, f_.result) : nullptr);
  }

 private:
  struct Landing {
    BasicBlock* block = nullptr;
    // The innermost region around this one, itself included, whose landing every lane visits.
    RegionId gatherer;
    std::vector<RegionId> onward;  // Where the lanes that only visit are going.
  };

  BasicBlock* NewBlock() {
    return BasicBlock::Create(b_.getContext(), "", b_.GetInsertBlock()->getParent());
  }

  llvm::Value* Vote(llvm::Value* mask, llvm::Value* truth) {
    return c_.dialect.Ballot(b_, mask, truth, c_.options.wave_size);
  }

  // ---- Slots ----

  llvm::Value* SlotOf(InstId id) {
    if (slots_[id] == nullptr) {
      const ir::TypeId type = f_[id].type;
      slots_[id] = c_.memory.IsBulky(type) ? c_.memory.Allocate(type).pointer
                                           : c_.memory.Allocate(c_.memory.TypeOf(type));
    }
    return slots_[id];
  }

  void Write(llvm::Value* slot, ir::TypeId type, ir::Value value) {
    if (c_.memory.IsBulky(type)) {
      c_.memory.Store(c_.memory.Home(slot, type), type, operations_.Get(value));
    } else {
      b_.CreateStore(operations_.Get(value), slot);
    }
  }

  llvm::Value* Read(llvm::Value* slot, ir::TypeId type) {
    if (c_.memory.IsBulky(type)) return c_.memory.Load(c_.memory.Home(slot, type), type);
    return b_.CreateLoad(c_.memory.TypeOf(type), slot);
  }

  void Send(std::span<const ir::Value> values, std::span<const InstId> receivers) {
    for (size_t i = 0; i < receivers.size(); ++i)
      Write(SlotOf(receivers[i]), f_[receivers[i]].type, values[i]);
  }

  void Receive(std::span<const InstId> receivers) {
    for (const InstId id : receivers) operations_.Bind(id, Read(SlotOf(id), f_[id].type));
  }

  // ---- Regions ----

  void Open(RegionId id, bool is_iteration) {
    const Region& region = regions_[id];
    const bool matters =
        carries_mask_ ? region.precedes_wave_ops : is_iteration && region.has_wave_ops;
    const bool gathers = matters && region.is_divergent && region.has_escapes;
    const RegionId outer = region.parent ? landings_[region.parent].gatherer : RegionId();
    landings_[id] = {.block = NewBlock(), .gatherer = gathers ? id : outer};
    if (gathers && destination_ == nullptr) destination_ = c_.memory.Allocate(b_.getInt32Ty());
  }

  // From inside `from` to the landing of `target`.
  void Jump(RegionId from, RegionId target) {
    // Votes and barriers don't wait for a lane that has ended, while one that waited to vote could
    // hold up a barrier for ever.
    if (is_kernel_ && carries_mask_ && regions_[target].is_last) {
      b_.CreateRetVoid();
      return;
    }
    RegionId stop = landings_[from].gatherer;
    if (stop && regions_[stop].depth >= regions_[target].depth) {
      b_.CreateStore(b_.getInt32(target.index), destination_);
      if (stop != target) landings_[stop].onward.push_back(target);
    } else {
      stop = target;
    }
    b_.CreateBr(landings_[stop].block);
  }

  // Moves to the landing, and gives the lanes that go on from there.
  Lanes Land(RegionId id, Lanes entered) {
    const Region& region = regions_[id];
    Landing& landing = landings_[id];
    if (BasicBlock* last = &landing.block->getParent()->back(); last != landing.block) {
      landing.block->moveAfter(last);
    }
    b_.SetInsertPoint(landing.block);
    if (!region.is_divergent || !region.has_escapes) return entered;
    if (landing.gatherer != id) return {};

    llvm::Value* destination = b_.CreateLoad(b_.getInt32Ty(), destination_);
    llvm::Value* stays = b_.CreateICmpEQ(destination, b_.getInt32(id.index));
    const Lanes staying = {.mask = carries_mask_ ? Vote(entered.mask, stays) : nullptr};
    c_.dialect.Rejoin(b_);
    std::ranges::sort(landing.onward);
    landing.onward.erase(std::ranges::unique(landing.onward).begin(), landing.onward.end());
    BasicBlock* rest = NewBlock();
    llvm::SwitchInst* dispatch = b_.CreateSwitch(destination, rest);
    for (const RegionId target : landing.onward) {
      BasicBlock* hop = NewBlock();
      dispatch->addCase(b_.getInt32(target.index), hop);
      b_.SetInsertPoint(hop);
      Jump(region.parent, target);
    }
    b_.SetInsertPoint(rest);
    return staying;
  }

  // ---- Blocks and constructs ----

  // Stops before a `repeat`, which the loop emits.
  void EmitBlock(BlockId block, RegionId region, Lanes lanes) {
    for (const InstId id : f_[block].insts) {
      const Op op = f_[id].op;
      c_.lines.MoveTo(b_, f_[id].loc);
      if (ir::IsConstruct(op)) {
        Open(regions_.Of(id), false);
        if (op == Op::kLoop) {
          EmitLoop(id, lanes);
        } else {
          EmitBranch(id, lanes);
        }
        lanes = Land(regions_.Of(id), lanes);
        Receive(f_.results(id));
      } else if (!ir::IsTerminator(op)) {
        operations_.Emit(id, lanes);
      } else if (op != Op::kRepeat) {
        EmitTerminator(id, region);
      }
    }
  }

  void EmitTerminator(InstId id, RegionId region) {
    const ir::Inst& inst = f_[id];
    if (inst.op == Op::kUnreachable) {
      b_.CreateUnreachable();
      return;
    }
    if (inst.op == Op::kExit) Send(f_.operands(id), f_.results(inst.target()));
    if (inst.op == Op::kContinue) Send(f_.operands(id), f_[f_.blocks(inst.target())[1]].params);
    if (inst.op == Op::kReturn && f_.result != ir::kVoid)
      Write(result_, f_.result, f_.operand(id, 0));
    Jump(region, regions_.TargetOf(id));
  }

  llvm::ConstantInt* CaseValue(ir::ConstantId id) {
    return llvm::cast<llvm::ConstantInt>(c_.memory.Constant(id));
  }

  // The lanes that enter each block of an `if`, a `switch` or a `scope`.
  std::vector<Lanes> Split(InstId id, Lanes lanes) {
    const std::span<const BlockId> blocks = f_.blocks(id);
    if (f_[id].op == Op::kScope || !regions_.IsVarying(f_.operand(id, 0))) {
      return std::vector<Lanes>(blocks.size(), lanes);
    }
    std::vector<Lanes> parts(blocks.size());
    if (!carries_mask_ || !regions_[regions_.Of(id)].has_wave_ops) return parts;
    llvm::Value* selector = operations_.Get(f_.operand(id, 0));
    llvm::Value* others = lanes.mask;
    for (size_t i = 0; i + 1 < blocks.size(); ++i) {
      if (!regions_.HasWaveOps(blocks[i]) && !regions_.HasWaveOps(blocks.back())) continue;
      llvm::Value* enters = f_[id].op == Op::kIf ? selector : b_.getFalse();
      for (const ir::ConstantId label : f_[blocks[i]].cases) {
        enters = b_.CreateOr(b_.CreateICmpEQ(selector, CaseValue(label)), enters);
      }
      parts[i].mask = Vote(lanes.mask, enters);
      others = b_.CreateXor(others, parts[i].mask);
    }
    parts.back().mask = others;
    return parts;
  }

  void EmitBranch(InstId id, Lanes lanes) {
    const std::span<const BlockId> blocks = f_.blocks(id);
    const std::vector<Lanes> parts = Split(id, lanes);
    std::vector<BasicBlock*> starts(blocks.size());
    for (BasicBlock*& start : starts) start = NewBlock();
    if (f_[id].op == Op::kScope) {
      b_.CreateBr(starts[0]);
    } else if (f_[id].op == Op::kIf) {
      b_.CreateCondBr(operations_.Get(f_.operand(id, 0)), starts[0], starts[1]);
    } else {
      llvm::SwitchInst* choice = b_.CreateSwitch(operations_.Get(f_.operand(id, 0)), starts.back());
      for (size_t i = 0; i < blocks.size(); ++i) {
        for (const ir::ConstantId label : f_[blocks[i]].cases)
          choice->addCase(CaseValue(label), starts[i]);
      }
    }
    for (size_t i = 0; i < blocks.size(); ++i) {
      b_.SetInsertPoint(starts[i]);
      EmitBlock(blocks[i], regions_.Of(id), parts[i]);
    }
  }

  void EmitLoop(InstId id, Lanes lanes) {
    const RegionId loop = regions_.Of(id);
    const RegionId iteration = regions_.IterationOf(id);
    const BlockId body = f_.blocks(id)[0];
    const BlockId continuing = f_.blocks(id)[1];
    const bool has_wave_ops = regions_[loop].has_wave_ops;
    llvm::AllocaInst* mask_slot = nullptr;
    if (carries_mask_ && has_wave_ops && regions_[loop].is_divergent) {
      mask_slot = c_.memory.Allocate(lanes.mask->getType());
      b_.CreateStore(lanes.mask, mask_slot);
    }
    Send(f_.operands(id), f_[body].params);
    BasicBlock* header = NewBlock();
    b_.CreateBr(header);

    b_.SetInsertPoint(header);
    // An empty header could merge with that of an inner loop, and the iterations with it.
    if (has_wave_ops) c_.dialect.Rejoin(b_);
    if (regions_[loop].is_divergent) lanes = {};
    if (mask_slot != nullptr) lanes.mask = b_.CreateLoad(mask_slot->getAllocatedType(), mask_slot);
    Receive(f_[body].params);
    Open(iteration, true);
    EmitBlock(body, iteration, lanes);
    lanes = Land(iteration, lanes);
    Receive(f_[continuing].params);
    EmitBlock(continuing, loop, lanes);  // No lane leaves it but by the `repeat`.

    const std::span<const ir::Value> operands = f_.operands(f_[continuing].terminator());
    llvm::Value* again = operations_.Get(operands[0]);
    if (mask_slot != nullptr) {
      b_.CreateStore(regions_.IsVarying(operands[0]) ? Vote(lanes.mask, again) : lanes.mask,
                     mask_slot);
    }
    Send(operands.subspan(1), f_[body].params);
    BasicBlock* done = NewBlock();
    MarkUnrolling(*b_.CreateCondBr(again, header, done), static_cast<ir::Unroll>(f_[id].imm));
    b_.SetInsertPoint(done);
    Send(operands.subspan(1 + f_[body].params.size()), f_.results(id));
    Jump(loop, loop);
  }

  void MarkUnrolling(llvm::Instruction& latch, ir::Unroll unroll) {
    if (unroll == ir::Unroll::kDefault) return;
    llvm::LLVMContext& context = b_.getContext();
    const char* hint =
        unroll == ir::Unroll::kNever ? "llvm.loop.unroll.disable" : "llvm.loop.unroll.enable";
    llvm::MDNode* loop = llvm::MDNode::getDistinct(
        context, {nullptr, llvm::MDNode::get(context, llvm::MDString::get(context, hint))});
    loop->replaceOperandWith(0, loop);
    latch.setMetadata(llvm::LLVMContext::MD_loop, loop);
  }

  Context& c_;
  llvm::IRBuilder<>& b_;
  const ir::Function& f_;
  Operations& operations_;
  const Regions regions_;
  const bool carries_mask_;
  const bool is_kernel_;
  llvm::Value* result_;
  llvm::Value* destination_ = nullptr;  // Holds the region that a lane is on its way to.
  IdVector<RegionId, Landing> landings_;
  IdVector<InstId, llvm::Value*> slots_;
};

}  // namespace

void EmitBody(Context& context, ir::FunctionId function, Operations& operations, Lanes lanes,
              llvm::Value* result) {
  BodyEmitter(context, function, operations, result).Run(lanes);
}

}  // namespace argot::simt
