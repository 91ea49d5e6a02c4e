#pragma once

#include <cstdint>
#include <span>

#include "argot/backend.hpp"
#include "backends/spirv/options.h"
#include "ir/module.h"

namespace argot::spirv {

// `words` were written from the raised `module`. Registers, the size of a wave and all else that
// the Vulkan driver decides are absent.
void Report(ir::Module& module, std::span<const uint32_t> words, const Options& options,
            backend::Host& host);

}  // namespace argot::spirv
