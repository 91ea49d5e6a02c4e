#pragma once

#include "llvm/IR/Function.h"

namespace argot::cpu {

// Where the optimizer has found that just a wave's first few lanes are on, as at the top of a tree
// reduction, makes a masked load or store into a plain one of a shorter vector. Without mask
// registers, a load can't take its value straight from a masked store, and waits for it.
void ShortenMaskedAccesses(llvm::Function& function);

}  // namespace argot::cpu
