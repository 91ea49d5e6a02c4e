#pragma once

#include <string>
#include <string_view>

#include "ir/module.h"

namespace argot::cpu {

// The symbol of an entry point's ArgotCpuKernel. `module_name` may be empty.
std::string KernelSymbol(std::string_view module_name, std::string_view entry_point);

// A C header with a struct of arguments and a launch function for each entry point. Programs are
// written against it, so what it declares for a given source never changes.
std::string WriteHeader(const ir::Module& module, std::string_view module_name);

}  // namespace argot::cpu
