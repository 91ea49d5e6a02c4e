// What a name means where it is written, and who may use it.

#include <algorithm>
#include <functional>
#include <numeric>

#include "frontend/check/checker.h"
#include "support/work_counter.h"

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
  const auto add = [&](Decl* decl) {
    CountWork<"declarations looked at">();
    const Unit* unit = decl->info->unit;
    const bool is_foreign = unit != &here && !unit->is_core && !decl->Is(DeclKind::kNamespace);
    if (!is_foreign || here.imports.contains(unit))
      out.push_back({decl, Identity(decl->info->parent), nullptr, distance + (is_foreign ? 1 : 0)});
  };
  Decl* latest = entry->second;
  if (latest->info->earlier_units <= here.imports.size()) {
    for (Decl* decl = latest; decl != nullptr; decl = decl->info->previous) add(decl);
  } else {
    // Many modules may each have a helper of one name. Then it is quicker to ask the few in sight.
    absl::InlinedVector<Decl*, 4> lasts = {latest};
    const auto ask = [&](const Unit* unit) {
      if (const auto last = last_in_unit_.find({&names, name, unit}); last != last_in_unit_.end())
        lasts.push_back(last->second);
    };
    ask(&here);
    std::ranges::for_each(here.imports, ask);
    std::ranges::sort(lasts, std::greater(),
                      [](const Decl* decl) { return decl->info->earlier_units; });
    for (Decl* last : lasts) {
      for (Decl* decl = last; decl != nullptr && decl->info->unit == last->info->unit;
           decl = decl->info->previous)
        add(decl);
    }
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
    if (scope->members_of == nullptr && scope->usings.empty()) {
      const auto entry = scope->names->find(name);
      if (entry == scope->names->end()) continue;
      // Most names are locals, which hide everything.
      if (Decl* decl = entry->second;
          decl->info->is_local && decl->info->previous == nullptr && found.empty())
        return {{decl, Identity(decl->info->parent), nullptr, distance}};
    }
    FoundList here;
    if (scope->members_of != nullptr) {
      here = LookupMember(SelfType(*scope->members_of), name);
      for (Found& member : here) member.distance += distance;
    } else {
      LookupIn(*scope->names, name, distance, here);
    }
    // In `Light Light;` the first word is the type.
    EraseIf(here, [&](const Found& f) {
      return f.decl == context_.owner && f.decl->Is(DeclKind::kVariable) &&
             f.decl->info->type_progress == Progress::kStarted &&
             f.decl->info->body_progress == Progress::kNotStarted && scope->members_of != nullptr;
    });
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
  const FacetList& facets = FacetsOf(type);
  for (const uint32_t position : facets.Declaring(name)) {
    const Facet& facet = facets.all()[position];
    if (!IsImported(facet.origin != nullptr ? *facet.origin : *facet.decl) &&
        (facet.type == nullptr || !Conforms(type, facet.type)))
      continue;
    // A base struct's constructors make the base.
    if (name == init_name_ && facet.decl->Is(DeclKind::kStruct) && facet.type != type) continue;
    const ptrdiff_t first = std::ssize(found);
    for (Decl* decl = facet.decl->info->members->names->at(name); decl != nullptr;
         decl = decl->info->previous)
      found.push_back({decl, facet.args, type, position + 1});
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

// An extension counts only where its module is imported. The core library, and so lowering, sees
// all.
bool Checker::IsImported(const Decl& origin) const {
  const Unit* unit = origin.info->unit;
  const Unit& here = CurrentUnit();
  return !origin.Is(DeclKind::kExtension) || unit == &here || unit->is_core || here.is_core ||
         here.imports.contains(unit);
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
  const auto consider_name = [&](std::string_view other) {
    if (other != text && other.size() <= text.size() + 3)
      best = std::min(best, {EditDistance(text, other), other});
  };
  const auto consider = [&](const NameMap& names) {
    for (const auto& [other, decl] : names) {
      if (other != nullptr) consider_name(other->text);
    }
  };
  if (owner != nullptr) {
    for (const Facet& facet : FacetsOf(owner)) consider(*facet.decl->info->members->names);
  } else {
    for (const Scope* scope = context_.scope; scope != nullptr; scope = scope->parent)
      consider(*scope->names);
    for (const std::string_view builtin : core_.Names()) {
      if (!builtin.starts_with("__")) consider_name(builtin);
    }
  }
  const std::string hint =
      best.second.empty() ? "" : absl::Substitute("; did you mean '$0'?", best.second);
  return owner != nullptr
             ? Fail(loc, "'$0' has no member named '$1'$2", Describe(owner), text, hint)
             : Fail(loc, "'$0' is not declared$1", text, hint);
}

}  // namespace argot::frontend
