#include "bench/cpu/measure.h"

#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <chrono>

#include "absl/cleanup/cleanup.h"
#include "bench/race.h"
#include "support/status_macros.h"

namespace argot::bench::cpu {
namespace {

using Clock = std::chrono::steady_clock;

// A sample repeats the work for about this long, so that it is not one of waking the threads.
constexpr std::chrono::milliseconds kSample{20};

// What an entrant's process tells its parent, in memory that they share.
struct Outcome {
  absl::StatusCode code;
  std::array<char, 1024> text;  // The version, or else the error.
  double first_seconds;
  int repeats;
};

absl::Status Repeat(const Runner& runner, int times) {
  for (int i = 0; i < times; ++i) ARGOT_RETURN_IF_ERROR(runner.run());
  return runner.finish ? runner.finish() : absl::OkStatus();
}

absl::StatusOr<Runner> Prepare(const Problem& problem, const Entrant& entrant, Outcome& outcome) {
  const Clock::time_point start = Clock::now();
  ARGOT_ASSIGN_OR_RETURN(Runner runner, entrant.make());
  ARGOT_RETURN_IF_ERROR(Repeat(runner, 1));
  outcome.first_seconds = std::chrono::duration<double>(Clock::now() - start).count();
  if (runner.result) {
    ARGOT_ASSIGN_OR_RETURN(const Words result, runner.result());
    ARGOT_RETURN_IF_ERROR(problem.Check(result));
  }
  for (const auto end = Clock::now() + kSample; Clock::now() < end; ++outcome.repeats) {
    ARGOT_RETURN_IF_ERROR(Repeat(runner, 1));
  }
  return runner;
}

// One that fails stays in the race and does nothing, so that the others go on.
Contender::Work WorkOf(const Problem& problem, const Entrant& entrant, Outcome& outcome) {
  const absl::StatusOr<Runner> runner = Prepare(problem, entrant, outcome);
  outcome.code = runner.status().code();
  (runner.ok() ? runner->version : runner.status().message())
      .copy(outcome.text.data(), outcome.text.size() - 1);
  return [runner, repeats = outcome.repeats] {
    return runner.ok() ? Repeat(*runner, repeats) : absl::OkStatus();
  };
}

}  // namespace

absl::StatusOr<std::vector<Measurement>> Measure(const Problem& problem,
                                                 std::span<const Entrant> entrants, int rounds,
                                                 bool by_processor_time) {
  if (entrants.empty()) return absl::InvalidArgumentError("no contender has such a name");
  const size_t bytes = entrants.size() * sizeof(Outcome);
  void* shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return absl::ErrnoToStatus(errno, "mmap");
  const absl::Cleanup unmap = [&] { munmap(shared, bytes); };
  auto* outcomes = static_cast<Outcome*>(shared);

  std::vector<Contender> contenders;
  for (size_t i = 0; i < entrants.size(); ++i) {
    contenders.push_back({entrants[i].contender + " " + entrants[i].setting,
                          [&, i] { return WorkOf(problem, entrants[i], outcomes[i]); }});
  }
  ARGOT_ASSIGN_OR_RETURN(const std::vector<Timings> timings, Race(contenders, rounds));

  std::vector<Measurement> measurements;
  for (size_t i = 0; i < entrants.size(); ++i) {
    const Outcome& outcome = outcomes[i];
    Measurement& m = measurements.emplace_back(entrants[i].contender, entrants[i].setting);
    m.status = absl::Status(outcome.code, outcome.text.data());
    if (!m.status.ok()) continue;
    m.version = outcome.text.data();
    m.first_seconds = outcome.first_seconds;
    m.seconds = by_processor_time ? timings[i].processor_seconds : timings[i].seconds;
    for (double& seconds : m.seconds) seconds /= outcome.repeats;
  }
  return measurements;
}

}  // namespace argot::bench::cpu
