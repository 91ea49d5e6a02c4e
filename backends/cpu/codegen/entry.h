#pragma once

#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/regions.h"

namespace argot::cpu {

// Defines the two symbols of launch/abi.h: the loops over groups, regions and waves around `wave`,
// and the kernel's description.
void EmitEntry(Kernel& kernel, llvm::Function& wave, const Regions& regions);

}  // namespace argot::cpu
