#pragma once

#include "ir/module.h"
#include "passes/effects.h"

namespace argot::passes {

// Folds, shares equal computations and loads, decides branches on known conditions, dissolves
// constructs and merged values that have nothing left to do, turns small `if`s into selects and
// removes dead code, in one sweep. The same lanes stay active at each wave operation and barrier.
void Simplify(ir::Module& module, ir::Function& function, const Effects& effects);

// The same for every function that has been rewritten since it was last simplified.
void Simplify(ir::Module& module);

}  // namespace argot::passes
