#include "passes/autodiff/reverse.h"

#include <algorithm>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/rewriter.h"
#include "passes/autodiff/reverse_sweep.h"
#include "passes/promote_variables.h"
#include "passes/remove_dead_code.h"

namespace argot::passes::autodiff {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;
using Item = Tape::Item;
using Trips = LoopPlan::Trips;

// A backward derivative, without its dead code.
struct Draft {
  ir::Function function;
  std::vector<Tape::Slot> slots;  // Those that it reads.
  InstId turn;                    // The first instruction of the reverse sweep.
};

// `checked` are the loops that must be checked against their bounds.
Draft MakeDraft(Context& context, const Primal& primal, const Plan& plan,
                const std::vector<bool>& varies, std::span<const InstId> checked) {
  ir::Module& module = context.module();
  const ir::Function& source = primal.function;
  Draft draft{ir::DeclareDerivative(module, source, Mode::kReverse, varies), {}, {}};
  ir::Function& function = draft.function;
  ir::Builder b(module, function);
  b.set_loc(source.loc);
  IdVector<InstId, Value> known(source.inst_count());
  for (size_t i = 0; i < source.params().size(); ++i)
    known[source.params()[i]] = function.params()[i];
  Tape tape(b, primal, plan);
  tape.OpenFrame();

  absl::flat_hash_map<InstId, Value> overruns;
  for (const InstId loop : checked) b.Store(overruns[loop] = b.Var(ir::kBool), module.Bool(false));
  Sweep sweep(context, b, primal, plan, tape, known);
  sweep.RunFunction(overruns);
  draft.turn = InstId(function.inst_count());
  for (const InstId loop : checked) {
    b.set_loc(source[loop].loc);
    b.IfThen(b.Load(overruns.at(loop)), [&] {
      b.Call(plan[loop].on_overrun, {});
      b.Return(Filled(module, function.result, std::numeric_limits<double>::quiet_NaN()));
    });
  }
  const ir::Values adjoints = ReverseSweep(context, b, primal, plan, tape, sweep, known)
                                  .Run(function.params().back(), varies);
  b.Return(b.Construct(function.result, adjoints));
  tape.CloseFrame();

  ir::Walk(function, [&](InstId id) {
    if (function[id].op == Op::kCall) context.BehaviorOf(function[id].callee());
  });
  RemoveDeadCode(module, function, context.effects());
  IdVector<InstId, bool> is_live(function.inst_count());
  ir::Walk(function, [&](InstId id) { is_live[id] = true; });
  for (const Tape::Slot& slot : tape.slots()) {
    if (is_live[slot.variable]) draft.slots.push_back(slot);
  }
  return draft;
}

// The loops that store each trip on the strength of a promise. Refuses those with none.
std::vector<InstId> FindLoopsToCheck(Context& context, const Primal& primal, const Plan& plan,
                                     const Draft& draft) {
  std::vector<InstId> checked;
  for (const Tape::Slot& slot : draft.slots) {
    if (slot.copies * static_cast<double>(context.module().types[slot.type].size) > kMaxSlotBytes) {
      throw Refusal{
          primal.function[slot.loops.empty() ? slot.of : slot.loops.back()].loc,
          "the backward derivative would store more than 16 MiB for one value of this loop"};
    }
    for (const InstId loop : slot.loops) {
      if (plan[loop].trips != Trips::kBounded) continue;
      if (plan[loop].on_overrun) {
        checked.push_back(loop);
        continue;
      }
      context.Report(Severity::kError, primal.function[loop].loc,
                     "this loop needs [MaxIters]: its backward derivative must store each trip, "
                     "since it uses a wave operation, or memory that the derivative also writes");
    }
  }
  std::ranges::sort(checked);
  checked.erase(std::ranges::unique(checked).begin(), checked.end());
  return checked;
}

// What a slot holds, and where in the source that is.
std::pair<SourceLoc, std::string> Describe(const Context& context, const Primal& primal,
                                           const Tape::Slot& slot) {
  const ir::Function& source = primal.function;
  const ir::Inst& inst = source[slot.of];
  if (slot.item == Item::kSnapshot) return {inst.loc, "an array as it is before this loop"};
  if (slot.item == Item::kLastTrip) return {inst.loc, "this loop's number of trips"};
  if (slot.item == Item::kPassed || slot.item == Item::kContinued)
    return {inst.loc, "whether this was left early"};
  if (inst.op == Op::kParam) {
    // The place that computes it says more than the loop does.
    Value value = slot.of;
    for (int step = 0; step < 2 && value.is_inst() && source[value.inst()].op == Op::kParam;
         ++step) {
      Value latest;
      primal.structure.ForEachInput(value.inst(), [&](Value input) {
        latest = std::max(latest, input.is_inst() ? input : Value());
      });
      value = latest;
    }
    const SourceLoc loc = value ? source[value.inst()].loc : SourceLoc();
    return {loc ? loc : source[primal.positions.loop(slot.of)].loc,
            slot.item == Item::kMark
                ? "the value that the loop carries from here, at evenly spaced trips"
                : "the value that the loop carries from here"};
  }
  if (inst.op == Op::kResult) return {inst.loc, "a value that this statement sets"};
  if (inst.op == Op::kLoad) return {inst.loc, "the value that is read here"};
  const bool is_named = inst.op == Op::kCall && context.module()[inst.callee()].loc;
  return {inst.loc,
          is_named ? absl::StrCat("the result of '", context.module()[inst.callee()].name, "'")
          : inst.op == Op::kCall ? "the result of this call"
                                 : absl::StrCat("the result of '", ir::Name(inst.op), "'")};
}

void Explain(Context& context, const Primal& primal, const Plan& plan, const Draft& draft) {
  const ir::Function& function = draft.function;
  const ir::TypeTable& types = context.module().types;
  uint64_t stored = 0;
  uint64_t held = 0;
  for (const Tape::Slot& slot : draft.slots) {
    const auto copies = static_cast<uint64_t>(slot.copies);
    const uint64_t size = types[slot.type].size;
    const InstId loop = primal.positions.loop(slot.of);
    if (slot.loops.empty() && slot.item != Item::kMark && slot.item != Item::kSnapshot) {
      if (!loop || !plan[loop].reruns_body) held += size;
      continue;
    }
    stored += copies * size;
    const auto [loc, what] = Describe(context, primal, slot);
    context.remarks().Add(RemarkKind::kDone, loc, "derivative",
                          "'$0' stores $1 bytes ($2 x $3): $4", function.name, copies * size,
                          copies, size, what);
  }
  absl::flat_hash_set<Value> crossing;
  ir::Walk(function, [&](InstId id) {
    for (const Value operand : function.operands(id)) {
      if (id < draft.turn || !operand.is_inst() || operand.inst() >= draft.turn) continue;
      const ir::Inst& inst = function[operand.inst()];
      const bool is_computed = inst.op != Op::kParam && inst.op != Op::kExtract &&
                               types.kind(inst.type) != ir::TypeKind::kPointer;
      if (is_computed && crossing.insert(operand).second) held += types[inst.type].size;
    }
  });
  context.remarks().Add(RemarkKind::kDone, function.loc, "derivative",
                        "'$0' stores $1 bytes for its loops, and holds $2 more as plain values",
                        function.name, stored, held);
}

// An adjoint in a variable starts at zero, and adding that would only change the sign of a zero.
class ZeroTermRemover final : public ir::Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  Value Rewrite(InstId old) override {
    if (source()[old].op != Op::kAdd || !module().Equals(MapOperand(old, 0), 0)) return Copy(old);
    return MapOperand(old, 1);
  }
};

}  // namespace

ir::Function Reverse(Context& context, const ir::Function& function, const Activity& activity,
                     const std::vector<bool>& varies) {
  const Primal primal{function, activity, Structure(function), Positions(function)};
  const Plan plan(context, primal);
  Draft draft = MakeDraft(context, primal, plan, varies, {});
  if (const std::vector<InstId> checked = FindLoopsToCheck(context, primal, plan, draft);
      !checked.empty())
    draft = MakeDraft(context, primal, plan, varies, checked);
  if (context.remarks().wanted()) Explain(context, primal, plan, draft);
  if (PromoteVariables(context.module(), draft.function))
    ir::RewriteInPlace<ZeroTermRemover>(context.module(), draft.function);
  return std::move(draft.function);
}

}  // namespace argot::passes::autodiff
