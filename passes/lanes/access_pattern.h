#pragma once

#include <cstdint>

#include "passes/lanes/kernel_analysis.h"
#include "passes/lanes/lane_value.h"

namespace argot::passes {

// Of an access of `bytes` by each lane of `mask`. Give `banks` only for groupshared memory.
AccessPattern PatternOf(const LaneValue& address, const LaneMask& mask, uint64_t bytes,
                        uint32_t banks);

}  // namespace argot::passes
