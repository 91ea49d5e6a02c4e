// Each access that takes whole vectors first tests that it may, and otherwise calls a loop. In a
// row of accesses, those branches and the registers saved for those calls cost more than the
// accesses.
#pragma once

#include "backends/cpu/codegen/wave_builder.h"

namespace argot::cpu {

// Makes one test, ahead of them all, of each row of `b`'s guards whose conditions are known by
// then. The function is in SSA form.
void MergeGuards(WaveBuilder& b);

}  // namespace argot::cpu
