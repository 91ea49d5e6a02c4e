#pragma once

#include "argot/backend.hpp"
#include "backends/spirv/options.h"
#include "ir/module.h"

namespace argot::spirv {

// Whether the code generator takes `op` on `scalar`. The host expands what it does not.
bool Handles(ir::Op op, ir::TypeKind scalar, const Options& options);

// Gives `host` the SPIR-V of a legalized module, or errors.
void Compile(ir::Module& module, Options options, backend::Host& host);

}  // namespace argot::spirv
