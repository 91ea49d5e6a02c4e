// The format "mca": the loop where each kernel is expected to spend its time, as llvm-mca reads it.
#pragma once

#include <string>

#include "backends/cpu/codegen/kernel.h"
#include "backends/llvm/unit.h"
#include "llvm/IR/IRBuilder.h"

namespace argot::cpu {

// If the program is for this format, marks the start of one trip of a loop, so that its copies can
// be counted after unrolling. `loc` is a loop in the source, or nowhere for a loop over waves.
void MarkTrip(const Kernel& kernel, llvm::IRBuilder<>& b, SourceLoc loc);

// Takes the optimized module. Each region's name is `ENTRY.VERSION ELEMENTS LINE`: how many
// invocations' trips one trip does, and the line of the source loop, or 0.
std::string WriteHotLoops(llvmgen::Unit& unit);

}  // namespace argot::cpu
