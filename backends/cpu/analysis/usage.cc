#include "backends/cpu/analysis/usage.h"

#include <algorithm>

namespace argot::cpu {
namespace {

using ir::Op;

constexpr double kGuessedTrips = 256;
constexpr double kMaxWork = 1e9;

bool SeesWaves(Op op) {
  return (op >= Op::kLaneIndex && op <= Op::kWaveCount) ||
         (ir::HasFlag(op, ir::kConvergent) && op != Op::kBarrier && op != Op::kCall);
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  barrier |= other.barrier;
  group_memory |= other.group_memory;
  loops |= other.loops;
  waves |= other.waves;
  position_x |= other.position_x;
  work = std::min(work + other.work, kMaxWork);
  return *this;
}

const Usage& UsageTable::Of(ir::FunctionId function, ir::BlockId block) {
  if (functions_[function].empty()) {
    functions_[function].resize(module_[function].block_count());
    Scan(function, module_[function].body);
  }
  return functions_[function][block];
}

Usage UsageTable::Scan(ir::FunctionId id, ir::BlockId block) {
  const ir::Function& function = module_[id];
  Usage total;
  for (const ir::InstId inst : function[block].insts) {
    const Op op = function[inst].op;
    const bool is_on_x = (op == Op::kLocalId || op == Op::kGroupId) && function[inst].imm == 0;
    Usage usage = {.barrier = op == Op::kBarrier,
                   .loops = op == Op::kLoop,
                   .waves = SeesWaves(op),
                   .position_x = is_on_x || op == Op::kLocalIndex,
                   .work = 1};
    for (const ir::Value operand : function.operands(inst)) {
      if (!operand.is_global()) continue;
      const ir::Type& type = module_.types[module_.globals[operand.global()].type];
      usage.group_memory |= type.space == ir::AddressSpace::kGroup;
    }
    if (op == Op::kCall) usage += Of(function[inst].callee());
    for (const ir::BlockId child : function.blocks(inst)) usage += Scan(id, child);
    if (op == Op::kLoop) usage.work *= kGuessedTrips;
    total += usage;
  }
  return functions_[id][block] = total;
}

}  // namespace argot::cpu
