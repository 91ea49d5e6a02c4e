#include "backends/cpu/analysis/outputs.h"

#include <vector>

namespace argot::cpu {
namespace {

using ir::Op;

bool Narrows(Op op) {
  return op == Op::kBufferElement || op == Op::kBufferAt || op == Op::kFieldPtr ||
         op == Op::kElementPtr;
}

bool OrdersStores(const ir::Inst& inst) {
  if (ir::IsAtomic(inst.op))
    return static_cast<ir::MemoryOrder>(inst.imm) != ir::MemoryOrder::kRelaxed;
  return (inst.op == Op::kBarrier || inst.op == Op::kFence || inst.op == Op::kWaveBarrier) &&
         (inst.imm & ir::kDeviceMemory) != 0;
}

}  // namespace

ir::GlobalId BufferOf(const ir::Function& function, ir::Value pointer) {
  while (pointer.is_inst() && Narrows(function[pointer.inst()].op))
    pointer = function.operand(pointer.inst(), 0);
  return pointer.is_global() ? pointer.global() : ir::GlobalId();
}

absl::flat_hash_set<ir::GlobalId> FindOutputs(const ir::Module& module,
                                              const ir::EntryPoint& entry) {
  absl::flat_hash_set<ir::GlobalId> stored, otherwise_used;
  absl::flat_hash_set<ir::FunctionId> seen = {entry.function};
  std::vector<ir::FunctionId> work = {entry.function};
  bool orders_stores = false;
  while (!work.empty()) {
    const ir::Function& function = module[work.back()];
    work.pop_back();
    ir::Walk(function, [&](ir::InstId id) {
      const ir::Inst& inst = function[id];
      orders_stores |= OrdersStores(inst);
      if (inst.op == Op::kCall && seen.insert(inst.callee()).second) work.push_back(inst.callee());
      if (Narrows(inst.op) || inst.op == Op::kBufferLength) return;
      const std::span<const ir::Value> operands = function.operands(id);
      for (size_t i = 0; i < operands.size(); ++i) {
        const ir::GlobalId buffer = BufferOf(function, operands[i]);
        if (!buffer) continue;
        orders_stores |= module.globals[buffer].is_coherent;
        (inst.op == Op::kStore && i == 0 ? stored : otherwise_used).insert(buffer);
      }
    });
  }
  absl::erase_if(stored,
                 [&](ir::GlobalId id) { return orders_stores || otherwise_used.contains(id); });
  return stored;
}

}  // namespace argot::cpu
