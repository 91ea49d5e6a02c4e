// Moves between three vectors and the order in which memory holds a float3 for each lane. LLVM
// would do that one scalar at a time. Three is odd, so a register's worth of one component falls in
// different lanes of three registers: one permutation and some blends put it there.
#pragma once

#include "backends/cpu/codegen/wave_builder.h"

namespace argot::cpu {

// Gives three vectors that follow each other in memory.
Values InterleaveThree(WaveBuilder& b, const Parts& components);
// Takes those, and gives the components.
Values SeparateThree(WaveBuilder& b, const Values& pieces);

}  // namespace argot::cpu
