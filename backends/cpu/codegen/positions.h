#pragma once

#include <cstdint>

#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/wave_builder.h"

// What a function reads from its Context.
namespace argot::cpu {

// Of an opcode whose typing is kPosition.
Lanes EmitPosition(WaveBuilder& b, const WavePlan& plan, ir::Op op, uint32_t axis);

llvm::Value* LoadGroupCount(WaveBuilder& b, llvm::Value* dispatch, uint32_t axis);

// The dispatch's array of ArgotCpuArgument.
llvm::Value* LoadArguments(WaveBuilder& b, const Kernel& kernel);

// Tells LLVM that the pointer which `load` gives may be read at any time.
llvm::LoadInst* MarkReadable(llvm::LoadInst* load, uint64_t bytes);

}  // namespace argot::cpu
