#pragma once

#include <cstdint>
#include <vector>

#include "argot/backend.hpp"
#include "backends/spirv/options.h"
#include "ir/module.h"

namespace argot::spirv {

// Prints what the entry points of a raised module reach. The words mean nothing if it reports an
// error to `host`.
std::vector<uint32_t> WriteModule(ir::Module& module, const Options& options, backend::Host& host);

}  // namespace argot::spirv
