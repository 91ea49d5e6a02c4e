#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "support/phase_timer.h"
#include "support/work_counter.h"

// The formats of -report-json and -ftime-trace, which docs/json.md describes.
namespace argot::compiler {

// What a run of the compiler cost.
struct Costs {
  std::chrono::nanoseconds elapsed{0};
  Phase phases;
  std::vector<WorkCount> counts;
  uint64_t peak_memory_bytes = 0;  // 0 if the system doesn't say.
};

std::string ReportJson(const Costs& costs);

// Chrome's trace event format.
std::string TraceJson(std::span<const TraceEvent> events);

}  // namespace argot::compiler
