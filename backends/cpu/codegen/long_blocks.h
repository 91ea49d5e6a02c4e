// LLVM selects and schedules instructions a block at a time, in time that grows with the square of
// the block's length.
#pragma once

#include "llvm/IR/Function.h"

namespace argot::cpu {

// Cuts each block of thousands of instructions into pieces that code generation keeps apart.
void CutLongBlocks(llvm::Function& function);

}  // namespace argot::cpu
