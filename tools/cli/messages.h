#pragma once

#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "compiler/cached_build.h"
#include "compiler/compilation.h"
#include "tools/cli/tool.h"

namespace argot::tools {

// Prints errors and warnings to standard error, as text or as lines of JSON. Each method returns
// the exit code that its messages call for.
struct Messages {
  Exit Report(const compiler::Compilation& compilation) const;
  Exit Report(const compiler::BuildResult& built) const;
  Exit Report(const Diagnostics& diagnostics, const SourceManager& sources, size_t first = 0) const;
  Exit Report(const absl::Status& status) const;
  // What the optimizations did for these programs. One that several share is printed once.
  void Explain(std::span<const std::optional<compiler::Program>> programs,
               const SourceManager& sources) const;
  void Warn(std::string message) const;

  bool json = false;
};

}  // namespace argot::tools
