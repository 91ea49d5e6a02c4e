#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"

namespace argot {

// A node of the tree of compile times. Repeats of a phase under one parent share a node.
struct Phase {
  std::chrono::nanoseconds SelfTime() const;

  std::string name;
  std::chrono::nanoseconds time{0};
  std::vector<Phase> children;
};

// One run of a phase, or a TraceSpan. Times count from the timer's construction.
struct TraceEvent {
  std::string name;
  std::string detail;  // Empty for a phase.
  std::chrono::nanoseconds start{0};
  std::chrono::nanoseconds end{0};
  uint32_t thread = 0;
};

// Builds a tree of phases on one thread. The clock starts at construction.
class PhaseTimer {
 public:
  enum class Level : uint8_t { kTotalOnly, kPhases, kTrace };

  explicit PhaseTimer(std::string_view root_name = "total");
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer();

  // The default is kPhases. No phase may be open.
  void SetLevel(Level level);

  void Begin(std::string_view name) {
    if (level_ != Level::kTotalOnly) Push(name);
  }
  void End() {
    if (depth() > 0) Pop();
  }
  // The number of phases begun and not ended.
  size_t depth() const { return open_.size() - 1; }

  // Calls `task` for each index below `count`, on as many threads as there are processors, each
  // with a timer for its thread. Their phases and counts of work join this thread's. The tasks'
  // times take the place of the time that passed, so the tree holds the time of all threads and
  // still adds up. If tasks throw, the first one's exception is rethrown once all have ended.
  void RunInParallel(size_t count, absl::FunctionRef<void(size_t index, PhaseTimer& timer)> task);

  // By the clock on the wall. It is less than the root's time if tasks overlapped.
  std::chrono::nanoseconds Elapsed() const;

  // Ends all that is open, the root included. If tracing, `trace` receives the events.
  Phase Finish(std::vector<TraceEvent>* trace = nullptr) &&;

 private:
  friend class TraceSpan;

  struct Open {
    Phase* phase;
    std::chrono::nanoseconds start;
  };

  void Push(std::string_view name);
  void Pop();

  std::chrono::steady_clock::time_point origin_ = std::chrono::steady_clock::now();
  Level level_ = Level::kPhases;
  uint32_t thread_ = 0;
  Phase root_;
  std::vector<Open> open_;
  std::vector<TraceEvent> trace_;
  PhaseTimer* outer_tracing_timer_ = nullptr;
};

class ScopedPhase {
 public:
  ScopedPhase(PhaseTimer& timer, std::string_view name) : timer_(timer) { timer.Begin(name); }
  ScopedPhase(const ScopedPhase&) = delete;
  ScopedPhase& operator=(const ScopedPhase&) = delete;
  ~ScopedPhase() { timer_.End(); }

 private:
  PhaseTimer& timer_;
};

// An indented table of milliseconds and shares, where each parent's `(self)` row makes its
// children add up to it.
std::string Render(const Phase& root);

}  // namespace argot
