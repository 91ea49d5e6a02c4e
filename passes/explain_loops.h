#pragma once

#include <cstdint>

#include "ir/module.h"
#include "passes/remarks.h"

namespace argot::passes {

// Says why each loop of an optimized module is still a loop. UnrollLoops speaks only of those that
// it was asked to unroll.
void ExplainLoops(const ir::Module& module, uint32_t optimization, Remarks& remarks);

}  // namespace argot::passes
