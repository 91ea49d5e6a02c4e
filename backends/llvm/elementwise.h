#pragma once

#include <cstdint>
#include <span>

#include "argot/backend.hpp"
#include "ir/opcode.h"
#include "ir/types.h"

namespace llvm {
class Constant;
class FastMathFlags;
class IRBuilderBase;
class LLVMContext;
class Type;
class Value;
}  // namespace llvm

// The elementwise opcodes on LLVM scalars, or on vectors of any width, with the results that
// ir/opcodes.def states. None of them traps or makes poison, whatever its operands hold.
namespace argot::llvmgen {

// A bool is an i1.
llvm::Type* ScalarType(llvm::LLVMContext& context, ir::TypeKind kind);
// The number with these bits, in each component of the scalar or vector `type`.
llvm::Constant* ConstantFromBits(llvm::Type* type, uint64_t bits);

// What to set on a builder. Even `fast` keeps NaN and infinity as values: assuming them away makes
// poison, which could undo a bounds check.
llvm::FastMathFlags FlagsFor(backend::FpMode mode);

// Whether the opcode is elementwise and needs a maths library for this type: those from `rsqrt` to
// `atanh`, and `rem` of floats.
bool NeedsMathsLibrary(ir::Op op, ir::TypeKind kind);

// Emits an elementwise opcode that needs no maths library. `from` is the scalar type of the first
// operand, and `to` that of the result, which only `convert` and `bitcast` look at.
llvm::Value* EmitElementwise(llvm::IRBuilderBase& builder, ir::Op op, ir::TypeKind from,
                             ir::TypeKind to, std::span<llvm::Value* const> operands);

inline llvm::Value* EmitBinary(llvm::IRBuilderBase& builder, ir::Op op, ir::TypeKind kind,
                               llvm::Value* a, llvm::Value* b) {
  return EmitElementwise(builder, op, kind, kind, std::to_array({a, b}));
}

llvm::Value* EmitConvert(llvm::IRBuilderBase& builder, ir::TypeKind from, ir::TypeKind to,
                         llvm::Value* value);

}  // namespace argot::llvmgen
