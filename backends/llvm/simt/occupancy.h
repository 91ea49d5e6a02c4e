#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace argot::simt {

// How many groups of a kernel fit at once on one of a GPU's processors, by each thing that they
// take.
struct Occupancy {
  static constexpr uint32_t kNoLimit = UINT32_MAX;

  uint32_t by_size() const { return std::min(max_groups, max_waves / waves_per_group); }
  uint32_t groups() const { return std::min({by_size(), by_registers, by_memory}); }
  uint32_t waves() const { return groups() * waves_per_group; }

  // What keeps another group out.
  std::string Limit() const {
    if (waves() == max_waves) return "none";
    std::string names;
    const auto add = [&](uint32_t limit, const char* name) {
      if (limit == groups()) names.append(names.empty() ? "" : ", ").append(name);
    };
    add(by_registers, "registers");
    add(by_memory, "groupshared");
    add(by_size(), "group size");
    return names;
  }

  uint32_t waves_per_group;
  uint32_t max_waves;
  uint32_t max_groups;
  uint32_t by_registers;
  uint32_t by_memory;
};

// What a kernel takes, as its assembler says.
struct Resources {
  uint32_t invocations = 0;  // In a group.
  uint32_t wave_size = 0;
  uint32_t registers = 0;
  uint32_t scalar_registers = 0;
  uint32_t group_bytes = 0;
};

constexpr uint32_t Ceiling(uint32_t number, uint32_t divisor) {
  return (number + divisor - 1) / divisor;
}

// Of things of this size, which are handed out in multiples of `granule`.
constexpr uint32_t HowManyFit(uint32_t size, uint32_t granule, uint32_t room) {
  return size == 0 ? Occupancy::kNoLimit : room / (Ceiling(size, granule) * granule);
}

}  // namespace argot::simt
