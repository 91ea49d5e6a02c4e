#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "ir/opcode.h"
#include "ir/types.h"
#include "ir/value.h"
#include "support/id.h"
#include "support/source_loc.h"
#include "support/work_counter.h"

namespace argot::ir {

using Values = absl::InlinedVector<Value, 4>;

struct Inst {
  InstId target() const { return InstId(imm); }          // Of exit, continue, repeat.
  FunctionId callee() const { return FunctionId(imm); }  // Of call.

  Op op;
  TypeId type;  // Void for a construct: its results carry the types.
  uint32_t imm = 0;
  SourceLoc loc = {};

  // Where Function keeps the rest.
  uint32_t first_operand = 0;
  uint32_t operand_count = 0;
  uint32_t construct = 0;  // From 1.
};

// A value is visible to what follows it in its block, nested blocks included.
struct Block {
  InstId terminator() const { return insts.back(); }

  std::vector<InstId> params;
  std::vector<InstId> insts;
  std::vector<ConstantId> cases;  // In a switch.
};

enum class Inlining : uint8_t { kDefault, kAlways, kNever };

// Instructions and blocks live in flat stores; only those reachable from `body` are part of the
// program. Adding to a function invalidates the references and spans that it gave out.
class Function {
 public:
  Function() : body(AddBlock()) {}

  const Inst& operator[](InstId id) const { return insts_[id]; }
  Inst& operator[](InstId id) { return insts_[id]; }
  const Block& operator[](BlockId id) const { return blocks_[id]; }
  Block& operator[](BlockId id) { return blocks_[id]; }
  // Sizes for side tables.
  size_t inst_count() const { return insts_.size(); }
  size_t block_count() const { return blocks_.size(); }

  std::span<const Value> operands(InstId id) const {
    return {operands_.data() + insts_[id].first_operand, insts_[id].operand_count};
  }
  std::span<Value> operands(InstId id) {
    return {operands_.data() + insts_[id].first_operand, insts_[id].operand_count};
  }
  Value operand(InstId id, uint32_t index) const { return operands(id)[index]; }
  // Both are empty unless `id` is a construct.
  std::span<const BlockId> blocks(InstId id) const {
    const uint32_t construct = insts_[id].construct;
    return construct == 0 ? std::span<const BlockId>() : constructs_[construct - 1].blocks;
  }
  std::span<const InstId> results(InstId id) const {
    const uint32_t construct = insts_[id].construct;
    return construct == 0 ? std::span<const InstId>() : constructs_[construct - 1].results;
  }
  const std::vector<InstId>& params() const { return blocks_[body].params; }

  // The opcodes of all instructions that were ever added, those since dropped included. With these
  // a pass that has nothing to do can tell at once. So never change an instruction's opcode.
  const OpSet& ops() const { return ops_; }
  template <typename... Ops>
  bool MayHave(Ops... any) const {
    return (ops_[RowOf(any)] || ...);
  }

  // Makes an instruction that is in no block yet.
  InstId AddInst(Op op, TypeId type, std::span<const Value> operands, uint32_t imm, SourceLoc loc);
  // Makes one at the end of `block`.
  InstId AddInstTo(BlockId block, Op op, TypeId type, std::span<const Value> operands, uint32_t imm,
                   SourceLoc loc);
  void SetOperands(InstId id, std::span<const Value> operands);
  BlockId AddBlock() { return blocks_.Add({}); }
  BlockId AddBlockTo(InstId construct);
  InstId AddParam(BlockId block, TypeId type);
  InstId AddResult(InstId construct, TypeId type);
  std::vector<BlockId>& mutable_blocks(InstId construct);
  std::vector<InstId>& mutable_results(InstId construct);

  // A function with this one's name, result type and attributes, and no parameters or code.
  Function EmptyCopy() const;
  // Makes room for about this many instructions in all.
  void Reserve(size_t inst_count);

 private:
  struct Construct {
    std::vector<BlockId> blocks;
    std::vector<InstId> results;
  };

  uint32_t AddOperands(std::span<const Value> operands);

  IdVector<InstId, Inst> insts_;
  IdVector<BlockId, Block> blocks_;
  std::vector<Value> operands_;
  std::vector<Construct> constructs_;
  OpSet ops_;

 public:
  BlockId body;  // Its parameters are the function's.
  std::string name;
  TypeId result = kVoid;
  Inlining inlining = Inlining::kDefault;
  SourceLoc loc;
  // The simplifier has been over it, and need not go again. A rewritten copy starts without this.
  bool is_simplified = false;
};

// Calls `visit(InstId)` for each instruction in and under `block`, a construct before its blocks.
// `visit` may change instructions, but must not add any.
template <typename Visit>
void Walk(const Function& function, BlockId block, Visit&& visit) {
  CountWork<"instructions walked">(function[block].insts.size());
  for (const InstId id : function[block].insts) {
    visit(id);
    for (const BlockId child : function.blocks(id)) Walk(function, child, visit);
  }
}

template <typename Visit>
void Walk(const Function& function, Visit&& visit) {
  Walk(function, function.body, visit);
}

}  // namespace argot::ir
