#pragma once

#include <cstdint>

#include "backends/cpu/codegen/kernel.h"

namespace argot::cpu {

struct Regions {
  uint32_t count = 1;
  // Whether they share so little code that each may have a copy of its own.
  bool are_separable = true;
};

// Cuts `wave`, whose callees hold no barrier, at its barriers. Afterwards it runs one region: from
// the start (region 0) or from the nth barrier (region n) up to the next barrier, whose region it
// returns. Barriers may be anywhere, in loops and under conditions too.
//
// Variables move to the wave's frame. A value that lives across a barrier is computed again if that
// is cheap, and otherwise waits in the frame.
Regions SplitAtBarriers(Kernel& kernel, llvm::Function& wave);

}  // namespace argot::cpu
