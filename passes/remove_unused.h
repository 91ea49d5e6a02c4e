#pragma once

#include "ir/module.h"

namespace argot::passes {

// Removes the functions that no entry point reaches. The rest keep their order, but not their ids.
void RemoveUnusedFunctions(ir::Module& module);

// The same for the globals, parameters included, that no function refers to.
void RemoveUnusedGlobals(ir::Module& module);

}  // namespace argot::passes
