#pragma once

#include <span>

#include "backends/spirv/options.h"
#include "ir/builder.h"

namespace argot::spirv {

// Emits what gives an elementwise opcode its stated result from SPIR-V's instructions, which leave
// much undefined. Under -fp-mode fast, `pow` and `atan2` keep their gaps.
ir::Value RaiseElementwise(ir::Builder& builder, ir::Op op, ir::TypeId type,
                           std::span<const ir::Value> operands, const Options& options);

// Converts between integer types. A u64 that is known to fit 32 bits is not computed on the way,
// so a kernel that only compares indices with buffer lengths needs no 64-bit integers.
ir::Value CastInteger(ir::Builder& builder, ir::TypeId type, ir::Value value);

}  // namespace argot::spirv
