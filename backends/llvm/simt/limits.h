#pragma once

#include <cstdint>

#include "argot/backend.hpp"
#include "backends/llvm/simt/dialect.h"
#include "ir/module.h"

namespace argot::simt {

// Reports, at its place in the source, each thing that an entry point needs and the machine lacks.
// Gives the wave size of the module's entry points, which must agree.
uint32_t CheckLimits(backend::Host& host, const ir::Module& module, const Traits& traits);

// Throws unless the machine has waves of this size.
void RequireWaveSize(const Traits& traits, uint32_t wave_size, ArgotLocation location = 0);

}  // namespace argot::simt
