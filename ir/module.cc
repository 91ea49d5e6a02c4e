#include "ir/module.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"
#include "support/check.h"

namespace argot::ir {

FunctionId Module::AddFunction(Function function) {
  functions.push_back(std::move(function));
  return FunctionId(functions.size() - 1);
}

TypeId Module::TypeOfGlobal(Value value) const {
  ARGOT_CHECK(value.is_global());
  return globals[value.global()].type;
}

ConstantId Module::Integer(TypeId type, int64_t number) {
  const uint64_t bits = Convert(TypeKind::kI64, types.ScalarKind(type), number);
  return Splat(type, constants.Scalar(types.ScalarOf(type), bits));
}

ConstantId Module::Real(TypeId type, double number) {
  const uint64_t bits =
      Convert(TypeKind::kF64, types.ScalarKind(type), FromDouble(TypeKind::kF64, number));
  return Splat(type, constants.Scalar(types.ScalarOf(type), bits));
}

ConstantId Module::Splat(TypeId type, ConstantId scalar) {
  if (types.kind(type) != TypeKind::kVector) return scalar;
  const ConstantId parts[] = {scalar, scalar, scalar, scalar};
  return constants.Composite(type, std::span(parts, types[type].count));
}

ConstantId Module::Part(ConstantId composite, uint32_t index) {
  const Constant& whole = constants[composite];
  return whole.parts.empty() ? Zero(types.PartType(whole.type, index)) : whole.parts[index];
}

std::optional<int64_t> Module::AsInteger(Value value) const {
  if (!value.is_constant()) return std::nullopt;
  const Constant& constant = constants[value.constant()];
  const TypeKind kind = types.kind(constant.type);
  if (!IsInteger(kind) && kind != TypeKind::kBool) return std::nullopt;
  return Extend(kind, constant.bits);
}

bool Module::Equals(Value value, int64_t number) const {
  if (!value.is_constant()) return false;
  const Constant& constant = constants[value.constant()];
  const TypeKind kind = types.ScalarKind(constant.type);
  if (!IsScalar(kind)) return false;
  const uint64_t bits = Truncate(kind, Convert(TypeKind::kI64, kind, number));
  if (constant.parts.empty()) return constant.bits == bits;
  return std::ranges::all_of(constant.parts,
                             [&](ConstantId part) { return constants[part].bits == bits; });
}

}  // namespace argot::ir
