#pragma once

#include "backends/cpu/analysis/wave_plan.h"

namespace argot::cpu {

// PlanWaves, but with twice the lanes for a long formula. Its operations wait for each other, and
// it is too long for the processor to overlap one wave with the next.
WavePlan PlanFastestWaves(const ir::EntryPoint& entry, const Usage& usage,
                          const WaveOptions& options, unsigned vector_bits);

}  // namespace argot::cpu
