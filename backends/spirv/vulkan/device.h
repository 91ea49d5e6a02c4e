#pragma once

#include <cstdint>
#include <memory>

#include "argot/backend.hpp"

namespace argot::spirv::vulkan {

// Both throw, saying why, if Vulkan has no device that can run kernels.
uint32_t CountDevices();
std::unique_ptr<backend::Device> OpenDevice(const backend::DeviceOptions& options);

}  // namespace argot::spirv::vulkan
