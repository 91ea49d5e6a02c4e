#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace argot::bench {

struct Contender {
  // One run of the work that is timed.
  using Work = std::function<absl::Status()>;

  std::string name;
  // Sets up, and checks the output of a first run. It is called in a process of its own.
  std::function<absl::StatusOr<Work>()> prepare;
};

struct Timings {
  std::vector<double> seconds;
  // Summed over the threads. Far from `seconds` times their number, it shows a busy machine.
  std::vector<double> processor_seconds;
};

// Times each contender once a round, in turn. Each has its own process, so that no other's threads
// or heap disturb it; the caller must not have started a thread.
absl::StatusOr<std::vector<Timings>> Race(std::span<const Contender> contenders, int rounds);

}  // namespace argot::bench
