#pragma once

#include "ir/builder.h"
#include "passes/autodiff/loop_shape.h"

namespace argot::passes::autodiff {

// Sums the adjoints of a function's values during the reverse sweep. One is a plain value for as
// long as that can be. It moves to a variable when an inner block adds to it, or a part of it is
// added to, so that adding to an array's element never touches the rest.
class Adjoints {
 public:
  // `known` gives the primal values that indices need.
  Adjoints(ir::Builder& builder, const Primal& primal, const IdVector<ir::InstId, ir::Value>& known)
      : b_(builder), primal_(primal), known_(known), nodes_(primal.function.inst_count()) {}

  // Starts the adjoint of `id` at zero, in the current block.
  void Open(ir::InstId id) { nodes_[id] = {.home = b_.block()}; }
  // Does nothing if `to` is not active, or there is no `term`.
  void Add(ir::Value to, ir::Value term);
  // The sum, or nothing if it is zero.
  ir::Value Take(ir::InstId id);
  ir::Value TakeOrZero(ir::InstId id);

  // A pointer to the adjoint of a value, or of what a variable holds.
  ir::Value PlaceOf(ir::InstId id);
  // For an `extract` or `extract_at`, to its part of its operand's adjoint.
  ir::Value PlaceInWhole(ir::InstId part);
  void AddAt(ir::Value pointer, ir::Value term);
  // Whether its adjoint is that part itself, and so needs no adding to it.
  bool IsInWhole(ir::InstId id) const;

 private:
  struct Node {
    ir::BlockId home;
    ir::Value sum;
    ir::Value variable;
  };

  bool IsZero(ir::Value term) const;

  ir::Builder& b_;
  const Primal& primal_;
  const IdVector<ir::InstId, ir::Value>& known_;
  IdVector<ir::InstId, Node> nodes_;
};

}  // namespace argot::passes::autodiff
