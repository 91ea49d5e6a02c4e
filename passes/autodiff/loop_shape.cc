#include "passes/autodiff/loop_shape.h"

#include <algorithm>
#include <utility>

#include "ir/evaluate.h"

namespace argot::passes::autodiff {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;

class ShapeFinder {
 public:
  ShapeFinder(const ir::Module& module, const Primal& primal, InstId loop)
      : module_(module),
        primal_(primal),
        function_(primal.function),
        loop_(loop),
        params_(function_[function_.blocks(loop)[0]].params),
        repeat_(function_[function_.blocks(loop)[1]].terminator()) {}

  LoopShape Run() && {
    for (uint32_t i = 0; i < params_.size(); ++i)
      shape_.inductions.push_back(InductionOf(params_[i], function_.operand(repeat_, 1 + i)));
    FindTest();
    shape_.only_sums = OnlySums();
    return std::move(shape_);
  }

 private:
  bool IsInside(Value value) const { return primal_.positions.IsInside(value, loop_); }

  LoopShape::Induction InductionOf(InstId param, Value next) const {
    if (!ir::IsInteger(module_.types.kind(function_[param].type)) || !IsInside(next)) return {};
    const InstId id = next.inst();
    const Op op = function_[id].op;
    if (op == Op::kParam && primal_.positions.loop(id) == loop_ &&
        std::ranges::count(params_, id) == 0) {
      // Every `continue` must pass the same.
      std::optional<LoopShape::Induction> common;
      primal_.structure.ForEachInput(id, [&](Value input) {
        const LoopShape::Induction own = InductionOf(param, input);
        const bool agrees = !common || (common->step == own.step && common->op == own.op);
        common = agrees ? own : LoopShape::Induction();
      });
      return common.value_or(LoopShape::Induction());
    }
    if (op != Op::kAdd && op != Op::kSub) return {};
    Value from = function_.operand(id, 0);
    Value step = function_.operand(id, 1);
    if (op == Op::kAdd && step == Value(param)) std::swap(from, step);
    return from == Value(param) && !IsInside(step) ? LoopShape::Induction{step, op}
                                                   : LoopShape::Induction();
  }

  void FindTest() {
    const std::vector<InstId>& body = function_[function_.blocks(loop_)[0]].insts;
    const auto first = std::ranges::find_if(body, [&](InstId id) {
      const Op op = function_[id].op;
      return ir::IsConstruct(op) || op == Op::kStore || op == Op::kVar ||
             (op == Op::kCall && primal_.activity.IsActive(id));
    });
    if (first == body.end() || function_[*first].op != Op::kIf) return;
    const InstId test = *first;
    const auto only_exits = [&](uint32_t side, InstId target) {
      const ir::Inst& inst = function_[function_[function_.blocks(test)[side]].insts[0]];
      return inst.op == Op::kExit && inst.target() == target;
    };
    const uint32_t leaving = only_exits(0, loop_) ? 0 : 1;
    if (!only_exits(leaving, loop_) || !only_exits(1 - leaving, test) ||
        !function_.results(test).empty())
      return;

    const InstId exit = function_[function_.blocks(test)[leaving]].terminator();
    bool is_only =
        module_.AsInteger(function_.operand(repeat_, 0)) == 1 &&
        primal_.structure.Reach(function_.blocks(loop_)[0]) >= primal_.structure.ExitRank(loop_);
    primal_.structure.ForEachJump(
        loop_, [&](InstId jump) { is_only &= jump == exit || function_[jump].op != Op::kExit; });
    for (const Value result : function_.operands(exit)) {
      is_only &= !IsInside(result) || !primal_.activity.IsActive(result) ||
                 function_[result.inst()].op == Op::kParam;
    }
    if (is_only) {
      shape_.test = test;
      shape_.exit = exit;
    }
    CountTrips(function_.operand(test, 0), /*stays_if=*/leaving == 1);
    if (!is_only && shape_.max_trips) ++*shape_.max_trips;
  }

  void CountTrips(Value condition, bool stays_if) {
    if (!condition.is_inst()) return;
    Op op = function_[condition.inst()].op;
    if (op < Op::kEq || op > Op::kLe) return;
    Value low = function_.operand(condition.inst(), 0);
    Value high = function_.operand(condition.inst(), 1);
    if (!stays_if) {
      std::swap(low, high);
      op = op == Op::kLt ? Op::kLe : op == Op::kLe ? Op::kLt : op == Op::kEq ? Op::kNe : Op::kEq;
    }
    const bool rises = IsInside(low);
    const Value limit = rises ? high : low;
    const auto param =
        std::ranges::find_if(params_, [&](InstId id) { return Value(id) == (rises ? low : high); });
    if (op == Op::kEq || param == params_.end() || IsInside(limit)) return;
    const uint32_t index = param - params_.begin();
    const LoopShape::Induction& induction = shape_.inductions[index];
    if (!induction.step.is_constant()) return;

    const ir::TypeKind kind = module_.types.kind(function_[*param].type);
    const uint32_t width = ir::BitWidth(kind);
    __int128 step =
        ir::Extend(ir::IntegerKind(width, true), module_.constants[induction.step.constant()].bits);
    if (induction.op == Op::kSub) step = -step;
    if (shape_.test && op == Op::kLt && rises && step == 1) {
      shape_.counter = index;
      shape_.limit = limit;
    }
    const Value initial = function_.operand(loop_, index);
    if (step == 0 || !initial.is_constant() || !limit.is_constant()) return;
    const auto number = [&](Value constant) -> __int128 {
      const uint64_t bits = module_.constants[constant.constant()].bits;
      return ir::IsSigned(kind) ? __int128{ir::Extend(kind, bits)} : __int128{bits};
    };
    const __int128 stride = step > 0 ? step : -step;
    const __int128 distance =
        (number(limit) - number(initial)) * (step / stride) + (op == Op::kLe ? 1 : 0);
    if (op == Op::kNe ? distance < 0 || distance % stride != 0 : rises != (step > 0)) return;
    const __int128 trips = distance <= 0 ? 0 : (distance + stride - 1) / stride;
    const __int128 least = ir::IsSigned(kind) ? -(__int128{1} << (width - 1)) : 0;
    const __int128 last = number(initial) + trips * step;
    const bool wraps = last < least || last >= least + (__int128{1} << width);
    if (!wraps && trips < INT32_MAX) shape_.max_trips = static_cast<uint32_t>(trips);
  }

  // Follows each sum forward. Nothing may use one but to add to it, or to pass it on.
  bool OnlySums() const {
    absl::flat_hash_map<Value, InstId> sums;
    for (const InstId param : params_) {
      if (primal_.activity.IsActive(param)) sums[param] = param;
    }
    if (sums.empty()) return true;
    const auto sum_of = [&](Value value) {
      const auto found = sums.find(value);
      return found != sums.end() ? found->second : InstId();
    };
    CountWork<"instructions walked">(primal_.positions.inside(loop_).size());
    for (const InstId id : primal_.positions.inside(loop_).subspan(params_.size())) {
      const ir::Inst& inst = function_[id];
      const std::span<const Value> operands = function_.operands(id);
      absl::InlinedVector<InstId, 4> inputs;
      if (inst.op == Op::kParam || inst.op == Op::kResult) {
        primal_.structure.ForEachInput(id, [&](Value input) {
          // What a later trip passes is checked at its `repeat`.
          if (!input.is_inst() || primal_.positions.of(input.inst()) < primal_.positions.of(id))
            inputs.push_back(sum_of(input));
        });
      } else if (inst.op == Op::kRepeat) {
        const std::vector<InstId>& carried = function_[function_.blocks(inst.target())[0]].params;
        for (size_t i = 0; i < carried.size(); ++i) {
          if (sum_of(operands[1 + i]) != sum_of(carried[i])) return false;
        }
      } else if (inst.op == Op::kSelect) {
        inputs = {sum_of(operands[1]), sum_of(operands[2])};
      } else if (inst.op != Op::kLoop && inst.op != Op::kExit && inst.op != Op::kContinue) {
        for (size_t i = 0; i < operands.size(); ++i) {
          if (!sum_of(operands[i])) continue;
          const bool adds = inst.op == Op::kAdd || (inst.op == Op::kSub && i == 0) ||
                            (inst.op == Op::kFma && i == 2);
          if (!adds || !inputs.empty()) return false;
          inputs.push_back(sum_of(operands[i]));
        }
      }
      if (inputs.empty()) continue;
      if (std::ranges::count(inputs, inputs[0]) != std::ssize(inputs)) return false;
      if (inputs[0]) sums[id] = inputs[0];
    }
    return true;
  }

  const ir::Module& module_;
  const Primal& primal_;
  const ir::Function& function_;
  const InstId loop_;
  const std::vector<InstId>& params_;
  const InstId repeat_;
  LoopShape shape_;
};

}  // namespace

LoopShape FindLoopShape(const ir::Module& module, const Primal& primal, InstId loop) {
  return ShapeFinder(module, primal, loop).Run();
}

}  // namespace argot::passes::autodiff
