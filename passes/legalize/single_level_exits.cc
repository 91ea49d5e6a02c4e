#include "passes/legalize/single_level_exits.h"

#include <algorithm>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ir/rewriter.h"
#include "support/work_counter.h"

namespace argot::passes {
namespace {

using ir::BlockId;
using ir::Function;
using ir::InstId;
using ir::Op;
using ir::Value;
using ir::Values;

struct Jump {
  friend bool operator==(Jump, Jump) = default;

  Op op;  // `exit` or `continue`.
  InstId target;
};

// Finds which constructs act as the target of a `break`, and the jumps that must stop at each.
class ExitPlan {
 public:
  explicit ExitPlan(const Function& function) : function_(function) {
    FindEarlyExits(function.body, InstId());
    FindEscapes(function.body);
  }

  bool changes_anything() const { return has_scope_ || !left_early_.empty() || !escapes_.empty(); }

  bool IsBreakable(InstId construct) const {
    const Op op = function_[construct].op;
    return op == Op::kLoop || op == Op::kSwitch || left_early_.contains(construct);
  }

  // The jumps that pass through `construct` on their way further out.
  std::span<const Jump> escapes(InstId construct) const {
    const auto found = escapes_.find(construct);
    return found == escapes_.end() ? std::span<const Jump>() : found->second;
  }

 private:
  void FindEarlyExits(BlockId block, InstId owner) {
    for (const InstId id : function_[block].insts) {
      const ir::Inst& inst = function_[id];
      has_scope_ |= inst.op == Op::kScope;
      if (inst.op == Op::kExit && inst.target() != owner && !IsBreakable(inst.target())) {
        left_early_.insert(inst.target());
      }
      for (const BlockId child : function_.blocks(id)) FindEarlyExits(child, id);
    }
  }

  void FindEscapes(BlockId block) {
    for (const InstId id : function_[block].insts) {
      const ir::Inst& inst = function_[id];
      if (inst.op == Op::kExit || inst.op == Op::kContinue) {
        if (IsBreakable(inst.target())) AddEscape({inst.op, inst.target()});
      } else if (ir::IsConstruct(inst.op)) {
        const bool is_breakable = IsBreakable(id);
        if (is_breakable) enclosing_.push_back(id);
        for (const BlockId child : function_.blocks(id)) FindEscapes(child);
        if (is_breakable) enclosing_.pop_back();
      }
    }
  }

  void AddEscape(Jump jump) {
    auto first = std::find(enclosing_.rbegin(), enclosing_.rend(), jump.target).base();
    if (jump.op == Op::kContinue && first != enclosing_.end() &&
        function_[*first].op != Op::kLoop) {
      ++first;
    }
    for (auto inner = enclosing_.end(); inner != first;) {
      std::vector<Jump>& jumps = escapes_[*--inner];
      CountWork<"jumps followed">(1 + jumps.size());
      if (std::ranges::find(jumps, jump) != jumps.end()) return;
      jumps.push_back(jump);
    }
  }

  const Function& function_;
  bool has_scope_ = false;
  absl::flat_hash_set<InstId> left_early_;  // Ifs and scopes.
  absl::flat_hash_map<InstId, std::vector<Jump>> escapes_;
  std::vector<InstId> enclosing_;  // The breakable ones.
};

// After its own results, a breakable construct gains, for each jump that escapes it, a bool that
// says whether that jump was taken and then the jump's values.
class ExitRewriter final : public ir::Rewriter {
 public:
  ExitRewriter(const Function& source, ir::Builder& builder, const ExitPlan& plan)
      : Rewriter(source, builder), plan_(plan) {}

 private:
  Value Rewrite(InstId old) override {
    const ir::Inst& inst = source()[old];
    if (ir::IsConstruct(inst.op)) {
      if (plan_.IsBreakable(old)) return RewriteBreakable(old);
      if (inst.op == Op::kIf) return Copy(old);
      RewriteInstructions(source().blocks(old)[0]);
      return {};
    }
    if (inst.op == Op::kRepeat) {
      Values operands = MapOperands(old);
      AppendEscapes(operands, inst.target(), {}, {});
      builder().Append(Op::kRepeat, ir::kVoid, operands, Map(inst.target()).inst().index);
      return {};
    }
    if (inst.op != Op::kExit && inst.op != Op::kContinue) return Copy(old);
    if (plan_.IsBreakable(inst.target())) {
      EmitJump({inst.op, inst.target()}, MapOperands(old));
      return {};
    }
    if (source()[inst.target()].op == Op::kIf) return Copy(old);
    // The end of a scope whose instructions now stand in its place.
    for (uint32_t i = 0; i < inst.operand_count; ++i) {
      Bind(source().results(inst.target())[i], MapOperand(old, i));
    }
    return {};
  }

  Value RewriteBreakable(InstId old) {
    const Op op = source()[old].op;
    enclosing_.push_back(old);
    const InstId construct = op == Op::kLoop || op == Op::kSwitch ? Copy(old).inst() : Wrap(old);
    enclosing_.pop_back();
    for (const Jump jump : plan_.escapes(old)) {
      const Value is_taken = builder().function().AddResult(construct, ir::kBool);
      Values values;
      for (const InstId receiver : Receivers(jump)) {
        values.push_back(builder().function().AddResult(construct, source()[receiver].type));
      }
      builder().IfThen(is_taken, [&] { EmitJump(jump, values); });
    }
    return construct;
  }

  // Puts an if, or the contents of a scope, in a switch that its exits then leave.
  InstId Wrap(InstId old) {
    Function& function = builder().function();
    const InstId wrapper = builder().Switch(module().U32(0));
    Bind(old, wrapper);
    for (const InstId result : source().results(old)) {
      Bind(result, function.AddResult(wrapper, source()[result].type));
    }
    const ir::InBlock inside(builder(), function.AddBlockTo(wrapper));
    if (source()[old].op == Op::kScope) {
      RewriteInstructions(source().blocks(old)[0]);
      return wrapper;
    }
    const InstId branch = builder().If(MapOperand(old, 0));
    for (const uint32_t side : {0, 1}) {
      const ir::InBlock arm(builder(), branch, side);
      RewriteInstructions(source().blocks(old)[side]);
    }
    builder().Unreachable();
    return wrapper;
  }

  // The results or parameters that take the values of `jump`.
  std::span<const InstId> Receivers(Jump jump) const {
    if (jump.op == Op::kExit) return source().results(jump.target);
    return source()[source().blocks(jump.target)[1]].params;
  }

  void EmitJump(Jump jump, const Values& values) {
    const InstId innermost = enclosing_.back();
    const std::span<const Jump> escapes = plan_.escapes(innermost);
    if (jump.op == Op::kContinue && CanContinue(jump.target)) {
      builder().Continue(Map(jump.target).inst(), values);
      return;
    }
    Values results;
    if (std::ranges::find(escapes, jump) == escapes.end()) {
      results = values;
    } else {
      AppendZeros(results, source().results(innermost));
    }
    AppendEscapes(results, innermost, jump, values);
    builder().Exit(Map(innermost).inst(), results);
  }

  bool CanContinue(InstId loop) const {
    const InstId innermost = enclosing_.back();
    if (source()[innermost].op == Op::kLoop) return innermost == loop;
    return enclosing_[enclosing_.size() - 2] == loop;
  }

  void AppendEscapes(Values& results, InstId construct, Jump taken, const Values& values) {
    for (const Jump jump : plan_.escapes(construct)) {
      results.push_back(module().Bool(jump == taken));
      if (jump == taken) {
        results.insert(results.end(), values.begin(), values.end());
      } else {
        AppendZeros(results, Receivers(jump));
      }
    }
  }

  void AppendZeros(Values& results, std::span<const InstId> receivers) {
    for (const InstId receiver : receivers) {
      results.push_back(module().Zero(source()[receiver].type));
    }
  }

  const ExitPlan& plan_;
  std::vector<InstId> enclosing_;  // The breakable constructs, in the source.
};

}  // namespace

void SingleLevelExits(ir::Module& module) {
  for (Function& function : module.functions) {
    if (function.block_count() == 1) continue;
    const ExitPlan plan(function);
    if (plan.changes_anything()) ir::RewriteInPlace<ExitRewriter>(module, function, plan);
  }
}

}  // namespace argot::passes
