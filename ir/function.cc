#include "ir/function.h"

#include <algorithm>

#include "support/check.h"

namespace argot::ir {

InstId Function::AddInst(Op op, TypeId type, std::span<const Value> operands, uint32_t imm,
                         SourceLoc loc) {
  const InstId id = insts_.Add({.op = op, .type = type, .imm = imm, .loc = loc});
  if (!operands.empty()) SetOperands(id, operands);
  if (IsConstruct(op)) {
    insts_[id].construct = constructs_.size();
    constructs_.emplace_back();
  }
  return id;
}

void Function::SetOperands(InstId id, std::span<const Value> operands) {
  const Values copy(operands.begin(), operands.end());  // `operands` may point into the store.
  Inst& inst = insts_[id];
  if (copy.size() > inst.operand_count) {
    inst.first_operand = operands_.size();
    operands_.resize(operands_.size() + copy.size());
  }
  inst.operand_count = copy.size();
  std::ranges::copy(copy, operands_.begin() + inst.first_operand);
}

BlockId Function::AddBlockTo(InstId construct) {
  return mutable_blocks(construct).emplace_back(AddBlock());
}

InstId Function::AddParam(BlockId block, TypeId type) {
  return blocks_[block].params.emplace_back(AddInst(Op::kParam, type, {}, 0, {}));
}

InstId Function::AddResult(InstId construct, TypeId type) {
  const InstId result = AddInst(Op::kResult, type, {}, 0, insts_[construct].loc);
  return mutable_results(construct).emplace_back(result);
}

std::vector<BlockId>& Function::mutable_blocks(InstId construct) {
  ARGOT_CHECK(insts_[construct].construct != 0);
  return constructs_[insts_[construct].construct].blocks;
}

std::vector<InstId>& Function::mutable_results(InstId construct) {
  ARGOT_CHECK(insts_[construct].construct != 0);
  return constructs_[insts_[construct].construct].results;
}

Function Function::EmptyCopy() const {
  Function copy;
  copy.name = name;
  copy.result = result;
  copy.inlining = inlining;
  copy.loc = loc;
  // What is built in the copy is usually about as large.
  copy.insts_.reserve(insts_.size());
  copy.blocks_.reserve(blocks_.size());
  copy.operands_.reserve(operands_.size());
  copy.constructs_.reserve(constructs_.size());
  return copy;
}

}  // namespace argot::ir
