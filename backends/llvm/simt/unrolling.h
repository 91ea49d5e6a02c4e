#pragma once

#include "backends/llvm/optimize.h"

// How far to unroll the loops that the program leaves open. LLVM's own limits suit a processor that
// overlaps iterations by itself. A GPU issues in order, and pays for each instruction of a loop's
// bookkeeping.
namespace argot::simt {

// Asks for a loop of known length to vanish if it walks an array in groupshared or local memory.
// The offsets become constants, so that loads merge into wide ones and local arrays into registers.
void ChooseFullUnrolling(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

// Asks for several copies of a short innermost loop, so that their loads are in flight together.
void ChoosePartialUnrolling(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace argot::simt
