#include "passes/simplifier.h"

#include <algorithm>
#include <utility>

#include "passes/invariant_params.h"

// Functions marked noinline would otherwise swell the frames of the recursion over blocks.
namespace argot::passes {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using ir::Value;
using ir::Values;

Simplifier::Simplifier(const ir::Function& source, ir::Builder& builder, const Effects& effects,
                       Speculation speculation)
    : Rewriter(source, builder),
      effects_(effects),
      structure_(source),
      values_(builder, source.inst_count()),
      closer_(builder, values_, speculation),
      routes_(source.inst_count()) {}

Value Simplifier::Rewrite(InstId old) {
  ++steps_;
  switch (source()[old].op) {
    case Op::kIf:
      RewriteIf(old);
      return {};
    case Op::kSwitch:
      RewriteSwitch(old);
      return {};
    case Op::kLoop:
      if (!ReplaceLoop(old)) RewriteLoop(old);
      return {};
    case Op::kScope:
      RewriteAsScope(old, source().blocks(old)[0]);
      return {};
    case Op::kRepeat:
      return {};  // Whoever rewrites the loop reads it.
    default:
      return RewriteSimple(old);
  }
}

[[gnu::noinline]] Value Simplifier::RewriteSimple(InstId old) {
  const ir::Inst& inst = source()[old];
  if (inst.op != Op::kExit && inst.op != Op::kContinue) {
    if (inst.type == ir::kBool && (inst.op == Op::kAnd || inst.op == Op::kOr)) {
      for (const Value term : source().operands(old)) {
        if (term.is_inst() && Map(term).is_constant()) skipped_reach_ = 0;
      }
    }
    return values_.Emit({inst.op, inst.type, MapOperands(old), inst.imm},
                        effects_.Of(source(), old));
  }
  const Routes& routes = routes_[inst.target()];
  Target& target = targets_[inst.op == Op::kExit ? routes.exit : routes.next];
  target.jumps.push_back(
      builder().Append(target.jump_op, ir::kVoid, MapOperands(old), target.construct.index));
  return {};
}

[[gnu::noinline]] uint32_t Simplifier::Open(InstId construct, Op jump_op) {
  const size_t start = builder().function()[builder().block()].insts.size();
  targets_.push_back({construct, jump_op, start, values_.Mark()});
  return targets_.size() - 1;
}

uint32_t Simplifier::OpenScope() {
  return Open(builder().function().AddInst(Op::kScope, ir::kVoid, {}, 0, builder().loc()));
}

absl::InlinedVector<ir::TypeId, 4> Simplifier::TypesOf(std::span<const InstId> old_values) const {
  absl::InlinedVector<ir::TypeId, 4> types;
  for (const InstId id : old_values) types.push_back(source()[id].type);
  return types;
}

void Simplifier::BindAll(std::span<const InstId> old_values, std::span<const Value> values) {
  for (size_t i = 0; i < values.size(); ++i) Bind(old_values[i], values[i]);
}

[[gnu::noinline]] void Simplifier::Close(std::span<const InstId> old_values) {
  const Target& target = targets_.back();
  values_.Restore(target.mark);
  BindAll(old_values, closer_.Close(target.construct, target.jumps, TypesOf(old_values)));
  targets_.pop_back();
}

[[gnu::noinline]] void Simplifier::CloseScope(std::span<const InstId> old_values) {
  const Target& target = targets_.back();
  if (!closer_.IsStraight(target.jumps)) values_.Restore(target.mark);
  BindAll(old_values,
          closer_.CloseScope(target.construct, target.start, target.jumps, TypesOf(old_values)));
  targets_.pop_back();
}

void Simplifier::RewriteAsScope(InstId old, BlockId chosen) {
  for (const BlockId block : source().blocks(old)) {
    if (block != chosen) skipped_reach_ = std::min(skipped_reach_, structure_.Reach(block));
  }
  const std::span<const InstId> results = source().results(old);
  if (source()[old].op == Op::kIf && results.size() == 1 &&
      source()[results[0]].type == ir::kBool) {
    skipped_reach_ = 0;
  }
  routes_[old].exit = OpenScope();
  RewriteInstructions(chosen);
  CloseScope(source().results(old));
}

// Forgets what the block learned, along with any assumption made for it.
void Simplifier::RewriteInto(BlockId from, BlockId to) {
  const ir::InBlock inside(builder(), to);
  RewriteInstructions(from);
  values_.Restore(targets_.back().mark);
}

[[gnu::noinline]] Value Simplifier::ConditionOf(InstId old, std::array<BlockId, 2>& sides) {
  sides = {source().blocks(old)[0], source().blocks(old)[1]};
  Value condition = MapOperand(old, 0);
  if (builder().IsOp(condition, Op::kNot)) {
    condition = builder().function().operand(condition.inst(), 0);
    std::swap(sides[0], sides[1]);
  }
  return values_.Known(condition);
}

void Simplifier::RewriteIf(InstId old) {
  std::array<BlockId, 2> sides;
  const Value condition = ConditionOf(old, sides);
  if (condition.is_constant()) {
    return RewriteAsScope(old, sides[module().constants[condition.constant()].is_zero() ? 1 : 0]);
  }
  const InstId branch = builder().If(condition);
  routes_[old].exit = Open(branch);
  const uint32_t first =
      structure_.FallsThrough(sides[0]) && !structure_.FallsThrough(sides[1]) ? 1 : 0;
  const uint32_t second = 1 - first;
  values_.Assume(condition, first == 0);
  RewriteInto(sides[first], builder().function().blocks(branch)[first]);

  // If one side never comes back, the other can follow the `if`, where its values are visible.
  if (targets_.back().jumps.empty() && structure_.FallsThrough(sides[second])) {
    EndGuard(second);
    values_.Assume(condition, second == 0);
    routes_[old].exit = OpenScope();
    RewriteInstructions(sides[second]);
    return CloseScope(source().results(old));
  }
  values_.Assume(condition, second == 0);
  RewriteInto(sides[second], builder().function().blocks(branch)[second]);
  Close(source().results(old));
}

[[gnu::noinline]] void Simplifier::EndGuard(uint32_t empty_side) {
  Target& target = targets_.back();
  {
    const ir::InBlock inside(builder(), target.construct, empty_side);
    target.jumps.push_back(builder().Append(Op::kExit, ir::kVoid, {}));
  }
  Close({});
}

[[gnu::noinline]] void Simplifier::RewriteSwitch(InstId old) {
  const std::span<const BlockId> blocks = source().blocks(old);
  const Value selector = MapOperand(old, 0);
  if (selector.is_constant() || blocks.size() == 1) {
    const auto lists_it = [&](BlockId block) {
      return std::ranges::count(source()[block].cases, selector.constant()) != 0;
    };
    return RewriteAsScope(old, *std::find_if(blocks.begin(), blocks.end() - 1, lists_it));
  }
  const InstId construct = builder().Switch(selector);
  routes_[old].exit = Open(construct);
  for (const BlockId from : blocks) {
    const BlockId to = builder().function().AddBlockTo(construct);
    builder().function()[to].cases = source()[from].cases;
    RewriteInto(from, to);
  }
  Close(source().results(old));
}

// A loop that can't go round is a scope.
bool Simplifier::ReplaceLoop(InstId old) {
  const InstId repeat = source()[source().blocks(old)[1]].terminator();
  if (module().AsInteger(source().operand(repeat, 0)) != 0 &&
      structure_.HasJump(old, Op::kContinue)) {
    return false;
  }
  BeginFlatLoop(old);
  EmitIteration(old);
  EndFlatLoop(old);
  return true;
}

[[gnu::noinline]] void Simplifier::RewriteLoop(InstId old) {
  const InstId loop = BeginLoop(old);
  RewriteInto(source().blocks(old)[0], builder().function().blocks(loop)[0]);
  BeginContinuing(old);
  RewriteInto(source().blocks(old)[1], builder().function().blocks(loop)[1]);
  EndLoop(old);
}

[[gnu::noinline]] InstId Simplifier::BeginLoop(InstId old) {
  if (!is_invariant_) is_invariant_ = FindInvariantParams(source(), structure_);
  const std::vector<InstId>& params = source()[source().blocks(old)[0]].params;
  Values initial;
  for (uint32_t i = 0; i < params.size(); ++i) {
    if (!(*is_invariant_)[params[i]]) initial.push_back(MapOperand(old, i));
  }
  builder().set_loc(source()[old].loc);
  const InstId loop = builder().Loop(initial, static_cast<ir::Unroll>(source()[old].imm));
  auto kept = builder().function()[builder().function().blocks(loop)[0]].params.begin();
  for (uint32_t i = 0; i < params.size(); ++i) {
    Bind(params[i], (*is_invariant_)[params[i]] ? MapOperand(old, i) : Value(*kept++));
  }
  routes_[old].exit = Open(loop);
  routes_[old].next = Open(loop, Op::kContinue);
  values_.ForgetMemory();
  return loop;
}

[[gnu::noinline]] void Simplifier::BeginContinuing(InstId old) {
  const std::vector<InstId>& params = source()[source().blocks(old)[1]].params;
  const Target& target = targets_.back();
  BindAll(params, closer_.MergeContinues(target.construct, target.jumps, TypesOf(params)));
  targets_.pop_back();
}

[[gnu::noinline]] void Simplifier::EndLoop(InstId old) {
  ir::Function& function = builder().function();
  const InstId loop = targets_.back().construct;
  const BlockId continuing = function.blocks(loop)[1];
  const InstId old_repeat = source()[source().blocks(old)[1]].terminator();
  const std::vector<InstId>& params = source()[source().blocks(old)[0]].params;

  Values operands = {module().Bool(true)};
  InstId repeat;
  {
    const ir::InBlock inside(builder(), continuing);
    if (builder().is_terminated()) {
      // It turned out to be unreachable, but must end in `repeat` all the same.
      function[continuing].insts.pop_back();
      const std::vector<InstId>& kept = function[function.blocks(loop)[0]].params;
      operands.insert(operands.end(), kept.begin(), kept.end());
      repeat = builder().Append(Op::kRepeat, ir::kVoid, {}, loop.index);
    } else {
      const Values all = MapOperands(old_repeat);
      operands[0] = all[0];
      for (uint32_t i = 0; i < params.size(); ++i) {
        if (!(*is_invariant_)[params[i]]) operands.push_back(all[1 + i]);
      }
      repeat = builder().Append(Op::kRepeat, ir::kVoid, std::span(all).subspan(1 + params.size()),
                                loop.index);
    }
  }

  // Until its other operands are put in front, `repeat` passes the results as an exit does.
  const bool can_end = module().AsInteger(operands[0]) != 1;
  if (can_end) targets_.back().jumps.push_back(repeat);
  Close(source().results(old));
  const std::span<const InstId> results = function.results(loop);
  for (uint32_t i = 0; i < results.size(); ++i) {
    operands.push_back(can_end ? function.operand(repeat, i)
                               : module().Zero(function[results[i]].type));
  }
  function.SetOperands(repeat, operands);
}

[[gnu::noinline]] void Simplifier::BeginFlatLoop(InstId old) {
  BindAll(source()[source().blocks(old)[0]].params, MapOperands(old));
  routes_[old].exit = OpenScope();
}

Simplifier::Iteration Simplifier::EmitIteration(InstId old) {
  const std::span<const BlockId> blocks = source().blocks(old);
  const uint32_t outer_reach = std::exchange(skipped_reach_, UINT32_MAX);
  routes_[old].next = OpenScope();
  RewriteInstructions(blocks[0]);
  CloseScope(source()[blocks[1]].params);
  RewriteInstructions(blocks[1]);
  const bool skipped_a_way_out = skipped_reach_ <= structure_.ExitRank(old);
  skipped_reach_ = std::min(skipped_reach_, outer_reach);
  return EndIteration(old, skipped_a_way_out);
}

[[gnu::noinline]] Simplifier::Iteration Simplifier::EndIteration(InstId old,
                                                                 bool skipped_a_way_out) {
  if (builder().is_terminated()) return Iteration::kEnded;
  const InstId repeat = source()[source().blocks(old)[1]].terminator();
  const std::vector<InstId>& params = source()[source().blocks(old)[0]].params;
  const Values operands = MapOperands(repeat);
  const Value again = operands[0];
  const auto leave = [&] {
    Target& target = targets_.back();
    target.jumps.push_back(builder().Append(Op::kExit, ir::kVoid,
                                            std::span(operands).subspan(1 + params.size()),
                                            target.construct.index));
  };
  if (module().AsInteger(again) == 0) {
    leave();
    return Iteration::kEnded;
  }
  if (!again.is_constant()) {
    const InstId guard = builder().If(again);
    {
      const ir::InBlock inside(builder(), guard, 1);
      leave();
    }
    Open(guard);
    EndGuard(0);
  }
  BindAll(params, std::span(operands).subspan(1, params.size()));
  const bool folded_the_test = again.is_constant() && !source().operand(repeat, 0).is_constant();
  return skipped_a_way_out || folded_the_test ? Iteration::kDecided : Iteration::kUndecided;
}

void Simplifier::Abandon() {
  const Target& abandoned = targets_.back();
  const InstId first = abandoned.construct;
  builder().function()[builder().block()].insts.resize(abandoned.start);
  values_.Restore(abandoned.mark);
  targets_.pop_back();
  for (Target& target : targets_) {
    while (!target.jumps.empty() && target.jumps.back() > first) target.jumps.pop_back();
  }
}

}  // namespace argot::passes
