#include "passes/autodiff/sweep.h"

#include <algorithm>
#include <utility>

namespace argot::passes::autodiff {

using ir::InstId;
using ir::Op;
using ir::Value;
using ir::Values;
using Item = Tape::Item;
using Trips = LoopPlan::Trips;

ir::Unroll HintForCopy(const ir::Inst& loop) {
  return std::min(static_cast<ir::Unroll>(loop.imm), ir::Unroll::kPrefer);
}

void Sweep::RunFunction(const absl::flat_hash_map<InstId, Value>& overruns) {
  overruns_ = overruns;
  for (const InstId param : source_.params()) copies_[param] = known_[param];
  const std::span<const InstId> insts = source_[source_.body].insts;
  Instructions(insts.first(insts.size() - 1));
}

void Sweep::RerunBody(InstId loop) {
  Values params;
  for (const InstId param : source_[source_.blocks(loop)[0]].params)
    params.push_back(known_[param]);
  const Value zero = b_.module().U32(0);
  Rerun(loop, params, {.first = zero, .last = zero, .records_body = true});
}

void Sweep::RerunTrips(InstId loop, std::span<const Value> params, Value first, Value last,
                       Value stride) {
  Rerun(loop, params, {first, last, stride, true, !plan_[loop].reruns_body});
}

Value Sweep::VariableAt(InstId variable, InstId at) {
  const Plan::Origin origin = plan_.OriginOf(variable, at);
  return origin.is_kept ? known_[variable] : tape_.At(Item::kSnapshot, origin.snapshot, variable);
}

void Sweep::Rerun(InstId loop, std::span<const Value> params, const LoopRun& run) {
  outer_variables_.clear();
  for (const InstId variable : plan_[loop].loaded) {
    Value pointer = VariableAt(variable, loop);
    if (primal_.positions.IsWrittenIn(variable, loop)) {
      const Value before = b_.Load(pointer);
      b_.Store(pointer = b_.Var(b_.TypeOf(before)), before);
    }
    outer_variables_[variable] = pointer;
  }
  rerun_ = loop;
  scope_ = b_.Scope();
  const ir::InBlock inside(b_, scope_, 0);
  Loop(loop, Values(params.begin(), params.end()), run);
  b_.Exit(scope_);
}

Value Sweep::Map(Value old) const {
  if (!old.is_inst()) return old;
  return rerun_ && !primal_.positions.IsInside(old, rerun_) ? known_[old.inst()]
                                                            : copies_[old.inst()];
}

Values Sweep::MapOperands(InstId old) const {
  Values operands;
  for (const Value operand : source_.operands(old)) operands.push_back(Map(operand));
  return operands;
}

void Sweep::Instructions(std::span<const InstId> insts) {
  CountWork<"instructions rewritten">(insts.size());
  for (const InstId old : insts) {
    if (source_[old].loc) b_.set_loc(source_[old].loc);
    if (ir::IsConstruct(source_[old].op)) {
      Construct(old);
    } else if (ir::IsTerminator(source_[old].op)) {
      Jump(old);
    } else {
      copies_[old] = Simple(old);
      Record(old);
    }
  }
}

void Sweep::Record(InstId old) {
  if (!is_recording_) return;
  if (primal_.positions.is_at_top(old) || source_[old].op == Op::kVar) {
    known_[old] = copies_[old];
  } else if (plan_.IsStored(old)) {
    b_.Store(tape_.At(Item::kValue, old), copies_[old]);
  }
}

[[gnu::noinline]] Value Sweep::Simple(InstId old) {
  const ir::Inst& inst = source_[old];
  if (primal_.positions.variable(old)) return Access(old);
  if (inst.op == Op::kCall && context_.TraitsOf(inst.callee()).kind == Kind::kLoopBound) return {};
  // In a loop that is rerun, only side effects use what can't be repeated.
  if (rerun_ && !plan_.IsRepeatable(old))
    return inst.type == ir::kVoid ? Value() : b_.module().Zero(inst.type);
  return b_.Emit(inst.op, inst.type, MapOperands(old), inst.imm);
}

// None for one that a rerun loop only writes.
Value Sweep::PointerTo(InstId variable) const {
  if (!rerun_ || primal_.positions.IsInside(variable, rerun_)) return copies_[variable];
  const auto found = outer_variables_.find(variable);
  return found != outer_variables_.end() ? found->second : Value();
}

Value Sweep::Access(InstId old) {
  const ir::Inst& inst = source_[old];
  if (inst.op == Op::kVar) {
    const ir::TypeId type = b_.types()[inst.type].element;
    return is_recording_ && plan_.IsHoisted(old) ? tape_.Declare(primal_.positions.loop(old), type)
                                                 : b_.Var(type);
  }
  const Value root = PointerTo(primal_.positions.variable(old));
  if (!root || (inst.op != Op::kLoad && inst.op != Op::kStore)) return {};
  const Value pointer =
      Retrace(b_, source_, source_.operand(old, 0), root, [&](Value index) { return Map(index); });
  if (inst.op == Op::kLoad) return b_.Load(pointer);
  b_.Store(pointer, Map(source_.operand(old, 1)));
  return {};
}

[[gnu::noinline]] void Sweep::Jump(InstId old) {
  const ir::Inst& inst = source_[old];
  if (inst.op == Op::kUnreachable) return b_.Unreachable();
  const bool continues = inst.op == Op::kContinue && inst.target() == rerun_;
  if (rerun_ && !continues && !primal_.positions.IsInside(inst.target(), rerun_))
    return b_.Exit(scope_);
  b_.Append(inst.op, ir::kVoid, MapOperands(old), copies_[inst.target()].inst().index);
}

void Sweep::Construct(InstId old) {
  const auto record_passed = [&](bool passed) {
    if (is_recording_ && plan_.MayEscape(old) && plan_.PassingSide(old) < 0)
      b_.Store(tape_.At(Item::kPassed, old), b_.module().Bool(passed));
  };
  record_passed(false);
  source_[old].op == Op::kLoop ? NestedLoop(old) : Branch(old);
  record_passed(true);
  for (const InstId result : source_.results(old)) {
    copies_[result] = b_.function().AddResult(copies_[old].inst(), source_[result].type);
    Record(result);
  }
}

void Sweep::Branch(InstId old) {
  const InstId construct = b_.Append(source_[old].op, ir::kVoid, MapOperands(old));
  copies_[old] = construct;
  for (const ir::BlockId from : source_.blocks(old)) {
    const ir::BlockId to = b_.function().AddBlockTo(construct);
    b_.function()[to].cases = source_[from].cases;
    const ir::InBlock inside(b_, to);
    Instructions(source_[from].insts);
  }
}

void Sweep::NestedLoop(InstId old) {
  const LoopPlan& plan = plan_[old];
  if (is_recording_) {
    for (const InstId variable : plan.snapshots)
      b_.Store(tape_.At(Item::kSnapshot, old, variable), b_.Load(PointerTo(variable)));
  }
  const bool records = is_recording_ && plan.trips != Trips::kInOrder &&
                       (plan.trips != Trips::kWindow || plan.starts_stored);
  Loop(old, MapOperands(old),
       {.first = b_.module().U32(0),
        .records_params = records,
        .records_body = records && !plan.reruns_body});
}

// The copy has one more parameter, which counts its trips.
void Sweep::Loop(InstId old, Values initial, const LoopRun& run) {
  const LoopShape& shape = plan_[old].shape;
  const ir::Block& body = source_[source_.blocks(old)[0]];
  const ir::Block& continuing = source_[source_.blocks(old)[1]];
  const bool was_recording = is_recording_;
  const auto record_continued = [&](bool continued) {
    if (is_recording_ && plan_.RecordsContinuing(old))
      b_.Store(tape_.At(Item::kContinued, old), b_.module().Bool(continued));
  };
  initial.push_back(run.first);
  b_.set_loc(source_[old].loc);
  const InstId loop = b_.Loop(
      initial, rerun_ ? HintForCopy(source_[old]) : static_cast<ir::Unroll>(source_[old].imm));
  copies_[old] = loop;
  const std::vector<InstId> params = b_.function()[b_.function().blocks(loop)[0]].params;
  for (size_t i = 0; i < body.params.size(); ++i) copies_[body.params[i]] = params[i];
  const Value trip = params.back();
  {
    const ir::InBlock inside(b_, loop, 0);
    if (was_recording && old != rerun_) b_.Store(tape_.At(Item::kLastTrip, old), trip);
    // Nothing is recorded until the test has passed, which in a rerun trip it is known to.
    const std::span<const InstId> insts = body.insts;
    const size_t tested = shape.test ? std::ranges::find(insts, shape.test) - insts.begin() : 0;
    is_recording_ = false;
    Instructions(insts.first(tested + (shape.test && old != rerun_ ? 1 : 0)));
    if (run.records_params) RecordTrip(old, trip, run);
    is_recording_ = run.records_body;
    for (const InstId id : insts.first(tested)) Record(id);
    record_continued(false);
    Instructions(insts.subspan(tested + (shape.test ? 1 : 0)));
  }
  const ir::InBlock inside(b_, loop, 1);
  if (is_recording_) SetTrip(old, trip);
  for (const InstId param : continuing.params) {
    copies_[param] = b_.function().AddParam(b_.block(), source_[param].type);
    Record(param);
  }
  record_continued(true);
  Instructions(std::span(continuing.insts).first(continuing.insts.size() - 1));
  Repeat(old, trip, run);
  is_recording_ = was_recording;
}

Value Sweep::SetTrip(InstId loop, Value trip) {
  const LoopPlan& plan = plan_[loop];
  ir::Module& module = b_.module();
  Value index = trip;
  if (plan.trips == Trips::kWindow) index = b_.Binary(Op::kRem, trip, module.U32(plan.length));
  if (plan.trips == Trips::kBounded) index = b_.Binary(Op::kMin, trip, module.U32(plan.length - 1));
  tape_.SetTrip(loop, index);
  return index;
}

[[gnu::noinline]] void Sweep::RecordTrip(InstId loop, Value trip, const LoopRun& run) {
  const LoopPlan& plan = plan_[loop];
  ir::Module& module = b_.module();
  const Value index = SetTrip(loop, trip);
  if (const auto overrun = overruns_.find(loop); overrun != overruns_.end()) {
    b_.IfThen(b_.Binary(Op::kNe, index, trip),
              [&] { b_.Store(overrun->second, module.Bool(true)); });
  }
  const auto each_stored = [&](absl::FunctionRef<Value(InstId)> place) {
    for (size_t i = 0; const InstId param : source_[source_.blocks(loop)[0]].params) {
      if (!plan.shape.inductions[i++].step) b_.Store(place(param), copies_[param]);
    }
  };
  each_stored([&](InstId param) { return tape_.At(Item::kValue, param); });
  if (!run.stride) return;
  b_.IfThen(b_.Binary(Op::kEq, b_.Binary(Op::kRem, trip, run.stride), module.U32(0)), [&] {
    const Value mark = b_.Binary(Op::kDiv, trip, run.stride);
    each_stored([&](InstId param) { return b_.ElementPtr(tape_.At(Item::kMark, param), mark); });
  });
}

[[gnu::noinline]] void Sweep::Repeat(InstId loop, Value trip, const LoopRun& run) {
  const std::vector<InstId>& params = source_[source_.blocks(loop)[0]].params;
  const Values operands = MapOperands(source_[source_.blocks(loop)[1]].terminator());
  Values next(operands.begin() + 1, operands.begin() + 1 + std::ssize(params));
  next.push_back(b_.Binary(Op::kAdd, trip, b_.module().U32(1)));
  if (loop != rerun_) {
    return b_.Repeat(copies_[loop].inst(), operands[0], next,
                     std::span(operands).subspan(next.size()));
  }
  if (plan_[loop].trips == Trips::kInOrder) {
    for (size_t i = 0; i < params.size(); ++i) b_.Store(tape_.At(Item::kValue, params[i]), next[i]);
  }
  b_.Repeat(
      copies_[loop].inst(),
      run.records_params ? b_.Binary(Op::kNe, trip, run.last) : Value(b_.module().Bool(false)),
      next);
}

}  // namespace argot::passes::autodiff
