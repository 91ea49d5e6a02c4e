#include "backends/ptx/occupancy.h"

#include "support/check.h"

namespace argot::ptx {

Multiprocessor MultiprocessorOf(uint32_t capability) {
  switch (capability) {
    case 75:
      return {32, 16, 64};
    case 80:
      return {64, 32, 164};
    case 86:
      return {48, 16, 100};
    case 87:
      return {48, 16, 164};
    case 89:
    case 120:
    case 121:
      return {48, 24, 100};
    case 90:
    case 100:
    case 103:
      return {64, 32, 228};
    case 110:
      return {48, 24, 228};
    default:
      ARGOT_UNREACHABLE("an architecture with no known multiprocessor");
  }
}

simt::Occupancy OccupancyOf(uint32_t capability, const simt::Resources& kernel) {
  // Each quarter of a multiprocessor has its own registers, for whole warps.
  constexpr uint32_t kQuarters = 4, kRegistersOfALane = 512, kRegisterGranule = 8;
  const Multiprocessor machine = MultiprocessorOf(capability);
  const uint32_t warps = simt::Ceiling(kernel.invocations, 32);
  const uint32_t warps_in_quarter =
      simt::HowManyFit(std::max(kernel.registers, 1U), kRegisterGranule, kRegistersOfALane);
  // From sm_80 the system keeps a kilobyte in each block.
  const bool is_turing = capability < 80;
  return {.waves_per_group = warps,
          .max_waves = machine.max_warps,
          .max_groups = machine.max_blocks,
          .by_registers = kQuarters * warps_in_quarter / warps,
          .by_memory = simt::HowManyFit(kernel.group_bytes + (is_turing ? 0 : 1024),
                                        is_turing ? 256 : 128, machine.shared_kilobytes * 1024)};
}

}  // namespace argot::ptx
