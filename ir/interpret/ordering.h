#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "support/source_loc.h"

namespace argot::ir::interpret {

// The memory that a fence names, numbered as the bits of MemoryFlags.
enum class Memory : uint8_t { kGroup, kDevice };

// One invocation's access to a scalar that others can reach.
struct Access {
  enum Kind : uint8_t { kRead, kWrite, kAtomicRead, kAtomicWrite };

  explicit operator bool() const { return time != 0; }
  bool writes() const { return kind == kWrite || kind == kAtomicWrite; }
  bool is_atomic() const { return kind == kAtomicRead || kind == kAtomicWrite; }

  uint64_t time : 46 = 0;  // The machine's steps.
  uint64_t kind : 2 = kRead;
  uint64_t invocation : 16 = 0;  // In its group.
  uint32_t group = 0;            // In the order in which they run.
  SourceLoc loc = {};
};

// Says whether a kernel's own synchronization puts one access before another. Barriers are modelled
// exactly. For atomics one clock stands in for a clock for each wave: what a wave fenced and then
// released is known to any wave that has acquired a release that is no older. That finds order
// wherever there is some, and may find some where there is none.
class Ordering {
 public:
  Ordering(uint32_t wave_size, uint32_t wave_count) : wave_size_(wave_size), waves_(wave_count) {}

  void BeginGroup(uint32_t group);
  // `flags` are MemoryFlags, and `now` is the machine's steps.
  void Fence(uint32_t wave, uint32_t flags, uint64_t now);
  void WaveBarrier(uint32_t wave, std::span<const uint8_t> lanes, uint64_t now);
  // Once every wave has reached it.
  void GroupBarrier(uint32_t flags, uint64_t now);
  void Acquire(uint32_t wave, uint64_t address);
  void Release(uint32_t wave, uint64_t address, uint64_t now);

  // `later` is being made now.
  bool IsBefore(const Access& earlier, const Access& later, Memory memory) const;
  // Whether a barrier has come since, whatever memory it named.
  bool IsPastBarrier(const Access& earlier) const {
    return earlier.group == group_ && earlier.time <= barrier_;
  }

 private:
  // In place of a wave's index.
  static constexpr uint32_t kWholeGroup = UINT32_MAX;

  // Times up to which the accesses to one kind of memory are known to be so.
  struct Progress {
    uint64_t fenced = 0;          // The wave's own.
    uint64_t fenced_for_all = 0;  // The group's, which a barrier put before that fence.
    uint64_t visible = 0;         // The wave's own, to the rest of the group.
  };
  struct Wave {
    std::array<Progress, 2> progress = {};
    uint64_t acquired = 0;  // The time of the newest release that it has seen.
    // For each lane and each other, the time up to which the first knows of the second's accesses.
    std::vector<uint64_t> known = {};
  };
  struct Publication {
    uint64_t up_to;
    uint64_t time;
  };
  using Publisher = std::tuple<uint32_t, uint32_t, Memory>;  // A group and a wave of it.

  void Publish(const Publisher& publisher, uint64_t up_to, uint64_t now);
  bool WasPublished(const Publisher& publisher, uint64_t time, uint64_t by) const;

  uint32_t wave_size_;
  uint32_t group_ = 0;
  uint64_t barrier_ = 0;
  std::vector<Wave> waves_;
  absl::flat_hash_map<Publisher, std::vector<Publication>> publications_;
  absl::flat_hash_map<uint64_t, uint64_t> released_;  // By the address of the atomic.
};

}  // namespace argot::ir::interpret
