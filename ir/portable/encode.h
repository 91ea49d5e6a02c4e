#pragma once

#include <cstdint>
#include <vector>

#include "ir/module.h"

namespace argot::ir {

// The portable form of a valid module, as argot/ir.h lays it out. Types and constants that nothing
// uses are left out, and functions come after those that they call.
std::vector<uint32_t> Encode(const Module& module);

}  // namespace argot::ir
