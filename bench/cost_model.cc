#include "bench/cost_model.h"

namespace argot::bench {
namespace {

constexpr double kTie = 1.005;
// By here no first trip weighs as much as a tie.
constexpr uint64_t kLargest = 1 << 20;

}  // namespace

double LoopModel::CyclesFor(uint64_t count) const {
  const uint64_t later_trips = (count - 1) / elements;
  return first_cycles + static_cast<double>(later_trips) * trip_cycles;
}

std::optional<uint64_t> Crossover(const LoopModel& wide, const LoopModel& narrow) {
  uint64_t count = kLargest;
  while (count > 0 && wide.CyclesFor(count) <= kTie * narrow.CyclesFor(count)) --count;
  return count == kLargest ? std::nullopt : std::optional(count + 1);
}

}  // namespace argot::bench
