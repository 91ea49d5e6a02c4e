#pragma once

#include <cstdint>
#include <memory>

#include "backends/amdgpu/architectures.h"
#include "backends/llvm/simt/dialect.h"

namespace argot::amdgpu {

// A `wave_size` of 0 is the architecture's own.
std::unique_ptr<simt::Dialect> MakeDialect(const Architecture& architecture, uint32_t wave_size);

}  // namespace argot::amdgpu
