#pragma once

#include <cstdint>

#include "ir/module.h"

namespace argot::passes {

// A kernel in the style of the frontend's output that ends, has no race and indexes in range, so
// that it has just one meaning. It mixes variables, calls with inout, divergent control flow with
// jumps to any level, and wave operations, which show the active lanes.
ir::Module RandomKernel(uint32_t seed);

}  // namespace argot::passes
