#pragma once

#include "passes/autodiff/context.h"

namespace argot::passes::autodiff {

// A copy of `root` in the form that both modes take. What is differentiated along with it is
// inlined, as `wrapped` always is. The calls that are left pass locals by value. It is simplified,
// and only its last instruction returns.
ir::Function Prepare(Context& context, ir::FunctionId root, Mode mode, ir::FunctionId wrapped);

}  // namespace argot::passes::autodiff
