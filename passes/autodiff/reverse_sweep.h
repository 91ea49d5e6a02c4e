#pragma once

#include <span>
#include <vector>

#include "ir/builder.h"
#include "passes/autodiff/adjoints.h"
#include "passes/autodiff/sweep.h"

namespace argot::passes::autodiff {

// Emits the second half of a backward derivative: the function's constructs in the opposite order,
// each taking adjoints from its results to its operands.
class ReverseSweep {
 public:
  ReverseSweep(Context& context, ir::Builder& builder, const Primal& primal, const Plan& plan,
               Tape& tape, Sweep& sweep, IdVector<ir::InstId, ir::Value>& known)
      : context_(context),
        b_(builder),
        primal_(primal),
        source_(primal.function),
        plan_(plan),
        tape_(tape),
        sweep_(sweep),
        known_(known),
        adjoints_(builder, primal, known),
        arriving_(source_.inst_count()) {}

  // From the adjoint of the function's result, those of the parameters that vary.
  ir::Values Run(ir::Value seed, const std::vector<bool>& varies);

 private:
  ir::Value Known(ir::Value old) const { return old.is_inst() ? known_[old.inst()] : old; }
  ir::Values KnownOperands(ir::InstId old) const;
  std::span<const ir::InstId> ParamsOf(ir::InstId loop, uint32_t block = 0) const {
    return source_[source_.blocks(loop)[block]].params;
  }
  ir::Value U32(uint32_t number) const { return b_.module().U32(number); }

  void Instructions(std::span<const ir::InstId> insts);
  void Restore(ir::InstId old);
  void RestoreAll(std::span<const ir::InstId> values);
  ir::Value Passed(ir::InstId construct);
  void Pass(std::span<const ir::Value> values, std::span<const ir::InstId> receivers);
  void Jump(ir::InstId old);
  void Simple(ir::InstId old);
  void Access(ir::InstId old);
  void Call(ir::InstId old);
  void Construct(ir::InstId old);
  void Loop(ir::InstId old);
  ir::Value CountTrips(ir::InstId loop);
  ir::Value InductionAt(ir::InstId loop, size_t index, ir::Value trip);
  void RefillWindow(ir::InstId loop, ir::Value trip, ir::Value count, ir::Value has_marks);
  void Trip(ir::InstId loop, ir::Value trip, ir::Value is_last, std::span<const ir::Value> carried);

  Context& context_;
  ir::Builder& b_;
  const Primal& primal_;
  const ir::Function& source_;
  const Plan& plan_;
  Tape& tape_;
  Sweep& sweep_;
  IdVector<ir::InstId, ir::Value>& known_;
  Adjoints adjoints_;
  // The adjoint of each parameter and result whose construct is being reversed; none for zero.
  IdVector<ir::InstId, ir::Value> arriving_;
  absl::flat_hash_map<ir::InstId, ir::Value> is_last_trip_;
  ir::Value seed_;
  uint32_t depth_ = 0;
};

}  // namespace argot::passes::autodiff
