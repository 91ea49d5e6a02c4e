#include "bench/event_counters.h"

#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <utility>

namespace argot::bench {

EventCounters::EventCounters() {
  constexpr std::array<std::pair<uint32_t, uint64_t>, kEventNames.size()> kEvents = {{
      {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
      {PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
      {PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
      {PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
      {PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
  }};
  for (size_t i = 0; i < kEvents.size(); ++i) {
    perf_event_attr event = {
        .type = kEvents[i].first, .size = sizeof(event), .config = kEvents[i].second};
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    event.inherit = 1;
    event.exclude_kernel = 1;
    event.exclude_hv = 1;
    counters_[i].file = static_cast<int>(syscall(SYS_perf_event_open, &event, /*pid=*/0,
                                                 /*cpu=*/-1, /*group=*/-1, PERF_FLAG_FD_CLOEXEC));
  }
}

EventCounters::~EventCounters() {
  for (const Counter& counter : counters_) {
    if (counter.file >= 0) close(counter.file);
  }
}

EventCounters::Counts EventCounters::Take() {
  Counts counts;
  for (size_t i = 0; i < counts.size(); ++i) {
    auto& [file, now] = counters_[i];
    const auto before = now;
    if (file < 0 || read(file, now.data(), sizeof(now)) != sizeof(now)) continue;
    const auto change = [&](size_t field) {
      return static_cast<double>(now[field] - before[field]);
    };
    // Counters take turns when the processor has too few.
    if (change(2) > 0) counts[i] = change(0) * change(1) / change(2);
  }
  return counts;
}

}  // namespace argot::bench
