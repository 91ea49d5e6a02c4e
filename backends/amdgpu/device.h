#pragma once

#include <cstdint>
#include <memory>

#include "argot/backend.hpp"

namespace argot::amdgpu {

// These throw backend::Error, which says why if there is no device.
uint32_t CountDevices();
std::unique_ptr<backend::Device> OpenDevice(uint32_t index);

}  // namespace argot::amdgpu
