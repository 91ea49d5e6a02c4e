#pragma once

#include "backends/cpu/codegen/kernel.h"

namespace argot::cpu {

// Defines the function that runs one wave through the kernel, and all that it calls. Branches and
// masks follow the scheme in analysis/divergence.h. A barrier is left as a call, for
// SplitAtBarriers.
llvm::Function& EmitWaveFunction(Kernel& kernel);

}  // namespace argot::cpu
