// The part of ValueEmitter that makes pointers and buffers.
#include <algorithm>
#include <cstddef>

#include "backends/cpu/codegen/positions.h"
#include "backends/cpu/codegen/values.h"
#include "backends/cpu/launch/abi.h"
#include "backends/llvm/elementwise.h"
#include "support/check.h"

namespace argot::cpu {
namespace {

using ir::AddressSpace;
using ir::Op;
using ir::TypeKind;
using llvm::Value;

// Applies `change`, which takes scalars or vectors, to a value that is uniform or varying.
template <typename Change>
Lanes Map(const Lanes& value, Change change) {
  return Lanes::Of(value.shape, change(value.shape.is_uniform() ? value.first : value.all));
}

}  // namespace

Parts ValueEmitter::LoadResources(ir::GlobalId global, ir::TypeId type, const Lanes& index,
                                  Value* mask) {
  // An argument is laid out as a buffer is, but holds a size in place of a length.
  static_assert(offsetof(ArgotCpuArgument, size) == 8 && sizeof(ArgotCpuArgument) == 16);
  const uint64_t count = types_[module_.globals[global].type].size / types_[type].size;
  const Pointer pointer = {
      .space = AddressSpace::kUniform,
      .base = Lanes::Uniform(LoadArguments(b_, kernel_)),
      .offset = kernel_.ArgumentIndex(global) * sizeof(ArgotCpuArgument),
      .indices = {{index, types_[type].size, Lanes::Uniform(b_.getInt64(count)), Index::kClamped}}};
  Parts parts = EmitLoad(b_, pointer, kernel_.leaves().Of(type), mask).parts;

  while (types_.kind(type) != TypeKind::kBuffer) type = types_[type].element;
  if (types_[type].buffer_kind == ir::BufferKind::kRaw) return parts;
  const uint32_t stride = types_[type].stride;
  for (size_t i = 1; i < parts.size(); i += 2) {
    parts[i] = Map(parts[i], [&](Value* bytes) -> Value* {
      if (stride == 0) return llvm::Constant::getNullValue(bytes->getType());
      return b_.CreateUDiv(bytes, llvm::ConstantInt::get(bytes->getType(), stride));
    });
  }
  return parts;
}

Pointer ValueEmitter::GetPointer(ir::Value value) {
  if (value.is_inst()) return pointers_.at(value.inst());
  const ir::GlobalId id = value.global();
  Pointer pointer = {.space = types_[TypeOf(value)].space};
  if (pointer.space == AddressSpace::kGroup) {
    pointer.base = Lanes::Uniform(b_.function().getArg(kGroupMemory));
    pointer.offset = kernel_.GroupOffset(id);
  } else if (pointer.space == AddressSpace::kConstant) {
    pointer.base = Lanes::Uniform(kernel_.Table(id));
  } else {
    ARGOT_CHECK(pointer.space == AddressSpace::kUniform, ir::Name(pointer.space));
    Value* argument =
        b_.CreatePtrAdd(LoadArguments(b_, kernel_),
                        b_.getInt64(kernel_.ArgumentIndex(id) * sizeof(ArgotCpuArgument)));
    llvm::LoadInst* data = b_.CreateAlignedLoad(b_.getPtrTy(), argument, llvm::Align(1));
    pointer.base = Lanes::Uniform(MarkReadable(MarkInvariant(data), PointeeOf(value).size));
  }
  return pointer;
}

Pointer ValueEmitter::NewVariable(ir::InstId id) {
  const bool is_per_lane = variant_.per_lane[id];
  const uint64_t bytes = PointeeOf(id).size * (is_per_lane ? b_.lanes() : 1);
  Value* memory = nullptr;
  if (kernel_.ReserveStack(bytes)) {
    memory = b_.Allocate(llvm::ArrayType::get(b_.getInt8Ty(), bytes));
  } else {
    const uint64_t offset = kernel_.AddToFrame(bytes, function_[id].loc);
    memory = b_.CreatePtrAdd(b_.function().getArg(kFrame), b_.getInt64(offset));
  }
  // A buffer that is read before it is set must be an empty one.
  if (PointeeOf(id).holds_resource) b_.CreateMemSet(memory, b_.getInt8(0), bytes, llvm::Align(1));
  return {.base = Lanes::Uniform(memory), .is_per_lane = is_per_lane};
}

Lanes ValueEmitter::GetIndex(ir::Value value) {
  const Lanes index = GetScalar(value);
  const TypeKind kind = types_.kind(TypeOf(value));
  if (ir::BitWidth(kind) >= 32) return index;
  return Map(index, [&](Value* v) { return llvmgen::EmitConvert(b_, kind, TypeKind::kI32, v); });
}

Pointer ValueEmitter::IntoBuffer(ir::InstId id) {
  const ir::Value source = function_.operand(id, 0);
  const Parts buffer = Get(source);
  Index index = {GetIndex(function_.operand(id, 1)), types_[TypeOf(source)].stride, buffer[1],
                 kernel_.program().unchecked ? Index::kTrusted : Index::kChecked};
  if (function_[id].op == Op::kBufferAt) {
    index.scale = 1;
    index.limit = Map(buffer[1], [&](Value* bytes) {
      Value* rest = llvm::ConstantInt::get(bytes->getType(), PointeeOf(id).size - 1);
      return b_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, bytes, rest);
    });
  }
  return {.space = AddressSpace::kStorage,
          .base = buffer[0],
          .indices = {index},
          .is_coherent = source.is_global() ? module_.globals[source.global()].is_coherent
                                            : kernel_.has_coherent_buffers(),
          .is_output = source.is_global() && kernel_.IsOutput(source.global())};
}

Pointer ValueEmitter::ComputePointer(ir::InstId id) {
  const ir::Inst& inst = function_[id];
  if (inst.op == Op::kVar) return NewVariable(id);
  if (inst.op == Op::kBufferElement || inst.op == Op::kBufferAt) return IntoBuffer(id);
  const ir::Value source = function_.operand(id, 0);
  if (inst.op == Op::kFromAddress) {
    Lanes base = GetScalar(source);
    if (!base.shape.is_uniform()) {
      base.all = b_.CreateIntToPtr(b_.Vector(base), b_.VectorOf(b_.getPtrTy()));
    }
    if (base.first != nullptr) base.first = b_.CreateIntToPtr(base.first, b_.getPtrTy());
    return {.space = AddressSpace::kDevice, .base = base};
  }

  Pointer pointer = GetPointer(source);
  const ir::TypeId whole = types_[TypeOf(source)].element;
  if (inst.op == Op::kFieldPtr) {
    pointer.offset += types_.PartOffset(whole, inst.imm);
    return pointer;
  }
  ARGOT_CHECK(inst.op == Op::kElementPtr, ir::Name(inst.op));
  const ir::Type& type = types_[whole];
  if (const std::optional<int64_t> known = module_.AsInteger(function_.operand(id, 1))) {
    pointer.offset += std::min<uint64_t>(*known, type.count - 1) * type.stride;
  } else {
    pointer.indices.push_back({GetIndex(function_.operand(id, 1)), type.stride,
                               Lanes::Uniform(b_.getInt64(type.count)),
                               kernel_.program().unchecked ? Index::kTrusted : Index::kClamped});
  }
  return pointer;
}

}  // namespace argot::cpu
