#pragma once

#include "llvm/IR/Function.h"

namespace argot::cpu {

// Where a vector of indices is loaded only to be taken apart for a gather or a scatter, loads the
// parts themselves. Moving them out of a register takes the port that the gather's inserts need.
void LoadUnpackedParts(llvm::Function& function);

}  // namespace argot::cpu
