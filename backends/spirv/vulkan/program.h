#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "argot/backend.hpp"
#include "backends/spirv/vulkan/context.h"
#include "backends/spirv/vulkan/queue.h"
#include "backends/spirv/vulkan/texture.h"

namespace argot::spirv::vulkan {

// Makes a pipeline for each of `kernels` from a SPIR-V module. Throws, naming the cause, if the
// device can't run one.
std::unique_ptr<backend::Module> LoadProgram(const Context& context, Queue& queue,
                                             Samplers& samplers, std::span<const std::byte> binary,
                                             std::vector<backend::Kernel> kernels);

}  // namespace argot::spirv::vulkan
