#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "ir/interpret/interpret.h"
#include "ir/module.h"

namespace argot::ir::interpret {

class Checker;

using Bytes = std::vector<std::byte>;

// Where one lane keeps a function's values. A `var` has its memory right after its pointer.
struct FrameLayout {
  IdVector<InstId, uint64_t> offsets;
  uint64_t size = 0;
};

// What the waves of a launch share. Everything here throws a Fault to stop the launch.
class Machine {
 public:
  // Memory that has a name.
  struct Region {
    uint64_t start;
    uint64_t size;
    TypeId type;  // A buffer, or what a variable holds.
    GlobalId global;
    uint32_t index = 0;  // In an array of buffers.
  };

  Machine(const Module& module, const EntryPoint& entry, const Launch& launch);

  void BeginGroup(const std::array<uint32_t, 3>& id);

  // Each of these lasts as long as the machine.
  std::byte* ValueOf(ConstantId id);
  // Of a global that is not private.
  std::byte* ValueOf(GlobalId id) { return global_values_[id].data(); }
  const FrameLayout& FrameOf(FunctionId id) const { return frames_[id]; }
  // The globals that each invocation has a copy of.
  const std::vector<GlobalId>& privates() const { return privates_; }
  // The buffers and the groupshared variables.
  const std::vector<Region>& regions() const { return regions_; }

  const Module& module;
  const EntryPoint& entry;
  const Launch& launch;
  const uint32_t wave_size;
  const uint32_t invocations;  // In a group.
  const uint32_t wave_count;
  std::array<uint32_t, 3> group_id = {};
  uint64_t steps = 0;
  Checker* checker = nullptr;

 private:
  void Bind(GlobalId id, std::span<const std::span<std::byte>> argument);
  void Allocate(GlobalId id);

  IdVector<ConstantId, Bytes> constants_;
  IdVector<GlobalId, Bytes> global_values_;
  IdVector<GlobalId, Bytes> global_memory_;
  std::vector<GlobalId> privates_;
  std::vector<GlobalId> shared_;
  std::vector<Region> regions_;
  IdVector<FunctionId, FrameLayout> frames_;
};

// Zeros, and never none, so that they have an address. Far too many are a fault.
Bytes Zeros(uint64_t size, SourceLoc loc);

}  // namespace argot::ir::interpret
