#include "passes/autodiff/reverse_sweep.h"

#include <algorithm>
#include <ranges>

#include "ir/call_graph.h"
#include "ir/limits.h"
#include "passes/autodiff/chain_rule.h"

namespace argot::passes::autodiff {

using ir::InstId;
using ir::Op;
using ir::Value;
using ir::Values;
using Item = Tape::Item;
using Trips = LoopPlan::Trips;

namespace {

// Whether the derivative of a call in `loop` has a wave operation.
bool ReversesWithWaves(Context& context, const Primal& primal, InstId loop) {
  std::vector<ir::FunctionId> derivatives;
  for (const InstId id : primal.positions.inside(loop)) {
    const ir::Inst& inst = primal.function[id];
    if (inst.op != Op::kCall || !primal.activity.IsActive(id) ||
        !context.OutlineOf(inst.callee(), Mode::kReverse).behavior.is_convergent)
      continue;
    derivatives.push_back(
        context.DerivativeOf(inst.callee(), Mode::kReverse, primal.activity.ActiveOperands(id))
            .function);
  }
  if (derivatives.empty()) return false;
  return std::ranges::any_of(
      ir::CalleesFirst(context.module(), derivatives), [&](ir::FunctionId id) {
        return context.module()[id].MayHave(Op::kWaveBallot, Op::kWaveFirst, Op::kWaveShuffle,
                                            Op::kWaveReduce, Op::kWavePrefix, Op::kWaveBarrier);
      });
}

}  // namespace

Values ReverseSweep::Run(Value seed, const std::vector<bool>& varies) {
  seed_ = seed;
  for (const InstId param : source_.params()) adjoints_.Open(param);
  Instructions(source_[source_.body].insts);
  Values all;
  for (size_t i = 0; i < varies.size(); ++i) {
    if (varies[i]) all.push_back(adjoints_.TakeOrZero(source_.params()[i]));
  }
  return all;
}

Values ReverseSweep::KnownOperands(InstId old) const {
  Values operands;
  for (const Value operand : source_.operands(old)) operands.push_back(Known(operand));
  return operands;
}

// Reverses the tail of a block. What follows a construct that a jump may escape ran only if none
// did, so it is reversed under that condition.
void ReverseSweep::Instructions(std::span<const InstId> insts) {
  if (++depth_ > ir::kMaxBlockDepth / 3)
    throw Refusal{b_.loc(),
                  "this nests too deeply, or follows too many early exits, to differentiate"};
  const auto is_test = [&](InstId id) {
    const InstId loop = primal_.positions.loop(id);
    return loop && plan_[loop].shape.test == id;
  };
  size_t count = 0;
  for (bool ends = false; !ends;) {
    const InstId old = insts[count++];
    if (source_[old].loc) b_.set_loc(source_[old].loc);
    if (count == insts.size()) {
      Jump(old);
      break;
    }
    if (!ir::IsConstruct(source_[old].op)) {
      adjoints_.Open(old);
      Restore(old);
      continue;
    }
    for (const InstId result : source_.results(old)) adjoints_.Open(result);
    ends = plan_.MayEscape(old) && !is_test(old);
    if (!ends) {
      RestoreAll(source_.results(old));
    } else if (plan_.HasWork(primal_.positions.end(old), primal_.positions.end(insts.back()))) {
      b_.IfThen(Passed(old), [&] {
        RestoreAll(source_.results(old));
        Instructions(insts.subspan(count));
      });
    }
  }
  CountWork<"instructions rewritten">(count);
  for (const InstId old : std::views::reverse(insts.first(count))) {
    if (source_[old].loc) b_.set_loc(source_[old].loc);
    if (!ir::IsConstruct(source_[old].op)) {
      Simple(old);
    } else if (!is_test(old) &&
               plan_.HasWork(primal_.positions.of(old), primal_.positions.end(old))) {
      Construct(old);
    }
  }
  --depth_;
}

// Gets a primal value back. If no adjoint needs it, this is dead code, and so is storing it.
[[gnu::noinline]] void ReverseSweep::Restore(InstId old) {
  const ir::Inst& inst = source_[old];
  if (primal_.positions.is_at_top(old) || inst.type == ir::kVoid) return;
  const InstId variable = primal_.positions.variable(old);
  if (plan_.IsStored(old)) {
    known_[old] = b_.Load(tape_.At(Item::kValue, old));
  } else if (!variable) {
    known_[old] = b_.Emit(inst.op, inst.type, KnownOperands(old), inst.imm);
  } else if (inst.op == Op::kLoad) {
    known_[old] =
        b_.Load(Retrace(b_, source_, source_.operand(old, 0), sweep_.VariableAt(variable, old),
                        [&](Value index) { return Known(index); }));
  }
}

void ReverseSweep::RestoreAll(std::span<const InstId> values) {
  for (const InstId old : values) Restore(old);
}

Value ReverseSweep::Passed(InstId construct) {
  const int side = plan_.PassingSide(construct);
  if (side < 0) return b_.Load(tape_.At(Item::kPassed, construct));
  const Value condition = Known(source_.operand(construct, 0));
  return side == 0 ? condition : b_.Unary(Op::kNot, condition);
}

void ReverseSweep::Pass(std::span<const Value> values, std::span<const InstId> receivers) {
  for (size_t i = 0; i < receivers.size(); ++i) adjoints_.Add(values[i], arriving_[receivers[i]]);
}

[[gnu::noinline]] void ReverseSweep::Jump(InstId old) {
  const ir::Inst& inst = source_[old];
  const std::span<const Value> operands = source_.operands(old);
  if (inst.op == Op::kReturn) return adjoints_.Add(operands[0], seed_);
  if (inst.op == Op::kExit) return Pass(operands, source_.results(inst.target()));
  if (inst.op == Op::kContinue) return Pass(operands, ParamsOf(inst.target(), 1));
  if (inst.op != Op::kRepeat) return;
  Pass(operands.subspan(1), ParamsOf(inst.target()));
  if (b_.module().AsInteger(operands[0]) == 1) return;
  const std::span<const InstId> results = source_.results(inst.target());
  b_.IfThen(is_last_trip_.at(inst.target()), [&] { Pass(operands.last(results.size()), results); });
}

[[gnu::noinline]] void ReverseSweep::Simple(InstId old) {
  const ir::Inst& inst = source_[old];
  const std::span<const Value> operands = source_.operands(old);
  if (primal_.positions.variable(old)) return Access(old);
  if (!primal_.activity.IsActive(old) || adjoints_.IsInWhole(old)) return;
  if (inst.op == Op::kCall) return Call(old);
  const Value adjoint = adjoints_.Take(old);
  if (!adjoint) return;
  switch (inst.op) {
    case Op::kExtract:
    case Op::kExtractAt:
      return adjoints_.AddAt(adjoints_.PlaceInWhole(old), adjoint);
    case Op::kInsert:
      adjoints_.Add(operands[1], b_.Extract(adjoint, inst.imm));
      return adjoints_.Add(
          operands[0],
          b_.Insert(adjoint, inst.imm, b_.module().Zero(b_.types().PartType(inst.type, inst.imm))));
    default:
      break;
  }
  const Values primals = KnownOperands(old);
  for (uint32_t i = 0; i < operands.size(); ++i) {
    if (!primal_.activity.IsActive(operands[i])) continue;
    adjoints_.Add(operands[i], inst.op == Op::kConstruct
                                   ? b_.Extract(adjoint, i)
                                   : TimesSlope(context_, b_, inst.op, i, primals, known_[old],
                                                adjoint, source_[operands[i].inst()].type));
  }
}

void ReverseSweep::Access(InstId old) {
  const InstId variable = primal_.positions.variable(old);
  if (!primal_.activity.IsActive(variable)) return;
  const auto place = [&] {
    return Retrace(b_, source_, source_.operand(old, 0), adjoints_.PlaceOf(variable),
                   [&](Value index) { return Known(index); });
  };
  if (source_[old].op == Op::kLoad) {
    if (const Value adjoint = adjoints_.Take(old)) adjoints_.AddAt(place(), adjoint);
  } else if (source_[old].op == Op::kStore) {
    // What was there before has no part in what came after.
    const Value pointer = place();
    const Value adjoint = b_.Load(pointer);
    if (primal_.positions.loop(old) != primal_.positions.loop(variable) ||
        primal_.positions.IsWritten(variable, primal_.positions.of(variable) + 1,
                                    primal_.positions.of(old)))
      b_.Store(pointer, b_.module().Zero(b_.TypeOf(adjoint)));
    adjoints_.Add(source_.operand(old, 1), adjoint);
  }
}

void ReverseSweep::Call(InstId old) {
  const ir::FunctionId callee = source_[old].callee();
  if (context_.TraitsOf(callee).kind == Kind::kPasses)
    return adjoints_.Add(source_.operand(old, 0), adjoints_.Take(old));
  const Derivative derivative =
      context_.DerivativeOf(callee, Mode::kReverse, primal_.activity.ActiveOperands(old));
  Values arguments = KnownOperands(old);
  arguments.push_back(adjoints_.TakeOrZero(old));
  const Value all = b_.Call(derivative.function, arguments);
  for (uint32_t i = 0, next = 0; i < derivative.varies.size(); ++i) {
    if (derivative.varies[i]) adjoints_.Add(source_.operand(old, i), b_.Extract(all, next++));
  }
}

void ReverseSweep::Construct(InstId old) {
  for (const InstId result : source_.results(old)) arriving_[result] = adjoints_.Take(result);
  if (source_[old].op == Op::kLoop) return Loop(old);
  if (source_[old].op == Op::kScope) return Instructions(source_[source_.blocks(old)[0]].insts);
  const InstId construct = b_.Append(source_[old].op, ir::kVoid, KnownOperands(old));
  for (const ir::BlockId from : source_.blocks(old)) {
    const ir::BlockId to = b_.function().AddBlockTo(construct);
    b_.function()[to].cases = source_[from].cases;
    const ir::InBlock inside(b_, to);
    Instructions(source_[from].insts);
    b_.Exit(construct);
  }
}

Value ReverseSweep::CountTrips(InstId loop) {
  const LoopShape& shape = plan_[loop].shape;
  if (shape.test && shape.max_trips) return U32(*shape.max_trips);
  if (shape.limit) {
    const Value first = Known(source_.operand(loop, shape.counter));
    const Value span = b_.Binary(Op::kSub, b_.Binary(Op::kMax, Known(shape.limit), first), first);
    const uint32_t width = ir::BitWidth(b_.types().kind(b_.TypeOf(span)));
    return b_.Convert(ir::kU32, b_.Bitcast(ir::ScalarType(ir::IntegerKind(width, false)), span));
  }
  const Value last = b_.Load(tape_.At(Item::kLastTrip, loop));
  return shape.test ? last : b_.Binary(Op::kAdd, last, U32(1));
}

Value ReverseSweep::InductionAt(InstId loop, size_t index, Value trip) {
  const LoopShape::Induction& induction = plan_[loop].shape.inductions[index];
  const Value first = Known(source_.operand(loop, index));
  const Value moved =
      b_.Binary(Op::kMul, b_.Convert(b_.TypeOf(first), trip), Known(induction.step));
  return b_.Binary(induction.op, first, moved);
}

void ReverseSweep::Loop(InstId old) {
  const LoopPlan& plan = plan_[old];
  const std::span<const InstId> params = ParamsOf(old);
  // For each active parameter, a variable with its adjoint in the trip after the current one.
  Values carried(params.size());
  for (size_t i = 0; i < params.size(); ++i) {
    const Value initial = Known(source_.operand(old, i));
    if (plan.trips == Trips::kInOrder) b_.Store(tape_.At(Item::kValue, params[i]), initial);
    if (plan.marks != 0) b_.Store(b_.ElementPtr(tape_.At(Item::kMark, params[i]), U32(0)), initial);
    if (!primal_.activity.IsActive(params[i])) continue;
    carried[i] = b_.Var(source_[params[i]].type);
    b_.Store(carried[i], b_.module().Zero(source_[params[i]].type));
  }
  for (size_t i = 0; plan.shape.test && i < source_.results(old).size(); ++i) {
    const Value result = source_.operand(plan.shape.exit, i);
    const Value adjoint = arriving_[source_.results(old)[i]];
    if (!primal_.positions.IsInside(result, old)) {
      adjoints_.Add(result, adjoint);
    } else if (primal_.activity.IsActive(result)) {
      adjoints_.AddAt(carried[primal_.positions.of(result.inst()) - primal_.positions.of(old) - 1],
                      adjoint);
    }
  }
  const Value count = CountTrips(old);
  const Value has_marks = plan.marks != 0 ? b_.Var(ir::kBool) : Value();
  if (has_marks) b_.Store(has_marks, b_.module().Bool(false));

  // Lanes that ran a trip together must reverse it together, so they count down from the longest.
  const bool aligns =
      count.is_inst() && plan.trips != Trips::kInOrder && ReversesWithWaves(context_, primal_, old);
  const Value total = aligns ? b_.Emit(Op::kWaveReduce, ir::kU32, {count},
                                       static_cast<uint32_t>(ir::Reduction::kMax))
                             : count;

  const InstId loop = b_.Loop(Values{U32(0)}, HintForCopy(source_[old]));
  const Value done = b_.function()[b_.function().blocks(loop)[0]].params[0];
  {
    const ir::InBlock body(b_, loop, 0);
    b_.IfThen(b_.Binary(Op::kLe, total, done), [&] { b_.Exit(loop); });
    const Value trip = plan.trips == Trips::kInOrder
                           ? done
                           : b_.Binary(Op::kSub, b_.Binary(Op::kSub, total, U32(1)), done);
    const auto reverse_trip = [&] {
      if (plan.trips == Trips::kWindow) RefillWindow(old, trip, count, has_marks);
      const Value skipped = aligns ? b_.Binary(Op::kSub, total, count) : U32(0);
      Trip(old, trip, b_.Binary(Op::kEq, done, skipped), carried);
    };
    if (aligns) {
      b_.IfThen(b_.Binary(Op::kLt, trip, count), reverse_trip);
    } else {
      reverse_trip();
    }
    b_.set_loc(source_[old].loc);
    b_.Continue(loop);
  }
  {
    const ir::InBlock continuing(b_, loop, 1);
    b_.Repeat(loop, b_.module().Bool(true), Values{b_.Binary(Op::kAdd, done, U32(1))});
  }
  for (size_t i = 0; i < params.size(); ++i) {
    if (carried[i]) adjoints_.Add(source_.operand(old, i), b_.Load(carried[i]));
  }
}

// On entering a window from above, runs the loop again up to `trip`: from the nearest mark, once
// the first such run has left them.
[[gnu::noinline]] void ReverseSweep::RefillWindow(InstId loop, Value trip, Value count,
                                                  Value has_marks) {
  const LoopPlan& plan = plan_[loop];
  const Value offset = b_.Binary(Op::kRem, trip, U32(plan.length));
  const Value is_top = b_.Binary(Op::kEq, offset, U32(plan.length - 1));
  const Value is_last = b_.Binary(Op::kEq, b_.Binary(Op::kAdd, trip, U32(1)), count);
  const Value is_due = plan.starts_stored ? b_.Binary(Op::kAnd, is_top, b_.Unary(Op::kNot, is_last))
                                          : b_.Binary(Op::kOr, is_top, is_last);
  b_.IfThen(is_due, [&] {
    Values params = KnownOperands(loop);
    if (!has_marks) return sweep_.RerunTrips(loop, params, U32(0), trip, {});
    const Value stride = b_.Binary(Op::kAdd, b_.Binary(Op::kDiv, count, U32(plan.marks)), U32(1));
    const Value mark = b_.Select(
        b_.Load(has_marks), b_.Binary(Op::kDiv, b_.Binary(Op::kSub, trip, offset), stride), U32(0));
    const Value first = b_.Binary(Op::kMul, mark, stride);
    for (size_t i = 0; i < params.size(); ++i) {
      params[i] = plan.shape.inductions[i].step
                      ? InductionAt(loop, i, first)
                      : b_.Load(b_.ElementPtr(tape_.At(Item::kMark, ParamsOf(loop)[i]), mark));
    }
    sweep_.RerunTrips(loop, params, first, trip, stride);
    b_.Store(has_marks, b_.module().Bool(true));
  });
}

void ReverseSweep::Trip(InstId loop, Value trip, Value is_last, std::span<const Value> carried) {
  const LoopPlan& plan = plan_[loop];
  const std::span<const InstId> params = ParamsOf(loop);
  tape_.SetTrip(loop,
                plan.trips == Trips::kWindow ? b_.Binary(Op::kRem, trip, U32(plan.length)) : trip);
  is_last_trip_[loop] = is_last;
  for (size_t i = 0; i < params.size(); ++i) {
    known_[params[i]] = plan.shape.inductions[i].step ? InductionAt(loop, i, trip)
                                                      : b_.Load(tape_.At(Item::kValue, params[i]));
    adjoints_.Open(params[i]);
    arriving_[params[i]] = carried[i] ? b_.Load(carried[i]) : Value();
  }
  if (plan.reruns_body) {
    tape_.OpenFrame(loop);
    sweep_.RerunBody(loop);
  }

  for (const InstId param : ParamsOf(loop, 1)) adjoints_.Open(param);
  const auto reverse_continuing = [&] {
    RestoreAll(ParamsOf(loop, 1));
    Instructions(source_[source_.blocks(loop)[1]].insts);
  };
  const InstId repeat = source_[source_.blocks(loop)[1]].terminator();
  if (plan_.RecordsContinuing(loop)) {
    b_.IfThen(b_.Load(tape_.At(Item::kContinued, loop)), reverse_continuing);
  } else if (!plan.shape.test && b_.module().AsInteger(source_.operand(repeat, 0)) == 1) {
    b_.IfThen(b_.Unary(Op::kNot, is_last), reverse_continuing);
  } else {
    reverse_continuing();
  }
  for (const InstId param : ParamsOf(loop, 1)) arriving_[param] = adjoints_.Take(param);
  Instructions(source_[source_.blocks(loop)[0]].insts);

  for (size_t i = 0; i < params.size(); ++i) {
    if (carried[i]) b_.Store(carried[i], adjoints_.TakeOrZero(params[i]));
  }
  if (plan.reruns_body) tape_.CloseFrame(loop);
}

}  // namespace argot::passes::autodiff
