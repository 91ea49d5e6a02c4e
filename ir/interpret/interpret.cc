#include "ir/interpret/interpret.h"

#include <deque>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "ir/interpret/checker.h"
#include "ir/interpret/machine.h"
#include "ir/interpret/wave.h"

namespace argot::ir {
namespace {

constexpr uint64_t kMaxGroupBytes = uint64_t{4} << 30;

// Waves that wait for each other need all of their variables at once.
void RequireRoomForAllWaves(const interpret::Machine& machine) {
  const Module& module = machine.module;
  uint64_t bytes = 0;
  for (size_t i = 0; i < module.functions.size(); ++i) bytes += machine.FrameOf(FunctionId(i)).size;
  for (const GlobalId id : machine.privates())
    bytes += module.types[module.types[module.globals[id].type].element].size;
  if (bytes <= kMaxGroupBytes / machine.invocations) return;
  throw Fault{module[machine.entry.function].loc,
              absl::StrCat("each of a group's ", machine.invocations, " invocations needs ", bytes,
                           " bytes, and the interpreter has 4 GiB for them all")};
}

// `waves` is kept from group to group, and grows only for those that wait at a barrier.
void RunGroup(interpret::Machine& machine, std::deque<interpret::Wave>& waves) {
  size_t waiting = 0;
  for (uint32_t index = 0; index < machine.wave_count; ++index) {
    if (waiting == 1 && waves.size() == 1) RequireRoomForAllWaves(machine);
    interpret::Wave& wave = waiting < waves.size() ? waves[waiting] : waves.emplace_back(machine);
    wave.Start(index);
    wave.Resume();
    if (!wave.is_finished()) ++waiting;
  }
  while (waiting != 0) {
    if (machine.checker != nullptr) {
      std::vector<interpret::Arrival> arrivals;
      for (const interpret::Wave& wave : waves) {
        if (!wave.is_finished()) arrivals.push_back(wave.arrival());
      }
      machine.checker->OnBarrier(arrivals);
    }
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
  std::optional<Fault> fault;
  std::optional<interpret::Checker> checker;
  try {
    interpret::Machine machine(module, entry, launch);
    if (launch.findings != nullptr) machine.checker = &checker.emplace(machine);
    std::deque<interpret::Wave> waves;
    for (uint32_t z = 0; z < launch.group_count[2]; ++z) {
      for (uint32_t y = 0; y < launch.group_count[1]; ++y) {
        for (uint32_t x = 0; x < launch.group_count[0]; ++x) {
          machine.BeginGroup({x, y, z});
          if (checker) checker->BeginGroup();
          RunGroup(machine, waves);
        }
      }
    }
  } catch (Fault& thrown) {
    fault = std::move(thrown);
  }
  if (checker) checker->Finish(*launch.findings);
  return fault;
}

}  // namespace argot::ir
