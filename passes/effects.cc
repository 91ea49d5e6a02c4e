#include "passes/effects.h"

#include <algorithm>

#include "ir/call_graph.h"

namespace argot::passes {
namespace {

using ir::Op;

constexpr uint16_t kAll = ir::kReads | ir::kWrites | ir::kConvergent;

}  // namespace

Effects::Effects(const ir::Module& module)
    : module_(module),
      has_coherent_(std::ranges::any_of(module.globals, &ir::Global::is_coherent)),
      flags_(module.functions.size(), kAll) {}

void Effects::UpdateAll() {
  for (const ir::FunctionId id : ir::CalleesFirst(module_)) Update(id);
}

void Effects::Update(ir::FunctionId id) {
  flags_.resize(module_.functions.size(), kAll);  // For those added since.
  const ir::Function& function = module_[id];
  uint16_t flags = 0;
  ir::Walk(function, [&](ir::InstId inst) {
    const Op op = function[inst].op;
    if ((op == Op::kLoad || op == Op::kStore) &&
        RootVariable(function, function.operand(inst, 0))) {
      return;
    }
    flags |= Of(function, inst);
  });
  flags_[id.index] = flags & kAll;
}

bool Effects::MayBeCoherent(const ir::Function& function, ir::Value pointer) const {
  const ir::AddressSpace space = module_.types[module_.TypeOf(function, pointer)].space;
  if (space != ir::AddressSpace::kGroup && space != ir::AddressSpace::kStorage) return false;
  ir::Value source = pointer;
  while (source.is_inst()) {
    const Op op = function[source.inst()].op;
    const bool takes_part = op == Op::kFieldPtr || op == Op::kElementPtr ||
                            op == Op::kBufferElement || op == Op::kBufferAt || op == Op::kExtract ||
                            op == Op::kExtractAt;
    if (!takes_part) return true;
    source = function.operand(source.inst(), 0);
  }
  return source.is_global() && module_.globals[source.global()].is_coherent;
}

ir::InstId RootVariable(const ir::Function& function, ir::Value pointer) {
  while (pointer.is_inst()) {
    const Op op = function[pointer.inst()].op;
    if (op == Op::kVar) return pointer.inst();
    if (op != Op::kFieldPtr && op != Op::kElementPtr) break;
    pointer = function.operand(pointer.inst(), 0);
  }
  return {};
}

}  // namespace argot::passes
