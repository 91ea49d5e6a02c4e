#include "ir/builder.h"

#include "ir/fold.h"

namespace argot::ir {

Value Builder::Emit(Op op, TypeId type, std::span<const Value> operands, uint32_t imm) {
  if (const Value folded = Fold(*this, op, type, operands, imm)) return folded;
  return Append(op, type, operands, imm);
}

Value Builder::Binary(Op op, Value a, Value b) {
  const Typing typing = Info(op).typing;
  const bool compares = typing == Typing::kEquality || typing == Typing::kOrder;
  return Emit(op, compares ? types().WithScalar(TypeOf(a), kBool) : TypeOf(a), {a, b});
}

Value Builder::Select(Value condition, Value a, Value b) {
  const TypeId type = TypeOf(a);
  if (const auto known = module_.AsInteger(condition)) return *known != 0 ? a : b;
  if (!IsScalar(types().ScalarKind(type))) {
    return IfElse(type, condition, [&] { return a; }, [&] { return b; });
  }
  if (TypeOf(condition) == kBool) condition = Splat(types().WithScalar(type, kBool), condition);
  return Emit(Op::kSelect, type, {condition, a, b});
}

Value Builder::Construct(TypeId type, std::span<const Value> parts) {
  return IsScalar(types().kind(type)) ? parts[0] : Emit(Op::kConstruct, type, parts);
}

Value Builder::Splat(TypeId type, Value scalar) {
  return Construct(type, Values(types().Components(type), scalar));
}

Value Builder::Extract(Value composite, uint32_t index) {
  const TypeId type = TypeOf(composite);
  if (IsScalar(types().kind(type))) return composite;
  return Emit(Op::kExtract, types().PartType(type, index), {composite}, index);
}

Value Builder::Insert(Value composite, uint32_t index, Value part) {
  const TypeId type = TypeOf(composite);
  return IsScalar(types().kind(type)) ? part : Emit(Op::kInsert, type, {composite, part}, index);
}

Value Builder::ExtractAt(Value composite, Value index) {
  const Type& type = types()[TypeOf(composite)];
  return IsScalar(type.kind) ? composite : Emit(Op::kExtractAt, type.element, {composite, index});
}

Value Builder::Var(TypeId type) {
  return Append(Op::kVar, types().Pointer(AddressSpace::kFunction, type), {});
}

Value Builder::PartPtr(Value pointer, uint32_t index) {
  const Type& type = types()[TypeOf(pointer)];
  if (types().kind(type.element) != TypeKind::kStruct)
    return ElementPtr(pointer, module_.U32(index));
  const TypeId field = types().PartType(type.element, index);
  return Emit(Op::kFieldPtr, types().Pointer(type.space, field), {pointer}, index);
}

Value Builder::ElementPtr(Value pointer, Value index) {
  const Type& type = types()[TypeOf(pointer)];
  const Type& pointee = types()[type.element];
  if (IsScalar(pointee.kind)) return pointer;
  return Emit(Op::kElementPtr, types().Pointer(type.space, pointee.element), {pointer, index});
}

Value Builder::BufferElement(Value buffer, Value index) {
  const TypeId element = types()[TypeOf(buffer)].element;
  return Emit(Op::kBufferElement, types().Pointer(AddressSpace::kStorage, element),
              {buffer, index});
}

Value Builder::Call(FunctionId callee, std::span<const Value> arguments) {
  return Append(Op::kCall, module_[callee].result, arguments, callee.index);
}

InstId Builder::AppendConstruct(Op op, std::span<const Value> operands, int blocks, uint32_t imm) {
  const InstId construct = Append(op, kVoid, operands, imm);
  for (int i = 0; i < blocks; ++i) function_.AddBlockTo(construct);
  return construct;
}

InstId Builder::If(Value condition) { return AppendConstruct(Op::kIf, {&condition, 1}, 2); }

InstId Builder::Loop(std::span<const Value> initial, Unroll unroll) {
  const InstId loop = AppendConstruct(Op::kLoop, initial, 2, static_cast<uint32_t>(unroll));
  for (uint32_t i = 0; i < initial.size(); ++i) {
    function_.AddParam(function_.blocks(loop)[0], TypeOf(function_.operand(loop, i)));
  }
  return loop;
}

InstId Builder::Switch(Value selector) { return AppendConstruct(Op::kSwitch, {&selector, 1}, 0); }

InstId Builder::Scope() { return AppendConstruct(Op::kScope, {}, 1); }

void Builder::Exit(InstId construct, std::span<const Value> results) {
  Append(Op::kExit, kVoid, results, construct.index);
}

void Builder::Continue(InstId loop, std::span<const Value> arguments) {
  Append(Op::kContinue, kVoid, arguments, loop.index);
}

void Builder::Repeat(InstId loop, Value again, std::span<const Value> next,
                     std::span<const Value> results) {
  Values operands = {again};
  operands.insert(operands.end(), next.begin(), next.end());
  operands.insert(operands.end(), results.begin(), results.end());
  Append(Op::kRepeat, kVoid, operands, loop.index);
}

void Builder::Return(Value value) {
  Append(Op::kReturn, kVoid, std::span<const Value>(&value, value ? 1 : 0));
}

void Builder::IfThen(Value condition, absl::FunctionRef<void()> then) {
  const InstId branch = If(condition);
  for (const uint32_t side : {0, 1}) {
    const InBlock inside(*this, branch, side);
    if (side == 0) then();
    if (!is_terminated()) Exit(branch);
  }
}

Value Builder::IfElse(TypeId type, Value condition, absl::FunctionRef<Value()> then,
                      absl::FunctionRef<Value()> otherwise) {
  const InstId branch = If(condition);
  for (const uint32_t side : {0, 1}) {
    const InBlock inside(*this, branch, side);
    const Value value = side == 0 ? then() : otherwise();
    if (!is_terminated()) Exit(branch, std::span(&value, type == kVoid ? 0 : 1));
  }
  return type == kVoid ? Value() : Value(function_.AddResult(branch, type));
}

void Builder::CountedLoop(uint32_t count, absl::FunctionRef<void(Value)> body) {
  const Value zero = module_.U32(0);
  const InstId loop = Loop({&zero, 1});
  const Value index = function_[function_.blocks(loop)[0]].params[0];
  {
    const InBlock inside(*this, loop, 0);
    body(index);
    if (!is_terminated()) Continue(loop);
  }
  const InBlock continuing(*this, loop, 1);
  const Value next = Binary(Op::kAdd, index, module_.U32(1));
  Repeat(loop, Binary(Op::kLt, next, module_.U32(count)), {&next, 1});
}

}  // namespace argot::ir
