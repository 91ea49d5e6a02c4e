#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "compiler/report/report.h"
#include "support/phase_timer.h"
#include "tools/cli/command_line.h"

namespace argot::tools {

// The flags that show where a tool's time went, and what the compiler did.
struct CostFlags {
  // This object must outlive the parsing.
  void AddTo(CommandLine& command_line);
  bool wants_report() const { return prints_report || !json_path.empty() || !html_path.empty(); }
  bool wants_times() const { return wants_report() || prints_phases || !trace_path.empty(); }
  // Has `timer` collect what the flags ask for, and no more. Gives the same for Options::report.
  uint32_t Start(PhaseTimer& timer) const;
  // Takes what the report needs of a compilation.
  void Keep(const SourceManager& sources,
            std::span<const std::optional<compiler::Program>> programs);
  // Stops `timer`, and prints or writes what was asked for.
  absl::Status Finish(PhaseTimer& timer);

  bool prints_phases = false;
  bool prints_report = false;
  std::string json_path;
  std::string html_path;
  std::string trace_path;
  std::optional<uint32_t> detail;
  compiler::Report kept;
};

}  // namespace argot::tools
