#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace argot::bench {

inline constexpr std::array<std::string_view, 5> kEventNames = {
    "cycles", "instructions", "branch misses", "cache misses", "page faults"};

// Counts events outside the kernel, in this thread and in the threads and processes that it starts
// from now on.
class EventCounters {
 public:
  // In the order of kEventNames. One that the system doesn't give is absent.
  using Counts = std::array<std::optional<double>, kEventNames.size()>;

  EventCounters();
  EventCounters(const EventCounters&) = delete;
  EventCounters& operator=(const EventCounters&) = delete;
  ~EventCounters();

  // The events since the last call.
  Counts Take();

 private:
  struct Counter {
    int file = -1;
    // The count, then how long the counter has been enabled, and how long running.
    std::array<uint64_t, 3> last = {};
  };

  std::array<Counter, kEventNames.size()> counters_;
};

}  // namespace argot::bench
