#pragma once

#include "ir/module.h"
#include "passes/lanes/kernel_analysis.h"

namespace argot::passes {

// Tells how the lanes of a kernel's waves reach memory, where they part, and what its innermost
// loops do. `module` is laid out, and has no bounds checks yet: they are not the user's branches.
KernelAnalysis AnalyzeKernel(const ir::Module& module, const ir::EntryPoint& entry, WaveShape wave);

}  // namespace argot::passes
