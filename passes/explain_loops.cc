#include "passes/explain_loops.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "passes/structure.h"

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;

// A test that takes more instructions than this is not looked into.
constexpr size_t kMaxTestSize = 64;

// Whether `test` follows from constants and from parameters of `loop` that do so too.
bool IsCounted(const ir::Function& function, const Structure& structure, InstId loop,
               ir::Value test) {
  std::vector<ir::Value> needed = {test};
  const auto need = [&](ir::Value value) {
    if (!value.is_constant() && std::ranges::count(needed, value) == 0) needed.push_back(value);
  };
  for (size_t next = 0; next < needed.size();) {
    const ir::Value value = needed[next++];
    if (!value.is_inst() || needed.size() > kMaxTestSize) return false;
    const InstId id = value.inst();
    if (function[id].op == Op::kParam && structure.parent(id) == loop) {
      structure.ForEachInput(id, need);
    } else if (ir::IsPure(function[id].op) && function[id].operand_count != 0) {
      std::ranges::for_each(function.operands(id), need);
    } else {
      return false;
    }
  }
  return true;
}

bool HasConstantTripCount(const ir::Function& function, const Structure& structure, InstId loop) {
  bool found = false;
  structure.ForEachJump(loop, [&](InstId jump) {
    const InstId parent = structure.parent(jump);
    const bool is_first_level_exit = function[jump].op == Op::kExit &&
                                     function[parent].op == Op::kIf &&
                                     structure.parent(parent) == loop;
    if (found || (!is_first_level_exit && function[jump].op != Op::kRepeat)) return;
    found = IsCounted(function, structure, loop,
                      function.operand(is_first_level_exit ? parent : jump, 0));
  });
  return found;
}

}  // namespace

void ExplainLoops(const ir::Module& module, uint32_t optimization, Remarks& remarks) {
  for (const ir::Function& function : module.functions) {
    if (!function.MayHave(Op::kLoop)) continue;
    const Structure structure(function);
    ir::Walk(function, [&](InstId id) {
      if (function[id].op != Op::kLoop) return;
      const auto hint = static_cast<ir::Unroll>(function[id].imm);
      if (hint == ir::Unroll::kPrefer && optimization != 0) return;
      const std::string_view reason =
          hint == ir::Unroll::kNever                       ? "it is marked [loop]"
          : !HasConstantTripCount(function, structure, id) ? "its trip count is not a constant"
          : hint == ir::Unroll::kPrefer                    ? "[unroll] takes effect from -O1"
          : optimization < 2                               ? "below -O2 that needs [unroll]"
                             : "one that is long or large, or has a call, needs [unroll]";
      remarks.Add(RemarkKind::kMissed, function[id].loc, "unroll",
                  "did not unroll the loop in '$0': $1", function.name, reason);
    });
  }
}

}  // namespace argot::passes
