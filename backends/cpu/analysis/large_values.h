#pragma once

#include <cstdint>

#include "ir/module.h"

namespace argot::cpu {

inline constexpr uint64_t kMaxLeaves = 128;

// Moves each value with more than `max_leaves` leaves into a variable, and copies it with loops.
// The rest of the backend makes code for every leaf of a value, which would grow with the size of
// an array. A global array of buffers stays as it is where it is only indexed.
void LowerLargeValues(ir::Module& module, uint64_t max_leaves = kMaxLeaves);

}  // namespace argot::cpu
