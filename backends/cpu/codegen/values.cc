#include "backends/cpu/codegen/values.h"

#include <algorithm>

#include "backends/cpu/analysis/outputs.h"
#include "backends/cpu/codegen/atomics.h"
#include "backends/cpu/codegen/positions.h"
#include "backends/cpu/codegen/wave_ops.h"
#include "backends/llvm/elementwise.h"
#include "llvm/IR/Module.h"

namespace argot::cpu {

using ir::InstId;
using ir::Op;
using ir::TypeKind;
using llvm::Value;

namespace {

Shape ShapeInRow(Op op, TypeKind from, TypeKind to, std::span<const Lanes> operands,
                 uint32_t row_lanes) {
  llvm::SmallVector<ShapedOperand, 3> in;
  for (const Lanes& operand : operands) {
    in.push_back({operand.shape_in_row()});
    const auto* known = llvm::dyn_cast_if_present<llvm::ConstantInt>(operand.first);
    if (known != nullptr && operand.shape.is_uniform()) in.back().constant = known->getSExtValue();
  }
  return ElementwiseShape(op, from, to, in, row_lanes);
}

}  // namespace

ValueEmitter::ValueEmitter(Kernel& kernel, const Variant& variant, WaveBuilder& b)
    : kernel_(kernel),
      module_(kernel.module()),
      types_(module_.types),
      function_(module_[variant.function]),
      variant_(variant),
      b_(b),
      values_(function_.inst_count()),
      is_used_(function_.inst_count()) {
  ir::Walk(function_, [&](InstId id) {
    for (const ir::Value operand : function_.operands(id)) {
      if (operand.is_inst()) is_used_[operand.inst()] = true;
    }
  });
}

void ValueEmitter::Emit(InstId id, Value* mask) {
  if (types_.kind(function_[id].type) == TypeKind::kPointer) {
    Pointer pointer = ComputePointer(id);
    pointers_[id] = std::move(pointer);
  } else {
    values_[id] = Compute(id, mask);
  }
}

void ValueEmitter::AppendConstant(ir::ConstantId id, Parts& parts) {
  const ir::Constant& constant = module_.constants[id];
  for (const ir::ConstantId part : constant.parts) AppendConstant(part, parts);
  if (!constant.parts.empty()) return;
  for (const Leaf& leaf : kernel_.leaves().Of(constant.type)) {
    llvm::Type* type = b_.LeafType(leaf.kind);
    parts.push_back(Lanes::Uniform(constant.is_zero()
                                       ? llvm::Constant::getNullValue(type)
                                       : llvmgen::ConstantFromBits(type, constant.bits)));
  }
}

Parts ValueEmitter::Get(ir::Value value) {
  if (types_.kind(TypeOf(value)) == TypeKind::kPointer) return {Flatten(b_, GetPointer(value))};
  if (value.is_inst()) return values_[value.inst()];
  if (value.is_global()) {
    return LoadResources(value.global(), TypeOf(value), Lanes::Uniform(b_.getInt32(0)), b_.AllOn());
  }
  Parts parts;
  AppendConstant(value.constant(), parts);
  return parts;
}

Parts ValueEmitter::Get(std::span<const ir::Value> values) {
  Parts parts;
  for (const ir::Value value : values) parts.append(Get(value));
  return parts;
}

void ValueEmitter::Bind(std::span<const InstId> values, std::span<const Lanes> parts) {
  for (const InstId id : values) {
    const ir::Type& type = types_[function_[id].type];
    const size_t count = kernel_.leaves().Count(function_[id].type);
    if (type.kind == TypeKind::kPointer) {
      pointers_[id] = {.space = type.space,
                       .base = parts[0],
                       .is_per_lane = type.space == ir::AddressSpace::kFunction};
    } else {
      values_[id].assign(parts.begin(), parts.begin() + static_cast<ptrdiff_t>(count));
    }
    parts = parts.subspan(count);
  }
}

Lanes ValueEmitter::Component(Op op, TypeKind from, TypeKind to, Shape shape,
                              std::span<const Lanes> operands) {
  const auto apply = [&](auto take) {
    Values in;
    for (const Lanes& operand : operands) in.push_back(take(operand));
    return llvmgen::EmitElementwise(b_, op, from, to, in);
  };
  Lanes result = {shape};
  if (!shape.is_varying()) result.first = apply([](const Lanes& in) { return in.first; });
  if (shape.is_exact()) return result;
  result.all = apply([&](const Lanes& in) {
    // A select keeps a scalar condition, which needs no mask.
    const bool is_choice = op == Op::kSelect && &in == operands.data() && in.shape.is_uniform();
    return is_choice ? in.first : b_.Vector(in);
  });
  if (shape.is_varying()) {
    if (b_.row_lanes() != 0) result.in_row = ShapeInRow(op, from, to, operands, b_.row_lanes());
    return result;
  }

  result.guard = b_.getTrue();
  bool has_stride = false;
  for (const Lanes& in : operands) {
    if (in.guard != nullptr) result.guard = b_.Both(result.guard, in.guard);
    if (in.shape.stride == 0 || IsLinear(op, from, to)) continue;
    has_stride = true;
    const bool rises = in.shape.stride > 0;
    Value* last = b_.Last(in);
    Value* never_wraps =
        llvmgen::EmitBinary(b_, Op::kLt, from, rises ? in.first : last, rises ? last : in.first);
    result.guard = b_.Both(result.guard, never_wraps);
  }
  if (has_stride) {
    // Both ends are on one linear piece of the operation just if they are as far apart as expected.
    Value* last = apply([&](const Lanes& in) { return b_.Last(in); });
    result.guard = b_.Both(result.guard, b_.CreateICmpEQ(last, b_.Last(result)));
  }
  return result;
}

Parts ValueEmitter::Elementwise(InstId id) {
  const TypeKind from = types_.ScalarKind(TypeOf(function_.operand(id, 0)));
  const TypeKind to = types_.ScalarKind(function_[id].type);
  const Parts all = Get(function_.operands(id));
  const std::span<const Shape> shapes = variant_.shapes(id);
  Parts parts;
  for (size_t i = 0; i < shapes.size(); ++i) {
    llvm::SmallVector<Lanes, 3> operands;
    for (size_t k = i; k < all.size(); k += shapes.size()) operands.push_back(all[k]);
    parts.push_back(Component(function_[id].op, from, to, shapes[i], operands));
  }
  return parts;
}

Parts ValueEmitter::ExtractAt(InstId id, Value* mask) {
  const ir::Value source = function_.operand(id, 0);
  const Lanes index = GetIndex(function_.operand(id, 1));
  if (source.is_global()) return LoadResources(source.global(), function_[id].type, index, mask);

  const Parts whole = Get(source);
  const std::span<const Shape> shapes = variant_.shapes(id);
  Value* number = b_.Carrier(index.shape.is_uniform() ? index.shape : Shape::Varying(), index);
  Parts parts;
  for (size_t i = 0; i < shapes.size(); ++i) {
    Value* chosen = b_.Carrier(shapes[i], whole[i]);
    for (size_t k = 1; k < whole.size() / shapes.size(); ++k) {
      Value* is_it = b_.CreateICmpEQ(number, llvm::ConstantInt::get(number->getType(), k));
      chosen = b_.CreateSelect(is_it, b_.Carrier(shapes[i], whole[k * shapes.size() + i]), chosen);
    }
    parts.push_back(Lanes::Of(shapes[i], chosen));
  }
  return parts;
}

Parts ValueEmitter::Call(InstId id, Value* mask) {
  const Variant& callee = *variant_.callees.at(id);
  Values arguments;
  for (uint32_t i = 0; i < kMask; ++i) arguments.push_back(b_.function().getArg(i));
  arguments.push_back(mask);
  const Parts parts = Get(function_.operands(id));
  const Lanes* next = parts.data();
  for (const InstId parameter : module_[callee.function].params()) {
    for (const Shape shape : callee.shapes(parameter))
      arguments.push_back(b_.Carrier(shape, *next++));
  }
  Value* call = b_.CreateCall(kernel_.FunctionFor(callee), arguments);

  const std::vector<Leaf> leaves = kernel_.leaves().Of(function_[id].type);
  const std::span<const Shape> shapes = variant_.shapes(id);
  const bool returns = callee.join({Place::kReturn}).is_reached;
  Parts results;
  for (uint32_t i = 0; i < leaves.size(); ++i) {
    llvm::Type* type = b_.CarrierType(shapes[i], leaves[i].kind);
    results.push_back(Lanes::Of(
        shapes[i], returns ? b_.CreateExtractValue(call, i) : llvm::Constant::getNullValue(type)));
  }
  return results;
}

void ValueEmitter::Synchronize(InstId id) {
  // A wave's lanes are always in step, and one thread runs all of a group's waves.
  if ((function_[id].imm & ir::kDeviceMemory) != 0) {
    b_.CreateFence(llvm::AtomicOrdering::AcquireRelease);
  }
  if (function_[id].op == Op::kBarrier && kernel_.has_regions()) {
    llvm::Module& output = kernel_.program().output;
    // If LLVM copied it, waves could wait at different copies.
    b_.CreateCall(output.getOrInsertFunction(kBarrierFunction, b_.getVoidTy()))->setConvergent();
    prefetcher_.FetchTiles();
  }
}

Parts ValueEmitter::Compute(InstId id, Value* mask) {
  const ir::Inst& inst = function_[id];
  const std::span<const ir::Value> in = function_.operands(id);
  const Leaves& leaves = kernel_.leaves();
  if (ir::IsElementwise(inst.op)) return Elementwise(id);
  if (ir::Info(inst.op).typing == ir::Typing::kPosition) {
    return {EmitPosition(b_, kernel_.plan(), inst.op, inst.imm)};
  }
  if (ir::IsAtomic(inst.op)) {
    const Pointer pointer = GetPointer(in[0]);
    return {EmitAtomic(b_, inst.op, static_cast<ir::MemoryOrder>(inst.imm), PointeeOf(in[0]).kind,
                       pointer, Get(in.subspan(1)), mask, is_used_[id])};
  }
  const auto reduction = static_cast<ir::Reduction>(inst.imm);
  switch (inst.op) {
    case Op::kConstruct:
      return Get(in);
    case Op::kExtract: {
      if (in[0].is_global()) {
        return LoadResources(in[0].global(), inst.type, Lanes::Uniform(b_.getInt32(inst.imm)),
                             mask);
      }
      const Parts whole = Get(in[0]);
      const Lanes* first = whole.data() + leaves.First(TypeOf(in[0]), inst.imm);
      return Parts(first, first + leaves.Count(inst.type));
    }
    case Op::kInsert: {
      Parts whole = Get(in[0]);
      std::ranges::copy(Get(in[1]), whole.data() + leaves.First(inst.type, inst.imm));
      return whole;
    }
    case Op::kExtractAt:
      return ExtractAt(id, mask);
    case Op::kLoad: {
      const Pointer pointer = GetPointer(in[0]);
      Loaded loaded = EmitLoad(b_, pointer, leaves.Of(inst.type), mask);
      if (loaded.access == Access::kScattered) kernel_.NoteScattered(inst);
      prefetcher_.AfterLoad(loaded, BufferOf(function_, in[0]), loop_);
      if (loop_ != LoopKind::kNone && !kernel_.has_regions())
        look_ahead_.AfterLoad(id, pointer, leaves.Of(inst.type), loaded);
      return std::move(loaded.parts);
    }
    case Op::kStore: {
      const Pointer pointer = GetPointer(in[0]);
      const Access access = EmitStore(b_, pointer, leaves.Of(TypeOf(in[1])), Get(in[1]), mask);
      if (access == Access::kScattered) kernel_.NoteScattered(inst);
      if (access == Access::kScalar && loop_ != LoopKind::kNone && !kernel_.has_regions())
        look_ahead_.AfterScalarAccess(pointer);
      return {};
    }
    case Op::kBufferLength:
      return {Get(in[0])[1]};
    case Op::kBufferStride:
      return {Lanes::Uniform(b_.getInt32(types_[TypeOf(in[0])].stride))};
    case Op::kToAddress: {
      const Lanes pointer = GetScalar(in[0]);
      return {Lanes::Of(pointer.shape,
                        b_.CreatePtrToInt(b_.Carrier(pointer.shape, pointer),
                                          b_.CarrierType(pointer.shape, TypeKind::kU64)))};
    }
    case Op::kCall:
      return Call(id, mask);
    case Op::kBarrier:
    case Op::kFence:
    case Op::kWaveBarrier:
      Synchronize(id);
      return {};
    case Op::kWaveBallot:
      return EmitBallot(b_, GetScalar(in[0]), mask);
    case Op::kWaveFirst:
      return {Lanes::Uniform(b_.InLowestLane(GetScalar(in[0]), mask))};
    case Op::kWaveShuffle: {
      const Parts operands = Get(in);
      return {EmitShuffle(b_, operands[0], operands[1])};
    }
    case Op::kWaveReduce:
      return {Lanes::Uniform(
          EmitReduce(b_, reduction, types_.kind(inst.type), GetScalar(in[0]), mask))};
    case Op::kWavePrefix:
      return {Lanes::Varying(
          EmitPrefix(b_, reduction, types_.kind(inst.type), GetScalar(in[0]), mask))};
    default:
      throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                           "'" + std::string(ir::Name(inst.op)) + "' is not supported on the CPU",
                           inst.loc.raw);
  }
}

}  // namespace argot::cpu
