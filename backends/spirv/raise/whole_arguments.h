#pragma once

#include "ir/module.h"

namespace argot::spirv {

// SPIR-V passes only pointers to whole variables. A call that passes part of one now goes to a
// version of its callee that takes the variable and the indices, and finds the part itself. Unlike
// copying in and out, that costs nothing for large parts and is right when arguments overlap.
void PassWholeVariables(ir::Module& module);

}  // namespace argot::spirv
