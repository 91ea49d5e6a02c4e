#include "frontend/lower/addressed_variables.h"

#include <utility>

#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"

namespace argot::frontend {
namespace {

using ir::Op;
using ir::Value;

// In the top byte, which in a real address is all zeros, all ones or a small tag.
constexpr uint32_t kMark = 0x80;

Value Wide(ir::Builder& b, uint64_t number) {
  return b.module().Integer(ir::kU64, static_cast<int64_t>(number));
}

Value HighWord(ir::Builder& b, Value address) {
  return b.Convert(ir::kU32, b.Binary(Op::kShr, address, Wide(b, 32)));
}

ir::TypeId BitsOf(const ir::TypeTable& types, ir::TypeId scalar) {
  return ir::ScalarType(ir::IntegerKind(8 * types[scalar].size, false));
}

Value ToBits(ir::Builder& b, Value scalar) {
  const ir::TypeId bits = BitsOf(b.types(), b.TypeOf(scalar));
  return b.TypeOf(scalar) == ir::kBool ? b.Convert(bits, scalar) : b.Bitcast(bits, scalar);
}

Value FromBits(ir::Builder& b, ir::TypeId type, Value bits) {
  return type == ir::kBool ? b.Convert(type, bits) : b.Bitcast(type, bits);
}

// What an atomic comes to on memory that only this invocation has.
Value Unshared(ir::Builder& b, Op op, std::span<const Value> operands) {
  constexpr std::pair<Op, Op> kPlain[] = {{Op::kAtomicAdd, Op::kAdd}, {Op::kAtomicMin, Op::kMin},
                                          {Op::kAtomicMax, Op::kMax}, {Op::kAtomicAnd, Op::kAnd},
                                          {Op::kAtomicOr, Op::kOr},   {Op::kAtomicXor, Op::kXor}};
  const Value before = b.Load(operands[0]);
  if (op == Op::kAtomicLoad) return before;
  Value after = operands.back();
  if (op == Op::kAtomicCompareExchange)
    after = b.Select(b.Binary(Op::kEq, before, operands[1]), after, before);
  for (const auto& [atomic, plain] : kPlain) {
    if (atomic == op) after = b.Binary(plain, before, after);
  }
  b.Store(operands[0], after);
  return before;
}

// Calls `visit` in a block that runs only if `offset` is inside a scalar of what `pointer` points
// to, with a pointer to that scalar and the offset within it.
void FindScalar(ir::Builder& b, Value pointer, Value offset,
                absl::FunctionRef<void(Value, Value)> visit) {
  const ir::TypeId id = b.PointeeOf(pointer);
  const ir::Type& type = b.types()[id];
  if (type.size == 0 || ir::IsHandle(type.kind)) return;
  b.IfThen(b.Binary(Op::kLt, offset, b.module().U32(type.size)), [&] {
    if (ir::IsScalar(type.kind)) return visit(pointer, offset);
    if (type.kind != ir::TypeKind::kStruct) {
      const Value stride = b.module().U32(type.stride);
      const Value element = b.ElementPtr(pointer, b.Binary(Op::kDiv, offset, stride));
      return FindScalar(b, element, b.Binary(Op::kRem, offset, stride), visit);
    }
    for (uint32_t i = 0; i < type.fields.size(); ++i) {
      const Value field = b.PartPtr(pointer, i);
      FindScalar(b, field, b.Binary(Op::kSub, offset, b.module().U32(type.fields[i].offset)),
                 visit);
    }
  });
}

}  // namespace

Value RootOf(const ir::Builder& builder, Value pointer) {
  while (builder.IsOp(pointer, Op::kFieldPtr) || builder.IsOp(pointer, Op::kElementPtr))
    pointer = builder.function().operand(pointer.inst(), 0);
  return pointer;
}

Value Advance(ir::Builder& b, Value address, uint64_t bytes) {
  return bytes == 0 ? address : b.Binary(Op::kAdd, address, Wide(b, bytes));
}

Value AddressedVariables::AddressOf(ir::Builder& b, Value pointer) {
  if (pointer.is_global()) {
    const auto [entry, is_new] = index_of_.try_emplace(pointer.global(), variables_.size());
    if (is_new) variables_.push_back(pointer.global());
    return Wide(b, uint64_t{kMark << 24 | entry->second} << 32);
  }
  const Value whole = b.function().operand(pointer.inst(), 0);
  const Value start = AddressOf(b, whole);
  if (b.IsOp(pointer, Op::kFieldPtr))
    return Advance(b, start,
                   module_.types.PartOffset(b.PointeeOf(whole), b.function()[pointer.inst()].imm));
  const Value index = b.Convert(ir::kU64, b.function().operand(pointer.inst(), 1));
  return b.Binary(Op::kAdd, start,
                  b.Binary(Op::kMul, index, Wide(b, module_.types[b.PointeeOf(whole)].stride)));
}

Value AddressedVariables::IsMarked(ir::Builder& b, Value address) {
  return b.Binary(Op::kEq, b.Binary(Op::kShr, HighWord(b, address), b.module().U32(24)),
                  b.module().U32(kMark));
}

Value AddressedVariables::Load(ir::Builder& b, Value address, ir::TypeId type) {
  const ir::TypeTable& types = module_.types;
  if (ir::IsScalar(types.kind(type)))
    return FromBits(b, type, Call(b, {Op::kLoad, BitsOf(types, type), 0}, address, {}));
  ir::Values parts(types.PartCount(type));
  for (uint32_t i = 0; i < parts.size(); ++i)
    parts[i] = Load(b, Advance(b, address, types.PartOffset(type, i)), types.PartType(type, i));
  return b.Construct(type, parts);
}

void AddressedVariables::Store(ir::Builder& b, Value address, Value value) {
  const ir::TypeTable& types = module_.types;
  const ir::TypeId type = b.TypeOf(value);
  if (ir::IsScalar(types.kind(type))) {
    Call(b, {Op::kStore, BitsOf(types, type), 0}, address, ir::Values{ToBits(b, value)});
    return;
  }
  for (uint32_t i = 0; i < types.PartCount(type); ++i)
    Store(b, Advance(b, address, types.PartOffset(type, i)), b.Extract(value, i));
}

Value AddressedVariables::Atomic(ir::Builder& b, Op op, Value address, ir::TypeId type,
                                 std::span<const Value> operands, uint32_t order) {
  return Call(b, {op, type, order}, address, operands);
}

Value AddressedVariables::Call(ir::Builder& b, Access access, Value address,
                               std::span<const Value> operands) {
  const auto [entry, is_new] = functions_.try_emplace(access);
  if (is_new) {
    const auto [op, type, order] = access;
    ir::Function function;
    function.name = absl::StrCat(ir::Name(op), "_through_pointer");
    function.result = op == Op::kStore || op == Op::kAtomicStore ? ir::kVoid : type;
    function.AddParam(function.body, ir::kU64);
    for (size_t i = 0; i < operands.size(); ++i) function.AddParam(function.body, type);
    entry->second = module_.AddFunction(std::move(function));
    accesses_.push_back(access);
  }
  ir::Values arguments = {address};
  arguments.insert(arguments.end(), operands.begin(), operands.end());
  return b.Call(entry->second, arguments);
}

void AddressedVariables::Finish() {
  // Defining one may ask for another, of half the size.
  while (!accesses_.empty()) {
    const Access access = accesses_.back();
    accesses_.pop_back();
    Define(access, module_[functions_.at(access)]);
  }
}

void AddressedVariables::Define(Access access, ir::Function& function) {
  ir::Builder b(module_, function);
  const Value address = function.params()[0];
  const Value variable = HighWord(b, address);
  const Value offset = b.Convert(ir::kU32, address);
  for (uint32_t i = 0; i < variables_.size(); ++i) {
    b.IfThen(b.Binary(Op::kEq, variable, module_.U32(kMark << 24 | i)), [&] {
      FindScalar(b, variables_[i], offset,
                 [&](Value scalar, Value within) { Transfer(b, access, scalar, within); });
    });
  }
  b.Return(function.result == ir::kVoid ? Value() : module_.Zero(function.result));
}

// Makes the access where it begins `offset` bytes into `scalar`, which a cast may have given
// another size, and returns.
void AddressedVariables::Transfer(ir::Builder& b, Access access, Value scalar, Value offset) {
  const auto [op, type, order] = access;
  const ir::TypeId held = b.PointeeOf(scalar);
  ir::Values operands(b.function().params().begin(), b.function().params().end());
  const Value address = std::exchange(operands[0], scalar);
  if (ir::IsAtomic(op)) {
    if (held != type) return;
    const bool is_shared = module_.types[b.TypeOf(scalar)].space == ir::AddressSpace::kGroup;
    const Value before =
        is_shared ? b.Emit(op, b.function().result, operands, order) : Unshared(b, op, operands);
    return b.Return(op == Op::kAtomicStore ? Value() : before);
  }
  const bool is_load = op == Op::kLoad;
  const uint64_t size = module_.types[type].size;
  const ir::TypeId bits = BitsOf(module_.types, held);
  if (module_.types[held].size < size) {
    const ir::TypeId half = ir::ScalarType(ir::IntegerKind(4 * size, false));
    const Value shift = module_.Integer(type, static_cast<int64_t>(4 * size));
    const Value upper = Advance(b, address, size / 2);
    if (is_load) {
      const Value low = b.Convert(type, Load(b, address, half));
      return b.Return(
          b.Binary(Op::kOr, low, b.Binary(Op::kShl, b.Convert(type, Load(b, upper, half)), shift)));
    }
    Store(b, address, b.Convert(half, operands[1]));
    Store(b, upper, b.Convert(half, b.Binary(Op::kShr, operands[1], shift)));
    return b.Return();
  }
  const Value shift = bits == type ? module_.Zero(bits)
                                   : b.Convert(bits, b.Binary(Op::kMul, offset, module_.U32(8)));
  if (is_load)
    return b.Return(b.Convert(type, b.Binary(Op::kShr, ToBits(b, b.Load(scalar)), shift)));
  Value value = operands[1];
  if (bits != type) {
    const Value mask = b.Binary(Op::kShl, b.Convert(bits, module_.Integer(type, -1)), shift);
    const Value kept = b.Binary(Op::kAnd, ToBits(b, b.Load(scalar)), b.Unary(Op::kNot, mask));
    value = b.Binary(Op::kOr, kept, b.Binary(Op::kShl, b.Convert(bits, value), shift));
  }
  b.Store(scalar, FromBits(b, held, value));
  b.Return();
}

}  // namespace argot::frontend
