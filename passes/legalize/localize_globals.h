#pragma once

#include "ir/module.h"

namespace argot::passes {

// For targets with no private globals. Each becomes a variable of the entry points that reach it,
// and a pointer parameter of every function on the way to a use. The globals are left unused.
// Returns whether anything changed.
bool LocalizeGlobals(ir::Module& module);

}  // namespace argot::passes
