#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/builder.h"
#include "passes/autodiff/plan.h"

namespace argot::passes::autodiff {

// The variables in which the forward sweep leaves things for the reverse one. Each is an array with
// a dimension for each loop that stores its trips, up to the nearest that reruns its body.
class Tape {
 public:
  enum class Item : uint8_t {
    kValue,
    kPassed,     // Whether control came out at the end of a construct.
    kContinued,  // Whether a trip reached its loop's continuing block.
    kLastTrip,   // The number of a loop's last trip, from 0.
    kSnapshot,   // A variable, before a loop.
    kMark,       // A loop's parameter, at evenly spaced trips.
  };
  struct Slot {
    Item item;
    ir::InstId of;
    ir::InstId variable;  // In the derivative.
    ir::TypeId type;      // Of one copy.
    double copies;
    absl::InlinedVector<ir::InstId, 2> loops;  // Innermost first.
  };

  Tape(ir::Builder& builder, const Primal& primal, const Plan& plan)
      : b_(builder), primal_(primal), plan_(plan) {}

  // Variables are declared at the start of the current block, which is for one trip of a `loop`
  // that reruns its body, or for the function.
  void OpenFrame(ir::InstId loop = {}) { frames_[loop].block = b_.block(); }
  void CloseFrame(ir::InstId loop = {});
  // A variable in the frame that holds the inside of `loop`.
  ir::Value Declare(ir::InstId loop, ir::TypeId type);

  void SetTrip(ir::InstId loop, ir::Value index) { indices_[loop] = index; }
  // A pointer to the copy for the current trips; for kMark, to all the marks.
  ir::Value At(Item item, ir::InstId of, ir::InstId variable = {});

  const std::vector<Slot>& slots() const { return slots_; }

 private:
  struct Frame {
    ir::BlockId block;
    std::vector<ir::InstId> variables;
  };

  Slot MakeSlot(Item item, ir::InstId of, ir::InstId variable);

  ir::Builder& b_;
  const Primal& primal_;
  const Plan& plan_;
  absl::flat_hash_map<ir::InstId, Frame> frames_;
  absl::flat_hash_map<ir::InstId, ir::Value> indices_;
  absl::flat_hash_map<std::tuple<Item, ir::InstId, ir::InstId>, size_t> positions_;
  std::vector<Slot> slots_;
};

// More than this in one slot is refused.
inline constexpr double kMaxSlotBytes = 16 << 20;

}  // namespace argot::passes::autodiff
