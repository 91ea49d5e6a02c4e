#pragma once

#include "ir/module.h"
#include "passes/effects.h"

namespace argot::passes {

// What may be computed on both sides of an `if` that becomes a select. Before differentiation no
// product may: the side that is not taken has a zero adjoint, but zero times an infinity is NaN.
enum class Speculation : uint8_t { kAny, kNoProducts };

// Folds, shares equal computations and loads, decides branches on known conditions, dissolves
// constructs and merged values that have nothing left to do, turns small `if`s into selects and
// removes dead code, in one sweep. The same lanes stay active at each wave operation and barrier.
void Simplify(ir::Module& module, ir::Function& function, const Effects& effects,
              Speculation speculation = Speculation::kAny);

// The same for every function that has been rewritten since it was last simplified.
void Simplify(ir::Module& module);

}  // namespace argot::passes
