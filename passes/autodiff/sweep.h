#pragma once

#include <span>

#include "absl/container/flat_hash_map.h"
#include "ir/builder.h"
#include "passes/autodiff/tape.h"

namespace argot::passes::autodiff {

// Emits the primal code of a backward derivative, which fills the tape: once for the function, and
// again without side effects for the loops that the reverse sweep reruns.
class Sweep {
 public:
  // `known` has each value as the reverse sweep sees it. The sweep adds those at the top of the
  // function, and the variables that are kept.
  Sweep(Context& context, ir::Builder& builder, const Primal& primal, const Plan& plan, Tape& tape,
        IdVector<ir::InstId, ir::Value>& known)
      : context_(context),
        b_(builder),
        primal_(primal),
        source_(primal.function),
        plan_(plan),
        tape_(tape),
        known_(known),
        copies_(source_.inst_count()) {}

  // All but the `return`. `overruns` has a bool variable for each loop whose bound is to be
  // checked.
  void RunFunction(const absl::flat_hash_map<ir::InstId, ir::Value>& overruns);
  // One trip of a loop that reruns its body, from the parameters in `known`.
  void RerunBody(ir::InstId loop);
  // Trips `first` to `last` of a loop with a window. A mark is left at each multiple of `stride`.
  void RerunTrips(ir::InstId loop, std::span<const ir::Value> params, ir::Value first,
                  ir::Value last, ir::Value stride);

  // A pointer to what `variable` held at `at`, for the reverse sweep.
  ir::Value VariableAt(ir::InstId variable, ir::InstId at);

 private:
  struct LoopRun {
    ir::Value first;
    ir::Value last = {};    // To stop after it.
    ir::Value stride = {};  // To leave marks.
    bool records_params = false;
    bool records_body = false;
  };

  ir::Value Map(ir::Value old) const;
  ir::Values MapOperands(ir::InstId old) const;
  void Rerun(ir::InstId loop, std::span<const ir::Value> params, const LoopRun& run);
  void Instructions(std::span<const ir::InstId> insts);
  ir::Value Simple(ir::InstId old);
  ir::Value Access(ir::InstId old);
  ir::Value PointerTo(ir::InstId variable) const;
  void Jump(ir::InstId old);
  void Construct(ir::InstId old);
  void Branch(ir::InstId old);
  void NestedLoop(ir::InstId old);
  void Loop(ir::InstId old, ir::Values initial, const LoopRun& run);
  ir::Value SetTrip(ir::InstId loop, ir::Value trip);
  void RecordTrip(ir::InstId loop, ir::Value trip, const LoopRun& run);
  void Repeat(ir::InstId loop, ir::Value trip, const LoopRun& run);
  void Record(ir::InstId old);

  Context& context_;
  ir::Builder& b_;
  const Primal& primal_;
  const ir::Function& source_;
  const Plan& plan_;
  Tape& tape_;
  IdVector<ir::InstId, ir::Value>& known_;
  IdVector<ir::InstId, ir::Value> copies_;
  absl::flat_hash_map<ir::InstId, ir::Value> overruns_;
  bool is_recording_ = true;
  // While a loop is rerun: the loop, the scope around it, and the outer variables that it reads.
  ir::InstId rerun_;
  ir::InstId scope_;
  absl::flat_hash_map<ir::InstId, ir::Value> outer_variables_;
};

// A copy of a forced loop may have no constant trip count.
ir::Unroll HintForCopy(const ir::Inst& loop);

}  // namespace argot::passes::autodiff
