#include "passes/explain_loops.h"

#include <map>
#include <string_view>

#include "passes/effects.h"
#include "passes/unroll_loops.h"

namespace argot::passes {

void ExplainLoops(const ir::Module& module, uint32_t optimization, Remarks& remarks) {
  ir::Module copy = module;
  Effects effects(copy);
  effects.UpdateAll();
  for (ir::Function& function : copy.functions) {
    std::map<uint32_t, ir::Unroll> hints;
    ir::Walk(function, [&](ir::InstId id) {
      ir::Inst& loop = function[id];
      if (loop.op != ir::Op::kLoop) return;
      const auto hint = static_cast<ir::Unroll>(loop.imm);
      const bool is_open =
          hint == ir::Unroll::kDefault || (hint == ir::Unroll::kPrefer && optimization == 0);
      if (hint == ir::Unroll::kNever) {
        remarks.Add(RemarkKind::kMissed, loop.loc, "unroll",
                    "did not unroll the loop in '$0': it is marked [loop]", function.name);
      }
      if (is_open) hints[loop.loc.raw] = hint;
      loop.imm = static_cast<uint32_t>(is_open ? ir::Unroll::kPrefer : ir::Unroll::kNever);
    });
    Remarks trial(true);
    UnrollLoops(copy, function, effects, 1, trial);
    for (const Remark& remark : trial.all()) {
      if (remark.kind == RemarkKind::kMissed) {
        remarks.Add(remark.kind, remark.loc, remark.topic, "$0", remark.message);
        continue;
      }
      const std::string_view reason = hints[remark.loc.raw] == ir::Unroll::kPrefer
                                          ? "[unroll] takes effect from -O1"
                                      : optimization < 2 ? "below -O2 that needs [unroll]"
                                                         : "one so long or large needs [unroll]";
      remarks.Add(RemarkKind::kMissed, remark.loc, "unroll", "did not unroll the loop in '$0': $1",
                  function.name, reason);
    }
  }
}

}  // namespace argot::passes
