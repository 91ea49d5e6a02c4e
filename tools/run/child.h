#pragma once

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"

namespace argot::tools {

// Gives what `work` does, having run it in a copy of this process, which must have only one thread.
// If the copy crashes, throws, or uses over `cpu_seconds` (unless 0), that is an internal error.
// Drivers that can't share a process, as Mesa's and ROCm's can't, each get one this way.
absl::StatusOr<std::vector<std::string>> RunInChild(
    absl::FunctionRef<absl::StatusOr<std::vector<std::string>>()> work, unsigned cpu_seconds = 0);

}  // namespace argot::tools
