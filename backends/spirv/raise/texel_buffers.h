#pragma once

#include "ir/module.h"

namespace argot::spirv {

// A Vulkan program binds a `Buffer<T>` as a texel buffer, which SPIR-V treats as an image. So each
// typed buffer whose elements can be texels becomes a 1D texture that keeps its `buffer_kind`, and
// is reached with `texel_ptr` even if it is read-only.
void UseTexelBuffers(ir::Module& module);

}  // namespace argot::spirv
