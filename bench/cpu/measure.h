#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/cpu/runners.h"

namespace argot::bench::cpu {

// One of a contender's settings. The fastest stands for the contender.
struct Entrant {
  std::string contender;
  std::string setting;
  std::function<absl::StatusOr<Runner>()> make;
};

struct Measurement {
  std::string contender;
  std::string setting;
  std::string version;
  absl::Status status;          // Why there are no times: it is missing, or it is wrong.
  double first_seconds = 0;     // To load, compile, fill the buffers and run once.
  std::vector<double> seconds;  // Of one run, in each round.
};

// Checks each entrant's output, then races those that pass. With `by_processor_time`, the times are
// summed over the threads, and other programs disturb them less.
absl::StatusOr<std::vector<Measurement>> Measure(const Problem& problem,
                                                 std::span<const Entrant> entrants, int rounds,
                                                 bool by_processor_time);

}  // namespace argot::bench::cpu
