#pragma once

#include <string>

#include "argot/backend.hpp"
#include "source.h"
#include "spelling.h"

namespace opencl {

std::string FunctionName(const ir::Function& function);

// Each value becomes a variable, and each jump a goto. If `coherent`, accesses to buffers are
// volatile.
void WriteFunction(argot::backend::Host& host, const ir::Function& function, bool coherent,
                   Source& out);

}  // namespace opencl
