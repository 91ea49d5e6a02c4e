#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/interpret/checker.h"
#include "ir/interpret/machine.h"
#include "ir/interpret/operations.h"
#include "ir/limits.h"

namespace argot::ir::interpret {

// Runs one wave's lanes in lockstep through structured control flow. A lane that jumps waits at
// its target until no lane inside that construct has anything left to run.
class Wave {
 public:
  explicit Wave(Machine& machine);

  // Makes this the group's `index`th wave, at the start of the kernel.
  void Start(uint32_t index);
  // Runs through the next barrier, or to the end.
  void Resume();
  bool is_finished() const { return stack_.empty(); }
  // Of a wave that Resume has left unfinished.
  Arrival arrival() const;

 private:
  using Lanes = std::bitset<kMaxWaveSize>;

  // A call or a construct that is under way.
  struct Level {
    FunctionId function;
    InstId construct;  // None for a call.
    InstId call;       // In the level below; none for the entry point.
    BlockId block = {};
    uint32_t next = 0;  // The position in `block`.
    // Each block of an `if` or `switch` runs once, for the lanes here that choose it.
    Lanes pending = {};
    Lanes continuing = {};
    Lanes repeating = {};
    Lanes finished = {};
    uint64_t trips = 0;  // Of a loop.
  };

  const Function& function() const { return machine_.module[stack_.back().function]; }
  SourceLoc LocOf(const Inst& inst) const;
  void Activate(const Lanes& lanes);
  void Enter(BlockId block, Lanes lanes);
  void Advance();
  BlockId ChosenBlock(InstId construct, uint32_t lane);
  void Dispatch(InstId id);
  void Call(FunctionId callee, InstId call);
  void Jump(InstId id);
  Level& LevelOf(InstId construct);
  void Assign(FunctionId owner, std::span<const InstId> targets, std::span<const Register> values);
  Register RegisterOf(FunctionId owner, Value value);

  Machine& machine_;
  uint32_t index_ = 0;
  std::vector<Level> stack_;
  Lanes active_;
  std::vector<uint8_t> active_list_;
  // With no recursion, one frame for each function and lane is enough.
  IdVector<FunctionId, Bytes> frames_;
  IdVector<GlobalId, Bytes> privates_;  // For each lane, a pointer and then what it points to.
  std::vector<Register> operands_;      // Of the current instruction.
  Bytes scratch_;
};

}  // namespace argot::ir::interpret
