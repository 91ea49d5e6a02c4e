#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "frontend/lower/binding_shift.h"
#include "ir/module.h"

namespace argot::frontend {

// A run of consecutive bindings, and what the source says of where it goes.
struct Claim {
  std::vector<ir::GlobalId> slots;  // One that names no global only holds its place.
  std::optional<uint32_t> set;
  std::optional<uint32_t> binding;
  char register_class = 0;  // If `binding` is a register's number.
  bool owns_set = false;    // A parameter block.
};

// Gives each global a set and a binding as slangc does: explicit ones first, the rest to the first
// gap that fits in the default set, and each parameter block to the next free set.
void Bind(std::span<const Claim> claims, std::span<const BindingShift> shifts, ir::Module& module);

}  // namespace argot::frontend
