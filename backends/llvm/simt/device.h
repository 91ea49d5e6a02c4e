#pragma once

#include <memory>

#include "argot/backend.hpp"
#include "backends/llvm/simt/driver.h"

namespace argot::simt {

// Memory, modules and launches on `gpu`, with arguments packed as arguments.h lays them out.
std::unique_ptr<backend::Device> MakeDevice(std::unique_ptr<Gpu> gpu);

}  // namespace argot::simt
