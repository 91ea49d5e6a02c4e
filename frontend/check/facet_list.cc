#include "frontend/check/facet_list.h"

#include <algorithm>

#include "support/work_counter.h"

namespace argot::frontend {
namespace {

// Up to here a scan is the faster. The built-in numbers stay under it.
constexpr size_t kMaxScanned = 24;

}  // namespace

FacetList::Index* FacetList::index() const {
  if (facets_.size() > kMaxScanned && index_ == nullptr) index_ = std::make_unique<Index>();
  CountWork<"facets searched">(index_ != nullptr ? 1 : facets_.size());
  return index_.get();
}

// Interfaces are added after their bases.
void FacetList::Order() {
  std::ranges::reverse(std::ranges::stable_partition(
      facets_, [](const Facet& facet) { return !facet.decl->Is(DeclKind::kInterface); }));
  index_.reset();
}

const Facet* FacetList::Find(Type type) const {
  Index* known = index();
  if (known == nullptr) {
    const auto found = std::ranges::find(facets_, type, &Facet::type);
    return found != facets_.end() ? &*found : nullptr;
  }
  for (; known->typed < facets_.size(); ++known->typed)
    known->by_type.try_emplace(facets_[known->typed].type, known->typed);
  const auto found = known->by_type.find(type);
  return found != known->by_type.end() ? &facets_[found->second] : nullptr;
}

FacetList::Positions FacetList::Declaring(Name name) const {
  const auto names_at = [&](uint32_t at) -> const NameMap& {
    return *facets_[at].decl->info->members->names;
  };
  Index* known = index();
  if (known == nullptr) {
    Positions positions;
    for (uint32_t at = 0; at < facets_.size(); ++at) {
      if (names_at(at).contains(name)) positions.push_back(at);
    }
    return positions;
  }
  for (; known->named < facets_.size(); ++known->named) {
    CountWork<"facets searched">(names_at(known->named).size());
    for (const auto& [member, decl] : names_at(known->named))
      known->by_name[member].push_back(known->named);
  }
  const auto found = known->by_name.find(name);
  return found != known->by_name.end() ? found->second : Positions();
}

}  // namespace argot::frontend
