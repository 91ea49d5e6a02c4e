#pragma once

#include <vector>

#include "passes/autodiff/activity.h"
#include "passes/autodiff/context.h"

namespace argot::passes::autodiff {

// The forward derivative of a prepared function: the same code, with a tangent beside each active
// value and variable.
ir::Function Forward(Context& context, const ir::Function& primal, const Activity& activity,
                     const std::vector<bool>& varies);

}  // namespace argot::passes::autodiff
