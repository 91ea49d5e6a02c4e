#include "passes/construct_closer.h"

#include <algorithm>
#include <array>

#include "support/work_counter.h"

namespace argot::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using ir::Value;
using ir::Values;

// The work that an `if` may do for nothing once both sides always run, selects included.
constexpr uint32_t kSelectBudget = 6;
// Longer runs of early exits stay flat, since nesting them would make the function deep.
constexpr size_t kMaxNestedExits = 8;
constexpr uint64_t kMaxSplitBytes = 256;

uint32_t SpeculationCost(Op op) {
  switch (op) {
    case Op::kExit:
      return 0;
    case Op::kConstruct:
    case Op::kExtract:
    case Op::kInsert:
      return 1;
    case Op::kDiv:
    case Op::kRem:
    case Op::kSqrt:
      return kSelectBudget + 1;
    default:
      return ir::IsElementwise(op) && op < Op::kRsqrt ? 1 : kSelectBudget + 1;
  }
}

// Makes the results of a construct, or the parameters of its continuing block, from what the jumps
// there pass, and leaves the jumps passing only what needs merging.
class Merger {
 public:
  // The builder is where the merged values are first visible.
  Merger(ir::Builder& builder, InstId construct, bool makes_params)
      : builder_(builder),
        function_(builder.function()),
        construct_(construct),
        makes_params_(makes_params),
        last_visible_(construct) {
    const std::vector<InstId>& params = function_[function_.blocks(construct)[0]].params;
    if (makes_params && !params.empty()) last_visible_ = params.back();
  }

  Values Run(std::span<const InstId> jumps, std::span<const ir::TypeId> types) {
    CountWork<"values merged">(jumps.size() * types.size());
    Values merged;
    Values inputs(jumps.size());
    for (uint32_t i = 0; i < types.size(); ++i) {
      for (size_t j = 0; j < jumps.size(); ++j) inputs[j] = function_.operand(jumps[j], i);
      merged.push_back(jumps.empty() ? builder_.module().Zero(types[i]) : Merge(inputs, types[i]));
    }
    for (size_t j = 0; j < jumps.size() && !types.empty(); ++j) {
      Values passed;
      for (size_t at = j; at < kept_.size(); at += jumps.size()) passed.push_back(kept_[at]);
      function_.SetOperands(jumps[j], passed);
    }
    return merged;
  }

 private:
  Value Merge(const Values& inputs, ir::TypeId type) {
    const Value first = inputs[0];
    if ((!first.is_inst() || first.inst() <= last_visible_) &&
        std::ranges::all_of(inputs, [&](Value input) { return input == first; })) {
      return first;
    }
    if (HasKnownParts(inputs, builder_.types()[type])) {
      Values parts(builder_.types().PartCount(type));
      Values column(inputs.size());
      for (uint32_t i = 0; i < parts.size(); ++i) {
        for (size_t j = 0; j < inputs.size(); ++j) column[j] = builder_.Extract(inputs[j], i);
        parts[i] = Merge(column, builder_.types().PartType(type, i));
      }
      return builder_.Construct(type, parts);
    }
    kept_.insert(kept_.end(), inputs.begin(), inputs.end());
    return makes_params_ ? function_.AddParam(builder_.block(), type)
                         : function_.AddResult(construct_, type);
  }

  // Merged part by part, such an aggregate's constant and unused parts cost nothing.
  bool HasKnownParts(const Values& inputs, const ir::Type& type) const {
    return ir::IsAggregate(type.kind) && type.size != 0 && type.size <= kMaxSplitBytes &&
           std::ranges::all_of(inputs, [&](Value input) {
             return input.is_constant() || builder_.IsOp(input, Op::kConstruct);
           });
  }

  ir::Builder& builder_;
  ir::Function& function_;
  const InstId construct_;
  const bool makes_params_;
  InstId last_visible_;
  Values kept_;  // For each new value, an input from each jump.
};

}  // namespace

Values ConstructCloser::MergeContinues(InstId loop, Jumps jumps, Types types) {
  const ir::InBlock continuing(builder_, loop, 1);
  return Merger(builder_, loop, /*makes_params=*/true).Run(jumps, types);
}

Values ConstructCloser::Close(InstId construct, Jumps jumps, Types types) {
  for (const InstId jump : jumps) function_[jump].imm = construct.index;
  if (IsWorthSelecting(construct, jumps, types)) return ToSelects(construct);
  exit_counts_.resize(function_.inst_count());
  exit_counts_[construct] = jumps.size();
  if (jumps.empty()) builder_.Unreachable();
  return Merger(builder_, construct, /*makes_params=*/false).Run(jumps, types);
}

bool ConstructCloser::IsWorthSelecting(InstId branch, Jumps jumps, Types types) const {
  if (function_[branch].op != Op::kIf || jumps.size() != 2) return false;
  uint32_t cost = 0;
  for (const BlockId block : function_.blocks(branch)) {
    if (std::ranges::count(jumps, function_[block].terminator()) == 0) return false;
    for (const InstId id : function_[block].insts) {
      const ir::Inst& inst = function_[id];
      if (speculation_ == Speculation::kNoProducts &&
          (inst.op == Op::kMul || inst.op == Op::kFma) &&
          ir::IsFloat(builder_.types().ScalarKind(inst.type)))
        return false;
      cost += SpeculationCost(inst.op);
      if (cost > kSelectBudget) return false;
    }
  }
  for (uint32_t i = 0; i < types.size(); ++i) {
    if (function_.operand(jumps[0], i) == function_.operand(jumps[1], i)) continue;
    if (!ir::IsScalar(builder_.types().ScalarKind(types[i]))) return false;
    ++cost;
  }
  return cost <= kSelectBudget;
}

Values ConstructCloser::ToSelects(InstId branch) {
  current().pop_back();
  std::array<InstId, 2> exits;
  for (const uint32_t side : {0, 1}) {
    const std::vector<InstId>& insts = function_[function_.blocks(branch)[side]].insts;
    current().insert(current().end(), insts.begin(), insts.end() - 1);
    exits[side] = insts.back();
  }
  builder_.set_loc(function_[branch].loc);
  Values merged;
  for (uint32_t i = 0; i < function_[exits[0]].operand_count; ++i) {
    const Value yes = function_.operand(exits[0], i);
    const Value no = function_.operand(exits[1], i);
    if (yes == no) {
      merged.push_back(yes);
      continue;
    }
    const ir::TypeId type = builder_.TypeOf(yes);
    Value condition = function_.operand(branch, 0);
    if (const uint32_t count = builder_.types().Components(type); count > 1) {
      condition = values_.Emit(
          {Op::kConstruct, builder_.types().Vector(ir::kBool, count), Values(count, condition)},
          ir::kPure);
    }
    merged.push_back(values_.Emit({Op::kSelect, type, {condition, yes, no}}, ir::kPure));
  }
  return merged;
}

bool ConstructCloser::IsStraight(Jumps jumps) const {
  return jumps.empty() || jumps[0] == current().back();
}

// A guard is an `if` that is left only through a side that does nothing.
BlockId ConstructCloser::EmptySideOfGuard(InstId id) const {
  if (function_[id].op != Op::kIf || exit_counts_[id] != 1) return {};
  for (const BlockId block : function_.blocks(id)) {
    const ir::Inst& first = function_[function_[block].insts[0]];
    if (first.op == Op::kExit && first.target() == id && first.operand_count == 0) return block;
  }
  return {};
}

void ConstructCloser::MoveTail(size_t start, BlockId to) {
  CountWork<"instructions moved">(current().size() - start);
  function_[to].insts.assign(current().begin() + static_cast<ptrdiff_t>(start), current().end());
  current().resize(start);
}

Values ConstructCloser::CloseScope(InstId scope, size_t start, Jumps jumps, Types types) {
  if (std::optional<Values> merged = CloseWithoutScope(jumps, types)) return *merged;
  MoveTail(start, function_.AddBlockTo(scope));
  current().push_back(scope);
  return Close(scope, jumps, types);
}

std::optional<Values> ConstructCloser::CloseWithoutScope(Jumps jumps, Types types) {
  if (jumps.empty()) return Values();
  if (IsStraight(jumps)) {
    current().pop_back();
    const std::span<const Value> passed = function_.operands(jumps[0]);
    return Values(passed.begin(), passed.end());
  }

  // All the jumps are in or after the construct that holds the first.
  const size_t after = std::ranges::lower_bound(current(), jumps[0]) - current().begin();
  const InstId holder = current()[after - 1];
  if (exit_counts_[holder] == 0 && function_[holder].op != Op::kLoop) {
    current().resize(after);
    return Close(holder, jumps, types);
  }

  // What follows a guard can be its other side, which makes the jumps exits from the guard.
  const BlockId side = EmptySideOfGuard(holder);
  if (!side || jumps.size() > kMaxNestedExits) return std::nullopt;
  const Jumps later(std::ranges::lower_bound(jumps, current()[after]), jumps.end());
  absl::InlinedVector<InstId, kMaxNestedExits> exits(jumps.begin(), jumps.end());
  MoveTail(after, side);
  {
    const ir::InBlock inside(builder_, side);
    const size_t mark = values_.Mark();
    const std::optional<Values> passed = CloseWithoutScope(later, types);
    values_.Restore(mark);
    if (passed && !later.empty()) {
      exits.resize(jumps.size() - later.size());
      exits.push_back(builder_.Append(Op::kExit, ir::kVoid, *passed));
    }
  }
  return Close(holder, exits, types);
}

}  // namespace argot::passes
