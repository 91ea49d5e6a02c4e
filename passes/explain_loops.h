#pragma once

#include <cstdint>

#include "ir/module.h"
#include "passes/remarks.h"

namespace argot::passes {

// Says why each loop of an optimized module is still a loop, unless UnrollLoops already has. It
// finds out by asking for a copy of each to be unrolled, which is too slow to do unasked.
void ExplainLoops(const ir::Module& module, uint32_t optimization, Remarks& remarks);

}  // namespace argot::passes
