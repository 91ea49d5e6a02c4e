#pragma once

#include <cstdint>

#include "ir/module.h"

namespace argot::passes {

// For each instruction, whether it is a loop of at most `max_size` instructions, with no call, in
// which some branch may fold once its parameters are the constants that they start as. Only such a
// loop can have a trip count that unrolling finds, so the others are not worth an attempt.
IdVector<ir::InstId, bool> FindCountableLoops(const ir::Module& module,
                                              const ir::Function& function, uint32_t max_size);

}  // namespace argot::passes
