#include "ir/derivatives.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace argot::ir {

bool HoldsFloats(const TypeTable& types, TypeId type) {
  const Type& described = types[type];
  switch (described.kind) {
    case TypeKind::kVector:
    case TypeKind::kArray:
    case TypeKind::kPointer:
      return HoldsFloats(types, described.element);
    case TypeKind::kStruct:
      return std::ranges::any_of(
          described.fields, [&](const Field& field) { return HoldsFloats(types, field.type); });
    default:
      return IsFloat(described.kind);
  }
}

TypeId TupleOf(TypeTable& types, std::span<const TypeId> parts) {
  std::vector<Field> fields;
  for (const TypeId part : parts) fields.push_back({absl::StrCat("_", fields.size()), part});
  return types.Struct("", std::move(fields));
}

Function DeclareDerivative(Module& module, const Function& primal, DerivativeMode mode,
                           const std::vector<bool>& varies) {
  const bool is_forward = mode == DerivativeMode::kForward;
  Function derivative;
  derivative.name = absl::StrCat(is_forward ? "fwd_diff(" : "bwd_diff(", primal.name, ")");
  derivative.loc = primal.loc;
  std::vector<TypeId> varied;
  for (size_t i = 0; const InstId param : primal.params()) {
    derivative.AddParam(derivative.body, primal[param].type);
    if (varies[i++]) varied.push_back(primal[param].type);
  }
  if (is_forward) {
    for (const TypeId type : varied) derivative.AddParam(derivative.body, type);
    derivative.result = TupleOf(module.types, std::array{primal.result, primal.result});
  } else {
    derivative.AddParam(derivative.body, primal.result);
    derivative.result = TupleOf(module.types, varied);
  }
  return derivative;
}

}  // namespace argot::ir
