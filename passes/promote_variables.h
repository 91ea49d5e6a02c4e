#pragma once

#include "ir/module.h"

namespace argot::passes {

// Turns variables into SSA values, which constructs pass along as parameters and results. An
// aggregate is split first, so only two kinds of part stay in memory: those whose address goes to a
// call, and arrays that are both indexed dynamically and written more than once. What is read
// before it is written is zero. Returns whether anything changed.
bool PromoteVariables(ir::Module& module, ir::Function& function);

}  // namespace argot::passes
