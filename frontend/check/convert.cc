// Which types turn into which, and at what cost. Overloads are ranked by these costs.

#include <algorithm>
#include <bit>

#include "frontend/check/checker.h"
#include "ir/evaluate.h"

namespace argot::frontend {
namespace {

using ir::TypeKind;

constexpr uint32_t kOneVector = 1;
constexpr uint32_t kSplatVector = 2;
constexpr uint32_t kSplatMatrix = 10;
constexpr uint32_t kUnwrap = 10;
constexpr uint32_t kLiteralFits = 23;
constexpr uint32_t kDropSize = 30;
constexpr uint32_t kLiteralChangesSign = 32;
constexpr uint32_t kUpcast = 50;
constexpr uint32_t kFromBool = 120;
constexpr uint32_t kPromote = 150;
constexpr uint32_t kPromoteToSigned = 200;
constexpr uint32_t kToUnsigned = 250;
constexpr uint32_t kToSigned = 300;
constexpr uint32_t kToFloat = 400;
constexpr uint32_t kToBool = 450;
constexpr uint32_t kToOtherFloat = 500;
constexpr uint32_t kLossy = 900;

uint32_t KindCost(TypeKind from, TypeKind to) {
  const bool widens = ir::BitWidth(to) > ir::BitWidth(from);
  if (to == TypeKind::kBool) return ir::IsFloat(from) ? kLossy + 2 : kToBool;
  if (ir::IsFloat(from))
    return ir::IsFloat(to) && widens ? kPromote + (to == TypeKind::kF32 ? 0 : 1) : kLossy;
  if (ir::IsFloat(to))
    return to == TypeKind::kF32 ? kToFloat : kToOtherFloat + (to == TypeKind::kF16 ? 1 : 0);
  if (from == TypeKind::kBool) return to == TypeKind::kI32 ? kFromBool : kPromote;
  if (ir::BitWidth(to) < ir::BitWidth(from)) return kLossy;
  const uint32_t steps =
      std::countr_zero(ir::BitWidth(to) / ir::BitWidth(from));  // The nearest wider type wins.
  if (ir::IsSigned(from) == ir::IsSigned(to)) return kPromote + steps;
  return steps + (ir::IsSigned(from) ? kToUnsigned : widens ? kPromoteToSigned : kToSigned);
}

// Whether `node` is an integer literal with no suffix whose value `to` can hold.
bool IsLiteralThatFits(const Node* node, TypeKind to) {
  if (node == nullptr || !node->Is(NodeKind::kLiteral) || !node->is_flexible ||
      !ir::IsInteger(node->type->scalar) || !ir::IsInteger(to))
    return false;
  const int64_t value = ir::Extend(node->type->scalar, node->bits);
  return ir::Extend(to, ir::Truncate(to, value)) == value && (value >= 0 || ir::IsSigned(to));
}

// In the order in which arithmetic promotes.
int Rank(TypeKind kind) {
  if (ir::IsFloat(kind)) return 1000 + static_cast<int>(kind);
  return 2 * static_cast<int>(ir::BitWidth(kind)) + (ir::IsUnsigned(kind) ? 1 : 0);
}

Type CommonScalar(Type a, Type b, const Node* a_node, const Node* b_node) {
  if (a == b) return a;
  if (a->is_dependent || b->is_dependent)
    return a->is_dependent == b->is_dependent ? nullptr : a->is_dependent ? a : b;
  if (!a->Is(Builtin::kScalar) || !b->Is(Builtin::kScalar)) return nullptr;
  const bool a_yields = IsLiteralThatFits(a_node, b->scalar);
  if (a_yields != IsLiteralThatFits(b_node, a->scalar)) return a_yields ? b : a;
  return Rank(a->scalar) > Rank(b->scalar) ? a : b;
}

bool IsOne(const Term* count) {
  return count != nullptr && count->Is(TermKind::kConstant) && count->value == 1;
}

bool Truncates(const Term* from, const Term* to) {
  return from == to || from->is_dependent || to->is_dependent || to->value < from->value;
}

}  // namespace

Checker::Cost Checker::ScalarCost(Type from, Type to, const Node* node) {
  if (from == to) return 0;
  if (!IsScalarLike(from) || !IsScalarLike(to)) return kImpossible;
  if (from->is_dependent) return to == Bool() ? kToBool : kExplicitOnly;
  if (to->is_dependent)
    return node != nullptr && node->Is(NodeKind::kLiteral) ? kToOtherFloat : kLossy;
  if (IsLiteralThatFits(node, to->scalar)) {
    return (ir::IsSigned(from->scalar) == ir::IsSigned(to->scalar) ? kLiteralFits
                                                                   : kLiteralChangesSign) +
           (ir::BitWidth(to->scalar) == 32   ? 0
            : ir::BitWidth(to->scalar) == 64 ? 10
                                             : 20);
  }
  return KindCost(from->scalar, to->scalar);
}

Checker::Cost Checker::ShapeCost(Shape from, Shape to, const Node* node) {
  const Cost scalar = ScalarCost(from.scalar, to.scalar, node);
  if (from.columns == to.columns && from.rows == to.rows) return scalar;
  if (from.columns == nullptr) return scalar + (to.rows != nullptr ? kSplatMatrix : kSplatVector);
  if (from.rows == nullptr && IsOne(from.columns))
    return scalar + (to.columns == nullptr ? kOneVector : kSplatMatrix);
  if (to.columns == nullptr) return scalar + kExplicitOnly;
  if ((from.rows == nullptr) == (to.rows == nullptr)) {
    const bool truncates = Truncates(from.columns, to.columns) &&
                           (from.rows == nullptr || Truncates(from.rows, to.rows));
    return truncates ? scalar + kExplicitOnly : kImpossible;
  }
  const auto count = [](Shape shape) {
    return shape.columns->value * (shape.rows != nullptr ? shape.rows->value : 1);
  };
  return count(from) == count(to) ? scalar + kExplicitOnly : kImpossible;
}

Checker::Cost Checker::PointerCost(Type from, Type to) {
  const auto is_address = [&](Type type) {
    return type->Is(Builtin::kPointer) || ir::IsInteger(type->scalar) ||
           (type->Is(Builtin::kVector) && type->args[1]->value == 2 &&
            ir::BitWidth(type->args[0]->scalar) == 32);
  };
  if (from->Is(Builtin::kNullLiteral)) return kPromote;
  if (to == Bool()) return kToFloat;
  if (from->Is(Builtin::kPointer) && to->Is(Builtin::kPointer) &&
      (from->args[2] == to->args[2] || from->is_group_pointer()) &&
      from->args[1]->value <= to->args[1]->value) {
    if (from->args[0] == to->args[0]) return from->args[2] == to->args[2] ? kLiteralFits : kUpcast;
    if (to->args[0]->Is(Builtin::kVoid)) return kPromote;
  }
  return is_address(from) && is_address(to) ? kExplicitOnly : kImpossible;
}

Checker::Cost Checker::CostOf(Node* node, Type to) {
  if (node->Is(NodeKind::kList)) return ListCost(node, to);
  const Cost cost = node->Is(NodeKind::kOverloads) ? kImpossible : CostOf(node->type, to, node);
  return cost < kImpossible ? cost : CallableCost(node, to);
}

Checker::Cost Checker::CostOf(Type from, Type to, const Node* node) {
  if (from == to || from->has_error || to->has_error) return 0;
  const std::optional<Shape> from_shape = ShapeOf(from);
  const std::optional<Shape> to_shape = ShapeOf(to);
  if (from_shape && to_shape) return std::min(ShapeCost(*from_shape, *to_shape, node), kImpossible);
  if (to_shape && to_shape->scalar == from) return kSplatVector;
  if (to->Is(Builtin::kVoid)) return kExplicitOnly;
  if (to->is_interface() && Conforms(from, to)) {
    // An interface is nearer than those that it refines.
    const FacetList& facets = FacetsOf(from);
    const Facet* facet = facets.Find(to);
    return kUpcast +
           std::min<Cost>(facet != nullptr ? facet - facets.all().data() : std::ssize(facets.all()),
                          kUpcast);
  }
  if (from->Is(Builtin::kBlock)) return std::min(kUnwrap + CostOf(from->args[0], to), kImpossible);
  if (to->Is(Builtin::kOptional)) {
    if (from->Is(Builtin::kNoneLiteral) || FindConversion(from, to)) return kPromote;
    const Type inner = from->Is(Builtin::kOptional) && from != to->args[0] ? from->args[0] : from;
    if (inner != from && !to->args[0]->is_interface() && !(ShapeOf(inner) && ShapeOf(to->args[0])))
      return kImpossible;
    return std::min(kPromote + CostOf(inner, to->args[0], inner == from ? node : nullptr),
                    kImpossible);
  }
  if (from->Is(Builtin::kArray) && to->Is(Builtin::kArray)) {
    if (to->is_unsized_array() && from->args[0] == to->args[0]) return kDropSize;
    return from->args[1] == to->args[1] && to->args[0]->is_interface()
               ? CostOf(from->args[0], to->args[0])
               : kImpossible;
  }
  if (from->Is(Builtin::kPointer) || to->Is(Builtin::kPointer)) {
    if (const Cost cost = PointerCost(from, to); cost < kImpossible) return cost;
  }
  if (from->Is(DeclKind::kEnum) && (to_shape || to->Is(DeclKind::kEnum))) {
    if (to == Bool()) return kLossy;
    const Type tag = Scalar(ConstantKind(from));
    return to == tag || (IsUnscopedEnum(*from->decl) && to_shape) ? kPromote + CostOf(tag, to)
                                                                  : kExplicitOnly;
  }
  if (to->Is(DeclKind::kEnum) && from_shape && from_shape->columns == nullptr) return kExplicitOnly;
  if (to->is_plain_struct() && from->is_plain_struct() && Conforms(from, to)) return kUpcast;
  if (from->is_dependent || to->is_dependent) {
    if (IsAssumed(Constraint::Kind::kConverts, to, from)) return kToOtherFloat;
    const auto is_enum = [&](Type type) {
      return !type->Is(TermKind::kNominal) && IsA(type, "__EnumType");
    };
    if ((is_enum(from) && to_shape) || (is_enum(to) && from_shape)) return kExplicitOnly;
  }
  const std::optional<Match> match = FindConversion(from, to);
  return match ? kLossy + match->cost : kImpossible;
}

// In the core library, a constructor marked [__implicit] converts.
std::optional<Checker::Match> Checker::FindConversion(Type from, Type to) {
  if (is_converting_ || !to->Is(DeclKind::kStruct) || !to->decl->info->unit->is_core)
    return std::nullopt;
  FoundList constructors = ConstructorsOf(to);
  EraseIf(constructors,
          [](const Found& f) { return f.decl->FindAttribute("__implicit") == nullptr; });
  if (constructors.empty()) return std::nullopt;
  is_converting_ = true;
  const std::vector<Match> matches = BestMatches(constructors, nullptr, Nodes{AnyOf(from)});
  is_converting_ = false;
  return matches.size() == 1 ? std::optional(matches[0]) : std::nullopt;
}

Node* Checker::Unwrap(Node* node) {
  while (node->type->Is(Builtin::kBlock))
    node = NewNode(NodeKind::kConvert, node->loc, node->type->args[0], {node});
  return node;
}

Node* Checker::CoerceToBase(Node* node, const Decl* structure) {
  while (node->type->decl != structure && node->type->is_plain_struct() && structure != nullptr &&
         structure->Is(DeclKind::kStruct)) {
    const Type base = StorageOf(*node->type->decl).base;
    if (base == nullptr) break;
    node = NewNode(NodeKind::kPart, node->loc, Substitute(base, ArgsOf(node->type)), {node});
  }
  return node;
}

Node* Checker::Coerce(Node* node, Type to, bool is_explicit) {
  if (node->type == to && node->is_value() && !to->is_dependent) return node;
  to = ApplyEqualities(to);
  if (node->Is(NodeKind::kList)) return FromList(node, to);
  node = AsArgument(node);
  if (node->type->has_error || to->has_error) return Invalid(node->loc);
  const Cost cost = node->Is(NodeKind::kOverloads) ? kImpossible : CostOf(node->type, to, node);
  if (cost >= kImpossible && CallableCost(node, to) < kImpossible) return AdaptCallable(node, to);
  node = AsValue(node);
  const Type from = node->type;
  if (from == to || from->has_error) return node;
  if (to->is_unsupported()) return PostponeUseOf(to, node->loc);
  if (cost >= (is_explicit ? kImpossible : kExplicitOnly)) {
    return Fail(node->loc, "cannot convert '$0' to '$1'$2", Describe(from), Describe(to),
                cost < kImpossible ? " without a cast" : "");
  }
  if (from->Is(Builtin::kBlock)) return Coerce(Unwrap(node), to, is_explicit);
  if (const std::optional<Match> match = ShapeOf(to) ? std::nullopt : FindConversion(from, to))
    return BuildCall(*match, nullptr, {&node, 1}, node->loc);
  if (to->Is(Builtin::kOptional) && !from->Is(Builtin::kNoneLiteral) &&
      (!from->Is(Builtin::kOptional) || from == to->args[0])) {
    return NewNode(
        NodeKind::kConstruct, node->loc, to,
        {Coerce(node, to->args[0], is_explicit), NewLiteral(node->loc, TypeKind::kBool, 1)});
  }
  if (to->is_plain_struct() && from->is_plain_struct()) return CoerceToBase(node, to->decl);
  // A float literal with no suffix keeps its digits for the type that it ends up with.
  const std::optional<Shape> shape = ShapeOf(to);
  if (node->Is(NodeKind::kLiteral) && node->is_flexible && ir::IsFloat(from->scalar) && shape &&
      (ir::IsFloat(shape->scalar->scalar) || shape->scalar->is_dependent)) {
    node =
        NewLiteral(node->loc, shape->scalar->is_dependent ? TypeKind::kF64 : shape->scalar->scalar,
                   node->bits);
    if (node->type == to) return node;
  }
  return NewNode(NodeKind::kConvert, node->loc, to, {node});
}

// The type that both can take, or null.
Type Checker::CommonType(Node* a, Node* b) {
  if (a->type == b->type) return a->type;
  const std::optional<Shape> left = ShapeOf(a->type);
  const std::optional<Shape> right = ShapeOf(b->type);
  if (left && right) {
    const Type scalar = CommonScalar(left->scalar, right->scalar, a, b);
    const auto spreads = [](Shape shape) {
      return shape.columns == nullptr || (shape.rows == nullptr && IsOne(shape.columns));
    };
    if (scalar == nullptr) return nullptr;
    if (spreads(*left) && right->columns != nullptr) return Reshape(*right, scalar);
    return spreads(*right) || (left->columns == right->columns && left->rows == right->rows)
               ? Reshape(*left, scalar)
               : nullptr;
  }
  for (const auto& [none, other] : {std::pair(a->type, b->type), std::pair(b->type, a->type)}) {
    if (none->Is(Builtin::kNoneLiteral) && !other->Is(Builtin::kOptional))
      return CoreType("Optional", {other});
  }
  const Cost to_left = CostOf(b, a->type);
  const Cost to_right = CostOf(a, b->type);
  if (std::min(to_left, to_right) >= kExplicitOnly) return nullptr;
  return to_left <= to_right ? a->type : b->type;
}

}  // namespace argot::frontend
