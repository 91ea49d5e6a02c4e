#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/builder.h"
#include "passes/simplify.h"
#include "passes/value_table.h"

namespace argot::passes {

// Finishes constructs once their code has been emitted and so all jumps to them are known, giving
// each the simplest shape that keeps the same lanes together. It relies on instruction ids rising
// in the order of emission. `jumps` are in that order, and each passes a value for each of `types`.
class ConstructCloser {
 public:
  using Jumps = std::span<const ir::InstId>;
  using Types = std::span<const ir::TypeId>;

  ConstructCloser(ir::Builder& builder, ValueTable& values, Speculation speculation)
      : builder_(builder),
        function_(builder.function()),
        values_(values),
        speculation_(speculation) {}

  // For the construct that is last in the current block, and has no results yet. Gives the values
  // after it. A small `if` becomes selects. With no jumps, it terminates the block.
  ir::Values Close(ir::InstId construct, Jumps jumps, Types types);

  // For a scope that is in no block, whose code is the current block's from `start` on. The scope
  // is put around that code only if nothing simpler does its job.
  ir::Values CloseScope(ir::InstId scope, size_t start, Jumps jumps, Types types);

  // Gives the continuing block of `loop` its parameters.
  ir::Values MergeContinues(ir::InstId loop, Jumps jumps, Types types);

  // Whether `jumps` is just the terminator of the current block, or nothing.
  bool IsStraight(Jumps jumps) const;

 private:
  std::optional<ir::Values> CloseWithoutScope(Jumps jumps, Types types);
  bool IsWorthSelecting(ir::InstId branch, Jumps jumps, Types types) const;
  ir::Values ToSelects(ir::InstId branch);
  ir::BlockId EmptySideOfGuard(ir::InstId id) const;
  void MoveTail(size_t start, ir::BlockId to);
  std::vector<ir::InstId>& current() const { return function_[builder_.block()].insts; }

  ir::Builder& builder_;
  ir::Function& function_;
  ValueTable& values_;
  const Speculation speculation_;
  IdVector<ir::InstId, uint32_t> exit_counts_;  // Of closed constructs.
};

}  // namespace argot::passes
