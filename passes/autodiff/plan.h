#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "passes/autodiff/context.h"
#include "passes/autodiff/loop_shape.h"

namespace argot::passes::autodiff {

struct LoopPlan {
  // How the reverse sweep gets what each trip had.
  enum class Trips : uint8_t {
    kAll,      // Each is stored.
    kInOrder,  // None is: their order doesn't matter, so it runs them first to last.
    kWindow,   // `length` are stored at a time, and the loop is run again for earlier ones.
    kBounded,  // Each is stored, but it is only promised that they fit. It can't be run again.
  };

  LoopShape shape;
  Trips trips = Trips::kAll;
  uint32_t length = 1;
  // Only a trip's parameters are stored. The reverse sweep runs its body again.
  bool reruns_body = false;
  // With kWindow: how many evenly spaced trips are stored too, to run it again from.
  uint32_t marks = 0;
  // With kWindow: the forward sweep leaves the last window stored.
  bool starts_stored = false;
  ir::FunctionId on_overrun;  // If it has [MaxIters].

  std::vector<ir::InstId> loaded;     // The variables from outside it that it reads.
  std::vector<ir::InstId> snapshots;  // Those that are stored whole just before it.
};

// Decides, for each value of a function, how the reverse sweep would get it. Whether it does is
// left to the removal of dead code, so a value that no derivative needs is not stored in the end.
class Plan {
 public:
  // Where the reverse sweep finds what a variable held at some point.
  struct Origin {
    bool is_kept = false;  // It holds that still.
    ir::InstId snapshot;   // Otherwise the loop before which it is stored, if any.
  };

  Plan(Context& context, const Primal& primal);

  const LoopPlan& operator[](ir::InstId loop) const { return loops_.at(loop); }

  // Whether running it again gives the same, and does nothing else.
  bool IsRepeatable(ir::InstId id) const { return nodes_[id].is_repeatable; }
  bool IsStored(ir::InstId id) const { return nodes_[id].is_stored; }
  // Whether a variable is declared once for the function, or for a trip that is run again.
  bool IsHoisted(ir::InstId variable) const;
  // `at` is a load, or a loop that reads the variable.
  Origin OriginOf(ir::InstId variable, ir::InstId at) const;

  // Whether a jump may leave the construct for somewhere other than its end.
  bool MayEscape(ir::InstId construct) const;
  // If it is an `if` that one side always escapes and the other never, the other; else -1.
  int PassingSide(ir::InstId construct) const;
  // Whether a flag must say if a trip reached its continuing block.
  bool RecordsContinuing(ir::InstId loop) const;
  // Whether anything between two positions has a part in the reverse sweep.
  bool HasWork(uint32_t from, uint32_t to) const { return work_[from] != work_[to]; }

 private:
  struct Node {
    bool is_repeatable = true;
    bool is_used = false;  // By something other than a side effect.
    bool is_stored = false;
  };
  struct LoopFacts;

  void FindRepeatable();
  void FindUsed();
  void FindWork();
  LoopFacts Survey(ir::InstId loop);
  void Choose(ir::InstId loop, const LoopFacts& facts);
  bool NeedsLargeSnapshot(ir::InstId loop) const;
  void Snapshot(ir::InstId variable, Origin origin);
  bool ChooseToStore(ir::InstId id);
  bool ChooseToStoreLoad(ir::InstId id);
  // How many times a value in `loop` would be stored, or 0 if that is not known.
  uint64_t TimesStored(ir::InstId loop, ir::InstId outermost = {}) const;

  Context& context_;
  const Primal& primal_;
  const ir::Function& function_;
  const Positions& positions_;
  IdVector<ir::InstId, Node> nodes_;
  absl::flat_hash_map<ir::InstId, LoopPlan> loops_;
  absl::flat_hash_map<ir::InstId, uint64_t> weights_;
  absl::flat_hash_set<std::pair<ir::InstId, ir::InstId>> snapshots_;
  std::vector<uint32_t> work_;
};

}  // namespace argot::passes::autodiff
