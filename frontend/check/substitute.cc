// Putting arguments in the place of generic parameters, and simplifying what results.

#include <algorithm>

#include "frontend/check/checker.h"
#include "support/work_counter.h"

namespace argot::frontend {
namespace {

// Only a type that grows without end gets this deep.
constexpr uint32_t kMaxTypeDepth = 256;

}  // namespace

Args Checker::Join(Args outer, std::span<const Term* const> own) {
  if (own.empty()) return outer;
  Terms all(outer->args.begin(), outer->args.end());
  all.insert(all.end(), own.begin(), own.end());
  return terms_.List(all);
}

const Term* Checker::Substitute(const Term* term, Args args, int pack_index) {
  if (!term->is_dependent) return term;
  CountWork<"substitutions">();
  switch (term->kind) {
    case TermKind::kParameter:
      return term->value < std::ssize(args->args) ? args->args[term->value] : term;
    case TermKind::kExpand:
      return SubstituteExpansion(term, args);
    case TermKind::kPackBranch: {
      // The side that is not taken may make no sense, or never end.
      const Term* pack = Substitute(term->args[0], args, pack_index);
      if (!pack->Is(TermKind::kPack)) break;
      if (pack->args.empty()) return Substitute(term->args[1], args, pack_index);
      if (IsKnownNonEmpty(pack)) return Substitute(term->args[2], args, pack_index);
      break;
    }
    case TermKind::kEach: {
      const Term* pack = Substitute(term->args[0], args);
      if (!pack->Is(TermKind::kPack) || pack_index < 0) return terms_.Each(pack);
      if (pack_index >= std::ssize(pack->args)) return terms_.Error();
      const Term* element = pack->args[pack_index];
      return element->is_pack() ? terms_.Each(element) : element;
    }
    default:
      break;
  }
  const std::tuple key(term, args,
                       args->is_dependent ? context_.owner->info->environment : nullptr);
  const bool is_remembered = pack_index < 0 && term->depth > 1;
  if (is_remembered) {
    if (const auto known = substitutions_.find(key); known != substitutions_.end())
      return known->second;
  }
  const uint32_t provisional_before = provisional_uses_;
  Terms parts;
  for (const Term* part : term->args) parts.push_back(Substitute(part, args, pack_index));
  const Term* result = Rebuild(term, parts);
  if (is_remembered && provisional_uses_ == provisional_before && open_facets_.empty())
    substitutions_[key] = result;
  return result;
}

const Term* Checker::Open(const Term* term, Type dynamic, Type real) {
  Terms parts;
  for (const Term* part : term->args) parts.push_back(Open(part, dynamic, real));
  if (term->Is(TermKind::kMember) && term->args.back() == dynamic) parts.back() = real;
  return std::ranges::equal(parts, term->args) ? term : Rebuild(term, parts);
}

const Term* Checker::SubstituteExpansion(const Term* expansion, Args args) {
  const Term* pack = Substitute(expansion->args[1], args);
  if (!pack->Is(TermKind::kPack)) return terms_.Expand(Substitute(expansion->args[0], args), pack);
  Terms elements;
  for (int index = 0; const Term* source : pack->args) {
    const Term* element = Substitute(expansion->args[0], args, index++);
    elements.push_back(source->is_pack() ? terms_.Expand(element, source) : element);
  }
  return terms_.Pack(elements);
}

// A TermKind::kSizeOf or kAlignOf, or its value once that is known.
const Term* Checker::Measure(TermKind kind, Type type) {
  const std::optional<Extent> extent = ExtentOf(type);
  if (!extent) return terms_.Make(kind, nullptr, {&type, 1});
  return terms_.Constant(
      static_cast<int64_t>(kind == TermKind::kSizeOf ? extent->unpadded : extent->align));
}

const Term* Checker::Rebuild(const Term* term, std::span<const Term* const> args) {
  for (const Term* arg : args) {
    if (arg->depth <= kMaxTypeDepth) continue;
    diagnostics_.Error(arg->decl != nullptr ? arg->decl->loc : SourceLoc(),
                       "generic arguments nest deeper than the limit of $0", kMaxTypeDepth);
    return terms_.Error();
  }
  switch (term->kind) {
    case TermKind::kMember:
      return MemberTerm(*term->decl, args);
    case TermKind::kOperation:
      return terms_.Operate(OperationOf(*term), Terms(args.begin(), args.end()));
    case TermKind::kPack:
      return terms_.Pack(args);
    case TermKind::kPackEnd:
    case TermKind::kPackRest:
      return terms_.Split(term->kind, args[0], term->value != 0);
    case TermKind::kCountOf:
      return terms_.CountOf(args[0]);
    case TermKind::kSizeOf:
    case TermKind::kAlignOf:
      return Measure(term->kind, args[0]);
    default:
      return terms_.Make(term->kind, term->decl, args, term->value);
  }
}

const Term* Checker::MemberTerm(Decl& requirement, std::span<const Term* const> args) {
  const Type self = args.back();
  if (self->has_error) return terms_.Error();
  const Term* member = terms_.Make(TermKind::kMember, &requirement, args);
  // A conformance is declared for a struct, or by an extension for any type.
  const Found witness = Witness(requirement, ArgsOf(member));
  if (witness.decl == nullptr) return terms_.Error();
  const bool takes_default =
      witness.decl == &requirement && self->Is(TermKind::kNominal) && !self->is_dynamic();
  if (requirement.Is(DeclKind::kAssociatedType)) {
    if (witness.decl != &requirement) return TypeNamedBy(witness, nullptr, {});
    if (takes_default && requirement.type != nullptr)
      return Substitute(TypeOf(requirement), witness.args);
  } else if (witness.decl != &requirement || takes_default) {
    if (const Term* value = ConstantOf(*witness.decl)) return Substitute(value, witness.args);
  }
  // An interface, or the associated type that this is a member of, may say what it equals.
  const auto equal_under = [&](Decl& decl, Args decl_args) -> const Term* {
    for (const Bound& bound : BoundsOf(decl)) {
      if (bound.kind != Constraint::Kind::kEqual || bound.subject == nullptr ||
          bound.subject->decl != &requirement)
        continue;
      if (Substitute(bound.subject->args.back(), decl_args) == self)
        return Substitute(bound.bound, decl_args);
    }
    return nullptr;
  };
  if (self->Is(TermKind::kMember)) {
    if (const Term* equal = equal_under(*self->decl, ArgsOf(self))) return equal;
  }
  for (const Facet& facet : FacetsOf(self)) {
    if (!facet.decl->Is(DeclKind::kInterface)) continue;
    if (const Term* equal = equal_under(*facet.decl, facet.args)) return equal;
  }
  return member;
}

// Inside a body under `where T == int`, T is int. Signatures keep T, so that it can be inferred.
const Term* Checker::ApplyEqualities(const Term* term) {
  if (!term->is_dependent || context_.body == nullptr) return term;
  const absl::InlinedVector<Bound, 4> bounds = Assumptions();
  const size_t count = std::ranges::count(bounds, Constraint::Kind::kEqual, &Bound::kind);
  if (count == 0) return term;

  const auto rewrite = [&](const auto& again, const Term* part, size_t fuel) -> const Term* {
    if (!part->is_dependent || fuel == 0) return part;
    // What is said of a pack holds for each of its elements.
    const bool is_element = part->Is(TermKind::kEach) || part->Is(TermKind::kPackEnd);
    const Term* subject = is_element ? part->args[0] : part->is_pack() ? nullptr : part;
    while (is_element && subject->Is(TermKind::kPackRest)) subject = subject->args[0];
    for (const Bound& bound : bounds) {
      if (bound.kind == Constraint::Kind::kEqual && bound.subject == subject)
        return again(again, bound.bound, fuel - 1);
    }
    Terms args;
    for (const Term* arg : part->args) args.push_back(again(again, arg, fuel));
    return std::ranges::equal(args, part->args) ? part
                                                : again(again, Rebuild(part, args), fuel - 1);
  };
  return rewrite(rewrite, term, 2 * count + 2);
}

}  // namespace argot::frontend
