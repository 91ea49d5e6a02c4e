#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bench/event_counters.h"

namespace argot::bench {

struct Contender {
  // One run of the work that is timed.
  using Work = std::function<absl::Status()>;

  std::string name;
  // Sets up, and checks the output of a first run. It is called in a process of its own.
  std::function<absl::StatusOr<Work>()> prepare;
  // If set, it comes before each run, in that process, and is not timed.
  Work reset = {};
};

struct Timings {
  std::vector<double> seconds;
  // Summed over the threads, and the programs that they ran. Far from `seconds` times their
  // number, it shows a busy machine.
  std::vector<double> processor_seconds;
  // For each of kEventNames, the counts of the runs in which the system gave one.
  std::array<std::vector<double>, kEventNames.size()> events;
  // Of the largest program that the work ran.
  uint64_t peak_memory_bytes = 0;
};

struct RaceOptions {
  bool warm_up = true;  // With a run of each that is not timed.
  bool count_events = false;
};

// Times each contender once a round, in turn. Each has its own process, so that no other's threads
// or heap disturb it; the caller must not have started a thread.
absl::StatusOr<std::vector<Timings>> Race(std::span<const Contender> contenders, int rounds,
                                          RaceOptions options = {});

}  // namespace argot::bench
