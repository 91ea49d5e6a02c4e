#pragma once

#include "backends/amdgpu/architectures.h"
#include "backends/llvm/simt/kernel_report.h"

namespace argot::amdgpu {

// Registers, spills and memory are those of the code object's metadata.
void Report(const simt::Compiled& compiled, const Architecture& architecture);

}  // namespace argot::amdgpu
