// Writes a module as OpenCL C 3.0.
#pragma once

#include <cstdint>
#include <string>

#include "argot/backend.hpp"
#include "argot/ir.hpp"

namespace opencl {

// Whether WriteModule takes an opcode on a kind of scalar.
bool CanWrite(uint32_t opcode, uint32_t kind);

// Also gives the host its diagnostics, and the remarks, metrics and listing that it wants.
std::string WriteModule(argot::backend::Host& host, const argot::portable::Module& module,
                        bool line_directives);

}  // namespace opencl
