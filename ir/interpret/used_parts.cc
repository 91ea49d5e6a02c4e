#include "ir/interpret/used_parts.h"

#include <ranges>
#include <vector>

#include "ir/call_graph.h"

namespace argot::ir::interpret {
namespace {

void Add(UsedParts& to, const UsedParts& more) {
  to.is_whole |= more.is_whole;
  for (const auto& [index, part] : more.parts) Add(to.parts[index], part);
}

// An array that is not in memory of its own is put in a variable to be indexed.
bool IsIndexing(const Module& module, const Function& function, InstId id) {
  if (function[id].op != Op::kStore) return function[id].op == Op::kExtractAt;
  const Value place = function.operand(id, 0);
  const Inst& stored = function[function.operand(id, 1).inst()];
  return place.is_inst() && function[place.inst()].op == Op::kVar && stored.op != Op::kLoad &&
         module.types.kind(stored.type) == TypeKind::kArray;
}

}  // namespace

PartFinder::PartFinder(const Module& module) : module_(module) {
  for (const FunctionId id : ReachableFunctions(module)) Find(module[id]);
}

// Callees have gone first, and an instruction's users go before it.
void PartFinder::Find(const Function& function) {
  std::vector<InstId> order;
  Walk(function, [&](InstId id) { order.push_back(id); });
  const UsedParts whole = {.is_whole = true};
  const auto use_of = [&](const Inst& inst) -> const UsedParts& {
    return IsComposite(module_.types.kind(inst.type)) ? used_[&inst] : whole;
  };
  for (const InstId id : std::views::reverse(order)) {
    const Inst& user = function[id];
    for (uint32_t i = 0; i < user.operand_count; ++i) {
      const Value operand = function.operand(id, i);
      if (!operand.is_inst() || !IsComposite(module_.types.kind(function[operand.inst()].type)))
        continue;
      UsedParts& used = used_[&function[operand.inst()]];
      if (user.op == Op::kExtract) {
        Add(used.parts[user.imm], use_of(user));
      } else if (user.op == Op::kCall) {
        const Function& callee = module_[user.callee()];
        Add(used, use_of(callee[callee.params()[i]]));
      } else if (!IsIndexing(module_, function, id)) {
        used.is_whole = true;
      }
    }
  }
}

const UsedParts* PartFinder::Of(const Inst& load) const {
  const auto found = load.op == Op::kLoad ? used_.find(&load) : used_.end();
  return found == used_.end() ? nullptr : &found->second;
}

}  // namespace argot::ir::interpret
