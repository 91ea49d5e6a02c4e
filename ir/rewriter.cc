#include "ir/rewriter.h"

#include <algorithm>

#include "support/work_counter.h"

namespace argot::ir {

void Rewriter::RewriteFunction() {
  Function& function = builder_.function();
  function.result = MapType(function.result);
  CopyParams(source_.body, function.body);
  RewriteInstructions(source_.body);
}

void Rewriter::RewriteInstructions(BlockId block) {
  CountWork<"instructions rewritten">(source_[block].insts.size());
  for (const InstId old : source_[block].insts) {
    if (builder_.is_terminated()) return;
    // Built-in code has no locations, and so takes that of the call that it replaces.
    if (source_[old].loc) builder_.set_loc(source_[old].loc);
    if (const Value value = Rewrite(old)) Bind(old, value);
  }
}

Values Rewriter::MapOperands(InstId old) {
  const std::span<const Value> given = source_.operands(old);
  Values operands(given.size());
  std::ranges::transform(given, operands.data(), [this](Value operand) { return Map(operand); });
  return operands;
}

Value Rewriter::Copy(InstId old) {
  const Inst& inst = source_[old];
  if (IsConstruct(inst.op)) return CopyConstruct(old);
  const bool has_target = Info(inst.op).immediate == Immediate::kConstruct;
  const uint32_t imm = has_target ? Map(inst.target()).inst().index : inst.imm;
  return builder_.Emit(inst.op, MapType(inst.type), MapOperands(old), imm);
}

InstId Rewriter::CopyConstruct(InstId old) {
  Function& function = builder_.function();
  const InstId construct =
      builder_.Append(source_[old].op, kVoid, MapOperands(old), source_[old].imm);
  Bind(old, construct);
  for (const InstId result : source_.results(old)) {
    Bind(result, function.AddResult(construct, MapType(source_[result].type)));
  }
  for (const BlockId from : source_.blocks(old)) {
    const BlockId to = function.AddBlockTo(construct);
    if (!source_[from].cases.empty()) function[to].cases = source_[from].cases;
    CopyParams(from, to);
  }
  for (uint32_t i = 0; i < source_.blocks(old).size(); ++i) {
    const InBlock inside(builder_, construct, i);
    RewriteInstructions(source_.blocks(old)[i]);
  }
  return construct;
}

void Rewriter::CopyParams(BlockId from, BlockId to) {
  for (const InstId param : source_[from].params) {
    Bind(param, builder_.function().AddParam(to, MapType(source_[param].type)));
  }
}

}  // namespace argot::ir
