#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "support/diagnostics.h"
#include "support/source_loc.h"

namespace argot::ir {

struct Launch {
  std::array<uint32_t, 3> group_count = {1, 1, 1};
  // For an entry point that states none. From 1 to kMaxWaveSize, or 0 for 32.
  uint32_t wave_size = 0;
  // For each of UsedParameters: the bytes of a uniform block, or of each buffer in a resource.
  std::vector<std::vector<std::span<std::byte>>> arguments = {};

  // Device addresses are pointers of the host. If set, an access that this refuses is a fault.
  std::function<bool(uint64_t address, uint64_t size)> is_mapped = {};
  // Makes an access past the end of a buffer a fault, to show that emitted checks prevent it.
  bool fault_out_of_range = false;
  // Running more instructions than this, counted once for a whole wave, is a fault.
  uint64_t max_steps = UINT64_MAX;
  // If set, gets an error for each access out of range, read of groupshared memory that nothing has
  // written, data race, and barrier that only part of a group reaches. The launch goes on.
  Diagnostics* findings = nullptr;
};

struct Fault {
  SourceLoc loc;
  std::string message;
};

// Runs a kernel of a valid module, and so defines what it means. Groups run one after another. In
// a group each wave runs alone until it meets a barrier, with its lanes in lockstep.
//
// Where the IR leaves a choice: fresh memory is zero, an index into a vector or array is clamped,
// lanes take their turns and are combined in rising order, and an inactive lane reads as zero.
// Textures must have been lowered to buffers.
std::optional<Fault> Interpret(const Module& module, const EntryPoint& entry, const Launch& launch);

}  // namespace argot::ir
