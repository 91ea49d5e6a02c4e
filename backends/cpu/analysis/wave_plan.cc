#include "backends/cpu/analysis/wave_plan.h"

#include <bit>
#include <numeric>

namespace argot::cpu {
namespace {

using ir::Op;

// The 32-bit lanes of a 512-bit vector.
constexpr uint32_t kVectorLanes = 16;

Shape LocalIdShape(const WavePlan& plan, uint32_t axis) {
  const uint32_t size = plan.group_size[axis];
  if (size == 1) return Shape::Uniform();
  if (plan.packs_groups) return axis == 0 ? Shape::Varying() : Shape::Uniform();
  if (plan.pitch(axis) % plan.lanes == 0) return Shape::Uniform();
  const bool never_wraps = size % plan.lanes == 0 || size == plan.invocations();
  return plan.pitch(axis) == 1 && never_wraps ? Shape::Strided(1) : Shape::Varying();
}

bool ShouldPack(const WavePlan& plan, const Usage& usage) {
  if (usage.barrier || usage.group_memory) return false;
  const uint32_t width = plan.group_size[0];
  if (width % plan.lanes == 0) return false;
  if (plan.invocations() < plan.lanes) return true;
  // Such a group suggests a dispatch that is narrow too, and packing would make these ids varying.
  return width > 1 && !usage.position_x;
}

}  // namespace

uint32_t WavePlan::pitch(uint32_t axis) const {
  uint32_t pitch = 1;
  for (uint32_t i = 0; i < axis; ++i) pitch *= group_size[i];
  return pitch;
}

Shape WavePlan::PositionShape(Op op, uint32_t axis) const {
  const bool spans_groups = packs_groups && axis == 0;
  switch (op) {
    case Op::kLocalId:
      return LocalIdShape(*this, axis);
    case Op::kGlobalId:
      return spans_groups ? Shape::Strided(1) : LocalIdShape(*this, axis);
    case Op::kGroupId:
      if (!spans_groups) return Shape::Uniform();
      return group_size[0] == 1 ? Shape::Strided(1) : Shape::Varying();
    case Op::kLocalIndex:
      if (packs_groups) return LocalIdShape(*this, 0);
      [[fallthrough]];
    case Op::kLaneIndex:
      return invocations() == 1 ? Shape::Uniform() : Shape::Strided(1);
    default:
      return Shape::Uniform();
  }
}

uint8_t WavePlan::PositionZeros(Op op, uint32_t axis) const {
  if (op == Op::kGroupId || PositionShape(op, axis) != Shape::Strided(1)) return 0;
  return std::countr_zero(op == Op::kGlobalId ? std::gcd(group_size[axis], lanes) : lanes);
}

std::optional<int64_t> WavePlan::PositionConstant(Op op, uint32_t axis) const {
  if (op == Op::kLaneCount) return lanes;
  if (op == Op::kWaveCount) return waves();
  if (op == Op::kGroupSize) return group_size[axis];
  return std::nullopt;
}

uint32_t WavePlan::row_lanes() const {
  const uint32_t row = std::gcd(group_size[0], lanes);
  return row >= 4 && PositionShape(Op::kLocalId, 0).is_varying() ? row : 0;
}

uint32_t WavePlan::waves_in_row() const {
  return group_size[0] != invocations() && group_size[0] % lanes == 0 ? group_size[0] / lanes : 1;
}

WavePlan PlanWaves(const ir::EntryPoint& entry, const Usage& usage, const WaveOptions& options) {
  WavePlan plan = {.group_size = entry.group_size};
  if (usage.waves) {
    if (options.wave_size != 0) plan.lanes = options.wave_size;
    if (entry.wave_size != 0) plan.lanes = entry.wave_size;
    return plan;
  }
  plan.lanes = options.lanes != 0 ? options.lanes : kVectorLanes;
  plan.packs_groups = ShouldPack(plan, usage);
  if (options.lanes == 0 && !plan.packs_groups) {
    // Half a vector of neighbours in a row beats a whole one that gathers, or that is half empty.
    constexpr uint32_t kHalf = kVectorLanes / 2;
    const bool has_rows = plan.group_size[0] != plan.invocations();
    if (plan.invocations() <= kHalf || (has_rows && plan.group_size[0] % kVectorLanes == kHalf)) {
      plan.lanes = kHalf;
    }
  }
  plan.sweeps_rows = !usage.barrier && !usage.group_memory && !plan.packs_groups &&
                     plan.group_size[0] % plan.lanes == 0 &&
                     plan.group_size[0] != plan.invocations();
  return plan;
}

}  // namespace argot::cpu
