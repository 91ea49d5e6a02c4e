#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

namespace argot {

// A node of the tree of compile times. Repeats of a phase under one parent share a node.
struct Phase {
  std::chrono::nanoseconds SelfTime() const;

  std::string name;
  std::chrono::nanoseconds time{0};
  std::vector<Phase> children;
};

// Builds a tree of phases on one thread. The clock starts at construction.
class PhaseTimer {
 public:
  explicit PhaseTimer(std::string_view root_name = "total");
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;

  void Begin(std::string_view name);
  void End();
  // The number of phases begun and not ended.
  size_t depth() const { return open_.size() - 1; }
  // Ends all that is open, the root included.
  Phase Finish() &&;

 private:
  struct Open {
    Phase* phase;
    std::chrono::steady_clock::time_point start;
  };

  void Close();

  Phase root_;
  std::vector<Open> open_;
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
