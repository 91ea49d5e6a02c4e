#pragma once

#include <string_view>

#include "llvm/IR/IRBuilder.h"

namespace argot::simt::simulator {

// Emits portable code for one of the arithmetic instructions that libdevice and ocml use, or gives
// null if it doesn't know it. `name` is an intrinsic's without its `llvm.nvvm.` or `llvm.amdgcn.`,
// or the text of inline PTX. An instruction that approximates is simulated as exact.
llvm::Value* EmitArithmetic(llvm::IRBuilder<>& builder, std::string_view name,
                            const llvm::CallInst& call);

}  // namespace argot::simt::simulator
