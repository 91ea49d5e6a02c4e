#pragma once

#include "ir/opcode.h"
#include "ir/types.h"
#include "spirv/unified1/GLSL.std.450.h"
#include "spirv/unified1/spirv.hpp"

// Which SPIR-V instruction a raised opcode is, on scalars of some kind or vectors of them.
namespace argot::spirv {

// OpNop if it is not one core instruction.
spv::Op CoreInstruction(ir::Op op, ir::TypeKind kind);
// GLSLstd450Bad if it is not one extended instruction.
GLSLstd450 GlslInstruction(ir::Op op, ir::TypeKind kind);
spv::Op ConversionInstruction(ir::TypeKind from, ir::TypeKind to);
spv::Op ReductionInstruction(ir::Reduction reduction, ir::TypeKind kind);

}  // namespace argot::spirv
