#pragma once

#include "backends/cpu/codegen/wave_builder.h"
#include "ir/opcode.h"

// Operations across the lanes of `mask`, which is not empty.
namespace argot::cpu {

Parts EmitBallot(WaveBuilder& b, const Lanes& condition, llvm::Value* mask);
Lanes EmitShuffle(WaveBuilder& b, const Lanes& value, const Lanes& lane);
// Gives a scalar.
llvm::Value* EmitReduce(WaveBuilder& b, ir::Reduction reduction, ir::TypeKind kind,
                        const Lanes& value, llvm::Value* mask);
// Gives a vector, in which each lane combines those below it.
llvm::Value* EmitPrefix(WaveBuilder& b, ir::Reduction reduction, ir::TypeKind kind,
                        const Lanes& value, llvm::Value* mask);

}  // namespace argot::cpu
