#pragma once

#include <vector>

#include "passes/autodiff/activity.h"
#include "passes/autodiff/context.h"

namespace argot::passes::autodiff {

// The backward derivative of a prepared function: a forward sweep, with each side effect once, and
// then a reverse sweep. Says in remarks what the first stores for the second.
ir::Function Reverse(Context& context, const ir::Function& primal, const Activity& activity,
                     const std::vector<bool>& varies);

}  // namespace argot::passes::autodiff
