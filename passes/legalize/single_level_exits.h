#pragma once

#include "ir/module.h"

namespace argot::passes {

// Leaves only the control flow that C has without `goto`, which is also what SPIR-V takes:
//  - there is no `scope`;
//  - an `exit` from an `if` ends one of that construct's own blocks;
//  - an `exit` from a loop or a switch passes only through `if`s;
//  - a `continue` passes only through `if`s and one switch. SPIR-V allows more switches, but
//    Mesa can lose such a jump.
// A jump that went further now leaves one construct at a time, with a flag and its values as
// extra results. Nothing runs on its way out, so the active lanes stay the same everywhere.
//
// A scope that is left early becomes a switch on a constant. Simplification would fold that
// again, so this pass comes last.
void SingleLevelExits(ir::Module& module);

}  // namespace argot::passes
