#pragma once

#include <span>
#include <vector>

#include "ir/module.h"

namespace argot::ir {

// `roots` and all that they call, each function after those that it calls.
std::vector<FunctionId> CalleesFirst(const Module& module, std::span<const FunctionId> roots);
// The same for every function of the module.
std::vector<FunctionId> CalleesFirst(const Module& module);
// The same for the entry points.
std::vector<FunctionId> ReachableFunctions(const Module& module);

// The globals that `functions` themselves refer to, in the module's order.
std::vector<GlobalId> UsedGlobals(const Module& module, std::span<const FunctionId> functions);

// The arguments of a launch: the parameters that `entry` or anything it calls refers to, in the
// module's order.
std::vector<GlobalId> UsedParameters(const Module& module, const EntryPoint& entry);

}  // namespace argot::ir
