#pragma once

#include "ir/module.h"

namespace argot::passes {

// Lets the host launch any number of invocations, not only whole groups. Each entry point gains
// `uniform uint3 argot_invocations`, and an invocation at or past that along any axis does nothing.
// One that reaches a barrier counts on its whole group, so it is left as it is.
void MaskSurplus(ir::Module& module);

}  // namespace argot::passes
