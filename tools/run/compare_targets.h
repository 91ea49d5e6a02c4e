#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace argot::tools {

// What one run of a kernel left.
struct Outcome {
  struct Array {
    std::string name;
    std::string npy;
  };

  std::string printed;
  std::vector<Array> arrays;
};

// Calls `run` for each target, in a process of its own, and gives `say` a line on how each compares
// with the first. One that is Unavailable is skipped. Fails if any differs or fails.
absl::Status CompareTargets(std::span<const std::string> targets, double tolerance,
                            absl::FunctionRef<absl::StatusOr<Outcome>(const std::string&)> run,
                            absl::FunctionRef<absl::Status(std::string_view)> say);

}  // namespace argot::tools
