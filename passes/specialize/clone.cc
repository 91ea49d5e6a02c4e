#include "passes/specialize/clone.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "ir/rewriter.h"
#include "passes/promote_variables.h"
#include "passes/remarks.h"
#include "passes/simplify.h"
#include "passes/unroll_loops.h"

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;

// What a loop spends on itself in each iteration, and unrolling saves, here or in a backend.
constexpr int64_t kLoopOverhead = 4;

// Copies a function with constants in place of some inputs.
class Substituter final : public ir::Rewriter {
 public:
  using Rewriter::Rewriter;

  void Run(const Sensitivity& sensitivity, const Sensitivity::Known& known) {
    for (size_t i = 0; i < known.size(); ++i) {
      if (known[i]) constants_[sensitivity.inputs()[i].inst] = known[i];
    }
    ir::Function& clone = builder().function();
    for (const InstId param : source().params()) {
      const auto found = constants_.find(param);
      Bind(param, found != constants_.end() ? found->second
                                            : clone.AddParam(clone.body, source()[param].type));
    }
    RewriteInstructions(source().body);
  }

 private:
  Value Rewrite(InstId old) override {
    if (source()[old].op != Op::kExtract) return Copy(old);
    const auto found = constants_.find(old);
    return found == constants_.end() ? Copy(old) : found->second;
  }

  absl::flat_hash_map<InstId, Value> constants_;
};

// Recognizes a loop that leaves on comparing a constant with a counter, which starts at a constant
// and steps by another.
class CountedLoop {
 public:
  CountedLoop(const ir::Function& function, InstId loop)
      : function_(function),
        loop_(loop),
        body_(function[function.blocks(loop)[0]]),
        repeat_(function[function.blocks(loop)[1]].terminator()) {}

  bool Matches() const {
    return IsBound(function_.operand(repeat_, 0)) ||
           std::ranges::any_of(body_.insts, [&](InstId id) {
             return function_[id].op == Op::kIf && Leaves(id) && IsBound(function_.operand(id, 0));
           });
  }

 private:
  bool Leaves(InstId branch) const {
    return std::ranges::any_of(function_.blocks(branch), [&](ir::BlockId side) {
      const ir::Inst& last = function_[function_[side].terminator()];
      return last.op == Op::kExit && last.target() == loop_;
    });
  }

  // The other operand, if `value` is an operation from `first` to `last` with a constant.
  Value Beside(Value value, Op first, Op last) const {
    if (!value.is_inst()) return {};
    if (const Op op = function_[value.inst()].op; op < first || op > last) return {};
    const std::span<const Value> operands = function_.operands(value.inst());
    if (operands[1].is_constant()) return operands[0];
    return operands[0].is_constant() ? operands[1] : Value();
  }

  bool IsBound(Value condition) const {
    const Value compared = Beside(condition, Op::kEq, Op::kLe);
    if (!compared) return false;
    for (uint32_t i = 0; i < body_.params.size(); ++i) {
      const Value counter = body_.params[i];
      const Value next = function_.operand(repeat_, 1 + i);
      if (compared == counter || compared == next) {
        return function_.operand(loop_, i).is_constant() &&
               Beside(next, Op::kAdd, Op::kSub) == counter;
      }
    }
    return false;
  }

  const ir::Function& function_;
  InstId loop_;
  const ir::Block& body_;
  InstId repeat_;
};

}  // namespace

Cloner::Cloner(ir::Module& module, ir::FunctionId original,
               std::span<const Sensitivity> sensitivities, const Effects& effects,
               uint32_t optimization)
    : module_(module),
      original_(original),
      sensitivities_(sensitivities),
      effects_(effects),
      optimization_(optimization),
      before_(MeasureOf(module[original])) {}

Cloner::Measure Cloner::MeasureOf(const ir::Function& function) const {
  Measure measure;
  WalkWeighted(function, function.body, 1, [&](InstId id, int64_t weight) {
    const ir::Inst& inst = function[id];
    ++measure.size;
    measure.time += weight;
    if (inst.op == Op::kCall) {
      const Sensitivity& callee = sensitivities_[inst.imm];
      measure.passed_on += weight * callee.Saving(callee.KnownAt(module_, function, id));
    } else if (inst.op == Op::kLoop && static_cast<ir::Unroll>(inst.imm) != ir::Unroll::kNever &&
               CountedLoop(function, id).Matches()) {
      measure.counted += kLoopOverhead * WeightInside(Op::kLoop, weight);
    }
  });
  return measure;
}

Clone Cloner::Make(const Sensitivity::Known& known) const {
  const ir::Function& original = module_[original_];
  Clone clone{original.EmptyCopy()};
  ir::Function& function = clone.function;
  ir::Builder builder(module_, function);
  Substituter(original, builder).Run(sensitivities_[original_.index], known);
  Simplify(module_, function, effects_);
  if (PromoteVariables(module_, function)) Simplify(module_, function, effects_);

  const Measure rolled = MeasureOf(function);
  clone.size = rolled.size;
  clone.saving =
      before_.time - rolled.time + std::max<int64_t>(rolled.counted - before_.counted, 0);
  int64_t passed_on = rolled.passed_on;
  if (Remarks unwanted; UnrollLoops(module_, function, effects_, optimization_, unwanted)) {
    if (PromoteVariables(module_, function)) Simplify(module_, function, effects_);
    // A long loop's iterations look slower than the loop did, which they aren't.
    const Measure unrolled = MeasureOf(function);
    clone.size = unrolled.size;
    clone.saving = std::max(clone.saving, before_.time - unrolled.time);
    passed_on = unrolled.passed_on;
  }
  clone.saving += std::max<int64_t>(passed_on - before_.passed_on, 0);
  return clone;
}

}  // namespace argot::passes
