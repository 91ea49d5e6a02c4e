// Expressions that a keyword introduces: sizeof, expand and each, try, and the derivatives.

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
    case Keyword::kNoDiff:
      return Check(expr.operands[0]);
    case Keyword::kGetAddress:
      return AddressOf(CheckValue(expr.operands[0]), expr.loc);
    case Keyword::kFwdDiff:
    case Keyword::kBwdDiff:
      return CheckDerivative(expr, {});
    case Keyword::kInternalSyntax:
      return Fail(expr.loc, "inline target code ('$0') is not supported", expr.name->text);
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

// Over a pack of known length the pattern is checked once for each element; otherwise once.
Node* Checker::CheckExpand(Expr& expr) {
  Expansion expansion;
  Context inside = context_;
  inside.expansion = &expansion;
  const Within within(*this, inside);
  Node* pattern = Check(expr.operands[0]);
  if (expansion.pack == nullptr)
    return pattern->type->has_error ? pattern
                                    : Fail(expr.loc, "'expand' needs an 'each' inside it");
  const bool is_type = pattern->Is(NodeKind::kType);
  if (!HasKnownLength(expansion.pack)) {
    if (is_type) return NewType(expr.loc, terms_.Expand(pattern->term, expansion.pack));
    pattern = AsValue(pattern);
    Node* expand = NewNode(NodeKind::kExpand, expr.loc,
                           terms_.Expand(pattern->type, expansion.pack), {pattern});
    expand->term = expansion.pack;
    return expand;
  }
  Nodes elements;
  Terms types;
  for (; expansion.index < std::ssize(expansion.pack->args); ++expansion.index) {
    elements.push_back(expansion.index == 0 ? pattern : Check(expr.operands[0]));
    types.push_back(is_type ? AsType(elements.back()) : AsValue(elements.back())->type);
  }
  return is_type ? NewType(expr.loc, terms_.Pack(types))
                 : NewNode(NodeKind::kPack, expr.loc, terms_.Pack(types), elements);
}

Node* Checker::CheckEach(Expr& expr) {
  Expansion* expansion = std::exchange(context_.expansion, nullptr);
  Node* operand = Check(expr.operands[0]);
  context_.expansion = expansion;
  const bool is_type = operand->Is(NodeKind::kType);
  const Type type = is_type ? operand->term : AsValue(operand)->type;
  if (type->has_error) return Invalid(expr.loc);
  const Term* pack = type->Is(Builtin::kTuple) ? type->args[0] : type;
  if (!pack->is_pack())
    return Fail(expr.loc, "'each' needs a pack or a tuple, not '$0'", Describe(type));
  if (expansion == nullptr) return Fail(expr.loc, "'each' is only allowed inside 'expand'");
  if (expansion->pack == nullptr) expansion->pack = pack;

  if (!HasKnownLength(pack)) {
    if (is_type) return NewType(expr.loc, terms_.Each(pack));
    return operand->Is(NodeKind::kTerm)
               ? NewTerm(expr.loc, terms_.Each(pack), terms_.Each(operand->term))
               : NewNode(NodeKind::kEach, expr.loc, terms_.Each(pack), {operand});
  }
  if (terms_.CountOf(pack) != terms_.CountOf(expansion->pack))
    return Fail(expr.loc, "the packs of one 'expand' must be equally long");
  if (pack->args.empty()) return Invalid(expr.loc);  // Nothing is made of it.
  if (is_type) return NewType(expr.loc, pack->args[expansion->index]);
  Node* part = NewNode(NodeKind::kPart, expr.loc, pack->args[expansion->index], {operand});
  part->bits = expansion->index;
  return part;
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

// Finds the function and the type of the result, so that a file with derivatives that no kernel
// reaches still compiles.
Node* Checker::CheckDerivative(Expr& expr, std::span<Expr* const> arguments) {
  Expr* inner = expr.operands[0];
  while (inner->kind == ExprKind::kKeyword && !inner->operands.empty()) inner = inner->operands[0];
  Node* function = Check(inner);
  Nodes primals = CheckArguments(arguments);
  if (function->type->has_error) return function;
  if (!function->Is(NodeKind::kOverloads) || !IsOverloadable(*(*function->found)[0].decl)) {
    return Fail(inner->loc, "'$0' needs a function", expr.name->text);
  }
  const Decl* pair = &CoreDecl("DifferentialPair");
  for (Node*& primal : primals) {
    while (primal->type->decl == pair) primal = AnyOf(primal->type->args[0]);
  }
  Type result = Void();
  if (expr.name->keyword == Keyword::kFwdDiff) {
    const std::vector<Match> matches = BestMatches(*function->found, function->term, primals);
    if (matches.empty()) return Fail(expr.loc, "automatic differentiation is not supported");
    result = Substitute(TypeOf(*matches[0].found.decl), matches[0].args);
    for (const Expr* level = &expr; level != inner && IsA(result, "IDifferentiable");
         level = level->operands[0]) {
      result = CoreType("DifferentialPair", {result});
    }
  }
  return NewUnsupported(expr.loc, result, "automatic differentiation");
}

}  // namespace argot::frontend
