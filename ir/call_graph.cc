#include "ir/call_graph.h"

#include <cstdint>
#include <ranges>

namespace argot::ir {

std::vector<FunctionId> CalleesFirst(const Module& module, std::span<const FunctionId> roots) {
  enum class Mark : uint8_t { kNew, kOpen, kDone };
  IdVector<FunctionId, Mark> marks(module.functions.size());
  std::vector<FunctionId> order;
  std::vector<FunctionId> stack(roots.rbegin(), roots.rend());
  while (!stack.empty()) {
    const FunctionId id = stack.back();
    if (marks[id] != Mark::kNew) {
      if (marks[id] == Mark::kOpen) order.push_back(id);
      marks[id] = Mark::kDone;
      stack.pop_back();
      continue;
    }
    marks[id] = Mark::kOpen;
    const Function& function = module[id];
    if (!function.MayHave(Op::kCall)) continue;
    Walk(function, [&](InstId inst) {
      if (function[inst].op == Op::kCall && marks[function[inst].callee()] == Mark::kNew) {
        stack.push_back(function[inst].callee());
      }
    });
  }
  return order;
}

std::vector<FunctionId> CalleesFirst(const Module& module) {
  std::vector<FunctionId> all;
  all.reserve(module.functions.size());
  for (size_t i = 0; i < module.functions.size(); ++i) all.emplace_back(i);
  return CalleesFirst(module, all);
}

std::vector<FunctionId> ReachableFunctions(const Module& module) {
  std::vector<FunctionId> roots;
  roots.reserve(module.entry_points.size());
  for (const EntryPoint& entry : module.entry_points) roots.push_back(entry.function);
  return CalleesFirst(module, roots);
}

std::vector<GlobalId> UsedGlobals(const Module& module, std::span<const FunctionId> functions) {
  IdVector<GlobalId, bool> is_used(module.globals.size());
  for (const FunctionId id : functions) {
    Walk(module[id], [&](InstId inst) {
      for (const Value operand : module[id].operands(inst)) {
        if (operand.is_global()) is_used[operand.global()] = true;
      }
    });
  }
  std::vector<GlobalId> used;
  for (const GlobalId id : is_used.ids()) {
    if (is_used[id]) used.push_back(id);
  }
  return used;
}

std::vector<GlobalId> UsedParameters(const Module& module, const EntryPoint& entry) {
  std::vector<GlobalId> used = UsedGlobals(module, CalleesFirst(module, {&entry.function, 1}));
  std::erase_if(used, [&](GlobalId id) { return !module.globals[id].is_parameter(); });
  return used;
}

}  // namespace argot::ir
