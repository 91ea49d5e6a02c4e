#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "backends/api/call.h"
#include "compiler/reflection.h"

namespace argot::passes {
struct KernelAnalysis;
}

namespace argot::compiler {

// A plugin's format of this name declares, in C, how to launch its code. For it the plugin sees
// every parameter, used or not.
inline constexpr char kHeaderFormat[] = "header";

// One of the outputs that a compilation is asked for.
struct Target {
  std::string name;
  std::string architecture = {};  // Empty for the plugin's default.
  std::string format = {};        // Likewise.
  std::vector<std::pair<std::string, std::string>> settings = {};  // The plugin's own options.
  // Whether Argot's runtime will launch the code, so that it has C layout and, by default,
  // row-major matrices, whatever is usual for the target.
  bool for_runtime = false;
};

// What the host adds to a report, beside remarks and listings.
struct Observed {
  struct Kernel {
    SourceLoc loc;
    std::shared_ptr<const passes::KernelAnalysis> analysis;
  };

  std::string phase;            // The name under which the target's work was timed.
  std::vector<Kernel> kernels;  // With ARGOT_WANT_METRICS, one for each entry point.
};

// A source file, compiled for one target.
struct Program {
  std::string target;
  std::string architecture;
  backend::Artifact artifact;
  Reflection reflection;
  ir::Layout layout = ir::Layout::kPlainC;  // See passes::LayoutOptions.
  backend::Report report;
  Observed observed;
};

}  // namespace argot::compiler
