#pragma once

#include "ir/derivatives.h"
#include "ir/library.h"
#include "ir/module.h"
#include "passes/remarks.h"
#include "support/diagnostics.h"

namespace argot::passes {

// Gives each derivative that the frontend asked for its body, before anything else is done to the
// module. Explains in `remarks` what each backward one stores. Gives false after reporting a
// derivative that would be wrong.
bool Differentiate(ir::Module& module, ir::Derivatives derivatives, ir::Library& library,
                   Diagnostics& diagnostics, Remarks& remarks);

}  // namespace argot::passes
