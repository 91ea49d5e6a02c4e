#include "backends/cpu/codegen/look_ahead.h"

#include <algorithm>
#include <utility>

namespace argot::cpu {
namespace {

using ir::Op;
using llvm::Value;

constexpr uint64_t kLeadBytes = 1024;
constexpr uint64_t kLeadIndices = 24;
constexpr int kMaxDepth = 8;

}  // namespace

LookAhead::LookAhead(const ir::Module& module, const ir::Function& function, WaveBuilder& b)
    : function_(function), b_(b) {
  const auto is = [&](ir::Value value, Op op) {
    return value.is_inst() && function[value.inst()].op == op;
  };
  ir::Walk(function, [&](ir::InstId id) {
    if (function[id].op != Op::kLoop) return;
    const std::vector<ir::InstId>& carried = function[function.blocks(id)[0]].params;
    const ir::InstId repeat = function[function.blocks(id)[1]].terminator();
    for (uint32_t i = 0; i < carried.size() && function[repeat].op == Op::kRepeat; ++i) {
      const ir::Value next = function.operand(repeat, 1 + i);
      if (!is(next, Op::kAdd)) continue;
      ir::Value own = function.operand(next.inst(), 0), step = function.operand(next.inst(), 1);
      if (own != carried[i]) std::swap(own, step);
      const int64_t size = is(step, Op::kLaneCount) ? 1 : module.AsInteger(step).value_or(0);
      if (own == carried[i] && size > 0 && size <= b.lanes()) counters_.insert(carried[i]);
    }
  });
}

bool LookAhead::Advances(ir::Value index, int depth) const {
  if (!index.is_inst() || depth == kMaxDepth) return false;
  if (counters_.contains(index.inst())) return true;
  const Op op = function_[index.inst()].op;
  return (op == Op::kAdd || op == Op::kConvert) &&
         std::ranges::any_of(function_.operands(index.inst()),
                             [&](ir::Value part) { return Advances(part, depth + 1); });
}

Value* LookAhead::Later(Value* value, int depth) {
  if (const auto found = indices_.find(value); found != indices_.end()) {
    Walked ahead = found->second;
    Index& index = ahead.pointer.indices[0];
    index.value = Lanes::Uniform(
        b_.CreateAdd(b_.CreateZExt(index.value.first, b_.getInt64Ty()), b_.getInt64(kLeadIndices)));
    index.policy = Index::kChecked;
    return EmitLoad(b_, ahead.pointer, {&ahead.leaf, 1}, b_.AllOn()).parts[0].first;
  }
  auto* inst = llvm::dyn_cast<llvm::Instruction>(value);
  if (inst == nullptr || depth == kMaxDepth || inst->isIntDivRem() ||
      !llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::GetElementPtrInst>(inst)) {
    return nullptr;
  }
  for (const llvm::Use& operand : inst->operands()) {
    Value* later = Later(operand, depth + 1);
    if (later == nullptr) continue;
    llvm::Instruction* copy = inst->clone();
    copy->setOperand(operand.getOperandNo(), later);
    copy->dropPoisonGeneratingFlags();
    return b_.Insert(copy);
  }
  return nullptr;
}

void LookAhead::AfterScalarAccess(const Pointer& pointer) {
  if (indices_.empty() || pointer.space != ir::AddressSpace::kStorage) return;
  if (Value* later = Later(UniformAddress(b_, pointer).pointer, 0)) b_.Prefetch(later);
}

void LookAhead::AfterLoad(ir::InstId load, const Pointer& pointer, std::span<const Leaf> leaves,
                          const Loaded& loaded) {
  if (counters_.empty() || pointer.space != ir::AddressSpace::kStorage) return;
  const ir::Value element = function_.operand(load, 0);
  const bool walks = element.is_inst() && function_[element.inst()].op == Op::kBufferElement &&
                     Advances(function_.operand(element.inst(), 1), 0);
  if (loaded.span_start == nullptr) {
    if (!walks && loaded.access == Access::kScalar) AfterScalarAccess(pointer);
    if (walks && loaded.access == Access::kScalar && leaves.size() == 1 &&
        ir::IsInteger(leaves[0].kind))
      indices_.try_emplace(loaded.parts[0].first, Walked{pointer, leaves[0]});
    return;
  }
  Value* start = Later(loaded.span_start, 0);
  if (start == nullptr && walks)
    start = b_.CreatePtrAdd(loaded.span_start, b_.getInt64(kLeadBytes));
  for (uint64_t offset = 0; start != nullptr && offset < loaded.span_bytes; offset += kLineBytes)
    b_.Prefetch(b_.CreatePtrAdd(start, b_.getInt64(offset)));
}

}  // namespace argot::cpu
