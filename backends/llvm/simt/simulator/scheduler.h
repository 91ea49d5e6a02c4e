#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace argot::simt::simulator {

// What simulated code asks of the machine.
enum class Request : uint32_t {
  // Answered at once. `a` is an axis, or for the two counts, a mask of which `b` is the base.
  kLocalId,
  kGroupId,
  kGroupCount,
  kGroupCounts,  // The address of all three.
  kLane,
  kCountLow,
  kCountHigh,
  kMisaligned,  // Faults.
  // Lets other lanes run.
  kYield,
  // These wait for other lanes. `a` is the lane's contribution, and `b` a shuffle's source.
  kMeet,
  kBallot,
  kFirst,
  kShuffle,
  kShiftUp,   // From `b` lanes below, or from itself if there is no such lane.
  kExchange,  // With the lane whose number differs by the bits of `b`.
  kAdd,
  kMin,
  kMax,
  kUnsignedMin,
  kUnsignedMax,
  kAnd,
  kOr,
  kXor,
  kBarrier,
  kAlignedBarrier,
};

// Simulated code calls this for each of the machine's own instructions. `position` orders them as
// the code generator lays them out; `mask` names the lanes that take part, where they are named.
uint64_t Ask(Request request, uint32_t position, uint64_t mask, uint64_t a, uint64_t b);

enum class Scheduling : uint8_t {
  // As on NVIDIA: a lane waits for the live lanes of its mask, and for no others.
  kIndependent,
  // As on AMD: of a wave's lanes, those at the earliest position go next, together.
  kLockstep,
};

struct Dispatch {
  void (*kernel)(const void* arguments);
  const void* arguments;
  std::array<uint32_t, 3> group_count;
  std::array<uint32_t, 3> group_size;
  uint32_t wave_size;
  Scheduling scheduling;
};

// Runs each invocation as a fiber, one group at a time. Gives what went wrong, if anything did:
// a deadlock, or something that the machine leaves undefined.
std::string Run(const Dispatch& dispatch);

}  // namespace argot::simt::simulator
