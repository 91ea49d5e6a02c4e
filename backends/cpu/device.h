#pragma once

#include <memory>

#include "argot/backend.hpp"

namespace argot::cpu {

inline constexpr char kOpenMpOption[] = "openmp";

// The host's processors. Its memory is the host's, and a launch returns when it has finished.
std::unique_ptr<backend::Device> OpenDevice(const backend::DeviceOptions& options);

}  // namespace argot::cpu
