#include "passes/autodiff/plan.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <ranges>

#include "absl/strings/substitute.h"

namespace argot::passes::autodiff {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;
using Preference = Traits::Preference;
using Trips = LoopPlan::Trips;

// A longer loop stores a window of trips and as many marks, each the root of its length.
constexpr uint32_t kMaxStoredTrips = 1024;
// For a loop of unknown length.
constexpr uint32_t kDefaultWindow = 32;
// Past this many trips in all, a loop with others in it reruns its body.
constexpr uint64_t kMaxNestedTrips = 4096;
// Past this many copies, a value that is costly to compute is computed again all the same.
constexpr uint64_t kMaxCostlyCopies = 256;
// In instructions as the frontend makes them.
constexpr uint64_t kMaxCheapCall = 64;

// A forward rule that stands in for a backward one runs in the reverse sweep, after the function.
void CheckLateRule(Context& context, const ir::Inst& call, uint8_t written) {
  const Traits& traits = context.TraitsOf(call.callee());
  if (context.KindOf(call.callee(), Mode::kReverse) != Kind::kCustom || !traits.rule_is_forward)
    return;
  const Behavior rule = context.BehaviorOf(traits.rule);
  if (rule.writes == 0 && (rule.reads & written) == 0) return;
  context.Report(Severity::kWarning, call.loc,
                 absl::Substitute("'$0' needs a [BackwardDerivative]: without one its forward "
                                  "derivative runs after the whole function, $1",
                                  context.module()[call.callee()].name,
                                  rule.writes != 0 ? "and has its side effects a second time"
                                                   : "when memory that it reads may have changed"));
}

}  // namespace

struct Plan::LoopFacts {
  std::optional<uint32_t> promised;  // [MaxIters]
  uint64_t inner_weight = 1;  // The most trips that the loops in it store, for one of its own.
  bool is_repeatable = true;
  bool writes_outer = false;    // A variable from outside it.
  bool carries_memory = false;  // It reads that variable too.
  bool has_checkpoint = false;
  bool has_ordered_rule = false;  // A custom derivative that may depend on the order of trips.
};

Plan::Plan(Context& context, const Primal& primal)
    : context_(context),
      primal_(primal),
      function_(primal.function),
      positions_(primal.positions),
      nodes_(function_.inst_count()) {
  FindRepeatable();
  FindUsed();
  FindWork();
  std::vector<std::pair<InstId, LoopFacts>> inner_first;
  for (const InstId id : std::views::reverse(positions_.all())) {
    if (function_[id].op == Op::kLoop) inner_first.emplace_back(id, Survey(id));
  }
  for (const auto& [loop, facts] : std::views::reverse(inner_first)) Choose(loop, facts);
  for (const InstId id : positions_.all()) {
    if (!positions_.is_at_top(id)) nodes_[id].is_stored = ChooseToStore(id);
  }
}

void Plan::FindRepeatable() {
  uint8_t written = 0;
  for (const InstId id : positions_.all()) {
    written |= function_[id].op == Op::kCall
                   ? context_.OutlineOf(function_[id].callee(), Mode::kReverse).behavior.writes
                   : context_.BehaviorOf(function_, id).writes;
  }
  for (const InstId id : positions_.all()) {
    const Behavior behavior = context_.BehaviorOf(function_, id);
    nodes_[id].is_repeatable =
        behavior.writes == 0 && (behavior.reads & written) == 0 && !behavior.is_convergent;
    if (function_[id].op == Op::kCall && primal_.activity.IsActive(id))
      CheckLateRule(context_, function_[id], written);
  }
}

// An `if` that only guards side effects, as those of `printf` do, makes no use of its condition.
void Plan::FindUsed() {
  const auto is_used = [&](InstId id) {
    return nodes_[id].is_used || primal_.activity.IsActive(id);
  };
  uint32_t next_used = UINT32_MAX;  // The nearest position after the current one.
  for (const InstId id : std::views::reverse(positions_.all())) {
    const ir::Inst& inst = function_[id];
    bool matters = is_used(id) || (inst.op == Op::kStore && positions_.variable(id));
    if (ir::IsConstruct(inst.op)) {
      matters = next_used < positions_.end(id);
    } else if (inst.op == Op::kExit) {
      matters = function_[inst.target()].op == Op::kLoop ||
                next_used < positions_.end(inst.target()) ||
                std::ranges::any_of(function_.results(inst.target()), is_used);
    } else if (ir::IsTerminator(inst.op)) {
      matters = true;
    }
    if (!matters) continue;
    next_used = positions_.of(id);
    for (const Value operand : function_.operands(id)) {
      if (operand.is_inst()) nodes_[operand.inst()].is_used = true;
    }
  }
}

void Plan::FindWork() {
  const auto is_active = [&](Value value) { return primal_.activity.IsActive(value); };
  work_ = {0};
  for (const InstId id : positions_.all()) {
    const bool has_work = is_active(id) || std::ranges::any_of(function_.operands(id), is_active) ||
                          (function_[id].op == Op::kStore && positions_.variable(id) &&
                           is_active(positions_.variable(id)));
    work_.push_back(work_.back() + (has_work ? 1 : 0));
  }
}

Plan::LoopFacts Plan::Survey(InstId loop) {
  LoopPlan& plan = loops_[loop];
  plan.shape = FindLoopShape(context_.module(), primal_, loop);
  LoopFacts facts;
  absl::flat_hash_set<InstId> seen;
  CountWork<"instructions walked">(positions_.inside(loop).size());
  for (const InstId id : positions_.inside(loop)) {
    const ir::Inst& inst = function_[id];
    facts.is_repeatable &= nodes_[id].is_repeatable || !nodes_[id].is_used;
    const InstId variable = positions_.variable(id);
    if (variable && !positions_.IsInside(variable, loop)) {
      facts.writes_outer |= inst.op == Op::kStore;
      if (inst.op == Op::kLoad && seen.insert(variable).second) {
        plan.loaded.push_back(variable);
        facts.carries_memory |= positions_.IsWrittenIn(variable, loop);
      }
    } else if (inst.op == Op::kLoop) {
      facts.inner_weight = std::max(facts.inner_weight, weights_.at(id));
    } else if (inst.op == Op::kCall) {
      const Traits& traits = context_.TraitsOf(inst.callee());
      facts.has_checkpoint |= traits.preference == Preference::kCheckpoint;
      facts.has_ordered_rule |= primal_.activity.IsActive(id) &&
                                context_.OutlineOf(inst.callee(), Mode::kReverse).has_sink;
      // A loop that was unrolled leaves its marker behind.
      if (traits.kind == Kind::kLoopBound && inst.loc == function_[loop].loc) {
        facts.promised = traits.bound + (plan.shape.test ? 0 : 1);
        plan.on_overrun = traits.on_overrun;
      }
    }
  }
  plan.length =
      std::max(plan.shape.max_trips.value_or(facts.promised.value_or(kDefaultWindow)), 1U);
  const bool only_sums = plan.shape.only_sums && !facts.writes_outer && facts.is_repeatable;
  weights_[loop] = only_sums ? 1 : std::min(plan.length * facts.inner_weight, kMaxNestedTrips + 1);
  return facts;
}

void Plan::Choose(InstId loop, const LoopFacts& facts) {
  LoopPlan& plan = loops_.at(loop);
  const LoopShape& shape = plan.shape;
  const bool is_known = shape.max_trips.has_value();
  if (!facts.is_repeatable) {
    plan.trips = is_known ? Trips::kAll : Trips::kBounded;
    return;
  }
  const bool is_long = plan.length > kMaxStoredTrips;
  const bool only_sums = shape.only_sums && !facts.writes_outer;
  const bool prefers_rerun =
      only_sums ? !is_known || !NeedsLargeSnapshot(loop)
                : (!is_known && !facts.promised) || is_long || weights_.at(loop) > kMaxNestedTrips;
  plan.reruns_body = prefers_rerun && !facts.carries_memory && !facts.has_checkpoint;

  const std::vector<InstId>& params = function_[function_.blocks(loop)[0]].params;
  bool has_state = false;
  for (size_t i = 0; i < params.size(); ++i)
    has_state |= !shape.inductions[i].step && !primal_.activity.IsActive(params[i]);
  if (plan.reruns_body && only_sums && has_state && shape.test && !facts.has_ordered_rule) {
    plan.trips = Trips::kInOrder;
  } else if (!is_known || (is_long && !facts.carries_memory)) {
    plan.trips = Trips::kWindow;
    if (is_long) plan.length = static_cast<uint32_t>(std::ceil(std::sqrt(plan.length)));
    if (!facts.carries_memory && (is_long || !facts.promised)) plan.marks = plan.length;
    const InstId outer = positions_.loop(loop);
    plan.starts_stored = !outer || loops_.at(outer).reruns_body;
  }
  if (!plan.reruns_body && plan.trips != Trips::kWindow) return;
  for (const InstId variable : plan.loaded) Snapshot(variable, OriginOf(variable, loop));
}

// Whether running a short loop again would take a copy of much more memory than it reads.
bool Plan::NeedsLargeSnapshot(InstId loop) const {
  constexpr uint64_t kBytesForEachTrip = 32;
  const LoopPlan& plan = loops_.at(loop);
  return std::ranges::any_of(plan.loaded, [&](InstId variable) {
    const ir::TypeTable& types = context_.module().types;
    return positions_.loop(loop) && OriginOf(variable, loop).snapshot == loop &&
           types[types[function_[variable].type].element].size > plan.length * kBytesForEachTrip;
  });
}

bool Plan::IsHoisted(InstId variable) const {
  const InstId loop = positions_.loop(variable);
  return !loop || loops_.at(loop).reruns_body;
}

Plan::Origin Plan::OriginOf(InstId variable, InstId at) const {
  const bool is_loop = function_[at].op == Op::kLoop;
  if (is_loop && positions_.IsWrittenIn(variable, at)) return {.snapshot = at};
  // The outermost loop around it that leaves the variable alone, and the one around that.
  InstId steady = is_loop ? at : InstId();
  InstId outer = positions_.loop(at);
  for (; outer && !positions_.IsWrittenIn(variable, outer); outer = positions_.loop(outer))
    steady = outer;
  const bool is_kept = !positions_.IsWritten(variable, positions_.of(at)) &&
                       outer == positions_.loop(variable) && IsHoisted(variable);
  return {is_kept, is_kept ? InstId() : steady};
}

void Plan::Snapshot(InstId variable, Origin origin) {
  if (origin.snapshot && snapshots_.emplace(origin.snapshot, variable).second)
    loops_.at(origin.snapshot).snapshots.push_back(variable);
}

uint64_t Plan::TimesStored(InstId loop, InstId outermost) const {
  uint64_t times = 1;
  for (; loop; loop = positions_.loop(loop)) {
    const LoopPlan& plan = loops_.at(loop);
    if (plan.reruns_body) return outermost ? 0 : times;
    if (plan.trips != Trips::kAll) return 0;
    times = std::min<uint64_t>(times * plan.length, UINT32_MAX);
    if (loop == outermost) break;
  }
  return times;
}

bool Plan::ChooseToStore(InstId id) {
  const ir::Inst& inst = function_[id];
  const ir::TypeKind kind = context_.module().types.kind(inst.type);
  if (kind == ir::TypeKind::kVoid || kind == ir::TypeKind::kPointer) return false;
  if (inst.op == Op::kParam || inst.op == Op::kResult || !nodes_[id].is_repeatable) return true;
  if (positions_.variable(id)) return ChooseToStoreLoad(id);
  bool is_costly = inst.op == Op::kSqrt || (ir::IsElementwise(inst.op) && inst.op >= Op::kRsqrt) ||
                   (inst.op >= Op::kTextureSample && inst.op <= Op::kTextureGatherCompare);
  if (inst.op == Op::kCall) {
    const Preference preference = context_.TraitsOf(inst.callee()).preference;
    if (preference != Preference::kNone) return preference == Preference::kCheckpoint;
    const Behavior behavior = context_.BehaviorOf(inst.callee());
    is_costly = behavior.has_loop || behavior.size > kMaxCheapCall;
  }
  if (!is_costly) return false;
  const uint64_t times = TimesStored(positions_.loop(id));
  return times != 0 && times <= kMaxCostlyCopies;
}

// A variable that changes later is stored once for a loop that only reads it, if that is smaller.
bool Plan::ChooseToStoreLoad(InstId id) {
  const InstId variable = positions_.variable(id);
  const Origin origin = OriginOf(variable, id);
  if (!origin.snapshot) return !origin.is_kept;
  const ir::TypeTable& types = context_.module().types;
  const uint64_t times = TimesStored(positions_.loop(id), origin.snapshot);
  if (times != 0 && !snapshots_.contains({origin.snapshot, variable}) &&
      times * types[function_[id].type].size < types[types[function_[variable].type].element].size)
    return true;
  Snapshot(variable, origin);
  return false;
}

bool Plan::MayEscape(InstId construct) const {
  return std::ranges::any_of(function_.blocks(construct), [&](ir::BlockId block) {
    return primal_.structure.Reach(block) < primal_.structure.ExitRank(construct);
  });
}

int Plan::PassingSide(InstId construct) const {
  if (function_[construct].op != Op::kIf) return -1;
  const std::span<const ir::BlockId> sides = function_.blocks(construct);
  for (const int side : {0, 1}) {
    if (!primal_.structure.FallsThrough(sides[1 - side]) &&
        primal_.structure.Reach(sides[side]) >= primal_.structure.ExitRank(construct))
      return side;
  }
  return -1;
}

bool Plan::RecordsContinuing(InstId loop) const {
  const InstId repeat = function_[function_.blocks(loop)[1]].terminator();
  return context_.module().AsInteger(function_.operand(repeat, 0)) != 1 &&
         (MayEscape(loop) || primal_.structure.HasJump(loop, Op::kExit));
}

}  // namespace argot::passes::autodiff
