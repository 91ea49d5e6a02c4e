#pragma once

#include "backends/cpu/analysis/wave_plan.h"

namespace argot::cpu {

// PlanWaves, but with four registers of lanes for a long formula, and two for a loop that carries a
// few floats. Their operations wait for each other, and the processor can't overlap one wave with
// the next.
WavePlan PlanFastestWaves(const ir::EntryPoint& entry, const Usage& usage,
                          const WaveOptions& options, unsigned vector_bits);

}  // namespace argot::cpu
