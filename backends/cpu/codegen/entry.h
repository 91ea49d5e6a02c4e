#pragma once

#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/regions.h"

namespace argot::cpu {

// Defines the loops over groups, regions and waves around `wave`, and returns the ArgotCpuKernel of
// launch/abi.h that describes them. `next` is that of the next best version, or null.
llvm::Constant* EmitEntry(Kernel& kernel, llvm::Function& wave, const Regions& regions,
                          llvm::Constant* next);

}  // namespace argot::cpu
