#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "frontend/check/term.h"

namespace argot::frontend {

// The types that a program puts into one interface.
struct Conformers {
  // Without a `tag`, it takes the lowest that is free. False if it was there already.
  bool Add(Type member, std::optional<uint32_t> tag = {}) {
    while (used_tags.contains(lowest_free)) ++lowest_free;
    if (!tags.try_emplace(member, tag.value_or(lowest_free)).second) return false;
    used_tags.insert(tag.value_or(lowest_free));
    members.push_back(member);
    return true;
  }

  std::vector<Type> members;
  absl::flat_hash_map<Type, uint32_t> tags;
  absl::flat_hash_set<uint32_t> used_tags;
  uint32_t lowest_free = 0;
  bool is_exposed = false;  // The host sees its values, so they are laid out as slangc's are.
};

// What lowering learns too late for the code that it has made already. It then starts over.
struct Discoveries {
  // Sets a fact that was false.
  void Learn(bool& fact) { has_grown |= !std::exchange(fact, true); }

  absl::flat_hash_map<Type, Conformers> conformers;
  // Locals and reference parameters that a pointer points into.
  absl::flat_hash_set<const Decl*> addressed;
  // Types of RWStructuredBuffer whose counter is used.
  absl::flat_hash_set<Type> counted;
  // Whether an ordinary pointer may point to a variable, and not only to device memory.
  bool mixes_addresses = false;
  // Whether a cast changes the type that such a pointer, or a groupshared one, points to.
  bool puns_variables = false;
  bool has_grown = false;
};

}  // namespace argot::frontend
