#pragma once

#include <cstdint>

#include "ir/module.h"
#include "passes/effects.h"
#include "passes/remarks.h"
#include "passes/simplify.h"
#include "support/diagnostics.h"

namespace argot::passes {

// Replaces loops whose trip count folds to a constant with their iterations, simplifying as it
// goes: forced loops at every level of `optimization`, preferred ones from 1, and short, small ones
// from 2. A built-in function's forced loop that can't be unrolled becomes a preferred one. Returns
// whether any loop was unrolled. Long loops share one budget with the other calls that are given
// `spent`.
bool UnrollLoops(ir::Module& module, ir::Function& function, const Effects& effects,
                 uint32_t optimization, Remarks& remarks,
                 Speculation speculation = Speculation::kAny, uint64_t* spent = nullptr);

// Whether a forced loop is left, whose trip count may yet become constant in a caller.
bool HasForcedLoop(const ir::Function& function);

// Reports each forced loop that is left.
void ReportForcedLoops(const ir::Module& module, Diagnostics& diagnostics);

}  // namespace argot::passes
