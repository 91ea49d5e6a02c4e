#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ir/rewriter.h"
#include "passes/construct_closer.h"
#include "passes/effects.h"
#include "passes/structure.h"
#include "passes/value_table.h"

namespace argot::passes {

// The sweep of Simplify. Unrolling extends it, since each iteration must fold before it is known
// whether there is another.
class Simplifier : public ir::Rewriter {
 public:
  Simplifier(const ir::Function& source, ir::Builder& builder, const Effects& effects,
             Speculation speculation);

 protected:
  // Emits the loop `old` in some other form and gives true, or else leaves no trace.
  virtual bool ReplaceLoop(ir::InstId old);

  // Emitting a loop as straight code: BeginFlatLoop, EmitIteration until it gives kEnded, and
  // EndFlatLoop. Abandon undoes all since BeginFlatLoop instead.
  enum class Iteration : uint8_t {
    kEnded,
    kDecided,    // There is another, because some way out was known not to be taken.
    kUndecided,  // Whether there is another is not known.
  };
  void BeginFlatLoop(ir::InstId old);
  Iteration EmitIteration(ir::InstId old);
  void EndFlatLoop(ir::InstId old) { CloseScope(source().results(old)); }
  void Abandon();

  // The number of source instructions rewritten so far.
  uint64_t steps() const { return steps_; }

 private:
  // Where jumps to a construct of the source go.
  struct Target {
    ir::InstId construct;
    ir::Op jump_op;
    size_t start;  // In the block that was current when it was opened.
    size_t mark;   // In the value table.
    absl::InlinedVector<ir::InstId, 4> jumps = {};
  };
  // Positions in `targets_`.
  struct Routes {
    uint32_t exit = 0;
    uint32_t next = 0;
  };

  ir::Value Rewrite(ir::InstId old) final;
  ir::Value RewriteSimple(ir::InstId old);
  void RewriteIf(ir::InstId old);
  void RewriteSwitch(ir::InstId old);
  void RewriteLoop(ir::InstId old);
  void RewriteAsScope(ir::InstId old, ir::BlockId chosen);
  void RewriteInto(ir::BlockId from, ir::BlockId to);

  ir::Value ConditionOf(ir::InstId old, std::array<ir::BlockId, 2>& sides);
  void EndGuard(uint32_t empty_side);
  ir::InstId BeginLoop(ir::InstId old);
  void BeginContinuing(ir::InstId old);
  void EndLoop(ir::InstId old);
  Iteration EndIteration(ir::InstId old, bool skipped_a_way_out);

  uint32_t Open(ir::InstId construct, ir::Op jump_op = ir::Op::kExit);
  uint32_t OpenScope();
  void Close(std::span<const ir::InstId> old_values);
  void CloseScope(std::span<const ir::InstId> old_values);
  absl::InlinedVector<ir::TypeId, 4> TypesOf(std::span<const ir::InstId> old_values) const;
  void BindAll(std::span<const ir::InstId> old_values, std::span<const ir::Value> values);

  const Effects& effects_;
  const Structure structure_;
  std::optional<IdVector<ir::InstId, bool>> is_invariant_;
  ValueTable values_;
  ConstructCloser closer_;
  std::vector<Target> targets_;
  IdVector<ir::InstId, Routes> routes_;
  uint64_t steps_ = 0;
  // The least Structure::Reach of the blocks that were skipped in this iteration. It is 0 if
  // one term of a compound condition folded, since that may be the bound in `i < 4 && more`.
  uint32_t skipped_reach_ = UINT32_MAX;
};

}  // namespace argot::passes
