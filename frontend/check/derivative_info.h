#pragma once

#include <cstdint>
#include <span>

#include "frontend/check/node.h"
#include "ir/derivatives.h"

// What the checker knows of derivatives.
namespace argot::frontend {

// What goes with an input or a result of a function in its derivatives.
enum class Pairing : uint8_t { kNone, kValue, kPointer };

// Of a function that `fwd_diff` or `bwd_diff` names. It shares its primal's generic parameters.
struct DerivativeInfo {
  Decl* primal;
  ir::DerivativeMode mode;
  bool takes_this;            // It is static, and its first parameter is the primal's object.
  std::span<Pairing> inputs;  // Of the primal, `this` first.
  Pairing result;
};

// What attributes say of a function's derivatives. Each Found is in the function's own terms.
struct DerivativeRules {
  bool HasAny() const {
    return substitute.decl != nullptr || custom.items[0].decl != nullptr ||
           custom.items[1].decl != nullptr;
  }

  ir::ByMode<bool> is_marked = {};
  ir::ByMode<Found> custom = {};
  Found substitute = {};
  bool is_constant = false;    // [TreatAsDifferentiable]
  bool is_derivative = false;  // It is some function's custom derivative.
};

inline bool IsAboutDerivatives(const Attribute& attribute) {
  const std::string_view name = attribute.name;
  return name.ends_with("Differentiable") || name.starts_with("ForwardDerivative") ||
         name.starts_with("BackwardDerivative") || name.starts_with("PrimalSubstitute");
}

// Whether `no_diff` stands before a declaration, or before its type.
inline bool IsNoDiff(const Decl& decl) {
  const Expr* type = decl.type;
  while (type != nullptr && type->kind == ExprKind::kIndex) type = type->operands[0];
  return decl.Has(kNoDiff) ||
         (type != nullptr && (type->kind == ExprKind::kName || type->kind == ExprKind::kApply) &&
          (type->bits & kNoDiff) != 0);
}

}  // namespace argot::frontend
