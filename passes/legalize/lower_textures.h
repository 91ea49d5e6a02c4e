#pragma once

#include "ir/library.h"
#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::passes {

// For targets with no textures. Each texture and sampler becomes a raw buffer, in place, and each
// operation on them a call to code that reads those buffers (see texture_access.h). The new
// functions are not optimized. Without a `library`, an operation is an error. Returns whether
// anything changed.
bool LowerTextures(ir::Module& module, ir::Library* library, Diagnostics& diagnostics);

}  // namespace argot::passes
