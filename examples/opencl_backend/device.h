// Runs kernels on OpenCL 3.0 devices.
#pragma once

#include <cstdint>
#include <memory>

#include "argot/backend.hpp"

namespace opencl {

inline constexpr char kBuildOption[] = "build";

// Counts those with shared virtual memory, which is what gives a buffer an address.
uint32_t CountDevices();
std::unique_ptr<argot::backend::Device> OpenDevice(const argot::backend::DeviceOptions& options);

}  // namespace opencl
