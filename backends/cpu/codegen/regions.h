#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "backends/cpu/codegen/kernel.h"

namespace argot::cpu {

struct Region {
  // The region that every wave goes on to, or kDone, if there is only one.
  std::optional<uint32_t> next;
  // Whenever it runs, every wave of the group is waiting for it.
  bool has_every_wave = true;
  // It may follow a region whose successor is only known at run time.
  bool is_chosen = false;
  // How many waves one trip of its loop runs. A short region has a copy for every wave if a wave's
  // number decides its first branch, as in a tree reduction: those that do nothing then cost
  // nothing. Or else it has one for each wave in a row, which then share the row's addresses.
  uint32_t copies = 1;
};

struct Regions {
  uint32_t count = 1;
  // Every wave goes through the same regions in the same order.
  bool is_lockstep = false;
  uint32_t common_values = 0;  // How many they then keep in the Notes, once for all of them.
  // Whether they share so little code that each may have a copy of its own.
  bool are_separable = true;
  std::vector<Region> facts = {};  // For each, if they are separable.
};

// Cuts `wave`, whose callees hold no barrier, at its barriers. Afterwards it runs one region: from
// the start (region 0) or from the nth barrier (region n) up to the next barrier, whose region it
// returns. Barriers may be anywhere, in loops and under conditions too.
//
// Variables move to the wave's frame. A value that lives across a barrier is computed again if that
// is cheap, and otherwise waits in the frame.
Regions SplitAtBarriers(Kernel& kernel, llvm::Function& wave);

}  // namespace argot::cpu
