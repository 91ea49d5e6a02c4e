// A group's waves take turns, each touching a little of many pages, and the processor's prefetchers
// lose the thread. So a kernel with barriers asks for what it will load.
#pragma once

#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/memory.h"

namespace argot::cpu {

// Of the innermost loop around an instruction.
enum class LoopKind : uint8_t { kNone, kWithoutBarrier, kWithBarrier };

// Prefetches for a later run of the load that gave `loaded`. `buffer` is the parameter that it
// read, if that is known.
void EmitPrefetch(Kernel& kernel, WaveBuilder& b, const Loaded& loaded, ir::GlobalId buffer,
                  LoopKind loop);

}  // namespace argot::cpu
