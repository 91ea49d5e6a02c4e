#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "backends/cpu/analysis/shape.h"
#include "backends/cpu/analysis/usage.h"
#include "ir/module.h"

namespace argot::cpu {

inline constexpr uint32_t kDefaultWaveSize = 32;

constexpr bool IsWaveSize(uint32_t lanes) {
  return lanes == 8 || lanes == 16 || lanes == 32 || lanes == 64;
}

// How a kernel's invocations become lanes.
struct WavePlan {
  uint32_t invocations() const { return group_size[0] * group_size[1] * group_size[2]; }
  uint32_t waves() const { return (invocations() + lanes - 1) / lanes; }
  // The distance in local_index between neighbours along `axis`.
  uint32_t pitch(uint32_t axis) const;
  // Of an opcode whose typing is kPosition.
  Shape PositionShape(ir::Op op, uint32_t axis) const;
  // Likewise, ShapedOperand::zeros, and the number if it is the same in every dispatch.
  uint8_t PositionZeros(ir::Op op, uint32_t axis) const;
  std::optional<int64_t> PositionConstant(ir::Op op, uint32_t axis) const;
  // If a wave spans several rows of a group, how many lanes at a time share one. 0 if it doesn't,
  // or if they are too few to be worth it.
  uint32_t row_lanes() const;

  // If a group has several rows, each of whole waves, how many that is. Otherwise 1.
  uint32_t waves_in_row() const;

  std::array<uint32_t, 3> group_size = {1, 1, 1};
  uint32_t lanes = kDefaultWaveSize;
  // If set, a wave runs along one row of the dispatch, across neighbouring groups. If not, it holds
  // consecutive invocations of one group.
  bool packs_groups = false;
  // Whole waves run along each row of the dispatch in turn, which is how memory is usually laid
  // out.
  bool sweeps_rows = false;
};

struct WaveOptions {
  uint32_t wave_size = 0;  // For a kernel that uses waves and states no size.
  uint32_t lanes = 0;      // For a kernel that doesn't use waves; 0 picks the fastest.
};

WavePlan PlanWaves(const ir::EntryPoint& entry, const Usage& usage, const WaveOptions& options);

}  // namespace argot::cpu
