#pragma once

#include "ir/module.h"

namespace argot::passes {

// No machine indexes an array held in registers, so each `extract_at` of an array becomes a load:
// from a constant global if the array is a constant, from where it was loaded if that can't have
// changed since, and otherwise from a copy that is made once. Only vectors and global arrays of
// buffers are still indexed as values afterwards. Returns whether anything changed.
bool LowerDynamicIndexing(ir::Module& module);

}  // namespace argot::passes
