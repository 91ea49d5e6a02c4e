#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace argot {

class PhaseTimer;

// Marks a scope in the trace of -ftime-trace, and not in the tree of phases:
//
//   const TraceSpan span("instantiate", [&] { return Describe(instance); });
//
// Unless this thread's timer is tracing, `detail` is not called and no clock is read.
class TraceSpan {
 public:
  template <typename Detail>
  TraceSpan(std::string_view kind, const Detail& detail) : timer_(tracing_timer) {
    if (timer_ != nullptr) [[unlikely]] {
      Begin(kind, std::string(detail()));
    }
  }
  TraceSpan(const TraceSpan&) = delete;
  TraceSpan& operator=(const TraceSpan&) = delete;
  ~TraceSpan() {
    if (timer_ != nullptr) [[unlikely]] {
      End();
    }
  }

 private:
  friend class PhaseTimer;

  void Begin(std::string_view kind, std::string detail);
  void End();

  static inline constinit thread_local PhaseTimer* tracing_timer = nullptr;

  PhaseTimer* timer_;
  size_t index_ = 0;
};

}  // namespace argot
