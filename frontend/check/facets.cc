// Everything that a type can be seen as. Member lookup and conformance both read this one list.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

constexpr size_t kMaxOpenFacets = 64;
// Each struct has a facet for each of those, so a chain costs its square.
constexpr int kMaxBases = 256;

}  // namespace

bool Checker::Conforms(Type type, Type interface) {
  if (type->has_error || interface->has_error) return true;
  if (interface->Is(TermKind::kConjunction)) {
    return std::ranges::all_of(interface->args, [&](Type part) { return Conforms(type, part); });
  }
  if (type->Is(TermKind::kPack)) {
    return std::ranges::all_of(type->args,
                               [&](Type element) { return Conforms(element, interface); });
  }
  if (type->Is(TermKind::kExpand)) return Conforms(type->args[0], interface);
  const FacetList& facets = FacetsOf(type);
  // Only the first extension to claim an interface has a facet for it, and that may be out of
  // sight.
  const auto counts = [&](const Facet& facet) {
    if (facet.origin == nullptr || IsImported(*facet.origin)) return true;
    FacetList claimed;
    for (const Facet& other : facets) {
      if (other.type == nullptr && IsImported(*other.decl))
        AddBases(type, *other.decl, other.args, claimed);
    }
    return claimed.Find(facet.type) != nullptr;
  };
  if (const Facet* exact = facets.Find(interface)) return counts(*exact);
  return !interface->args.empty() && std::ranges::any_of(facets, [&](const Facet& facet) {
    return facet.decl == interface->decl && counts(facet) &&
           ApplyEqualities(facet.type) == ApplyEqualities(interface);
  });
}

std::optional<Facet> Checker::FindFacet(Type type, const Decl* decl) {
  const FacetList& facets = FacetsOf(type);
  const auto found = std::ranges::find(facets, decl, &Facet::decl);
  return found == facets.end() ? std::nullopt : std::optional(*found);
}

absl::InlinedVector<Bound, 4> Checker::Assumptions(bool want_optional) {
  absl::InlinedVector<Bound, 4> bounds;
  for (Decl* outer = context_.owner->info->environment; outer != nullptr;
       outer = outer->info->parent->info->environment) {
    for (const Bound& bound : BoundsOf(*outer)) {
      if (bound.subject != nullptr && bound.is_optional == want_optional) bounds.push_back(bound);
    }
  }
  if (context_.body != nullptr)
    bounds.insert(bounds.end(), context_.body->proven.begin(), context_.body->proven.end());
  return bounds;
}

const FacetList& Checker::FacetsOf(Type type) {
  IndexExtensions();
  const bool has_proofs =
      type->is_dependent && context_.body != nullptr && !context_.body->proven.empty();
  const std::pair key(type, type->is_dependent ? context_.owner->info->environment : nullptr);
  if (const auto known = facets_.find(key); known != facets_.end() && !has_proofs)
    return *known->second;

  // An extension's constraints may ask about the very type that it extends: they see what is
  // known so far.
  for (const auto& [open, so_far] : open_facets_) {
    if (open != type) continue;
    if (so_far != open_facets_.back().second) ++provisional_uses_;
    FacetList& copy = *arena_.New<FacetList>();
    for (const Facet& facet : *so_far) copy.Add(facet);
    return copy;
  }
  FacetList& facets = *arena_.New<FacetList>();
  if (open_facets_.size() > kMaxOpenFacets) return facets;
  const uint32_t provisional_before = provisional_uses_;
  open_facets_.emplace_back(type, &facets);
  AddDeclaredFacets(type, facets);
  AddAssumedFacets(type, facets);
  AddExtensionFacets(type, facets);
  open_facets_.pop_back();
  facets.Order();
  if (provisional_uses_ == provisional_before && !has_proofs && !is_indexing_)
    facets_[key] = &facets;
  return facets;
}

void Checker::AddDeclaredFacets(Type type, FacetList& facets) {
  if (type->is_interface()) {
    AddInterface(type, type, {}, facets);
  } else if (type->Is(TermKind::kNominal)) {
    const Args args = ArgsOf(type);
    facets.Add({type->decl, args, type});
    AddBases(type, *type->decl, args, facets);
  } else if (type->Is(TermKind::kParameter) && IsSelfParameter(*type->decl)) {
    Decl* interface = type->decl->info->parent;
    const auto args = Identity(interface)->args;
    AddInterface(type, terms_.Nominal(interface, args.first(args.size() - 1)), {}, facets);
  } else if (type->Is(TermKind::kMember) && type->decl->Is(DeclKind::kAssociatedType)) {
    for (const Type base : BasesOf(*type->decl))
      AddInterface(type, Substitute(base, ArgsOf(type)), {}, facets);
  } else if (type->Is(TermKind::kPackBranch)) {
    for (const Facet& facet : std::views::reverse(FacetsOf(type->args[1]))) {
      if (facet.decl->Is(DeclKind::kInterface) && Conforms(type->args[2], facet.type))
        AddInterface(type, facet.type, {}, facets);
    }
  } else if (type->Is(TermKind::kEach) || type->Is(TermKind::kPackEnd) ||
             type->Is(TermKind::kPackRest)) {
    for (const Facet& facet : std::views::reverse(FacetsOf(type->args[0]))) {
      if (facet.decl->Is(DeclKind::kInterface)) AddInterface(type, facet.type, {}, facets);
    }
  }
}

void Checker::AddAssumedFacets(Type type, FacetList& facets) {
  if (!type->is_dependent && !type->Is(TermKind::kMember)) return;
  const absl::InlinedVector<Bound, 4> assumptions = Assumptions();
  // What is assumed of a type holds for all that equal it.
  Terms equals = {type};
  for (const Bound& bound : assumptions) {
    if (bound.kind == Constraint::Kind::kEqual && bound.bound == type)
      equals.push_back(bound.subject);
  }
  for (const Type equal : std::span(equals).subspan(1)) {
    if (!equal->Is(TermKind::kMember) || !equal->decl->Is(DeclKind::kAssociatedType)) continue;
    for (const Type base : BasesOf(*equal->decl))
      AddInterface(type, Substitute(base, ArgsOf(equal)), {}, facets);
  }
  for (const Bound& bound : assumptions) {
    if (bound.kind == Constraint::Kind::kConforms && std::ranges::count(equals, bound.subject) != 0)
      AddInterface(type, bound.bound, {}, facets);
  }
  // The `where` clauses of an associated type, and of those that it is a member of.
  for (const Term* member = type; member->Is(TermKind::kMember); member = member->args.back()) {
    for (Decl* holder : {member->decl, ContainerOf(*member->decl)}) {
      for (const Bound& bound : BoundsOf(*holder)) {
        if (bound.kind != Constraint::Kind::kConforms || bound.subject == nullptr ||
            bound.subject->decl != type->decl)
          continue;
        if (Substitute(bound.subject, ArgsOf(member)) == type)
          AddInterface(type, Substitute(bound.bound, ArgsOf(member)), {}, facets);
      }
    }
  }
}

void Checker::AddExtensionFacets(Type type, FacetList& facets) {
  std::vector<Decl*> waiting;
  const auto gather = [&](const Decl* head) {
    const auto entry = extensions_.find(head);
    if (entry != extensions_.end())
      waiting.insert(waiting.end(), entry->second.begin(), entry->second.end());
  };
  if (type->Is(TermKind::kNominal)) gather(type->decl);
  gather(nullptr);
  // One extension may make another apply.
  for (size_t before = 0; before != waiting.size();) {
    before = waiting.size();
    std::erase_if(waiting, [&](Decl* extension) {
      const Args args = InferExtension(*extension, type);
      if (args == nullptr) return false;
      facets.Add({extension, args});
      AddBases(type, *extension, args, facets);
      return true;
    });
  }
}

void Checker::AddBases(Type type, Decl& origin, Args args, FacetList& facets) {
  for (const Type base : BasesOf(origin)) {
    if (!base->Is(DeclKind::kStruct)) {
      AddInterface(type, base, {.origin = &origin, .origin_args = args}, facets);
      continue;
    }
    // A derived struct has its base's members, but conforms only to what it says it does.
    const FacetList& inherited = FacetsOf(Substitute(base, args));
    const auto is_struct = [](const Facet& facet) { return facet.decl->Is(DeclKind::kStruct); };
    if (std::ranges::count_if(inherited, is_struct) > kMaxBases) {
      diagnostics_.Error(origin.loc, "this has a chain of more than $0 bases", kMaxBases);
      continue;
    }
    for (const Facet& facet : inherited) {
      if (!facet.decl->Is(DeclKind::kInterface) && facet.type != type) facets.Add(facet);
    }
  }
}

// `interface` is in the terms of `source.origin`, if there is one.
void Checker::AddInterface(Type type, Type interface, const Facet& source, FacetList& facets) {
  if (interface->Is(TermKind::kConjunction)) {
    for (const Type part : interface->args) AddInterface(type, part, source, facets);
    return;
  }
  if (!interface->Is(DeclKind::kInterface)) return;

  const bool is_declared = source.origin != nullptr;
  const Type actual = is_declared ? Substitute(interface, source.origin_args) : interface;
  if (actual->has_error || facets.Find(actual) != nullptr) return;
  const Type declared_self = is_declared ? SelfType(*source.origin) : type;
  const Args declared_args = Join(ArgsOf(interface), {&declared_self, 1});
  for (const Type base : std::views::reverse(BasesOf(*interface->decl)))
    AddInterface(type, Substitute(base, declared_args), source, facets);
  facets.Add({actual->decl, Join(ArgsOf(actual), {&type, 1}), actual, source.origin,
              source.origin_args, interface});
}

void Checker::IndexExtensions() {
  if (unindexed_extensions_.empty()) return;
  const bool was_indexing = std::exchange(is_indexing_, true);
  // One at a time, since resolving one may come back here.
  while (!unindexed_extensions_.empty()) {
    Decl* extension = unindexed_extensions_.front();
    unindexed_extensions_.pop_front();
    const Type target = TypeOf(*extension);
    if (!target->has_error)
      extensions_[target->Is(TermKind::kNominal) ? target->decl : nullptr].push_back(extension);
  }
  is_indexing_ = was_indexing;
}

}  // namespace argot::frontend
