// Values that must be known at compile time: array sizes, generic arguments, cases. One that
// depends on a generic parameter stays a formula until that is given.

#include <algorithm>

#include "frontend/check/checker.h"
#include "frontend/lex/operators.h"
#include "ir/evaluate.h"

namespace argot::frontend {
namespace {

using ir::TypeKind;

// A chain of operators can be far longer than the stack is deep.
constexpr int kMaxFoldDepth = 4096;

bool IsConstantVariable(const Decl& decl) {
  return decl.Is(DeclKind::kVariable) && decl.Has(kConst | kLet) && !IsField(decl) &&
         !IsShaderParameter(decl);
}

}  // namespace

// The scalar that holds a constant of `type`; void if there is none.
TypeKind Checker::ConstantKind(Type type) {
  return type->Is(DeclKind::kEnum) ? Substitute(TypeOf(*type->decl), ArgsOf(type))->scalar
                                   : type->scalar;
}

const Term* Checker::RequireConstant(Node* node, std::string_view what) {
  if (node->type->has_error) return terms_.Error();
  const TypeKind kind = ConstantKind(node->type);
  const bool is_whole = ir::IsInteger(kind) || kind == TypeKind::kBool || node->type->is_pack() ||
                        node->Is(NodeKind::kTerm);
  if (!is_whole)
    return Fail(node->loc, "$0 must be an integer, not '$1'", what, Describe(node->type))->type;
  const Term* value = Fold(node);
  if (value != nullptr && value->has_error) InheritUnsupported(*node);
  return value != nullptr ? value : Fail(node->loc, "$0 must be known at compile time", what)->type;
}

const Term* Checker::AttributeConstant(Decl& decl, Expr& argument) {
  const Within within(*this, decl);
  Node* value = CheckValue(&argument);
  // A specialization constant counts as its default here.
  if (value->Is(NodeKind::kVariable) && IsSpecializationConstant(*value->decl) &&
      value->decl->value != nullptr)
    value = BodyOf(*value->decl);
  return RequireConstant(value, "this argument");
}

const Decl* Checker::SpecializationConstantIn(Decl& decl, Expr& argument) {
  const Within within(*this, decl);
  const Node* value = CheckValue(&argument);
  return value->Is(NodeKind::kVariable) && IsSpecializationConstant(*value->decl) ? value->decl
                                                                                  : nullptr;
}

const Term* Checker::ConstantOf(Decl& decl) {
  DeclInfo& info = *decl.info;
  if (decl.Is(DeclKind::kEnumCase)) {
    // In order, so that a long enum doesn't recurse through all the cases before this one.
    const std::span<Decl*> cases = info.parent->members;
    size_t first = info.index;
    while (first > 0 && cases[first]->value == nullptr &&
           cases[first - 1]->info->constant_progress == Progress::kNotStarted)
      --first;
    for (; first < info.index; ++first) ConstantOfCase(*cases[first]);
    return ConstantOfCase(decl);
  }
  if (!IsConstantVariable(decl)) return nullptr;
  if (Begin(info.constant_progress, decl)) {
    const Node* initializer = BodyOf(decl);
    const Within within(*this, decl);
    info.constant = initializer != nullptr ? Fold(initializer) : nullptr;
    info.constant_progress = Progress::kDone;
  }
  return info.constant;
}

const Term* Checker::ConstantOfCase(Decl& enumerator) {
  DeclInfo& info = *enumerator.info;
  if (Begin(info.constant_progress, enumerator)) {
    const Within within(*this, enumerator);
    Decl& enumeration = *info.parent;
    const Type tag = TypeOf(enumeration);
    const TypeKind kind = tag->Is(Builtin::kScalar) ? tag->scalar : TypeKind::kI32;
    const bool is_flags = enumeration.FindAttribute("Flags") != nullptr;
    if (enumerator.value != nullptr) {
      info.constant =
          RequireConstant(Cast(CheckValue(enumerator.value), Scalar(kind)), "a case's value");
    } else if (info.index == 0) {
      info.constant = terms_.Constant(is_flags ? 1 : 0);
    } else {
      const Term* previous = ConstantOfCase(*enumeration.members[info.index - 1]);
      const bool doubles = is_flags && previous != terms_.Constant(0);
      info.constant = terms_.Operate({doubles ? ir::Op::kShl : ir::Op::kAdd, kind, kind},
                                     {previous, terms_.Constant(1)});
    }
    info.constant_progress = Progress::kDone;
  }
  return info.constant != nullptr ? info.constant : terms_.Error();
}

const Term* Checker::Fold(const Node* node) {
  if (node->type->has_error) return terms_.Error();
  if (node->Is(NodeKind::kTerm)) return node->term;
  if (node->Is(NodeKind::kUnsupported)) return Postpone(node->loc, node->name->text)->type;
  if (node->Is(NodeKind::kExpand)) {
    const Term* pattern = Fold(node->operands[0]);
    return pattern != nullptr ? terms_.Expand(pattern, node->term) : nullptr;
  }
  const TypeKind kind = ConstantKind(node->type);
  if (kind == TypeKind::kVoid) return nullptr;
  const auto in_context = [&](const Term* value) {
    return value != nullptr && node->term != nullptr ? Substitute(value, node->term) : value;
  };
  switch (node->kind) {
    case NodeKind::kLiteral:
      return terms_.Constant(ir::Extend(kind, ir::IsFloat(kind)
                                                  ? ir::Convert(TypeKind::kF64, kind, node->bits)
                                                  : ir::Truncate(kind, node->bits)));
    case NodeKind::kZero:
    case NodeKind::kDefault:
      return terms_.Constant(0);
    case NodeKind::kVariable:
      return IsInInterface(*node->decl) ? MemberTerm(*node->decl, node->term->args)
                                        : in_context(ConstantOf(*node->decl));
    case NodeKind::kInContext:
      return in_context(Fold(node->operands[0]));
    case NodeKind::kIndex:
    case NodeKind::kSwizzle:
    case NodeKind::kField:
      return FoldPart(node);
    default:
      return FoldOperator(node);
  }
}

// An element or field of a constant whose initializer lists them.
const Term* Checker::FoldPart(const Node* node) {
  const Node* whole = node->operands[0];
  if (!whole->Is(NodeKind::kVariable) || !IsConstantVariable(*whole->decl) ||
      whole->decl->info->body_progress == Progress::kStarted)
    return nullptr;
  const Node* parts = BodyOf(*whole->decl);
  if (parts == nullptr || !parts->Is(NodeKind::kConstruct)) return nullptr;
  const Term* index = nullptr;
  if (node->Is(NodeKind::kField)) {
    const Storage& storage = StorageOf(*whole->type->decl);
    if (storage.slots.size() == parts->operands.size())
      index = terms_.Constant(storage.positions.at(node->decl).slot);
  } else if (std::ranges::all_of(parts->operands,
                                 [&](const Node* part) { return part->type == node->type; })) {
    index =
        node->Is(NodeKind::kIndex) ? Fold(node->operands[1]) : terms_.Constant((*node->indices)[0]);
  }
  if (index == nullptr || !index->Is(TermKind::kConstant) ||
      static_cast<uint64_t>(index->value) >= parts->operands.size())
    return nullptr;
  const Term* value = Fold(parts->operands[index->value]);
  return value != nullptr && whole->term != nullptr ? Substitute(value, whole->term) : value;
}

const Term* Checker::FoldOperator(const Node* node) {
  const std::string_view intrinsic = node->Is(NodeKind::kCall) ? node->decl->info->intrinsic : "";
  if (intrinsic == "count") {
    const Type type = node->operands[0]->type;
    return type->Is(TermKind::kNominal) && !type->is_unsized_array() ? type->args[1] : nullptr;
  }
  std::optional<ir::Op> op;
  bool swaps = false;
  if (node->Is(NodeKind::kBinary) || node->Is(NodeKind::kLogical)) {
    op = BinaryOpcode(node->op).op;
    swaps = BinaryOpcode(node->op).swaps_operands;
  } else if (node->Is(NodeKind::kUnary)) {
    op = node->op == Tok::kMinus ? ir::Op::kNeg : ir::Op::kNot;
  } else if (node->Is(NodeKind::kConditional)) {
    op = ir::Op::kSelect;
  } else if (node->Is(NodeKind::kConvert)) {
    op = ir::Op::kConvert;
  } else if (!intrinsic.empty()) {
    op = ir::OpNamed(intrinsic);
  }
  if (!op || !ir::IsElementwise(*op) || nesting_ > kMaxFoldDepth) return nullptr;

  const Within deeper(*this, context_);
  Terms operands;
  for (const Node* operand : node->operands) {
    if (operands.emplace_back(Fold(operand)) == nullptr) return nullptr;
  }
  if (swaps) std::swap(operands[0], operands[1]);
  const TypeKind from = ConstantKind(node->operands[0]->type);
  const TypeKind to = ConstantKind(node->type);
  if (from == TypeKind::kVoid) return nullptr;
  if ((op == ir::Op::kDiv || op == ir::Op::kRem) && ir::IsInteger(from) &&
      operands[1] == terms_.Constant(0))
    return nullptr;
  // So that `vector<T, N>` is one type whether N is an int or a uint.
  const bool keeps_formula = op == ir::Op::kConvert && operands[0]->is_dependent &&
                             !ir::IsFloat(from) && ir::IsInteger(to) &&
                             ir::BitWidth(to) >= ir::BitWidth(from);
  return keeps_formula ? operands[0] : terms_.Operate({*op, from, to}, operands);
}

}  // namespace argot::frontend
