#pragma once

#include <cstdint>
#include <optional>

namespace argot::bench {

// A loop as llvm-mca models it: the first trip waits for each result, and later ones overlap.
struct LoopModel {
  double cycles_per_element() const { return trip_cycles / elements; }
  // A trip costs the same however few of its lanes are on.
  double CyclesFor(uint64_t count) const;

  uint32_t elements = 1;  // In one trip.
  double first_cycles = 0;
  double trip_cycles = 0;
};

// The least count of elements from which `wide` is never slower than `narrow`. Nothing if there is
// none. A difference under half a percent is a tie.
std::optional<uint64_t> Crossover(const LoopModel& wide, const LoopModel& narrow);

}  // namespace argot::bench
