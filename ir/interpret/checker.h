#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "ir/interpret/bytes.h"
#include "ir/interpret/machine.h"
#include "ir/interpret/operations.h"
#include "ir/interpret/ordering.h"
#include "ir/interpret/shadow.h"
#include "ir/interpret/used_parts.h"
#include "support/diagnostics.h"

namespace argot::ir::interpret {

// A wave that waits at a barrier.
struct Arrival {
  uint32_t wave;
  const Inst* barrier;
  SourceLoc loc;
  // The calls and the trips of loops that led to it, which are the same for all that meet there.
  std::vector<uint64_t> path;
  std::span<const uint8_t> lanes;
};

// Watches a launch for the mistakes that Launch::findings lists.
class Checker {
 public:
  explicit Checker(const Machine& machine);

  void BeginGroup();
  // Before a load, store or atomic.
  void OnAccess(const Step& step, uint32_t lane, const Pointer& pointer);
  void OnStrayIndex(const Step& step, uint32_t lane, const Pointer::Stray& stray, bool writes);
  // For a fence or a wave's barrier.
  void OnFence(const Step& step);
  // When no wave of the group can run until these go on.
  void OnBarrier(std::span<const Arrival> arrivals);

  // One error for each place in the source, however often it went wrong there.
  void Finish(Diagnostics& diagnostics);

 private:
  enum class Mistake : uint8_t { kOutOfRange, kUninitialized, kRace, kBarrier };
  struct Finding {
    Diagnostic diagnostic;
    uint64_t count = 1;
  };

  void Report(Mistake mistake, SourceLoc loc, SourceLoc other,
              absl::FunctionRef<Diagnostic()> describe);
  Access AccessBy(const Step& step, uint32_t lane) const;
  void CheckParts(const Access& access, Memory memory, TypeId type, uint64_t address,
                  const UsedParts& used);
  // `stored` is what a plain store is about to write there, or else null.
  void CheckScalars(const Access& access, Op op, Memory memory, TypeId type, uint64_t address,
                    const std::byte* stored);
  Diagnostic DescribeRace(const Access& earlier, const Access& later, uint64_t address) const;
  std::string Who(uint32_t invocation, uint32_t group) const;
  const Machine::Region* RegionOf(uint64_t address) const;
  std::string NameOf(const Machine::Region& region) const;
  std::string Where(uint64_t address) const;

  const Machine& machine_;
  const TypeTable& types_;
  uint32_t group_ = UINT32_MAX;
  Ordering ordering_;
  Shadow shared_;
  Shadow device_;
  PartFinder used_parts_;
  std::vector<Finding> findings_;
  absl::flat_hash_map<std::tuple<Mistake, uint32_t, uint32_t>, size_t> finding_at_;
};

}  // namespace argot::ir::interpret
