#pragma once

#include <cstdint>

#include "tests/harness/kernel_case.h"

namespace argot::cpu {

// A well-defined kernel in IR text that mixes uniform, strided and varying values with nested
// constructs, jumps out of any of them, variables and calls, and for some seeds with wave
// operations and barriers. Each invocation keeps a hash of what it has seen.
tests::KernelCase RandomKernel(uint32_t seed);

}  // namespace argot::cpu
