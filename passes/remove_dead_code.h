#pragma once

#include "ir/module.h"
#include "passes/effects.h"

namespace argot::passes {

// Keeps only what a function's writes and result depend on. So it also drops values that only feed
// each other around a loop, variables that are never read, and constructs with nothing left to do.
// A loop that can end is assumed to.
void RemoveDeadCode(ir::Module& module, ir::Function& function, const Effects& effects);

}  // namespace argot::passes
