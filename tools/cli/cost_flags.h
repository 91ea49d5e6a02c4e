#pragma once

#include <string>

#include "absl/status/status.h"
#include "support/phase_timer.h"
#include "tools/cli/command_line.h"

namespace argot::tools {

// The flags that show where a tool's time went.
struct CostFlags {
  // This object must outlive the parsing.
  void AddTo(CommandLine& command_line);
  // Has `timer` collect what the flags ask for, and no more.
  void Start(PhaseTimer& timer) const;
  // Stops `timer`, and prints or writes what was asked for.
  absl::Status Finish(PhaseTimer& timer) const;

  bool print = false;
  std::string report_path;
  std::string trace_path;
};

}  // namespace argot::tools
