// Finds what the lanes of a wave have in common: the shape of each value, which constructs they go
// through together, and where lanes that part wait for the others.
//
// A wave runs one path at a time, under a mask. Lanes that jump while others still have work to do
// on the way to the jump's target *park* at the target, and the wave goes on at the nearest *stop*:
// the end of an arm of a divergent construct, or a join where lanes may be parked. Every other jump
// is a plain branch, however divergent the code around it is.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "backends/cpu/analysis/leaves.h"
#include "backends/cpu/analysis/shape.h"
#include "backends/cpu/analysis/wave_plan.h"
#include "ir/module.h"
#include "support/id.h"

namespace argot::cpu {

// A point that code inside a construct can go to.
struct Place {
  enum Kind : uint8_t { kNone, kExit, kContinuing, kArmEnd, kReturn };

  explicit operator bool() const { return kind != kNone; }
  friend auto operator<=>(const Place&, const Place&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Place& place) {
    return H::combine(std::move(state), place.kind, place.construct);
  }

  Kind kind = kNone;
  ir::InstId construct = {};  // None for kReturn.
};

// Where the terminator `jump` takes its lanes. For `repeat`, those that leave the loop.
Place TargetOf(const ir::Function& function, ir::InstId jump);

// A place that jumps target.
struct Join {
  bool is_reached = false;
  // Lanes may arrive at different times.
  bool gathers = false;
  // Some lanes that started toward it may have parked further out.
  bool leaks = false;
  // If it may be left with no lanes, the stop to go to then.
  Place if_empty = {};
  // For each leaf that jumps pass: lanes may bring different values, which have to be blended.
  std::vector<bool> blends = {};
  std::vector<Shape> shapes = {};
};

// The facts about one function, for one choice of its parameters' shapes.
struct Variant {
  // One shape for each leaf. A pointer is uniform or varying; that to a variable is uniform even if
  // each lane has its own copy of the variable.
  std::span<const Shape> shapes(ir::InstId value) const {
    return std::span(shape_pool)
        .subspan(first_shape[value], first_shape[ir::InstId(value.index + 1)] - first_shape[value]);
  }
  const Join& join(Place place) const { return joins.at(place); }
  // Whether the lanes may take different arms of an `if` or a `switch`, or leave a loop or a scope
  // at different times.
  bool IsDivergent(ir::InstId construct) const {
    return splits[construct] || join({Place::kExit, construct}).gathers;
  }

  ir::FunctionId function;
  IdVector<ir::InstId, uint32_t> first_shape = {};
  std::vector<Shape> shape_pool = {};
  absl::flat_hash_map<Place, Join> joins = {};
  // For an `if`, a `switch` or a `repeat`: its first operand is not uniform.
  IdVector<ir::InstId, bool> splits = {};
  // For a `var`: lanes may hold different contents, so each has its own copy.
  IdVector<ir::InstId, bool> per_lane = {};
  // For a terminator, the stop at which the wave goes on. None if it is a plain branch.
  IdVector<ir::InstId, Place> stops = {};
  absl::flat_hash_map<ir::InstId, const Variant*> callees = {};
};

// Analyses a kernel's functions on demand. The module has no private globals, and no value with
// very many leaves (see large_values.h).
class Divergence {
 public:
  Divergence(const ir::Module& module, const WavePlan& plan)
      : module_(module), plan_(plan), leaves_(module.types), known_(module.functions.size()) {}

  // `parameters` has a shape for each leaf of each parameter. The result may assume less of them.
  const Variant& Analyze(ir::FunctionId function, std::vector<Shape> parameters = {});

  const ir::Module& module() const { return module_; }
  const WavePlan& plan() const { return plan_; }
  const Leaves& leaves() const { return leaves_; }

 private:
  const ir::Module& module_;
  WavePlan plan_;
  Leaves leaves_;
  IdVector<ir::FunctionId, std::map<std::vector<Shape>, Variant>> known_;
};

}  // namespace argot::cpu
