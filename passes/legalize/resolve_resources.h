#pragma once

#include "ir/module.h"

namespace argot::passes {

// For targets where a resource is a declaration and not a value. Afterwards each handle that a
// buffer or texture operation takes is a global, or an `extract` or `extract_at` of a global array,
// and no other value holds a handle.
//
// Inlining and promotion have done that for most handles. One that is still chosen at run time
// becomes a pair of numbers, for the global and the element, and each access through it becomes a
// switch over the globals that it could be.
void ResolveResources(ir::Module& module);

}  // namespace argot::passes
