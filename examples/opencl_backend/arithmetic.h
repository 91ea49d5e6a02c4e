// The opcodes that work on each component of their operands.
#pragma once

#include <cstdint>
#include <string>

#include "spelling.h"

namespace opencl {

// Those that OpenCL's library and the host's can both compute.
bool IsMaths(uint32_t opcode);

// Whether Arithmetic takes an opcode on a kind of scalar.
bool HasArithmetic(uint32_t opcode, uint32_t kind);

// The expression for an instruction's result.
std::string Arithmetic(const ir::Instruction& instruction);

}  // namespace opencl
