#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "ir/library.h"
#include "ir/module.h"
#include "passes/remarks.h"
#include "passes/specialize_functions.h"
#include "support/diagnostics.h"
#include "support/phase_timer.h"

// The way from the frontend's module to one that a backend takes: Optimize once, then Legalize a
// copy for each target. Each gives false after reporting an error in the user's program.
namespace argot::passes {

struct PipelineContext {
  Diagnostics& diagnostics;
  PhaseTimer& timer;
  Remarks& remarks;
  // 0 to 3. At 0, only what the language or a backend requires is inlined and unrolled.
  uint32_t optimization = 2;
  // Without one, an operation that needs library code is an error.
  ir::Library* library = nullptr;
  SpecializeOptions specialize = {};  // From level 2.
  // If set, sees the whole module after each pass. Tests verify and run it here.
  std::function<void(std::string_view pass, const ir::Module&)> after_pass = {};
};

// What one target needs, from its plugin's declarations and the user's flags.
struct TargetOptions {
  // For messages.
  std::string_view name = {};
  // Whether the backend takes an opcode on scalars or vectors of a kind. Unset, it takes all.
  std::function<bool(ir::Op, ir::TypeKind)> handles = {};

  // See LayoutOptions.
  ir::Layout layout = ir::Layout::kPlainC;
  // For matrices whose order the source leaves open.
  ir::MatrixOrder matrix_order = ir::MatrixOrder::kRowMajor;

  bool unchecked = false;
  bool lower_textures = false;
  bool bounds_checks = false;
  bool resolve_resources = false;
  bool localize_globals = false;
  bool single_level_exits = false;
  bool keep_parameters = false;  // Even those that it doesn't use.

  // If set, sees the module once it is laid out and still has every parameter: the place to take
  // reflection.
  std::function<void(const ir::Module&)> after_layout = {};
};

// The part that is the same for every target. It keeps all entry points and parameters.
bool Optimize(ir::Module& module, const PipelineContext& context);

// Takes an optimized module to what the target handles, and drops the globals that it doesn't use.
bool Legalize(ir::Module& module, const TargetOptions& target, const PipelineContext& context);

}  // namespace argot::passes
