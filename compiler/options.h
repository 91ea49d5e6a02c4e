#pragma once

#include <cstdint>

#include "argot/backend.h"
#include "frontend/frontend.h"
#include "ir/types.h"
#include "passes/specialize_functions.h"

namespace argot::compiler {

// What is the same for every target.
struct Options {
  frontend::Options frontend = {};
  uint32_t optimization = 2;
  uint32_t fp_mode = ARGOT_FP_DEFAULT;
  uint32_t wave_size = 0;  // For entry points that don't state one.
  bool unchecked = false;
  // For a target that prefers Vulkan's layouts; see passes::LayoutOptions.
  ir::Layout vulkan_layout = ir::Layout::kStd430;
  bool debug_lines = false;
  // Of matrices whose declaration doesn't say. The default depends on the target's layout.
  ir::MatrixOrder matrix_order = ir::MatrixOrder::kDefault;
  uint32_t report = 0;  // The ARGOT_WANT_ flags for what Program::report is to hold.
  passes::SpecializeOptions specialize = {};
  bool verify = false;        // Checks the IR after each pass.
  bool mask_surplus = false;  // See passes::MaskSurplus.
};

}  // namespace argot::compiler
