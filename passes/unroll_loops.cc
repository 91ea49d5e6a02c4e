#include "passes/unroll_loops.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "passes/remove_dead_code.h"
#include "passes/simplifier.h"
#include "passes/unroll_candidates.h"

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;
using ir::Unroll;

// How far one attempt may go. Steps are instructions rewritten, those of inner loops included.
struct Budget {
  uint32_t iterations;
  uint32_t steps;
};

constexpr Budget kForcedBudget = {4096, 1'000'000};
constexpr Budget kPreferredBudget = {1024, 20'000};
constexpr Budget kSmallBudget = {8, 200};
constexpr Budget kSmallBudgetAtLevel3 = {16, 600};

Unroll HintOf(const ir::Inst& loop) { return static_cast<Unroll>(loop.imm); }

bool IsForcedLoop(const ir::Inst& inst) {
  return inst.op == Op::kLoop && HintOf(inst) == Unroll::kForce;
}

// Says which of a function's loops to try, and how far.
class Budgets {
 public:
  Budgets(const ir::Module& module, const ir::Function& function, uint32_t optimization)
      : function_(function),
        optimization_(optimization),
        small_(optimization == 2 ? kSmallBudget : kSmallBudgetAtLevel3) {
    if (optimization >= 2) is_countable_ = FindCountableLoops(module, function, small_.steps / 2);
  }

  std::optional<Budget> For(InstId loop) const {
    const Unroll hint = HintOf(function_[loop]);
    if (hint == Unroll::kForce) return kForcedBudget;
    if (hint == Unroll::kPrefer && optimization_ >= 1) return kPreferredBudget;
    if (hint == Unroll::kDefault && optimization_ >= 2 && is_countable_[loop]) return small_;
    return std::nullopt;
  }

 private:
  const ir::Function& function_;
  uint32_t optimization_;
  Budget small_;
  IdVector<InstId, bool> is_countable_;
};

enum class Outcome : uint8_t { kUnrolled, kNotConstant, kTooLarge };

// Of each loop's last attempt, since one inside another is tried again whenever the outer is.
using Outcomes = std::map<InstId, Outcome>;

// Finds the trip count by unrolling, and takes the code back if that goes nowhere. So whatever the
// simplifier can fold may decide when a loop ends.
class Unroller final : public Simplifier {
 public:
  Unroller(const ir::Function& source, ir::Builder& builder, const Effects& effects,
           Speculation speculation, const Budgets& budgets, Outcomes& outcomes, uint64_t& spent)
      : Simplifier(source, builder, effects, speculation),
        budgets_(budgets),
        outcomes_(outcomes),
        spent_(spent) {}

 private:
  bool ReplaceLoop(InstId old) override {
    const std::optional<Budget> budget = budgets_.For(old);
    if (!budget || !IsPromising(old)) return Simplifier::ReplaceLoop(old);
    const uint64_t outer_deadline = deadline_, start = steps();
    const uint64_t left =
        std::max<uint64_t>(kForcedBudget.steps - std::min<uint64_t>(spent_, kForcedBudget.steps),
                           kPreferredBudget.steps);
    deadline_ = std::min(deadline_, start + std::min<uint64_t>(budget->steps, left));
    BeginFlatLoop(old);
    const Outcome outcome = Iterate(old, budget->iterations);
    deadline_ = outer_deadline;
    const bool is_large = steps() - start > kPreferredBudget.steps;
    if (is_large && outer_deadline == UINT64_MAX && outcome != Outcome::kNotConstant)
      spent_ += steps() - start;
    outcomes_[old] = outcome;
    if (outcome == Outcome::kUnrolled) {
      EndFlatLoop(old);
      return true;
    }
    Abandon();
    return Simplifier::ReplaceLoop(old);
  }

  bool IsPromising(InstId old) {
    return HintOf(source()[old]) != Unroll::kDefault ||
           std::ranges::any_of(source().operands(old),
                               [&](ir::Value initial) { return Map(initial).is_constant(); });
  }

  Outcome Iterate(InstId old, uint32_t iterations) {
    // A loop that tests first starts one more iteration than it finishes.
    for (uint32_t i = 0; i <= iterations && steps() <= deadline_; ++i) {
      const Iteration iteration = EmitIteration(old);
      if (iteration == Iteration::kUndecided) return Outcome::kNotConstant;
      if (iteration == Iteration::kEnded && steps() <= deadline_) return Outcome::kUnrolled;
    }
    return Outcome::kTooLarge;
  }

  const Budgets& budgets_;
  Outcomes& outcomes_;
  uint64_t& spent_;
  uint64_t deadline_ = UINT64_MAX;
};

}  // namespace

bool UnrollLoops(ir::Module& module, ir::Function& function, const Effects& effects,
                 uint32_t optimization, Remarks& remarks, Speculation speculation,
                 uint64_t* spent) {
  if (!function.MayHave(Op::kLoop)) return false;
  const Budgets budgets(module, function, optimization);
  bool has_candidate = false;
  ir::Walk(function,
           [&](InstId id) { has_candidate |= function[id].op == Op::kLoop && budgets.For(id); });
  if (!has_candidate) return false;

  Outcomes outcomes;
  ir::Function result = function.EmptyCopy();
  ir::Builder builder(module, result);
  uint64_t spent_here = 0;
  Unroller(function, builder, effects, speculation, budgets, outcomes,
           spent != nullptr ? *spent : spent_here)
      .RewriteFunction();
  bool changed = false;
  for (const auto& [id, outcome] : outcomes) {
    const ir::Inst& loop = function[id];
    if (outcome == Outcome::kUnrolled) {
      changed = true;
      remarks.Add(RemarkKind::kDone, loop.loc, "unroll", "unrolled the loop");
    } else if (HintOf(loop) != Unroll::kDefault) {
      remarks.Add(RemarkKind::kMissed, loop.loc, "unroll", "did not unroll the loop in '$0': $1",
                  function.name,
                  outcome == Outcome::kTooLarge ? "it would be too large"
                                                : "its trip count is not a constant");
    }
  }
  if (changed) {
    function = std::move(result);
    RemoveDeadCode(module, function, effects);
  }
  ir::Walk(function, [&](InstId id) {
    ir::Inst& inst = function[id];
    if (IsForcedLoop(inst) && !inst.loc) inst.imm = static_cast<uint32_t>(Unroll::kPrefer);
  });
  return changed;
}

bool HasForcedLoop(const ir::Function& function) {
  if (!function.MayHave(Op::kLoop)) return false;
  bool found = false;
  ir::Walk(function, [&](InstId id) { found |= IsForcedLoop(function[id]); });
  return found;
}

void ReportForcedLoops(const ir::Module& module, Diagnostics& diagnostics) {
  absl::flat_hash_set<uint32_t> reported;
  for (const ir::Function& function : module.functions) {
    if (!function.MayHave(Op::kLoop)) continue;
    ir::Walk(function, [&](InstId id) {
      if (!IsForcedLoop(function[id]) || !reported.insert(function[id].loc.raw).second) return;
      diagnostics.Error(function[id].loc,
                        "this loop must be unrolled, but is not known to end within $0 iterations "
                        "and $1 instructions, with those of other long loops",
                        kForcedBudget.iterations, kForcedBudget.steps);
    });
  }
}

}  // namespace argot::passes
