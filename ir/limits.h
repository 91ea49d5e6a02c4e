#pragma once

#include <cstdint>

// What a valid module stays within, so that code may recurse over it and add up its sizes.
namespace argot::ir {

inline constexpr uint32_t kMaxBlockDepth = 12'000;
inline constexpr uint32_t kMaxTypeDepth = 1'024;
inline constexpr uint64_t kMaxTypeSize = uint64_t{1} << 40;
inline constexpr uint32_t kMaxGroupInvocations = 1 << 16;
inline constexpr uint32_t kMaxWaveSize = 128;

}  // namespace argot::ir
