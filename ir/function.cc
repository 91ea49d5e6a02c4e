#include "ir/function.h"

#include <utility>

#include "support/check.h"

namespace argot::ir {
namespace {

// Most lists are short, and the smallest allocation holds six ids.
template <typename T>
T Push(std::vector<T>& list, T id) {
  if (list.capacity() == 0) list.reserve(6);
  list.push_back(id);
  return id;
}

constexpr size_t kFirstCapacity = 16;

}  // namespace

inline uint32_t Function::AddOperands(std::span<const Value> operands) {
  const size_t first = operands_.size();
  if (operands.size() <= operands_.capacity() - first) [[likely]] {
    for (const Value operand : operands) operands_.push_back(operand);
    return first;
  }
  // `operands` may point into the old store.
  std::vector<Value> larger;
  larger.reserve(2 * first + operands.size() + kFirstCapacity);
  larger.assign(operands_.begin(), operands_.end());
  larger.insert(larger.end(), operands.begin(), operands.end());
  operands_ = std::move(larger);
  return first;
}

InstId Function::AddInst(Op op, TypeId type, std::span<const Value> operands, uint32_t imm,
                         SourceLoc loc) {
  if (insts_.empty()) insts_.reserve(kFirstCapacity);
  ops_[RowOf(op)] = true;
  const bool is_construct = IsConstruct(op);
  if (is_construct) constructs_.emplace_back();
  return insts_.Add({.op = op,
                     .type = type,
                     .imm = imm,
                     .loc = loc,
                     .first_operand = AddOperands(operands),
                     .operand_count = static_cast<uint32_t>(operands.size()),
                     .construct = is_construct ? static_cast<uint32_t>(constructs_.size()) : 0});
}

[[gnu::flatten]] InstId Function::AddInstTo(BlockId block, Op op, TypeId type,
                                            std::span<const Value> operands, uint32_t imm,
                                            SourceLoc loc) {
  return Push(blocks_[block].insts, AddInst(op, type, operands, imm, loc));
}

void Function::SetOperands(InstId id, std::span<const Value> operands) {
  Inst& inst = insts_[id];
  if (operands.size() > inst.operand_count) {
    inst.first_operand = AddOperands(operands);
  } else {
    // In rising order, since `operands` may be a tail of the old ones.
    for (size_t i = 0; i < operands.size(); ++i) operands_[inst.first_operand + i] = operands[i];
  }
  inst.operand_count = operands.size();
}

BlockId Function::AddBlockTo(InstId construct) {
  return Push(mutable_blocks(construct), AddBlock());
}

InstId Function::AddParam(BlockId block, TypeId type) {
  return Push(blocks_[block].params, AddInst(Op::kParam, type, {}, 0, {}));
}

InstId Function::AddResult(InstId construct, TypeId type) {
  const InstId result = AddInst(Op::kResult, type, {}, 0, insts_[construct].loc);
  return Push(mutable_results(construct), result);
}

std::vector<BlockId>& Function::mutable_blocks(InstId construct) {
  ARGOT_CHECK(insts_[construct].construct != 0);
  return constructs_[insts_[construct].construct - 1].blocks;
}

std::vector<InstId>& Function::mutable_results(InstId construct) {
  ARGOT_CHECK(insts_[construct].construct != 0);
  return constructs_[insts_[construct].construct - 1].results;
}

Function Function::EmptyCopy() const {
  Function copy;
  copy.name = name;
  copy.result = result;
  copy.inlining = inlining;
  copy.loc = loc;
  // What is built in the copy is usually about as large, and growing would copy it all again.
  const auto roomy = [](size_t size) { return size + size / 4; };
  copy.insts_.reserve(roomy(insts_.size()) + kFirstCapacity / 2);
  copy.blocks_.reserve(roomy(blocks_.size()));
  copy.operands_.reserve(roomy(operands_.size()) + kFirstCapacity);
  copy.constructs_.reserve(roomy(constructs_.size()));
  return copy;
}

void Function::Reserve(size_t inst_count) {
  insts_.reserve(inst_count);
  operands_.reserve(2 * inst_count);
}

}  // namespace argot::ir
