#include "frontend/lower/bindings.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace argot::frontend {
namespace {

uint32_t Shifted(const Claim& claim, std::span<const BindingShift> shifts) {
  int amount = 0;
  for (const BindingShift& shift : shifts) {
    if (shift.register_class != claim.register_class) continue;
    if (std::cmp_equal(shift.space, claim.set.value_or(0)))
      return claim.binding.value_or(0) + shift.shift;
    if (shift.space < 0) amount = shift.shift;
  }
  return claim.binding.value_or(0) + amount;
}

}  // namespace

void Bind(std::span<const Claim> claims, std::span<const BindingShift> shifts, ir::Module& module) {
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> taken;
  absl::flat_hash_set<uint32_t> sets;
  const auto place = [&](const Claim& claim, uint32_t set, uint32_t binding) {
    sets.insert(set);
    for (const ir::GlobalId global : claim.slots) {
      if (global) module.globals[global].set = set;
      if (global) module.globals[global].binding = binding;
      taken.emplace(set, binding++);
    }
  };
  const auto is_explicit = [](const Claim& claim) {
    return claim.binding || (claim.owns_set && claim.set);
  };
  absl::flat_hash_set<uint32_t> owned;
  for (const Claim& claim : claims) {
    if (!is_explicit(claim) || claim.slots.empty()) continue;
    place(claim, claim.set.value_or(0), claim.owns_set ? 0 : Shifted(claim, shifts));
    if (claim.owns_set) owned.insert(claim.set.value_or(0));
  }

  uint32_t default_set = 0;
  while (owned.contains(default_set)) ++default_set;
  uint32_t first_free = 0;
  for (const Claim& claim : claims) {
    if (is_explicit(claim) || claim.owns_set || claim.slots.empty()) continue;
    const uint32_t set = claim.set.value_or(default_set);
    while (taken.contains({default_set, first_free})) ++first_free;
    uint32_t binding = set == default_set ? first_free : 0;
    for (uint32_t free = 0; free < claim.slots.size();) {
      if (taken.contains({set, binding + free++})) binding += std::exchange(free, 0);
    }
    place(claim, set, binding);
  }
  for (uint32_t set = 0; const Claim& claim : claims) {
    if (is_explicit(claim) || !claim.owns_set || claim.slots.empty()) continue;
    while (sets.contains(set)) ++set;
    place(claim, set, 0);
  }
}

}  // namespace argot::frontend
