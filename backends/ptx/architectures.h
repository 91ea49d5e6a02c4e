#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace argot::ptx {

struct Architecture {
  std::string name() const { return "sm_" + std::to_string(capability); }

  uint32_t capability;
  // The oldest that has it, so that the oldest driver that runs it can load the code.
  uint32_t ptx_version;
};

// In ascending order. The first is the default, since its PTX runs on all the rest.
inline constexpr auto kArchitectures = std::to_array<Architecture>({
    {75, 78},
    {80, 78},
    {86, 78},
    {87, 78},
    {89, 78},
    {90, 78},
    {100, 86},
    {103, 88},
    {110, 90},
    {120, 87},
    {121, 88},
});

// CUDA 11.8, which brought PTX 7.8.
inline constexpr int kOldestDriver = 11080;

inline constexpr std::array<uint32_t, 3> kMaxGroupSize = {1024, 1024, 64};
inline constexpr uint32_t kMaxGroupInvocations = 1024;

}  // namespace argot::ptx
