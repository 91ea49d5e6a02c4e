#pragma once

#include "ir/function.h"
#include "passes/structure.h"

namespace argot::passes {

// Finds the loop parameters that keep their initial value, through however many results and inner
// loops it is handed on the way round.
IdVector<ir::InstId, bool> FindInvariantParams(const ir::Function& function,
                                               const Structure& structure);

}  // namespace argot::passes
