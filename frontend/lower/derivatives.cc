// Between the language's derivatives, which take pairs, and those of ir/derivatives.h.

#include <algorithm>

#include "frontend/lower/function_lowering.h"

namespace argot::frontend {

using ir::DerivativeMode;
using Traits = ir::DerivativeTraits;

// A function as differentiation takes it. Its parameters are each input by value, then the
// differential of each that is a pointer type. It gives a tuple: the result, then what it writes.
struct Ports {
  struct Port {
    bool varies() const { return pairing == Pairing::kValue && is_in; }

    Type type;
    Pairing pairing;
    bool is_in = false;
    bool is_out = true;
    uint32_t partner = 0;  // Among the parameters.
    uint32_t output = 0;   // In the tuple.
  };

  Decl* primal;
  Args args;
  Shape lifted = {};  // Of the arguments of an elementwise function.
  std::vector<Port> inputs = {};
  Port result = {};
  std::vector<ir::TypeId> parameters = {};
  std::vector<bool> varies = {};
  ir::TypeId outputs = {};
};

ir::FunctionId FunctionLowering::Helper(std::string name, std::span<const ir::TypeId> parameters,
                                        ir::TypeId result, Fill fill) {
  ir::Function function;
  function.name = std::move(name);
  function.result = result;
  for (const ir::TypeId type : parameters) function.AddParam(function.body, type);
  return Helper(std::move(function), fill);
}

ir::FunctionId FunctionLowering::Helper(ir::Function declared, Fill fill) {
  declared.inlining = ir::Inlining::kAlways;
  const ir::FunctionId id = module_.AddFunction(std::move(declared));
  FunctionLowering inner(program_, module_[id], args_, Here());
  const Value result = fill(inner);
  inner.b_.Return(module_[id].result == ir::kVoid ? Value() : result);
  return id;
}

// `real` has the type that each input with no derivative is known to have, or null.
Ports FunctionLowering::PortsOf(const DerivativeInfo& derivative, std::span<const Type> real) {
  Decl& primal = *derivative.primal;
  Ports ports{&primal, args_};
  if (primal.info->is_elementwise && !args_->args.empty()) {
    const Shape shape = checker_.ShapeOf(args_->args[0]).value_or(Shape{});
    if (shape.scalar == nullptr || args_->args.size() > 1)
      throw Refusal{
          Here(), "a derivative of '" + primal.name->text + "' takes scalars, vectors or matrices"};
    ports.args = checker_.terms().List({&shape.scalar, 1});
    ports.lifted = shape;
  }
  const auto port = [&](Decl& decl, Pairing pairing) -> Ports::Port {
    const Type type = Concrete(checker_.TypeOf(decl));
    if (pairing == Pairing::kValue && !checker_.IsDifferentiable(type))
      throw Refusal{Here(), "'" + checker_.Describe(type) + "' has no derivative"};
    return {type, pairing};
  };
  ports.result = port(primal, derivative.result);
  std::vector<ir::TypeId> outputs = {Ir(ports.result.type)};
  for (size_t i = 0; Decl* declared : InputsOf(primal)) {
    Ports::Port& input = ports.inputs.emplace_back(port(*declared, derivative.inputs[i]));
    if (input.pairing == Pairing::kNone && real[i] != nullptr) input.type = real[i];
    input.is_in = declared->Has(kIn) || !declared->Has(kOut);
    input.is_out = declared->Has(kOut) && !declared->Has(kLet);
    input.output = outputs.size();
    if (input.is_out) outputs.push_back(Ir(input.type));
    ports.parameters.push_back(Ir(input.type));
    ports.varies.push_back(input.varies());
    ++i;
  }
  for (Ports::Port& input : ports.inputs) {
    if (input.pairing != Pairing::kPointer) continue;
    input.partner = ports.parameters.size();
    ports.parameters.push_back(Ir(checker_.DifferentialOf(input.type, Pairing::kPointer)));
    ports.varies.push_back(false);
  }
  ports.outputs = ir::TupleOf(module_.types, outputs);
  return ports;
}

Place FunctionLowering::Argument(Value value, Type type, bool is_written) {
  if (!is_written) return Of(value, type);
  const Place place = Temporary(type);
  Store(place, value);
  return place;
}

Place FunctionLowering::PairOf(Value primal, Value differential, Type type, Pairing pairing) {
  const Type pair = checker_.CoreType(
      pairing == Pairing::kPointer ? "DifferentialPtrPair" : "DifferentialPair", {type});
  return Of(b_.Construct(Ir(pair), ir::Values{primal, differential}), pair);
}

ir::FunctionId FunctionLowering::ByValue(const Ports& ports) {
  const ir::FunctionId id =
      Helper(NameOf(*ports.primal), ports.parameters, ports.outputs, [&](FunctionLowering& inner) {
        Places inputs;
        for (const Ports::Port& port : ports.inputs) {
          Value value = inner.Param(inputs.size());
          if (port.pairing == Pairing::kPointer)
            value = program_.derivatives().PairWith(inner.b_, value, inner.Param(port.partner));
          inputs.push_back(inner.Argument(value, port.type, port.is_out));
        }
        const Type result = ports.result.type;
        const Shape lifted = ports.lifted;
        const Place outcome =
            lifted.rows != nullptr
                ? inner.InvokeByRow(*ports.primal, ports.args, inputs, result, lifted)
                : inner.Invoke(*ports.primal, ports.args, inputs, result,
                               lifted.columns != nullptr ? lifted.columns->value : 1);
        ir::Values outputs = {inner.Load(outcome, result)};
        for (size_t i = 0; i < inputs.size(); ++i) {
          if (ports.inputs[i].is_out) outputs.push_back(inner.Load(inputs[i]));
        }
        return inner.b_.Construct(ports.outputs, outputs);
      });
  if (!ports.primal->info->unit->is_core) module_[id].loc = ports.primal->loc;
  return id;
}

// The body of what `fwd_diff` or `bwd_diff` names.
void FunctionLowering::LowerDerivative(const Instance& instance) {
  const DerivativeInfo& derivative = *instance.decl->info->derivative;
  Decl& primal = *derivative.primal;
  const bool is_forward = derivative.mode == DerivativeMode::kForward;
  Places all;
  for (const Decl* input : InputsOf(*instance.decl))
    all.push_back(InputAt(instance, *input, all.size()));
  const Type returned = program_.ResultOf(*instance.decl, args_);

  // A custom derivative runs alone, without its primal.
  const DerivativeRules rules = checker_.RulesOf(primal);
  if (const Found& custom = rules.custom[derivative.mode];
      custom.decl != nullptr && rules.substitute.decl == nullptr && !IsInInterface(primal) &&
      IsInstanceMember(*custom.decl) == IsInstanceMember(*instance.decl)) {
    return Return(
        Load(Invoke(*custom.decl, checker_.Substitute(custom.args, args_), all, returned)));
  }

  // The backward derivative has no parameter for what is only written, and has no derivative.
  std::vector<const Place*> given;
  Terms real;
  for (size_t next = 0; const Decl* input : InputsOf(primal)) {
    const bool is_dropped = !is_forward && derivative.inputs[given.size()] == Pairing::kNone &&
                            input->Has(kOut) && !input->Has(kIn);
    given.push_back(is_dropped ? nullptr : &all[next++]);
    real.push_back(is_dropped ? nullptr : given.back()->type);
  }
  const Ports ports = PortsOf(derivative, real);
  ir::Values arguments(ports.parameters.size());
  for (size_t i = 0; const Ports::Port& port : ports.inputs) {
    const Value value = port.is_in ? Load(*given[i]) : Zero(port.type);
    arguments[i++] = port.is_in && port.pairing != Pairing::kNone ? b_.Extract(value, 0) : value;
    if (port.pairing == Pairing::kPointer) arguments[port.partner] = b_.Extract(value, 1);
  }
  const ir::FunctionId function =
      program_.derivatives().Request(ByValue(ports), derivative.mode, ports.varies);
  if (is_forward) return Return(CallForward(function, ports, given, std::move(arguments)));
  CallReverse(function, ports, given, std::move(arguments),
              ports.result.pairing == Pairing::kValue ? all.back().value : Value());
  Return({});
}

ir::Value FunctionLowering::CallForward(ir::FunctionId function, const Ports& ports,
                                        std::span<const Place* const> given, ir::Values arguments) {
  for (size_t i = 0; i < given.size(); ++i) {
    const Ports::Port& port = ports.inputs[i];
    if (port.varies()) arguments.push_back(ToTangent(b_.Extract(Load(*given[i]), 1), port.type));
  }
  const Value both = b_.Call(function, arguments);
  const DerivativeRules rules = checker_.RulesOf(*ports.primal);
  const auto output = [&](const Ports::Port& port) {
    const Value value = b_.Extract(b_.Extract(both, 0), port.output);
    if (port.pairing == Pairing::kNone) return value;
    if (rules.is_constant && !rules.HasAny()) {
      const Type differential = checker_.DifferentialOf(port.type);
      const Place zero = Invoke(*checker_.CoreType("IDifferentiable")->decl->members[1],
                                checker_.terms().List({&port.type, 1}), {}, differential);
      return PairOf(value, Load(zero), port.type).value;
    }
    const Value tangent = b_.Extract(b_.Extract(both, 1), port.output);
    return PairOf(value, FromTangent(tangent, value, port.type), port.type).value;
  };
  for (size_t i = 0; i < given.size(); ++i) {
    if (ports.inputs[i].is_out) Store(*given[i], output(ports.inputs[i]));
  }
  return output(ports.result);
}

void FunctionLowering::CallReverse(ir::FunctionId function, const Ports& ports,
                                   std::span<const Place* const> given, ir::Values arguments,
                                   Value of_result) {
  ir::Values seeds = {of_result ? ToTangent(of_result, ports.result.type)
                                : Zero(ports.result.type)};
  for (size_t i = 0; i < given.size(); ++i) {
    const Ports::Port& port = ports.inputs[i];
    if (!port.is_out) continue;
    const Value seed = port.pairing == Pairing::kValue ? Load(*given[i]) : Value();
    seeds.push_back(seed ? ToTangent(port.is_in ? b_.Extract(seed, 1) : seed, port.type)
                         : Zero(port.type));
  }
  arguments.push_back(b_.Construct(ports.outputs, seeds));
  const Value tangents = b_.Call(function, arguments);
  for (uint32_t i = 0, next = 0; i < given.size(); ++i) {
    const Type type = ports.inputs[i].type;
    if (!ports.inputs[i].varies()) continue;
    Store(Part(*given[i], 1, checker_.DifferentialOf(type)),
          FromTangent(b_.Extract(tangents, next++), arguments[i], type));
  }
}

ir::Value FunctionLowering::ApplyForwardRule(const Ports& ports, const Found& rule) {
  Places inputs;
  size_t next = ports.parameters.size();
  for (const Ports::Port& port : ports.inputs) {
    Place input = Of(Param(inputs.size()), port.type);
    if (port.pairing == Pairing::kPointer) {
      input = PairOf(input.value, Param(port.partner), port.type, port.pairing);
    } else if (port.pairing == Pairing::kValue) {
      input = PairOf(input.value,
                     port.is_in ? FromTangent(Param(next++), input.value, port.type)
                                : Zero(checker_.DifferentialOf(port.type)),
                     port.type);
    }
    inputs.push_back(Argument(input.value, input.type, port.is_out));
  }
  const Args args = checker_.Substitute(rule.args, args_);
  const Type returned = program_.ResultOf(*rule.decl, args);
  ir::Values values, tangents;
  const auto split = [&](const Ports::Port& port, Value value) {
    const bool is_pair = port.pairing == Pairing::kValue;
    values.push_back(is_pair ? b_.Extract(value, 0) : value);
    tangents.push_back(is_pair ? ToTangent(b_.Extract(value, 1), port.type) : Zero(port.type));
  };
  split(ports.result, Load(Invoke(*rule.decl, args, inputs, returned), returned));
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (ports.inputs[i].is_out) split(ports.inputs[i], Load(inputs[i]));
  }
  return b_.Construct(b_.function().result, ir::Values{b_.Construct(ports.outputs, values),
                                                       b_.Construct(ports.outputs, tangents)});
}

ir::Value FunctionLowering::ApplyReverseRule(const Ports& ports, const Found& rule) {
  const Value seeds = Param(ports.parameters.size());
  const auto seed = [&](const Ports::Port& port, Value primal) {
    const Type differential = checker_.DifferentialOf(port.type);
    return Of(port.is_out ? FromTangent(b_.Extract(seeds, port.output), primal, port.type)
                          : Zero(differential),
              differential);
  };
  Places inputs;
  std::vector<std::pair<size_t, Type>> pairs;
  for (size_t i = 0; const Ports::Port& port : ports.inputs) {
    const Value value = Param(i++);
    if (port.varies()) {
      const Place pair = PairOf(value, seed(port, value).value, port.type);
      pairs.emplace_back(inputs.size(), port.type);
      inputs.push_back(Argument(pair.value, pair.type, /*is_written=*/true));
    } else if (port.pairing == Pairing::kValue) {
      inputs.push_back(seed(port, {}));
    } else if (port.pairing == Pairing::kPointer) {
      inputs.push_back(PairOf(value, Param(port.partner), port.type, port.pairing));
    } else if (port.is_in) {
      inputs.push_back(Of(value, port.type));
    }
  }
  if (ports.result.pairing == Pairing::kValue) inputs.push_back(seed(ports.result, {}));
  Invoke(*rule.decl, checker_.Substitute(rule.args, args_), inputs,
         checker_.Scalar(ir::TypeKind::kVoid));
  ir::Values tangents;
  for (const auto& [at, type] : pairs)
    tangents.push_back(ToTangent(b_.Extract(Load(inputs[at]), 1), type));
  return b_.Construct(b_.function().result, tangents);
}

// A function with the signature of this one, whose `fill` gets its inputs.
ir::FunctionId FunctionLowering::StandIn(
    const Instance& instance, absl::FunctionRef<Value(FunctionLowering&, const Places&)> fill) {
  const ir::Function& function = b_.function();
  std::vector<ir::TypeId> parameters;
  for (const ir::InstId param : function.params()) parameters.push_back(function[param].type);
  return Helper(function.name, parameters, function.result, [&](FunctionLowering& inner) {
    Places inputs;
    for (const Decl* input : InputsOf(*instance.decl))
      inputs.push_back(inner.InputAt(instance, *input, inputs.size()));
    return fill(inner, inputs);
  });
}

// Passes this function's inputs by value to one that has `rule` as its derivative.
ir::FunctionId FunctionLowering::AdaptToRule(const Instance& instance, const Found& rule,
                                             Traits traits) {
  Decl& primal = *instance.decl;
  const DerivativeMode form =
      traits.rule_is_forward ? DerivativeMode::kForward : DerivativeMode::kReverse;
  const bool takes_this = IsInstanceMember(primal) && !IsInstanceMember(*rule.decl);
  Terms real;
  for (const Instance::Input& input : instance.inputs) real.push_back(input.type);
  const Ports ports =
      PortsOf(*checker_.DerivativeOf(primal, form, takes_this).info->derivative, real);

  const ir::FunctionId by_value = ByValue(ports);
  traits.varies = ports.varies;
  traits.rule = Helper(ir::DeclareDerivative(module_, module_[by_value], form, ports.varies),
                       [&](FunctionLowering& inner) {
                         return traits.rule_is_forward ? inner.ApplyForwardRule(ports, rule)
                                                       : inner.ApplyReverseRule(ports, rule);
                       });
  program_.derivatives()[by_value] = std::move(traits);

  const auto declared = InputsOf(primal);
  return StandIn(instance, [&](FunctionLowering& inner, const Places& inputs) {
    ir::Values arguments(ports.parameters.size());
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Ports::Port& port = ports.inputs[i];
      const Value value = port.is_in ? inner.Load(inputs[i], port.type) : Zero(port.type);
      const bool is_lost = port.pairing == Pairing::kNone && !IsNoDiff(*declared[i]);
      arguments[i] = is_lost ? inner.Lose(value, Loss::kArgument) : value;
      if (port.pairing != Pairing::kPointer) continue;
      arguments[port.partner] =
          program_.derivatives().PartnerOf(inner.b_, value, ports.parameters[port.partner]);
    }
    const Value outputs = inner.b_.Call(by_value, arguments);
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Ports::Port& port = ports.inputs[i];
      if (port.is_out) inner.Store(inputs[i], inner.b_.Extract(outputs, port.output));
    }
    return inner.b_.Extract(outputs, 0);
  });
}

Traits FunctionLowering::DerivativeTraitsOf(const Instance& instance) {
  Decl& decl = *instance.decl;
  const DerivativeRules rules = checker_.RulesOf(decl);
  Traits traits;
  if (decl.FindAttribute("PreferRecompute") != nullptr)
    traits.preference = Traits::Preference::kRecompute;
  if (decl.FindAttribute("PreferCheckpoint") != nullptr)
    traits.preference = Traits::Preference::kCheckpoint;

  if (const Found& substitute = rules.substitute; substitute.decl != nullptr) {
    traits.instead.items.fill(StandIn(instance, [&](FunctionLowering& inner, const Places& inputs) {
      const Type result = program_.ResultOf(decl, args_, instance.lanes);
      const Args args = checker_.Substitute(substitute.args, args_);
      return inner.Load(inner.Invoke(*substitute.decl, args, inputs, result, instance.lanes),
                        result);
    }));
    return traits;
  }
  for (const DerivativeMode mode : ir::kDerivativeModes) {
    // A forward rule gives the backward one too, since it is linear in its differentials.
    const DerivativeMode form =
        rules.custom[mode].decl != nullptr ? mode : DerivativeMode::kForward;
    if (rules.custom[form].decl == nullptr) continue;
    traits.instead[mode] = AdaptToRule(instance, rules.custom[form],
                                       {.kind = Traits::Kind::kCustom,
                                        .preference = traits.preference,
                                        .mode = mode,
                                        .rule_is_forward = form == DerivativeMode::kForward});
  }
  if (rules.is_constant && !rules.is_derivative) {
    traits.kind = Traits::Kind::kConstant;
  } else if (rules.HasAny() && !rules.is_marked[DerivativeMode::kForward]) {
    traits.kind = Traits::Kind::kOpaque;
    traits.only_warns = true;
    traits.problem = "'$0' has only a backward derivative, so its forward derivative is zero";
  } else if (!checker_.HasDerivative(decl, DerivativeMode::kForward)) {
    traits.kind = Traits::Kind::kOpaque;
    traits.problem =
        "a derivative is lost in the call to '$0'; mark it [Differentiable], or write 'no_diff' "
        "before the call";
    // Reading such a struct's fields detaches them, so this result would never seem to matter.
    Terms outputs = {program_.ResultOf(decl, args_, instance.lanes)};
    for (size_t i = 0; const Decl* input : InputsOf(decl)) {
      if (input->Has(kOut) && !input->Has(kLet)) outputs.push_back(instance.inputs[i].type);
      ++i;
    }
    const auto has_floats = [&](Type type) { return ir::HoldsFloats(module_.types, Ir(type)); };
    const auto may_vary = [&](Type type) {
      return has_floats(type) && (!type->is_plain_struct() || checker_.IsDifferentiable(type));
    };
    if (std::ranges::any_of(outputs, has_floats) && std::ranges::none_of(outputs, may_vary)) {
      traits.kind = Traits::Kind::kLoses;
      traits.only_warns = true;
      traits.problem =
          "a derivative is lost in a struct that is not 'IDifferentiable'; write 'no_diff' before "
          "the call to '$0' if that is meant";
    }
  }
  return traits;
}

}  // namespace argot::frontend
