// What takes packs apart: `expand`, `each`, `__first` and the like.

#include "frontend/check/checker.h"

namespace argot::frontend {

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

// The pack of types or values that `operand` is, holds or has as its type; null after an error.
const Term* Checker::PackOf(Node* operand, const Expr& user) {
  const Term* pack =
      operand->Is(NodeKind::kType) || (operand->Is(NodeKind::kTerm) && operand->type->is_pack())
          ? operand->term
          : AsValue(operand)->type;
  if (pack->Is(Builtin::kTuple)) pack = pack->args[0];
  if (pack->is_pack()) return pack;
  if (!pack->has_error)
    diagnostics_.Error(user.loc, "'$0' needs a pack or a tuple, not '$1'", user.name->text,
                       Describe(pack));
  return nullptr;
}

Node* Checker::CheckPackQuery(Expr& expr) {
  if (expr.operands.size() != 1) return Fail(expr.loc, "'$0' takes one pack", expr.name->text);
  const Keyword keyword = expr.name->keyword;
  const bool is_last = keyword == Keyword::kLast || keyword == Keyword::kTrimLast;
  const bool is_end = keyword == Keyword::kFirst || keyword == Keyword::kLast;
  Node* operand = Check(expr.operands[0]);
  const Term* pack = PackOf(operand, expr);
  if (pack == nullptr) return Invalid(expr.loc);
  if (is_end && !Holds(Constraint::Kind::kNonEmpty, pack, pack)) {
    return Fail(expr.loc,
                "'$0' needs a pack that can't be empty; say so with 'where nonempty(...)'",
                expr.name->text);
  }
  const auto split = [&](const Term* whole) {
    const bool is_tuple = whole->Is(Builtin::kTuple);
    const Term* part = terms_.Split(is_end ? TermKind::kPackEnd : TermKind::kPackRest,
                                    is_tuple ? whole->args[0] : whole, is_last);
    return is_tuple && !is_end ? CoreType("Tuple", {part}) : part;
  };
  if (operand->Is(NodeKind::kType)) return NewType(expr.loc, split(operand->term));
  if (operand->Is(NodeKind::kTerm)) return NewTerm(expr.loc, split(operand->type), split(pack));
  Node* part = NewNode(is_end ? NodeKind::kPackEnd : NodeKind::kPackRest, expr.loc,
                       split(operand->type), {operand});
  part->bits = is_last ? 1 : 0;
  return part;
}

Node* Checker::CheckPackBranch(Expr& expr) {
  if (expr.operands.size() != 3) return Fail(expr.loc, "'__packBranch' takes a pack and two types");
  const Term* pack = PackOf(Check(expr.operands[0]), expr);
  if (pack == nullptr) return Invalid(expr.loc);
  const Type if_empty = ResolveType(expr.operands[1]);
  if (pack == terms_.Pack({})) return NewType(expr.loc, if_empty);
  nonempty_packs_.push_back(pack);
  const Type otherwise = ResolveType(expr.operands[2]);
  nonempty_packs_.pop_back();
  return NewType(expr.loc, IsKnownNonEmpty(pack) ? otherwise
                                                 : terms_.Make(TermKind::kPackBranch, nullptr,
                                                               Terms{pack, if_empty, otherwise}));
}

}  // namespace argot::frontend
