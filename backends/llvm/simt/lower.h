#pragma once

#include <cstdint>

#include "argot/backend.hpp"
#include "backends/llvm/simt/dialect.h"
#include "backends/llvm/source_lines.h"
#include "ir/module.h"

namespace argot::simt {

struct LowerOptions {
  uint32_t wave_size = 0;
  backend::FpMode fp_mode = backend::FpMode::kDefault;
  bool unchecked = false;
};

// Adds a kernel to `output` for each entry point, with the arguments that arguments.h lays out. One
// invocation is one thread of the machine. The module has been legalized: its bounds checks are
// explicit, and it has no private globals.
void Lower(const ir::Module& module, const Dialect& dialect, const LowerOptions& options,
           llvmgen::SourceLines& lines, llvm::Module& output);

}  // namespace argot::simt
