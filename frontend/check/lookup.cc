// What a name means where it is written, and who may use it.

#include <algorithm>
#include <numeric>

#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

// A step outward through scopes outweighs any number of steps through one type's facets.
constexpr uint32_t kScopeStep = 1 << 12;

size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + ((letter | 0x20) == (b[j] | 0x20) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

bool Hides(const Found& found) { return !IsOverloadable(*found.decl); }

}  // namespace

FoundList Checker::LookupCore(Name name) {
  Scope& scope = *core_file_->info->scope;
  for (Decl* decl : core_.Take(name)) {
    Declare(*decl, *core_file_, scope);
    Enter(*decl, scope);
    core_members_.push_back(decl);
  }
  FoundList found;
  LookupIn(*scope.names, name, ~uint32_t{0}, found);
  return found;
}

FoundList Checker::LookupGlobal(Name name, const Unit& unit) {
  if (unit.is_core) return {};
  const Within within(*this, *unit.files[0]);
  FoundList found;
  LookupIn(global_names_, name, 0, found);
  return found;
}

void Checker::LookupIn(const NameMap& names, Name name, uint32_t distance, FoundList& out) {
  const auto entry = names.find(name);
  if (entry == names.end()) return;
  const Unit& here = CurrentUnit();
  const ptrdiff_t first = std::ssize(out);
  for (Decl* decl = entry->second; decl != nullptr; decl = decl->info->previous) {
    const Unit* unit = decl->info->unit;
    const bool is_foreign = unit != &here && !unit->is_core && !decl->Is(DeclKind::kNamespace);
    if (is_foreign && !here.imports.contains(unit)) continue;
    out.push_back({decl, Identity(decl->info->parent), nullptr, distance + (is_foreign ? 1 : 0)});
  }
  std::reverse(out.begin() + first, out.end());
}

// Null while the `using` is itself being resolved.
const Decl* Checker::NamespaceOf(Decl& directive) {
  if (directive.info->type_progress == Progress::kStarted) return nullptr;
  TypeOf(directive);
  return directive.info->partner;
}

// What a namespace declares, or else what the namespaces that it uses do.
void Checker::LookupInNamespace(const Decl& space, Name name, uint32_t distance, FoundList& out) {
  const size_t before = out.size();
  absl::InlinedVector<const NameMap*, 2> spaces = {space.info->members->names};
  for (size_t i = 0; i < spaces.size() && (i != 1 || out.size() == before); ++i) {
    LookupIn(*spaces[i], name, distance, out);
    for (Decl* directive : std::vector<Decl*>(namespace_usings_[spaces[i]])) {
      const Decl* used = NamespaceOf(*directive);
      if (used != nullptr && std::ranges::count(spaces, used->info->members->names) == 0)
        spaces.push_back(used->info->members->names);
    }
  }
}

// Functions overload across scopes; anything else hides what is further out.
FoundList Checker::Lookup(Name name) {
  FoundList found;
  const auto add = [&](FoundList more) {
    if (!found.empty()) EraseIf(more, Hides);
    found.insert(found.end(), more.begin(), more.end());
    return std::ranges::any_of(found, Hides);
  };
  uint32_t distance = 0;
  for (const Scope* scope = context_.scope; scope != nullptr && scope != core_file_->info->scope;
       scope = scope->parent, distance += kScopeStep) {
    FoundList here;
    if (scope->members_of != nullptr) {
      here = LookupMember(SelfType(*scope->members_of), name);
      for (Found& member : here) member.distance += distance;
    } else {
      LookupIn(*scope->names, name, distance, here);
    }
    for (uint32_t order = 0; Decl* directive : scope->usings) {
      const size_t first = here.size();
      if (const Decl* space = NamespaceOf(*directive))
        LookupInNamespace(*space, name, distance + 2, here);
      // Of two functions that fit alike, the one from the earlier `using` wins.
      for (Found& used : std::span(here).subspan(first)) used.distance += Hides(used) ? 0 : order;
      order += 2;
    }
    if (!here.empty() && add(std::move(here))) return found;
  }
  add(LookupCore(name));
  return found;
}

FoundList Checker::LookupMember(Type type, Name name) {
  FoundList found;
  for (uint32_t distance = 0; const Facet& facet : FacetsOf(type)) {
    ++distance;
    const NameMap& names = *facet.decl->info->members->names;
    const auto entry = names.find(name);
    if (entry == names.end()) continue;
    // A base struct's constructors make the base.
    if (name == init_name_ && facet.decl->Is(DeclKind::kStruct) && facet.type != type) continue;
    const ptrdiff_t first = std::ssize(found);
    for (Decl* decl = entry->second; decl != nullptr; decl = decl->info->previous)
      found.push_back({decl, facet.args, type, distance});
    std::reverse(found.begin() + first, found.end());
  }
  return found;
}

Checker::Access Checker::AccessOf(const Decl& decl) {
  if (decl.Has(kPrivate)) return Access::kPrivate;
  if (decl.Has(kInternal)) return Access::kInternal;
  const Unit& unit = *decl.info->unit;
  if (decl.Has(kPublic) || unit.is_legacy || decl.Is(DeclKind::kNamespace) || decl.info->is_local ||
      IsGenericParameter(decl) || decl.info->is_synthesized) {
    return Access::kPublic;
  }
  const Decl* container = ContainerOf(decl);
  const bool inherits = container != nullptr && !container->Is(DeclKind::kExtension) &&
                        (!container->Is(DeclKind::kStruct) || container->Has(kTransparent) ||
                         unit.language_version >= 2026);
  if (IsAccessor(decl) || inherits) return AccessOf(*decl.info->parent);
  return unit.is_public ? Access::kPublic : Access::kInternal;
}

bool Checker::IsAccessible(const Decl& decl) {
  const Access access = AccessOf(decl);
  if (access == Access::kPublic) return true;
  Decl* container = ContainerOf(decl);
  if (access == Access::kInternal || container == nullptr) return decl.info->unit == &CurrentUnit();
  const Type owner = SelfType(*container);
  for (Decl* outer = context_.owner; outer != nullptr; outer = outer->info->parent) {
    if (outer == container) return true;
    if (!IsTypeContainer(*outer)) continue;
    const Type self = SelfType(*outer);
    if (self == owner || (self->decl == owner->decl && self->is_dependent && owner->is_dependent))
      return true;
  }
  return false;
}

bool Checker::KeepAccessible(FoundList& found, SourceLoc loc) {
  const Decl& first = *found[0].decl;
  EraseIf(found, [&](const Found& f) { return !IsAccessible(*f.decl); });
  if (!found.empty()) return true;
  diagnostics_
      .Error(loc, "'$0' is $1", first.name->text,
             AccessOf(first) == Access::kPrivate ? "private to its type" : "internal to its module")
      .Note(first.loc, "it is declared here");
  return false;
}

Node* Checker::FailUnknown(Name name, SourceLoc loc, Type owner) {
  const std::string_view text = name->text;
  std::pair<size_t, std::string_view> best = {std::min<size_t>(text.size() / 3, 3) + 1, {}};
  const auto consider = [&](const NameMap& names) {
    for (const auto& [other, decl] : names) {
      if (other == name || other == nullptr || other->text.size() > text.size() + 3) continue;
      best = std::min(best, {EditDistance(text, other->text), other->text});
    }
  };
  if (owner != nullptr) {
    for (const Facet& facet : FacetsOf(owner)) consider(*facet.decl->info->members->names);
  } else {
    for (const Scope* scope = context_.scope; scope != nullptr; scope = scope->parent)
      consider(*scope->names);
  }
  const std::string hint =
      best.second.empty() ? "" : absl::Substitute("; did you mean '$0'?", best.second);
  return owner != nullptr
             ? Fail(loc, "'$0' has no member named '$1'$2", Describe(owner), text, hint)
             : Fail(loc, "'$0' is not declared$1", text, hint);
}

}  // namespace argot::frontend
