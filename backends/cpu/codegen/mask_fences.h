// LLVM takes more than quadratic time over a long chain of masks, each made from the one before. A
// fence keeps it from seeing where a mask came from.
#pragma once

#include "backends/cpu/codegen/wave_builder.h"

namespace argot::cpu {

// Gives `mask`, by way of a call that the optimizer can't see through.
llvm::Value* FenceMask(WaveBuilder& b, llvm::Value* mask);

// Removes those calls, once the optimizer has run.
void RemoveMaskFences(llvm::Module& module);

}  // namespace argot::cpu
