#pragma once

#include <string>

#include "compiler/compilation.h"
#include "support/phase_timer.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::tools {

// The flags that argotc and argot-run share.
struct CompileFlags {
  // This object must outlive the parsing.
  void AddTo(CommandLine& command_line);
  void RequireSource() const;
  void PrintTimesIfAsked(PhaseTimer& timer) const;

  std::string source;
  compiler::Options options;
  bool print_times = false;
};

// Prints the diagnostics, and returns the exit code that they call for.
Exit ReportDiagnostics(const compiler::Compilation& compilation);

}  // namespace argot::tools
