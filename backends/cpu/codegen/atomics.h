#pragma once

#include <span>

#include "backends/cpu/codegen/address.h"
#include "ir/opcode.h"

namespace argot::cpu {

// Performs the atomic `op` for each lane of `mask`, lowest first, with the operands that follow the
// pointer. The result is meaningless for a store, and unless it `is_used`.
Lanes EmitAtomic(WaveBuilder& b, ir::Op op, ir::MemoryOrder order, ir::TypeKind kind,
                 const Pointer& pointer, std::span<const Lanes> operands, llvm::Value* mask,
                 bool is_used);

}  // namespace argot::cpu
