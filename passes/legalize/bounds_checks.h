#pragma once

#include "ir/module.h"

namespace argot::passes {

// For targets that don't check buffers themselves. Each access to a buffer goes inside an `if` on
// the buffer's length, which gives zero when it fails; neighbouring accesses to one element share
// an `if`. Indices into the arrays and vectors of storage and uniform memory are clamped.
//
// Storage pointers must not be parameters, which inlining sees to. Returns whether anything
// changed.
bool AddBoundsChecks(ir::Module& module);

}  // namespace argot::passes
