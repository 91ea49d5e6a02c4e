#include "backends/cpu/analysis/choose_lanes.h"

namespace argot::cpu {
namespace {

constexpr uint32_t kLongWave = 32;
// In instructions. Above the second, the time to compile twice the code counts for more.
constexpr double kShortestFormula = 100;
constexpr double kLongestFormula = 500;

}  // namespace

WavePlan PlanFastestWaves(const ir::EntryPoint& entry, const Usage& usage,
                          const WaveOptions& options, unsigned vector_bits) {
  const WavePlan plan = PlanWaves(entry, usage, options);
  const bool is_long_formula = !usage.waves && !usage.barrier && !usage.loops &&
                               usage.work >= kShortestFormula && usage.work <= kLongestFormula;
  // Narrower vectors already make four of each operation.
  if (!is_long_formula || options.lanes != 0 || vector_bits < 256) return plan;
  const WavePlan longer = PlanWaves(entry, usage, {.lanes = kLongWave});
  const bool keeps_shapes = longer.PositionShape(ir::Op::kGlobalId, 0).is_exact() &&
                            (longer.packs_groups || longer.invocations() % kLongWave == 0) &&
                            (!usage.position_x || longer.packs_groups == plan.packs_groups);
  return keeps_shapes ? longer : plan;
}

}  // namespace argot::cpu
