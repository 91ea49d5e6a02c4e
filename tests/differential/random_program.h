#pragma once

#include <string>

#include "tests/differential/choices.h"

namespace argot::tests {

// A kernel file (see tests/harness/kernel_case.h) whose results every target must agree on, given
// the size of a wave: it ends, has no race, reads nothing uninitialized, and all of a group reach
// each barrier. It mixes divergent control flow with early exits, calls with inout, arrays, structs
// and vectors of every scalar, generics and interfaces, atomics and wave operations. Each
// invocation keeps a hash of what it has seen.
std::string RandomProgram(Chooser& choose, bool is_small);

}  // namespace argot::tests
