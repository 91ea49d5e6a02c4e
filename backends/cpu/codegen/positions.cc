#include "backends/cpu/codegen/positions.h"

#include <cstddef>

#include "backends/cpu/codegen/memory.h"
#include "backends/cpu/launch/abi.h"
#include "support/check.h"

namespace argot::cpu {
namespace {

using ir::Op;
using llvm::Value;

// Computes lane 0's position if `shape` is exact, and otherwise a vector.
class Positions {
 public:
  Positions(WaveBuilder& b, const WavePlan& plan, Shape shape)
      : b_(b), plan_(plan), shape_(shape) {}

  Value* Of(Op op, uint32_t axis) {
    const bool spans_groups = plan_.packs_groups && axis == 0;
    const uint32_t size = plan_.group_size[axis];
    switch (op) {
      case Op::kLocalId:
        if (size == 1) return Number(0);
        if (spans_groups) return b_.CreateURem(Counting(kRunOffset), Number(size));
        return b_.CreateURem(b_.CreateUDiv(Index(), Number(plan_.pitch(axis))), Number(size));
      case Op::kLocalIndex:
        return plan_.packs_groups ? b_.CreateAdd(Index(), Of(Op::kLocalId, 0)) : Index();
      case Op::kGroupId:
        if (!spans_groups) return Argument(kGroupX + axis);
        return b_.CreateAdd(Argument(kGroupX), b_.CreateUDiv(Counting(kRunOffset), Number(size)));
      case Op::kGlobalId: {
        Value* start = b_.CreateMul(Argument(kGroupX + axis), Number(size));
        return b_.CreateAdd(start, spans_groups ? Counting(kRunOffset) : Of(Op::kLocalId, axis));
      }
      case Op::kGroupSize:
        return Number(size);
      case Op::kGroupCount:
        return LoadGroupCount(b_, Argument(kDispatch), axis);
      case Op::kLaneIndex:
        return Number(0);
      case Op::kLaneCount:
        return Number(plan_.lanes);
      case Op::kWaveIndex:
        return b_.CreateUDiv(Index(), Number(plan_.lanes));
      case Op::kWaveCount:
        return Number(plan_.waves());
      default:
        ARGOT_UNREACHABLE(ir::Name(op));
    }
  }

 private:
  Value* Spread(Value* scalar) { return shape_.is_exact() ? scalar : b_.Splat(scalar); }
  Value* Number(uint32_t number) { return Spread(b_.getInt32(number)); }
  Value* Argument(uint32_t index) { return Spread(b_.function().getArg(index)); }
  Value* Counting(Context first) {
    return b_.Carrier(shape_, {Shape::Strided(1), b_.function().getArg(first)});
  }
  Value* Index() {
    if (plan_.packs_groups) return Argument(kFirstIndex);
    if (plan_.waves() > 1) return Counting(kFirstIndex);
    return b_.Carrier(shape_, b_.LaneNumbers());
  }

  WaveBuilder& b_;
  const WavePlan& plan_;
  Shape shape_;
};

}  // namespace

Lanes EmitPosition(WaveBuilder& b, const WavePlan& plan, Op op, uint32_t axis) {
  const Shape shape = plan.PositionShape(op, axis);
  Lanes position = Lanes::Of(shape, Positions(b, plan, shape).Of(op, axis));
  if (plan.row_lanes() != 0)
    position.in_row = Shape::Strided(axis == 0 && op != Op::kGroupId ? 1 : 0);
  return position;
}

Value* LoadGroupCount(WaveBuilder& b, Value* dispatch, uint32_t axis) {
  const uint64_t offset = offsetof(ArgotCpuDispatch, group_count) + axis * sizeof(uint32_t);
  return MarkInvariant(b.CreateLoad(b.getInt32Ty(), b.CreatePtrAdd(dispatch, b.getInt64(offset))));
}

Value* LoadArguments(WaveBuilder& b, const Kernel& kernel) {
  static_assert(offsetof(ArgotCpuDispatch, arguments) == 0);
  llvm::LoadInst* load = b.CreateLoad(b.getPtrTy(), b.function().getArg(kDispatch));
  return MarkReadable(MarkInvariant(load), kernel.argument_count() * sizeof(ArgotCpuArgument));
}

llvm::LoadInst* MarkReadable(llvm::LoadInst* load, uint64_t bytes) {
  if (bytes == 0) return load;
  llvm::LLVMContext& context = load->getContext();
  llvm::Constant* size = llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), bytes);
  load->setMetadata(llvm::LLVMContext::MD_dereferenceable,
                    llvm::MDNode::get(context, llvm::ConstantAsMetadata::get(size)));
  return load;
}

}  // namespace argot::cpu
