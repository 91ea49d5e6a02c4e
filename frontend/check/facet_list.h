#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "frontend/check/decl_info.h"
#include "frontend/check/term.h"

namespace argot::frontend {

// One way of seeing a type: as itself, through an extension, as its base, or as an interface.
struct Facet {
  Decl* decl = nullptr;
  Args args = nullptr;
  Type type = nullptr;  // Null for an extension.
  // The struct or extension that declares a conformance, and the interface in its terms. Null if
  // the conformance is assumed.
  Decl* origin = nullptr;
  Args origin_args = nullptr;
  Type declared = nullptr;
};

// A type's facets, nearest first. A long list indexes itself, so that a search takes no longer at
// the end of a deep chain of interfaces.
class FacetList {
 public:
  using Positions = absl::InlinedVector<uint32_t, 4>;

  std::span<const Facet> all() const { return facets_; }
  auto begin() const { return facets_.begin(); }
  auto end() const { return facets_.end(); }

  void Add(const Facet& facet) { facets_.push_back(facet); }
  // Puts concrete members before requirements, and each interface before those that it refines.
  void Order();
  const Facet* Find(Type type) const;
  // Of those that declare a member called `name`.
  Positions Declaring(Name name) const;

 private:
  struct Index {
    absl::flat_hash_map<Type, uint32_t> by_type;
    absl::flat_hash_map<Name, Positions> by_name;
    uint32_t typed = 0;  // How many facets each map has taken in.
    uint32_t named = 0;
  };

  Index* index() const;

  std::vector<Facet> facets_;
  mutable std::unique_ptr<Index> index_;
};

}  // namespace argot::frontend
