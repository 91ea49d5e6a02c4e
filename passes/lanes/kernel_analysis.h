#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/types.h"
#include "support/source_loc.h"

// What can be told of a kernel's speed before it runs. docs/reports.md explains each term.
namespace argot::passes {

struct WaveShape {
  uint32_t lanes = 32;
  uint32_t banks = 0;  // Of groupshared memory, each 4 bytes wide; 0 if there are none.
};

inline constexpr uint32_t kSegmentBytes = 32;

// How the addresses of a wave's active lanes lie.
struct AccessPattern {
  // From the best to the worst.
  enum Kind : uint8_t { kUniform, kBroadcast, kCoalesced, kStrided, kScattered };

  friend auto operator<=>(const AccessPattern&, const AccessPattern&) = default;

  Kind kind = kUniform;
  uint32_t bank_ways = 0;  // The turns that the busiest bank takes; 0 if that is not known.
  uint32_t segments = 1;   // Taking each unknown address to start a segment of its own.
  uint32_t lanes = 1;      // That may be active.
  uint32_t addresses = 1;
  uint32_t runs = 1;  // Of adjacent addresses.
  uint64_t stride = 0;
  // The stride is multiplied by a value that only the launch gives, which may have a name.
  bool has_factor = false;
  std::string factor = {};
  bool from_data = false;
};

struct Access {
  enum Operation : uint8_t { kLoad, kStore, kAtomic };

  SourceLoc loc;
  Operation operation = kLoad;
  ir::AddressSpace space = ir::AddressSpace::kStorage;
  std::string variable = {};   // Empty if it has no name.
  uint64_t bytes = 0;          // For each lane.
  AccessPattern pattern = {};  // In the group's worst wave.
  uint32_t loop_depth = 0;     // Callers' loops included.
  uint32_t copies = 1;         // After inlining and unrolling.
};

struct Branch {
  enum Kind : uint8_t { kIf, kSwitch, kLoop };
  // From the best to the worst.
  enum Divergence : uint8_t { kUniform, kAtEdges, kPossible, kCertain };

  SourceLoc loc;
  Kind kind = kIf;
  Divergence divergence = kUniform;  // In the group's worst wave.
  bool from_data = false;
  uint32_t loop_depth = 0;
};

// One invocation's trip through an innermost loop, by every side of every branch.
struct LoopWork {
  SourceLoc loc;
  uint32_t loop_depth = 0;  // From 1.
  // All of these but the barriers count scalars.
  uint64_t float_operations = 0;
  uint64_t buffer_loads = 0, buffer_stores = 0;
  uint64_t group_loads = 0, group_stores = 0;
  uint64_t atomics = 0;
  uint64_t barriers = 0;
};

struct KernelAnalysis {
  WaveShape wave;
  std::vector<Access> accesses = {};
  std::vector<Branch> branches = {};
  std::vector<LoopWork> loops = {};
};

}  // namespace argot::passes
