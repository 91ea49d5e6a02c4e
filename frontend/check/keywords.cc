// Expressions that a keyword introduces: sizeof, try and the like.

#include "frontend/check/checker.h"

namespace argot::frontend {

Node* Checker::CheckKeyword(Expr& expr) {
  switch (expr.name->keyword) {
    case Keyword::kExpand:
      return CheckExpand(expr);
    case Keyword::kEach:
      return CheckEach(expr);
    case Keyword::kTry:
      return CheckTry(expr);
    case Keyword::kNoDiff: {
      Node* operand = Check(expr.operands[0]);
      return operand->is_value()
                 ? NewNode(NodeKind::kNoDiff, operand->loc, operand->type, {operand})
                 : operand;
    }
    case Keyword::kGetAddress:
      return AddressOf(CheckValue(expr.operands[0]), expr.loc);
    case Keyword::kFwdDiff:
    case Keyword::kBwdDiff:
      return CheckDerivative(expr);
    case Keyword::kInternalSyntax:
      return Postpone(expr.loc, "inline target code ('" + expr.name->text + "')");
    case Keyword::kFirst:
    case Keyword::kLast:
    case Keyword::kTrimFirst:
    case Keyword::kTrimLast:
      return CheckPackQuery(expr);
    case Keyword::kPackBranch:
      return CheckPackBranch(expr);
    default:
      return CheckMeasure(expr);
  }
}

Node* Checker::CheckMeasure(Expr& expr) {
  Node* operand = Check(expr.operands[0]);
  Type type = operand->Is(NodeKind::kType) || operand->Is(NodeKind::kOverloads)
                  ? AsType(operand)
                  : AsValue(operand)->type;
  if (type->has_error) return Invalid(expr.loc);
  if (expr.name->keyword == Keyword::kCountof) {
    if (type->Is(Builtin::kArray) || type->Is(Builtin::kVector))
      return NewTerm(expr.loc, Int(), type->args[1]);
    if (type->Is(Builtin::kTuple)) type = type->args[0];
    return type->is_pack() ? NewTerm(expr.loc, Int(), terms_.CountOf(type))
                           : Fail(expr.loc, "'countof' needs a pack, a tuple or an array, not '$0'",
                                  Describe(type));
  }
  if (expr.operands.size() > 1) {
    const Type layout = ResolveType(expr.operands[1]);
    if (layout->decl != nullptr && layout->decl->name->text.starts_with("Std")) {
      return NewUnsupported(expr.loc, Int(), "measuring a type under a Vulkan layout");
    }
  }
  if (!type->is_dependent && !ExtentOf(type))
    return Fail(expr.loc, "'$0' has no size", Describe(type));
  return NewTerm(
      expr.loc, Int(),
      Measure(expr.name->keyword == Keyword::kSizeof ? TermKind::kSizeOf : TermKind::kAlignOf,
              type));
}

Node* Checker::CheckTry(Expr& expr) {
  const bool outer = std::exchange(context_.in_try, expr.operands[0]->kind == ExprKind::kCall);
  Node* call = CheckValue(expr.operands[0]);
  context_.in_try = outer;
  if (call->type->has_error) return call;
  if (!call->Is(NodeKind::kCall))
    return Fail(expr.loc, "'try' must be followed by a call to a function");
  const Type thrown = ThrownBy(*call->decl);
  if (thrown == nullptr)
    return Fail(expr.loc, "'$0' does not throw, so it takes no 'try'", call->decl->name->text);
  return FindHandler(Substitute(thrown, call->term), expr.loc,
                     *NewNode(NodeKind::kTry, expr.loc, call->type, {call}));
}

// Points `thrower` at the innermost `catch` of `error`, or at none if the function throws it.
Node* Checker::FindHandler(Type error, SourceLoc loc, Node& thrower) {
  if (context_.body == nullptr) return Fail(loc, "an error can only be thrown inside a function");
  for (const auto& [construct, label] : std::views::reverse(context_.body->enclosing)) {
    if (construct->Is(NodeKind::kDefer))
      return Fail(loc, "an error cannot leave a 'defer'; catch it inside");
    if (construct->Is(NodeKind::kCatch) &&
        (construct->decl == nullptr || TypeOf(*construct->decl) == error)) {
      thrower.target = construct;
      return &thrower;
    }
  }
  const Type declared = ThrownBy(*context_.body->function);
  if (declared == nullptr)
    return Fail(loc, "nothing catches this '$0', and the function has no 'throws'",
                Describe(error));
  if (declared != error && !declared->has_error && !error->has_error) {
    return Fail(loc, "nothing catches this '$0', and the function throws '$1'", Describe(error),
                Describe(declared));
  }
  return &thrower;
}

}  // namespace argot::frontend
