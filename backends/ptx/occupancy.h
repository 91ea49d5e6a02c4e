#pragma once

#include <cstdint>

#include "backends/llvm/simt/occupancy.h"

namespace argot::ptx {

// What a streaming multiprocessor has, with as much of its memory shared as can be.
struct Multiprocessor {
  uint32_t max_warps, max_blocks, shared_kilobytes;
};

// `capability` is that of one of kArchitectures.
Multiprocessor MultiprocessorOf(uint32_t capability);
simt::Occupancy OccupancyOf(uint32_t capability, const simt::Resources& kernel);

}  // namespace argot::ptx
