#include "passes/autodiff/activity.h"

#include <algorithm>
#include <utility>

#include "absl/strings/substitute.h"
#include "passes/autodiff/chain_rule.h"
#include "passes/structure.h"

namespace argot::passes::autodiff {

using ir::InstId;
using ir::Op;
using ir::Value;

Activity::Activity(Context& context, const ir::Function& function, Mode mode,
                   const std::vector<bool>& varies, bool has_sources)
    : context_(context),
      function_(function),
      mode_(mode),
      has_sources_(has_sources),
      nodes_(function.inst_count()) {
  for (size_t i = 0; i < varies.size(); ++i) {
    if (varies[i] && HoldsFloats(function.params()[i]))
      starts_[kVaried].push_back(function.params()[i]);
  }
  const Structure structure(function);
  const auto merge = [&](InstId merged) {
    structure.ForEachInput(merged, [&](Value input) { Connect(input, merged); });
  };
  ir::Walk(function, [&](InstId id) {
    if (!ir::IsConstruct(function[id].op)) return Observe(id);
    std::ranges::for_each(function.results(id), merge);
    for (const ir::BlockId block : function.blocks(id))
      std::ranges::for_each(function[block].params, merge);
  });
  for (const Direction direction : {kVaried, kNeeded}) {
    for (const Value start : starts_[direction]) Reach(direction, start);
  }
  ir::Walk(function, [&](InstId id) { ReportLoss(id); });
}

std::vector<bool> Activity::ActiveOperands(InstId id) const {
  std::vector<bool> active;
  for (const Value operand : function_.operands(id))
    active.push_back(IsActive(operand) && HoldsFloats(operand));
  return active;
}

bool Activity::HoldsFloats(Value value) const {
  return value.is_inst() && ir::HoldsFloats(context_.module().types, function_[value.inst()].type);
}

void Activity::AddEdge(Direction direction, InstId from, InstId to) {
  edges_.push_back({to, nodes_[from].first_edge[direction]});
  nodes_[from].first_edge[direction] = edges_.size();
}

void Activity::Connect(Value from, InstId to) {
  if (!HoldsFloats(from) || !(HoldsFloats(to) || function_[to].op == Op::kCall)) return;
  AddEdge(kVaried, from.inst(), to);
  AddEdge(kNeeded, to, from.inst());
}

void Activity::Observe(InstId id) {
  const Op op = function_[id].op;
  const std::span<const Value> operands = function_.operands(id);
  switch (op) {
    case Op::kCall:
      return ObserveCall(id);
    case Op::kReturn:
      return starts_[kNeeded].push_back(operands[0]);
    case Op::kLoad:
      if (const InstId variable = RootVariable(function_, operands[0])) Connect(variable, id);
      return;
    case Op::kStore:
      if (const InstId variable = RootVariable(function_, operands[0]))
        Connect(operands[1], variable);
      return;
    case Op::kConstruct:
    case Op::kExtract:
    case Op::kInsert:
    case Op::kExtractAt:
      break;
    default:
      if (!HasSlope(op)) return;
  }
  for (const Value operand : operands) Connect(operand, id);
}

void Activity::ObserveCall(InstId id) {
  const ir::FunctionId callee = function_[id].callee();
  const Kind kind = context_.KindOf(callee, mode_);
  if (kind != Kind::kDifferentiable && kind != Kind::kCustom && kind != Kind::kPasses) return;
  for (uint32_t i = 0; i < function_[id].operand_count; ++i) {
    if (kind != Kind::kCustom || context_.TraitsOf(callee).varies[i])
      Connect(function_.operand(id, i), id);
  }
  const Outline outline = context_.OutlineOf(callee, mode_);
  if (outline.has_source && has_sources_) starts_[kVaried].push_back(id);
  if (outline.has_sink) starts_[kNeeded].push_back(id);
}

void Activity::Reach(Direction direction, Value start) {
  if (!start.is_inst()) return;
  std::vector<InstId> stack = {start.inst()};
  while (!stack.empty()) {
    Node& node = nodes_[stack.back()];
    stack.pop_back();
    if (std::exchange(node.is_reached[direction], true)) continue;
    for (uint32_t edge = node.first_edge[direction]; edge != 0; edge = edges_[edge - 1].next)
      stack.push_back(edges_[edge - 1].to);
  }
}

void Activity::ReportLoss(InstId id) {
  const ir::Inst& inst = function_[id];
  const auto has_derivative = [&](Value operand) {
    return IsVaried(operand) && HoldsFloats(operand);
  };
  if (std::ranges::none_of(function_.operands(id), has_derivative)) return;
  const bool is_needed = nodes_[id].is_reached[kNeeded] && HoldsFloats(id);
  const auto report = [&](bool only_warns, std::string message) {
    context_.Report(only_warns ? Severity::kWarning : Severity::kError, inst.loc,
                    std::move(message));
  };
  if (inst.op == Op::kCall) {
    const Traits& traits = context_.TraitsOf(inst.callee());
    const std::string& name = context_.module()[inst.callee()].name;
    if (traits.kind == Kind::kLoses || (traits.kind == Kind::kOpaque && is_needed)) {
      report(traits.only_warns, absl::Substitute(traits.problem, name));
    } else if (traits.kind == Kind::kOpaque && context_.BehaviorOf(inst.callee()).writes != 0) {
      report(true, absl::Substitute("a derivative is lost in whatever '$0' writes; write 'no_diff' "
                                    "before the call if that is meant",
                                    name));
    }
  } else if (ir::IsAtomic(inst.op) ||
             (inst.op == Op::kStore && !RootVariable(function_, function_.operand(id, 0)))) {
    const ir::AddressSpace space =
        context_.module()
            .types[context_.module().TypeOf(function_, function_.operand(id, 0))]
            .space;
    report(inst.op != Op::kStore,
           absl::Substitute(
               "a derivative is lost, since $0 cannot hold one; write 'detach' around the value "
               "if that is meant",
               space == ir::AddressSpace::kGroup ? "groupshared memory"
               : space == ir::AddressSpace::kPrivate
                   ? "a static variable, or one with a pointer to it,"
                   : "a buffer"));
  } else if (is_needed && (ir::HasFlag(inst.op, ir::kConvergent) || ir::IsTextureOp(inst.op))) {
    report(false, absl::Substitute("a derivative is lost in a $0 operation; write 'no_diff' before "
                                   "it, or give the function a custom derivative",
                                   ir::IsTextureOp(inst.op) ? "texture" : "wave"));
  }
}

}  // namespace argot::passes::autodiff
