#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace argot::amdgpu {

struct Architecture {
  std::string_view name;
  uint32_t isa_version;  // As the device libraries number it.
  bool is_rdna;          // Has waves of 32 as well as 64, and prefers them.
};

// The first is the default.
inline constexpr auto kArchitectures = std::to_array<Architecture>({
    {"gfx942", 9402, false},
    {"gfx90a", 9010, false},
    {"gfx1100", 11000, true},
    {"gfx1101", 11001, true},
    {"gfx1102", 11002, true},
    {"gfx1200", 12000, true},
    {"gfx1201", 12001, true},
});

inline constexpr uint32_t kMaxGroupInvocations = 1024;
inline constexpr std::array<uint32_t, 3> kMaxGroupSize = {1024, 1024, 1024};

}  // namespace argot::amdgpu
