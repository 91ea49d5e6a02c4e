// Operators. Those on numbers, enums and pointers are built in; the rest are overloads.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "frontend/check/checker.h"
#include "ir/evaluate.h"

namespace argot::frontend {
namespace {

bool IsComparison(Tok op) { return op >= Tok::kEqual && op <= Tok::kGreaterEqual; }
bool IsEquality(Tok op) { return op == Tok::kEqual || op == Tok::kNotEqual; }
bool IsLogical(Tok op) { return op == Tok::kAndAnd || op == Tok::kOrOr; }
bool IsShift(Tok op) { return op == Tok::kShiftLeft || op == Tok::kShiftRight; }
bool IsBitwise(Tok op) { return op == Tok::kAmp || op == Tok::kPipe || op == Tok::kCaret; }

Node* WithOperator(Tok op, Node* node) {
  node->op = op;
  return node;
}

}  // namespace

// Null if no overload fits. With `must_be_exact`, only the user's count, and only if they take the
// operands as they are.
Node* Checker::OverloadedOperator(Tok op, const Nodes& operands, SourceLoc loc,
                                  bool must_be_exact) {
  if (must_be_exact && (user_operators_.empty() || CurrentUnit().is_core)) return nullptr;
  const Name name = names_.Intern(absl::StrCat("operator", Spelling(op)));
  if (must_be_exact && !user_operators_.contains(name)) return nullptr;
  const auto fits = [&](const FoundList& found, std::span<Node* const> arguments) {
    const std::vector<Match> best = BestMatches(found, nullptr, arguments);
    if (best.empty() || !must_be_exact) return !best.empty();
    const Decl* decl = best[0].found.decl;
    return best[0].cost == 0 && !decl->info->unit->is_core && decl != context_.owner &&
           decl->generics.empty();
  };
  const std::span<Node* const> rest = std::span(operands).subspan(1);
  const FoundList members = LookupMember(operands[0]->type, name);
  if (fits(members, rest)) return Resolve(members, nullptr, operands[0], rest, loc);
  FoundList found = Lookup(name);
  found.insert(found.end(), members.begin(), members.end());
  EraseIf(found,
          [&](const Found& f) { return IsInstanceMember(*f.decl) || !IsAccessible(*f.decl); });
  return fits(found, operands) ? Resolve(found, nullptr, nullptr, operands, loc) : nullptr;
}

Node* Checker::CheckPrefix(Expr& expr) {
  Node* operand = CheckValue(expr.operands[0]);
  if (operand->type->has_error) return operand;
  if (expr.op == Tok::kAmp) return AddressOf(operand, expr.loc);
  if (expr.op == Tok::kIncrement || expr.op == Tok::kDecrement)
    return Step(expr.op, operand, expr.loc, false);
  if (expr.op != Tok::kStar) return Unary(expr.op, Unwrap(operand), expr.loc);
  Node* overloaded = operand->type->Is(Builtin::kNone)
                         ? OverloadedOperator(expr.op, {operand}, expr.loc, false)
                         : nullptr;
  return overloaded != nullptr ? overloaded : Dereference(operand, expr.loc);
}

Node* Checker::CheckPostfix(Expr& expr) {
  if (expr.op != Tok::kStar) return Step(expr.op, CheckValue(expr.operands[0]), expr.loc, true);
  const Type pointee = ResolveType(expr.operands[0]);
  return pointee->has_error ? Invalid(expr.loc) : NewType(expr.loc, PointerTo(pointee));
}

Node* Checker::Unary(Tok op, Node* operand, SourceLoc loc) {
  if (Node* overloaded = OverloadedOperator(op, {operand}, loc, true)) return overloaded;
  const std::optional<Shape> shape = NumericShapeOf(operand->type);
  Type type = nullptr;
  if (op == Tok::kBang &&
      (shape || operand->type->Is(Builtin::kPointer) || operand->type->Is(DeclKind::kEnum))) {
    type = Reshape(shape.value_or(Shape{}), Bool());
  } else if (op == Tok::kTilde && operand->type->Is(DeclKind::kEnum)) {
    type = operand->type;
  } else if (shape && (op != Tok::kTilde || IsA(shape->scalar, "ILogical"))) {
    type = shape->scalar == Bool() ? Reshape(*shape, Int()) : operand->type;
  }
  if (type == nullptr) {
    Node* overloaded = OverloadedOperator(op, {operand}, loc, false);
    return overloaded != nullptr
               ? overloaded
               : Fail(loc, "'$0' cannot be applied to '$1'", Spelling(op), Describe(operand->type));
  }
  operand = Cast(operand, type);
  if (op == Tok::kPlus) return operand;
  if (op != Tok::kMinus || !operand->Is(NodeKind::kLiteral))
    return WithOperator(op, NewNode(NodeKind::kUnary, loc, type, {operand}));
  const ir::TypeKind kind = type->scalar;
  Node* literal = NewLiteral(
      loc, kind,
      ir::Evaluate(ir::Op::kNeg, ir::IsFloat(kind) ? ir::TypeKind::kF64 : kind, operand->bits));
  literal->is_flexible = operand->is_flexible;
  return literal;
}

Node* Checker::CheckBinary(Expr& expr) {
  if (IsAssignment(expr.op)) {
    Node* place = CheckValue(expr.operands[0]);
    return Assign(expr.op, place, AsArgument(Check(expr.operands[1])), expr.loc);
  }
  // The left side of a long chain is walked in a loop, not on the stack.
  absl::InlinedVector<Expr*, 8> chain = {&expr};
  while (chain.back()->operands[0]->kind == ExprKind::kBinary &&
         !IsAssignment(chain.back()->operands[0]->op)) {
    chain.push_back(chain.back()->operands[0]);
  }
  Node* left = Check(chain.back()->operands[0]);
  for (const Expr* link : std::views::reverse(chain)) {
    Node* right = Check(link->operands[1]);
    if (link->op == Tok::kAmp && left->Is(NodeKind::kType)) {
      left = Conjoin(left->term, AsType(right), link->loc);
    } else {
      left = AsValue(left);
      left = Binary(link->op, left, AsValue(right), link->loc);
    }
  }
  return left;
}

Node* Checker::Conjoin(Type left, Type right, SourceLoc loc) {
  Terms parts;
  for (const Type side : {left, right}) {
    if (!side->is_interface() && !side->has_error)
      return Fail(loc, "'&' joins interfaces, but '$0' is not one", Describe(side));
    const std::span<const Type> own =
        side->Is(TermKind::kConjunction) ? side->args : std::span(&side, 1);
    parts.insert(parts.end(), own.begin(), own.end());
  }
  return NewType(loc, terms_.Make(TermKind::kConjunction, nullptr, parts));
}

Node* Checker::Binary(Tok op, Node* left, Node* right, SourceLoc loc) {
  if (left->type->has_error || right->type->has_error) return Invalid(loc);
  if (op == Tok::kComma) return NewNode(NodeKind::kComma, loc, right->type, {left, right});
  // Most arithmetic is on two scalars of one type, which leaves nothing to work out.
  const ir::TypeKind kind = left->type->scalar;
  const bool is_ring = op == Tok::kPlus || op == Tok::kMinus || op == Tok::kStar;
  if (left->type == right->type && user_operators_.empty() &&
      (ir::IsFloat(kind) ? is_ring || op == Tok::kSlash
                         : ir::IsInteger(kind) && (is_ring || IsBitwise(op))))
    return WithOperator(op, NewNode(NodeKind::kBinary, loc, left->type, {left, right}));
  left = Unwrap(left);
  right = Unwrap(right);
  Node* result = OverloadedOperator(op, {left, right}, loc, true);
  if (result == nullptr) result = BuiltinBinary(op, left, right, loc);
  if (result == nullptr) result = OverloadedOperator(op, {left, right}, loc, false);
  if (result != nullptr) return result;
  return Fail(loc, "'$0' cannot be applied to '$1' and '$2'", Spelling(op), Describe(left->type),
              Describe(right->type));
}

Node* Checker::BuiltinBinary(Tok op, Node* left, Node* right, SourceLoc loc) {
  const Type a = left->type;
  const Type b = right->type;
  const auto is_truth = [&](Type type) {
    return !type->Is(Builtin::kVector) && CostOf(type, Bool()) < kExplicitOnly;
  };
  if (IsLogical(op) && is_truth(a) && is_truth(b)) {
    return WithOperator(op, NewNode(NodeKind::kLogical, loc, Bool(),
                                    {Coerce(left, Bool()), Coerce(right, Bool())}));
  }
  if (IsEquality(op) && ((a->Is(Builtin::kOptional) && b->Is(Builtin::kNoneLiteral)) ||
                         (b->Is(Builtin::kOptional) && a->Is(Builtin::kNoneLiteral)))) {
    Node* has_value =
        Member(a->Is(Builtin::kOptional) ? left : right, names_.Intern("hasValue"), loc);
    return op == Tok::kNotEqual ? has_value : Unary(Tok::kBang, has_value, loc);
  }
  if (a->Is(Builtin::kPointer) || b->Is(Builtin::kPointer))
    return PointerBinary(op, left, right, loc);
  if (a == b && (IsComparison(op) || IsBitwise(op)) && a->Is(Builtin::kNone) &&
      IsA(a, "__EnumType")) {
    return WithOperator(
        op, NewNode(NodeKind::kBinary, loc, IsComparison(op) ? Bool() : a, {left, right}));
  }
  for (Node** side : {&left, &right}) {
    const Type type = (*side)->type;
    if (type->Is(DeclKind::kEnum) && (IsUnscopedEnum(*type->decl) || !a->Is(DeclKind::kEnum) ||
                                      !b->Is(DeclKind::kEnum) || a == b))
      *side = Cast(*side, Scalar(ConstantKind(type)));
  }
  return NumericBinary(op, left, right, loc);
}

Node* Checker::NumericBinary(Tok op, Node* left, Node* right, SourceLoc loc) {
  const std::optional<Shape> left_shape = NumericShapeOf(left->type);
  const std::optional<Shape> right_shape = NumericShapeOf(right->type);
  if (!left_shape || !right_shape) return nullptr;
  const auto is_float = [&](Type scalar) {
    return scalar->is_dependent ? !IsA(scalar, "ILogical") : ir::IsFloat(scalar->scalar);
  };
  if ((IsShift(op) || IsBitwise(op)) &&
      (is_float(left_shape->scalar) || is_float(right_shape->scalar)))
    return nullptr;
  const Term* constant_count = IsShift(op) ? Fold(right) : nullptr;
  // A shift has the type of its left side.
  if (IsShift(op) && left_shape->scalar != Bool())
    right = Cast(right, Reshape(*right_shape, left_shape->scalar));
  Type type = CommonType(left, right);
  if (type == nullptr) return nullptr;
  const Shape shape = ShapeOf(type).value_or(Shape{});
  if (IsLogical(op)) {
    type = Reshape(shape, Bool());
  } else if (shape.scalar == Bool() && !IsBitwise(op) && !IsEquality(op)) {
    type = Reshape(shape, Int());
  }
  if ((op == Tok::kSlash || op == Tok::kPercent) && ir::IsInteger(type->scalar) &&
      Fold(right) == terms_.Constant(0) && Fold(left) != nullptr) {
    return Fail(loc, "this divides by zero");
  }
  Node* result = NewNode(NodeKind::kBinary, loc, IsComparison(op) ? Reshape(shape, Bool()) : type,
                         {Cast(left, type), Cast(right, type)});
  result->term = constant_count;
  return WithOperator(op, result);
}

Node* Checker::PointerBinary(Tok op, Node* left, Node* right, SourceLoc loc) {
  const auto is_pointer = [](const Node* node) {
    return node->type->Is(Builtin::kPointer) || node->type->Is(Builtin::kNullLiteral);
  };
  const Type address = Scalar(ir::TypeKind::kI64);
  const auto as_address = [&](Node* node) {
    return NewNode(NodeKind::kConvert, loc, address, {node});
  };
  if (is_pointer(left) && is_pointer(right)) {
    if (IsComparison(op)) return NumericBinary(op, as_address(left), as_address(right), loc);
    if (op != Tok::kMinus || left->type != right->type) return nullptr;
    // The stride depends on the pointer's layout, so it is the address of element 1 from null.
    Node* null =
        NewNode(NodeKind::kConvert, loc, left->type, {NewLiteral(loc, ir::TypeKind::kI64, 0)});
    Node* size =
        as_address(AddressOf(Index(null, {NewLiteral(loc, ir::TypeKind::kI64, 1)}, loc), loc));
    return NumericBinary(Tok::kSlash, NumericBinary(op, as_address(left), as_address(right), loc),
                         size, loc);
  }
  if (op == Tok::kPlus && is_pointer(right)) std::swap(left, right);
  if ((op != Tok::kPlus && op != Tok::kMinus) || !IsScalarLike(right->type) ||
      ir::IsFloat(right->type->scalar))
    return nullptr;
  Node* offset = Cast(right, address);
  return AddressOf(Index(left, {op == Tok::kMinus ? Unary(op, offset, loc) : offset}, loc), loc);
}

Node* Checker::Assign(Tok op, Node* place, Node* value, SourceLoc loc) {
  if (place->type->has_error || value->type->has_error) return Invalid(loc);
  const bool is_atomic = place->type->Is(Builtin::kAtomic);
  if (is_atomic && op == Tok::kAssign && value->type != place->type)
    return Call(Member(place, names_.Intern("store"), loc), {value}, loc);
  if (op != Tok::kAssign) {
    value = AsValue(value);
    if (Node* overloaded = OverloadedOperator(op, {place, value}, loc,
                                              !place->type->Is(Builtin::kNone) && !is_atomic))
      return overloaded;
  }
  if (!RequireWritable(place, "assign to this")) return Invalid(loc);
  if (op != Tok::kAssign)
    value =
        Binary(WithoutAssignment(op), NewNode(NodeKind::kCurrent, loc, place->type), value, loc);
  return WithOperator(
      op, NewNode(NodeKind::kAssign, loc, place->type, {place, Coerce(value, place->type)}));
}

Node* Checker::Step(Tok op, Node* place, SourceLoc loc, bool is_postfix) {
  if (place->type->has_error) return place;
  Node* one = NewLiteral(loc, ir::TypeKind::kI32, 1);
  one->is_flexible = true;
  if (place->type->Is(Builtin::kNone) && !IsScalarLike(place->type)) {
    if (Node* overloaded = OverloadedOperator(op, {place}, loc, false)) return overloaded;
    if (place->type->is_dependent) one = Construct(place->type, {one}, loc);
  }
  Node* assignment =
      Assign(op == Tok::kIncrement ? Tok::kPlusAssign : Tok::kMinusAssign, place, one, loc);
  assignment->is_postfix = is_postfix;
  if (place->type->Is(Builtin::kAtomic) && is_postfix)
    return Binary(op == Tok::kIncrement ? Tok::kMinus : Tok::kPlus, assignment, one, loc);
  return assignment;
}

Node* Checker::CheckConditional(Expr& expr) {
  Node* condition = Unwrap(CheckValue(expr.operands[0]));
  Node* then = CheckValue(expr.operands[1]);
  Node* otherwise = CheckValue(expr.operands[2]);
  if (AnyHasError(Nodes{condition, then, otherwise})) return Invalid(expr.loc);
  Type type = CommonType(then, otherwise);
  // Two structs may still have an interface in common.
  for (const Facet& facet :
       type == nullptr ? FacetsOf(then->type).all() : std::span<const Facet>()) {
    const bool is_shared = facet.decl->Is(DeclKind::kInterface) &&
                           !facet.decl->info->unit->is_core &&
                           Conforms(otherwise->type, facet.type);
    if (is_shared && type == nullptr) type = facet.type;
  }
  if (type == nullptr)
    return Fail(expr.loc, "'$0' and '$1' have no common type", Describe(then->type),
                Describe(otherwise->type));
  const Shape shape = ShapeOf(condition->type).value_or(Shape{});
  if (shape.columns !=
      nullptr) {  // Both sides are evaluated, and each component is chosen on its own.
    const std::optional<Shape> chosen = ShapeOf(type);
    if (!chosen)
      return Fail(expr.loc, "'$0' cannot choose between values of '$1'", Describe(condition->type),
                  Describe(type));
    type = Reshape(shape, chosen->scalar);
  }
  return NewNode(
      NodeKind::kConditional, expr.loc, type,
      {Coerce(condition, Reshape(shape, Bool())), Coerce(then, type), Coerce(otherwise, type)});
}

}  // namespace argot::frontend
