#pragma once

#include "backends/cpu/codegen/kernel.h"

namespace argot::cpu {

// Defines the function that runs one wave through the kernel, and all that it calls. Branches and
// masks follow the scheme in analysis/divergence.h. A barrier is left as a call, for
// SplitAtBarriers.
llvm::Function& EmitWaveFunction(Kernel& kernel);

// Removes the calls that EmitWaveFunction leaves to hide masks from the optimizer, once it has run.
void RemoveMaskFences(llvm::Module& module);

}  // namespace argot::cpu
