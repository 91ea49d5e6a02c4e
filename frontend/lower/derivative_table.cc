#include "frontend/lower/derivative_table.h"

namespace argot::frontend {

using ir::FunctionId;
using ir::Value;
using Kind = ir::DerivativeTraits::Kind;

FunctionId DerivativeTable::Request(FunctionId primal, ir::DerivativeMode mode,
                                    std::vector<bool> varies) {
  ir::Function function = ir::DeclareDerivative(module_, module_[primal], mode, varies);
  ir::Builder(module_, function).Unreachable();
  const FunctionId id = module_.AddFunction(std::move(function));
  all_.requests.push_back({id, primal, mode, std::move(varies)});
  primals_[id] = primal;
  Reach(primal);
  return id;
}

Value DerivativeTable::Mark(ir::Builder& b, ir::DerivativeTraits traits,
                            std::span<const Value> arguments, ir::TypeId result) {
  FunctionId& marker = markers_[{traits.kind, b.TypeOf(arguments.back()), result, traits.problem}];
  if (!marker) {
    ir::Function function;
    function.name = "marker";
    function.result = result;
    function.inlining = ir::Inlining::kAlways;
    for (const Value argument : arguments) function.AddParam(function.body, b.TypeOf(argument));
    ir::Builder(module_, function)
        .Return(traits.kind == Kind::kPartnerOf ? Value(module_.Zero(result))
                                                : Value(function.params()[0]));
    marker = module_.AddFunction(std::move(function));
    all_.traits[marker] = std::move(traits);
  }
  return b.Call(marker, arguments);
}

Value DerivativeTable::Detach(ir::Builder& b, Value value) {
  if (!value.is_inst() || !ir::HoldsFloats(module_.types, b.TypeOf(value))) return value;
  return Mark(b, {.kind = Kind::kConstant}, {&value, 1}, b.TypeOf(value));
}

Value DerivativeTable::Lose(ir::Builder& b, Value value, std::string_view problem,
                            bool only_warns) {
  if (!value.is_inst() || !ir::HoldsFloats(module_.types, b.TypeOf(value))) return value;
  return Mark(b, {.kind = Kind::kLoses, .problem = problem, .only_warns = only_warns}, {&value, 1},
              b.TypeOf(value));
}

Value DerivativeTable::PairWith(ir::Builder& b, Value value, Value partner) {
  return Mark(b, {.kind = Kind::kPairsWith}, ir::Values{value, partner}, b.TypeOf(value));
}

Value DerivativeTable::PartnerOf(ir::Builder& b, Value value, ir::TypeId partner) {
  return Mark(b, {.kind = Kind::kPartnerOf}, {&value, 1}, partner);
}

FunctionId DerivativeTable::Stopped(FunctionId callee) {
  FunctionId& stopped = stopped_[callee];
  if (stopped) return stopped;
  const ir::Function& called = module_[callee];
  ir::Function function;
  function.name = called.name;
  function.result = called.result;
  function.inlining = ir::Inlining::kAlways;
  ir::Values arguments;
  for (const ir::InstId param : called.params())
    arguments.push_back(function.AddParam(function.body, called[param].type));
  ir::Builder b(module_, function);
  const Value result = b.Call(callee, arguments);
  b.Return(function.result == ir::kVoid ? Value() : result);
  stopped = module_.AddFunction(std::move(function));
  all_.traits[stopped].kind = Kind::kConstant;
  return stopped;
}

void DerivativeTable::Reach(FunctionId id) {
  if (id && reached_.insert(id).second) waiting_.push_back(id);
}

void DerivativeTable::ReachFrom(FunctionId id) {
  if (const auto found = all_.traits.find(id); found != all_.traits.end()) {
    const ir::DerivativeTraits& traits = found->second;
    for (const FunctionId other : traits.instead.items) Reach(other);
    Reach(traits.rule);
    const bool is_replaced = traits.instead.items[0] && traits.instead.items[1];
    // One that is not differentiable may hide a custom derivative, which is reported.
    const bool is_entered = traits.kind == Kind::kDifferentiable || traits.kind == Kind::kCustom ||
                            (traits.kind == Kind::kOpaque && !traits.only_warns);
    if (is_replaced || !is_entered) return;
  }
  const ir::Function& function = module_[id];
  if (!function.MayHave(ir::Op::kCall)) return;
  ir::Walk(function, [&](ir::InstId inst) {
    if (function[inst].op == ir::Op::kCall) Reach(function[inst].callee());
  });
}

FunctionId DerivativeTable::TakeReached() {
  if (waiting_.empty()) return {};
  const FunctionId id = waiting_.back();
  waiting_.pop_back();
  return id;
}

std::vector<FunctionId> DerivativeTable::WithCompanions(FunctionId function) const {
  std::vector<FunctionId> all = {function};
  if (all_.requests.empty()) return all;
  absl::flat_hash_set<FunctionId> seen = {function};
  const auto add = [&](FunctionId id) {
    if (id && seen.insert(id).second) all.push_back(id);
  };
  for (size_t next = 0; next < all.size(); ++next) {
    const FunctionId id = all[next];
    if (const auto primal = primals_.find(id); primal != primals_.end()) add(primal->second);
    if (const auto found = all_.traits.find(id); found != all_.traits.end()) {
      for (const FunctionId other : found->second.instead.items) add(other);
      add(found->second.rule);
    }
    ir::Walk(module_[id], [&](ir::InstId inst) {
      if (module_[id][inst].op == ir::Op::kCall) add(module_[id][inst].callee());
    });
  }
  return all;
}

}  // namespace argot::frontend
