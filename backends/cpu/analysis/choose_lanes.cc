#include "backends/cpu/analysis/choose_lanes.h"

#include <algorithm>

namespace argot::cpu {
namespace {

constexpr uint32_t kUsualWave = 16;
constexpr uint32_t kLongestWave = 64;
// In instructions. Above the second, the time to compile twice the code counts for more.
constexpr double kShortestFormula = 100;
constexpr double kLongestFormula = 500;

}  // namespace

WavePlan PlanFastestWaves(const ir::EntryPoint& entry, const Usage& usage,
                          const WaveOptions& options, unsigned vector_bits) {
  const WavePlan plan = PlanWaves(entry, usage, options);
  if (usage.waves || options.lanes != 0 || usage.size > kLongestFormula) return plan;
  const bool is_long_formula = !usage.barrier && !usage.loops && usage.work >= kShortestFormula;
  const uint32_t registers = is_long_formula ? 4 : usage.short_chains ? 2 : 1;
  for (uint32_t lanes = std::min(registers * vector_bits / 32, kLongestWave); lanes > kUsualWave;
       lanes /= 2) {
    const WavePlan longer = PlanWaves(entry, usage, {.lanes = lanes});
    if (longer.PositionShape(ir::Op::kGlobalId, 0).is_exact() &&
        (longer.packs_groups || longer.invocations() % lanes == 0) &&
        (!usage.position_x || longer.packs_groups == plan.packs_groups)) {
      return longer;
    }
  }
  return plan;
}

}  // namespace argot::cpu
