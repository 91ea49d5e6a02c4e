#include "frontend/check/term.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "frontend/check/decl_info.h"
#include "ir/evaluate.h"

namespace argot::frontend {
namespace {

int64_t PackOperation(Operation operation) {
  return static_cast<int64_t>(operation.op) << 16 | static_cast<int64_t>(operation.operand) << 8 |
         static_cast<int64_t>(operation.result);
}

bool IsConstant(const Term* term) { return term->Is(TermKind::kConstant); }

}  // namespace

size_t TermStore::Hash::operator()(const Term* term) const {
  return absl::HashOf(term->kind, term->decl, term->value, absl::MakeConstSpan(term->args));
}

bool TermStore::Equal::operator()(const Term* a, const Term* b) const {
  return a->kind == b->kind && a->decl == b->decl && a->value == b->value &&
         std::ranges::equal(a->args, b->args);
}

TermStore::TermStore(Arena& arena)
    : arena_(arena), error_(Make(TermKind::kError, nullptr, {})), no_args_(List({})) {}

const Term* TermStore::Make(TermKind kind, Decl* decl, std::span<const Term* const> args,
                            int64_t value) {
  const Term key{.kind = kind, .decl = decl, .args = args, .value = value};
  const auto serial = static_cast<uint32_t>(terms_.size());
  return *terms_.lazy_emplace(&key, [&](const auto& construct) {
    Term* term = arena_.New<Term>(key);
    term->args = arena_.Copy(args);
    term->is_dependent = kind == TermKind::kParameter;
    term->has_error = kind == TermKind::kError;
    term->serial = serial;
    for (const Term* arg : args) {
      term->is_dependent |= arg->is_dependent;
      term->has_error |= arg->has_error;
      term->depth = std::max(term->depth, arg->depth + 1);
    }
    if (kind == TermKind::kNominal) {
      term->builtin = decl->info->builtin;
      term->scalar = decl->info->scalar;
    }
    construct(term);
  });
}

const Term* TermStore::Pack(std::span<const Term* const> elements) {
  Terms flat;
  for (const Term* element : elements) {
    if (element->Is(TermKind::kPack)) {
      flat.insert(flat.end(), element->args.begin(), element->args.end());
    } else {
      flat.push_back(element);
    }
  }
  return flat.size() == 1 && flat[0]->is_pack() ? flat[0] : Make(TermKind::kPack, nullptr, flat);
}

const Term* TermStore::Each(const Term* pack) {
  return pack->Is(TermKind::kExpand) ? pack->args[0] : Make(TermKind::kEach, nullptr, {&pack, 1});
}

const Term* TermStore::Expand(const Term* pattern, const Term* pack) {
  if (pattern->Is(TermKind::kEach)) return pattern->args[0];
  Terms packs;
  CollectPacks(pattern, packs);
  if (!packs.empty()) pack = packs[0];
  return Make(TermKind::kExpand, nullptr,
              Terms{pattern, pack->Is(TermKind::kExpand) ? pack->args[1] : pack});
}

const Term* TermStore::CountOf(const Term* pack) {
  if (HasKnownLength(pack)) return Constant(std::ssize(pack->args));
  if (pack->Is(TermKind::kExpand)) return CountOf(pack->args[1]);
  if (!pack->Is(TermKind::kPack)) return Make(TermKind::kCountOf, nullptr, {&pack, 1});
  const Term* count = Constant(0);
  for (const Term* element : pack->args) {
    count = Operate({ir::Op::kAdd, ir::TypeKind::kI32, ir::TypeKind::kI32},
                    {count, element->is_pack() ? CountOf(element) : Constant(1)});
  }
  return count;
}

const Term* TermStore::Split(TermKind kind, const Term* pack, bool is_last) {
  if (pack->has_error) return error_;
  const bool is_end = kind == TermKind::kPackEnd;
  if (pack->Is(TermKind::kPack)) {
    const std::span<const Term* const> all = pack->args;
    if (all.empty()) return is_end ? error_ : pack;
    const Term* end = is_last ? all.back() : all.front();
    if (!end->is_pack()) return is_end ? end : Pack(all.subspan(is_last ? 0 : 1, all.size() - 1));
  }
  // The type of a pack of values is one type, repeated.
  if (pack->Is(TermKind::kExpand)) {
    Terms packs;
    CollectPacks(pack->args[0], packs);
    if (packs.empty())
      return is_end ? pack->args[0] : Expand(pack->args[0], Split(kind, pack->args[1], is_last));
  }
  return Make(kind, nullptr, {&pack, 1}, is_last ? 1 : 0);
}

const Term* TermStore::Operate(Operation operation, Terms operands) {
  const auto [op, from, to] = operation;
  if (std::ranges::any_of(operands, &Term::has_error)) return error_;
  if (op == ir::Op::kSelect && IsConstant(operands[0]))
    return operands[operands[0]->value != 0 ? 1 : 2];
  if (std::ranges::all_of(operands, IsConstant)) {
    if ((op == ir::Op::kShl || op == ir::Op::kShr) && operands[1]->value >= ir::BitWidth(from)) {
      return Constant(op == ir::Op::kShr && ir::IsSigned(from) && operands[0]->value < 0 ? -1 : 0);
    }
    std::array<uint64_t, 3> in = {};
    for (size_t i = 0; i < operands.size(); ++i) in[i] = ir::Truncate(from, operands[i]->value);
    return Constant(ir::Extend(to, op == ir::Op::kConvert
                                       ? ir::Convert(from, to, in[0])
                                       : ir::Evaluate(op, from, in[0], in[1], in[2])));
  }
  if (ir::IsInteger(from) && (op == ir::Op::kAdd || op == ir::Op::kMul)) {
    const auto rank = [](const Term* term) { return std::pair(IsConstant(term), term->serial); };
    if (rank(operands[1]) < rank(operands[0])) std::swap(operands[0], operands[1]);
    const Term* left = operands[0];
    if (operands[1] == Constant(op == ir::Op::kAdd ? 0 : 1)) return left;
    if (IsConstant(operands[1]) && left->Is(TermKind::kOperation) &&
        left->value == PackOperation(operation) && IsConstant(left->args[1])) {
      return Operate(operation, {left->args[0], Operate(operation, {left->args[1], operands[1]})});
    }
  } else if (ir::IsInteger(from) && op == ir::Op::kSub && IsConstant(operands[1])) {
    return Operate({ir::Op::kAdd, from, to},
                   {operands[0], Operate({ir::Op::kNeg, from, to}, {operands[1]})});
  }
  return Make(TermKind::kOperation, nullptr, operands, PackOperation(operation));
}

Operation OperationOf(const Term& term) {
  return {static_cast<ir::Op>(term.value >> 16), static_cast<ir::TypeKind>(term.value >> 8 & 0xFF),
          static_cast<ir::TypeKind>(term.value & 0xFF)};
}

void CollectPacks(const Term* pattern, Terms& packs) {
  if (pattern->Is(TermKind::kEach)) return packs.push_back(pattern->args[0]);
  if (pattern->Is(TermKind::kExpand) || !pattern->is_dependent) return;
  for (const Term* arg : pattern->args) CollectPacks(arg, packs);
}

bool IsKnownNonEmpty(const Term* pack) {
  return pack->Is(TermKind::kPack) && !std::ranges::all_of(pack->args, &Term::is_pack);
}

bool HasKnownLength(const Term* pack) {
  return pack->Is(TermKind::kPack) && std::ranges::none_of(pack->args, &Term::is_pack);
}

}  // namespace argot::frontend
