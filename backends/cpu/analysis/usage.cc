#include "backends/cpu/analysis/usage.h"

#include <algorithm>

namespace argot::cpu {
namespace {

using ir::Op;

constexpr double kGuessedTrips = 256;
constexpr double kMaxWork = 1e9;
// With two registers for each, these take half of AVX-512's.
constexpr uint32_t kFewFloats = 8;

bool SeesWaves(Op op) {
  return (op >= Op::kLaneIndex && op <= Op::kWaveCount) ||
         (ir::HasFlag(op, ir::kConvergent) && op != Op::kBarrier && op != Op::kCall);
}

bool Divides(Op op) {
  return op == Op::kDiv || op == Op::kRem || op == Op::kSqrt ||
         (op >= Op::kRsqrt && op <= Op::kAtanh);
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  barrier |= other.barrier;
  group_memory |= other.group_memory;
  loops |= other.loops;
  divides |= other.divides;
  short_chains |= other.short_chains;
  waves |= other.waves;
  position_x |= other.position_x;
  work = std::min(work + other.work, kMaxWork);
  size = std::min(size + other.size, kMaxWork);
  return *this;
}

const Usage& UsageTable::Of(ir::FunctionId function, ir::BlockId block) {
  if (functions_[function].empty()) {
    functions_[function].resize(module_[function].block_count());
    Scan(function, module_[function].body);
  }
  return functions_[function][block];
}

bool UsageTable::CarriesFewFloats(const ir::Function& function, ir::InstId loop) const {
  uint64_t bytes = 0;
  for (const ir::InstId carried : function[function.blocks(loop)[0]].params) {
    const ir::TypeId type = function[carried].type;
    if (ir::IsFloat(module_.types.ScalarKind(type))) bytes += module_.types[type].size;
  }
  return bytes != 0 && bytes <= kFewFloats * sizeof(float);
}

Usage UsageTable::Scan(ir::FunctionId id, ir::BlockId block) {
  const ir::Function& function = module_[id];
  Usage total;
  for (const ir::InstId inst : function[block].insts) {
    const Op op = function[inst].op;
    const bool is_on_x = (op == Op::kLocalId || op == Op::kGroupId) && function[inst].imm == 0;
    Usage usage = {.barrier = op == Op::kBarrier,
                   .loops = op == Op::kLoop,
                   .divides = Divides(op),
                   .waves = SeesWaves(op),
                   .position_x = is_on_x || op == Op::kLocalIndex,
                   .work = 1,
                   .size = 1};
    for (const ir::Value operand : function.operands(inst)) {
      if (!operand.is_global()) continue;
      const ir::Type& type = module_.types[module_.globals[operand.global()].type];
      usage.group_memory |= type.space == ir::AddressSpace::kGroup;
    }
    if (op == Op::kCall) usage += Of(function[inst].callee());
    for (const ir::BlockId child : function.blocks(inst)) usage += Scan(id, child);
    if (op == Op::kLoop) {
      usage.work *= kGuessedTrips;
      usage.short_chains |= !usage.divides && CarriesFewFloats(function, inst);
    }
    total += usage;
  }
  return functions_[id][block] = total;
}

}  // namespace argot::cpu
