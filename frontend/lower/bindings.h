#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frontend/lower/parameter_options.h"
#include "ir/module.h"

namespace argot::frontend {

// The bindings that one declaration needs, and what the source says of where they go.
struct Claim {
  struct Slot {
    ir::GlobalId global = {};  // Without one, it only holds its place.
    char register_class = 0;
  };

  std::vector<Slot> slots = {};  // Consecutive bindings.
  std::optional<uint32_t> set = {};
  std::optional<uint32_t> binding = {};
  char register_class = 0;  // If `binding` is a register's number.

  std::vector<std::vector<Slot>> blocks = {};  // Consecutive sets: one for each parameter block.
  std::optional<uint32_t> first_block_set = {};
};

// Gives each global a set and a binding as slangc does: explicit ones first, then the rest, each
// run in the first gap that fits it. A class with a shift is counted apart, from that shift.
void Bind(std::span<const Claim> claims, std::span<const BindingShift> shifts, ir::Module& module);

}  // namespace argot::frontend
