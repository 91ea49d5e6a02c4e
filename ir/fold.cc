#include "ir/fold.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "ir/evaluate.h"

namespace argot::ir {
namespace {

// Bounds the work on long chains of inserts and on large constants.
constexpr uint32_t kMaxSteps = 32;

bool AllConstant(std::span<const Value> values) {
  return std::ranges::all_of(values, &Value::is_constant);
}

Value EvaluateEach(Module& module, Op op, TypeId type, std::span<const Value> operands) {
  const TypeKind from = module.types.ScalarKind(module.constants[operands[0].constant()].type);
  const TypeId scalar = module.types.ScalarOf(type);
  const uint32_t count = module.types.Components(type);
  std::array<ConstantId, 4> parts;
  for (uint32_t i = 0; i < count; ++i) {
    std::array<uint64_t, 3> in = {};
    for (size_t k = 0; k < operands.size(); ++k) {
      const ConstantId whole = operands[k].constant();
      in[k] = module.constants[count == 1 ? whole : module.Part(whole, i)].bits;
    }
    parts[i] = module.constants.Scalar(scalar, op == Op::kConvert
                                                   ? Convert(from, module.types.kind(scalar), in[0])
                                                   : Evaluate(op, from, in[0], in[1], in[2]));
  }
  return count == 1 ? parts[0] : module.constants.Composite(type, std::span(parts.data(), count));
}

// The identities of `a op b` where b is a constant.
Value FoldWithConstant(const Module& module, Op op, TypeId type, Value a, ConstantId b) {
  const bool is_float = IsFloat(module.types.ScalarKind(type));
  const bool is_zero = module.constants[b].is_zero();
  const auto equals = [&](int64_t number) { return module.Equals(b, number); };
  switch (op) {
    case Op::kAdd:
      return is_zero && !is_float ? a : Value();  // -0 + 0 is 0.
    case Op::kSub:
    case Op::kXor:
    case Op::kShl:
    case Op::kShr:
      return is_zero ? a : Value();
    case Op::kMul:
      return is_zero && !is_float ? b : equals(1) ? a : Value();
    case Op::kDiv:
      return equals(1) ? a : Value();
    case Op::kAnd:
      return is_zero ? b : equals(-1) ? a : Value();
    case Op::kOr:
      return is_zero ? a : equals(-1) ? b : Value();
    default:
      return {};
  }
}

Value FoldEach(Builder& builder, Op op, TypeId type, std::span<const Value> operands) {
  Module& module = builder.module();
  if (AllConstant(operands)) return EvaluateEach(module, op, type, operands);
  const Value a = operands[0];
  switch (op) {
    case Op::kConvert:
    case Op::kBitcast:
      return builder.TypeOf(a) == type ? a : Value();
    case Op::kNeg:
    case Op::kNot:
      return builder.IsOp(a, op) ? builder.function().operand(a.inst(), 0) : Value();
    case Op::kSelect:
      if (operands[1] == operands[2]) return operands[1];
      if (!a.is_constant()) return {};
      if (module.constants[a.constant()].is_zero()) return operands[2];
      return module.Equals(a, 1) ? operands[1] : Value();
    default:
      break;
  }
  if (operands.size() != 2) return {};
  const Value b = operands[1];
  if (b.is_constant()) return FoldWithConstant(module, op, type, a, b.constant());
  if (a.is_constant() && HasFlag(op, kCommutes)) {
    return FoldWithConstant(module, op, type, b, a.constant());
  }
  return {};
}

Value FoldConstruct(Builder& builder, TypeId type, std::span<const Value> parts) {
  if (AllConstant(parts)) {
    std::vector<ConstantId> ids(parts.size());
    std::ranges::transform(parts, ids.begin(), &Value::constant);
    return builder.module().constants.Composite(type, ids);
  }
  // Putting a value's own parts back together gives that value.
  const Function& function = builder.function();
  Value whole;
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (!builder.IsOp(parts[i], Op::kExtract) || function[parts[i].inst()].imm != i) return {};
    const Value source = function.operand(parts[i].inst(), 0);
    if (whole && whole != source) return {};
    whole = source;
  }
  return builder.TypeOf(whole) == type ? whole : Value();
}

// The pointer that `value` was loaded from, if it is an aggregate that can be read again in part.
Value ImmutableSource(Builder& builder, Value value) {
  if (!builder.IsOp(value, Op::kLoad)) return {};
  const Value pointer = builder.function().operand(value.inst(), 0);
  const Type& type = builder.types()[builder.TypeOf(pointer)];
  return IsImmutable(type.space) && IsAggregate(builder.types().kind(type.element)) ? pointer
                                                                                    : Value();
}

Value FoldExtract(Builder& builder, TypeId type, Value composite, uint32_t index) {
  const Function& function = builder.function();
  Value source = composite;
  for (uint32_t step = 0; step < kMaxSteps && builder.IsOp(source, Op::kInsert); ++step) {
    if (function[source.inst()].imm == index) return function.operand(source.inst(), 1);
    source = function.operand(source.inst(), 0);
  }
  if (source.is_constant()) return builder.module().Part(source.constant(), index);
  if (builder.IsOp(source, Op::kConstruct)) return function.operand(source.inst(), index);
  if (const Value pointer = ImmutableSource(builder, source)) {
    return builder.Load(builder.PartPtr(pointer, index));
  }
  return source == composite ? Value() : builder.Append(Op::kExtract, type, {&source, 1}, index);
}

Value FoldInsert(Builder& builder, TypeId type, Value composite, uint32_t index, Value part) {
  const uint32_t count = builder.types().PartCount(type);
  const bool is_known = composite.is_constant() || builder.IsOp(composite, Op::kConstruct);
  if (!is_known || count > kMaxSteps) return {};
  Values parts(count);
  for (uint32_t i = 0; i < count; ++i) parts[i] = i == index ? part : builder.Extract(composite, i);
  return builder.Construct(type, parts);
}

Value FoldExtractAt(Builder& builder, Value composite, Value index) {
  if (const auto known = builder.module().AsInteger(index)) {
    const uint64_t last = builder.types().PartCount(builder.TypeOf(composite)) - 1;
    // Another program's launch may pass more.
    if (builder.types()[builder.TypeOf(composite)].unbounded && std::cmp_greater(*known, last))
      return {};
    return builder.Extract(composite, std::min<uint64_t>(*known, last));
  }
  const Value pointer = ImmutableSource(builder, composite);
  return pointer ? builder.Load(builder.ElementPtr(pointer, index)) : Value();
}

}  // namespace

Value Fold(Builder& builder, Op op, TypeId type, std::span<const Value> operands, uint32_t imm) {
  switch (op) {
    case Op::kConstruct:
      return FoldConstruct(builder, type, operands);
    case Op::kExtract:
      return FoldExtract(builder, type, operands[0], imm);
    case Op::kInsert:
      return FoldInsert(builder, type, operands[0], imm, operands[1]);
    case Op::kExtractAt:
      return FoldExtractAt(builder, operands[0], operands[1]);
    default:
      return IsElementwise(op) ? FoldEach(builder, op, type, operands) : Value();
  }
}

}  // namespace argot::ir
