#include "backends/cpu/codegen/atomics.h"

#include <optional>

#include "backends/cpu/codegen/wave_ops.h"
#include "backends/llvm/elementwise.h"

namespace argot::cpu {
namespace {

using ir::Op;
using ir::Reduction;
using ir::TypeKind;
using llvm::Value;
using Ordering = llvm::AtomicOrdering;
using Rmw = llvm::AtomicRMWInst;

std::optional<Reduction> ReductionOf(Op op) {
  switch (op) {
    case Op::kAtomicAdd:
      return Reduction::kAdd;
    case Op::kAtomicMin:
      return Reduction::kMin;
    case Op::kAtomicMax:
      return Reduction::kMax;
    case Op::kAtomicAnd:
      return Reduction::kAnd;
    case Op::kAtomicOr:
      return Reduction::kOr;
    case Op::kAtomicXor:
      return Reduction::kXor;
    default:
      return std::nullopt;
  }
}

Rmw::BinOp RmwOf(Op op, TypeKind kind) {
  const bool is_float = ir::IsFloat(kind);
  switch (op) {
    case Op::kAtomicAdd:
      return is_float ? Rmw::FAdd : Rmw::Add;
    case Op::kAtomicMin:
      return is_float ? Rmw::FMin : ir::IsSigned(kind) ? Rmw::Min : Rmw::UMin;
    case Op::kAtomicMax:
      return is_float ? Rmw::FMax : ir::IsSigned(kind) ? Rmw::Max : Rmw::UMax;
    case Op::kAtomicAnd:
      return Rmw::And;
    case Op::kAtomicOr:
      return Rmw::Or;
    case Op::kAtomicXor:
      return Rmw::Xor;
    default:
      return Rmw::Xchg;
  }
}

// LLVM allows a load no release, and a store no acquire.
Ordering OrderingOf(Op op, ir::MemoryOrder order) {
  if (order == ir::MemoryOrder::kRelaxed) return Ordering::Monotonic;
  if (order == ir::MemoryOrder::kSequential) return Ordering::SequentiallyConsistent;
  if (op == Op::kAtomicLoad) return Ordering::Acquire;
  return op == Op::kAtomicStore ? Ordering::Release : Ordering::AcquireRelease;
}

// One thread runs a whole group, so group memory needs no atomic instruction.
Value* PlainUpdate(WaveBuilder& b, Op op, TypeKind kind, Value* address, const Values& in) {
  Value* old = b.CreateLoad(b.LeafType(kind), address);
  if (op == Op::kAtomicLoad) return old;
  Value* updated = in[0];
  if (op == Op::kAtomicCompareExchange) {
    updated = b.CreateSelect(b.CreateICmpEQ(old, in[0]), in[1], old);
  } else if (const std::optional<Reduction> reduction = ReductionOf(op)) {
    updated = llvmgen::EmitBinary(b, ir::OpOf(*reduction), kind, old, in[0]);
  }
  b.CreateStore(updated, address);
  return old;
}

// LLVM's own loop for the min or max of halves calls the C library, which a kernel doesn't have.
Value* UpdateHalf(WaveBuilder& b, ir::Op op, Ordering ordering, Value* address, Value* operand) {
  const llvm::Align align(2);
  llvm::BasicBlock* attempt = b.NewBlock();
  llvm::BasicBlock* done = b.NewBlock();
  b.CreateBr(attempt);
  b.Enter(attempt);
  llvm::LoadInst* bits = b.CreateAlignedLoad(b.getInt16Ty(), address, align);
  bits->setAtomic(Ordering::Monotonic);
  Value* old = b.CreateBitCast(bits, b.getHalfTy());
  Value* winner = llvmgen::EmitBinary(b, op == Op::kAtomicMin ? Op::kMin : Op::kMax, TypeKind::kF16,
                                      old, operand);
  Value* updated = b.CreateBitCast(winner, b.getInt16Ty());
  Value* outcome =
      b.CreateAtomicCmpXchg(address, bits, updated, align, ordering, Ordering::Monotonic);
  b.CreateCondBr(b.CreateExtractValue(outcome, 1), done, attempt);
  b.Enter(done);
  return old;
}

Value* AtomicUpdate(WaveBuilder& b, Op op, Ordering ordering, TypeKind kind, Value* address,
                    const Values& in) {
  if (kind == TypeKind::kF16 && (op == Op::kAtomicMin || op == Op::kAtomicMax))
    return UpdateHalf(b, op, ordering, address, in[0]);
  const llvm::Align align(LeafSize(kind));
  switch (op) {
    case Op::kAtomicLoad: {
      llvm::LoadInst* load = b.CreateAlignedLoad(b.LeafType(kind), address, align);
      load->setAtomic(ordering);
      return load;
    }
    case Op::kAtomicStore:
      b.CreateAlignedStore(in[0], address, align)->setAtomic(ordering);
      return in[0];
    case Op::kAtomicCompareExchange: {
      const Ordering on_failure = llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(ordering);
      return b.CreateExtractValue(
          b.CreateAtomicCmpXchg(address, in[0], in[1], align, ordering, on_failure), 0);
    }
    default:
      return b.CreateAtomicRMW(RmwOf(op, kind), address, in[0], align, ordering);
  }
}

}  // namespace

Lanes EmitAtomic(WaveBuilder& b, Op op, ir::MemoryOrder order, TypeKind kind,
                 const Pointer& pointer, std::span<const Lanes> operands, Value* mask,
                 bool is_used) {
  llvm::Type* type = b.LeafType(kind);
  const auto update = [&](Value* address, const Values& in) {
    return pointer.is_own() ? PlainUpdate(b, op, kind, address, in)
                            : AtomicUpdate(b, op, OrderingOf(op, order), kind, address, in);
  };

  // One operation does for the wave where combining the lanes first gives the same results.
  const std::optional<Reduction> reduction = ir::IsInteger(kind) ? ReductionOf(op) : std::nullopt;
  if (pointer.is_uniform() && (reduction || op == Op::kAtomicLoad)) {
    const Address address = UniformAddress(b, pointer);
    const auto once = [&]() -> Values {
      if (!reduction) return {update(address.pointer, {})};
      Value* old = update(address.pointer, {EmitReduce(b, *reduction, kind, operands[0], mask)});
      Value* below = EmitPrefix(b, *reduction, kind, operands[0], mask);
      return {llvmgen::EmitBinary(b, ir::OpOf(*reduction), kind, b.Splat(old), below)};
    };
    const Shape shape = reduction ? Shape::Varying() : Shape::Uniform();
    const auto zero = [&] {
      return Values{llvm::Constant::getNullValue(b.CarrierType(shape, kind))};
    };
    return Lanes::Of(shape, b.Choose(address.is_valid, once, zero)[0]);
  }

  b.ReleaseTemporaries();
  const std::optional<LaneArray> results =
      is_used ? std::optional(LaneArray::Zeros(b, type)) : std::nullopt;
  llvm::SmallVector<LaneArray, 2> sources;
  for (const Lanes& operand : operands) sources.emplace_back(b, operand);
  const auto for_lane = [&](Value* lane, Value* address) {
    Values in;
    for (const LaneArray& source : sources) in.push_back(source.Get(lane));
    Value* old = update(address, in);
    if (results) results->Set(lane, old);
  };
  // Beside an atomic instruction, the loop costs nothing.
  if (pointer.is_own()) {
    ForEachAddressQuickly(b, pointer, LeafSize(kind), mask, for_lane);
  } else {
    ForEachAddress(b, pointer, mask, for_lane);
  }
  return Lanes::Varying(results ? results->Vector()
                                : llvm::Constant::getNullValue(b.VectorOf(type)));
}

}  // namespace argot::cpu
