#include "ir/interpret/interpret.h"

#include <deque>
#include <utility>

#include "ir/interpret/machine.h"
#include "ir/interpret/wave.h"

namespace argot::ir {
namespace {

// `waves` is kept from group to group, and grows only for those that wait at a barrier.
void RunGroup(interpret::Machine& machine, std::deque<interpret::Wave>& waves) {
  size_t waiting = 0;
  for (uint32_t index = 0; index < machine.wave_count; ++index) {
    interpret::Wave& wave = waiting < waves.size() ? waves[waiting] : waves.emplace_back(machine);
    wave.Start(index);
    wave.Resume();
    if (!wave.is_finished()) ++waiting;
  }
  while (waiting != 0) {
    waiting = 0;
    for (interpret::Wave& wave : waves) {
      wave.Resume();
      if (!wave.is_finished()) ++waiting;
    }
  }
}

}  // namespace

std::optional<Fault> Interpret(const Module& module, const EntryPoint& entry,
                               const Launch& launch) {
  try {
    interpret::Machine machine(module, entry, launch);
    std::deque<interpret::Wave> waves;
    for (uint32_t z = 0; z < launch.group_count[2]; ++z) {
      for (uint32_t y = 0; y < launch.group_count[1]; ++y) {
        for (uint32_t x = 0; x < launch.group_count[0]; ++x) {
          machine.BeginGroup({x, y, z});
          RunGroup(machine, waves);
        }
      }
    }
    return std::nullopt;
  } catch (Fault& fault) {
    return std::move(fault);
  }
}

}  // namespace argot::ir
