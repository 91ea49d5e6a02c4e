// Calls: finding the function that really runs, and passing its arguments.

#include <algorithm>

#include "frontend/lower/function_lowering.h"

namespace argot::frontend {

namespace {

// Whether the callee could reach the memory of `input` some other way too, and so tell a pointer
// from the copy that `out` and `inout` promise. Memory that invocations share is passed in place.
bool IsAliased(const ir::Builder& builder, const Place& input, const Places& inputs) {
  if (input.kind != Place::Kind::kPointer) return false;
  const ir::AddressSpace space = builder.types()[builder.TypeOf(input.value)].space;
  if (space != ir::AddressSpace::kFunction) return space == ir::AddressSpace::kPrivate;
  return std::ranges::any_of(inputs, [&](const Place& other) {
    return &other != &input && other.kind == Place::Kind::kPointer &&
           RootOf(builder, other.value) == RootOf(builder, input.value);
  });
}

}  // namespace

// Values are read at once, in order; references stay places.
Places FunctionLowering::Inputs(const Node& node, std::span<Decl* const> declared) {
  Places inputs;
  for (const Node* operand : node.operands) {
    const bool is_reference = inputs.size() < declared.size() && declared[inputs.size()]->Has(kOut);
    if (is_reference && operand->Is(NodeKind::kPack)) {
      inputs.push_back(Unsupported(TypeOf(*operand), "an 'out' or 'inout' pack"));
      continue;
    }
    const Place place = Evaluate(*operand);
    inputs.push_back(is_reference ? place : Snapshot(place));
  }
  return inputs;
}

Place FunctionLowering::Call(const Node& node, bool is_no_diff) {
  Decl& callee = *node.decl;
  if (callee.info->intrinsic == "static_assert") return StaticAssert(node);
  const auto declared = InputsOf(callee);
  Places inputs = Inputs(node, declared);
  Locate(node);
  if (checker_.has_derivatives() && !is_no_diff) DetachInputs(callee, inputs);
  is_no_diff_ = is_no_diff;
  const Args args = checker_.Substitute(node.term, args_, pack_index_);
  const bool throws = checker_.ThrownBy(callee) != nullptr;
  const Type result = throws ? program_.ResultOf(callee, args) : TypeOf(node);
  if (inputs.size() > declared.size()) {
    const Type holder = TypeOf(*node.operands.back());
    if (std::ranges::count(args->args, holder) == 0)
      return InvokeOnHolder(callee, args, inputs, holder, result);
  }
  if (throws) return Invoke(callee, args, inputs, result);
  const bool is_lifted = callee.info->is_elementwise && (node.is_lifted || lanes_ > 1);
  for (const Place& input : is_lifted ? inputs : Places()) {
    const Shape shape = checker_.ShapeOf(input.type).value_or(Shape{});
    if (shape.rows != nullptr) return InvokeByRow(callee, args, inputs, result, shape);
    if (shape.columns != nullptr) return Invoke(callee, args, inputs, result, shape.columns->value);
  }
  return Invoke(callee, args, inputs, result);
}

// `object.Type.method()`, where the last input, an interface-typed `holder`, decides the type.
Place FunctionLowering::InvokeOnHolder(Decl& callee, Args args, Places inputs, Type holder,
                                       Type result) {
  const Place object = inputs.back();
  inputs.pop_back();
  const auto invoke_at = [&](Type real) {
    return Invoke(callee, checker_.Open(args, holder, real), inputs, result);
  };
  if (!object.type->is_dynamic()) return invoke_at(object.type);
  return Of(Dispatch(Load(object), holder, result,
                     [&](Type real) { return Load(invoke_at(real), result); }),
            result);
}

Place FunctionLowering::InvokeByRow(Decl& callee, Args args, const Places& inputs, Type result,
                                    Shape shape) {
  const auto row_of = [&](Type type) {
    return type->Is(Builtin::kMatrix) ? checker_.Reshape({nullptr, shape.columns}, type->args[0])
                                      : type;
  };
  ir::Values rows;
  for (uint32_t i = 0; i < shape.rows->value; ++i) {
    Places parts;
    for (const Place& input : inputs)
      parts.push_back(input.type->Is(Builtin::kMatrix) ? Part(input, i, row_of(input.type))
                                                       : input);
    rows.push_back(Load(Invoke(callee, args, parts, row_of(result), shape.columns->value)));
  }
  return Of(result->Is(Builtin::kMatrix) ? b_.Construct(Ir(result), rows) : Zero(result), result);
}

// If a constrained generic parameter stands for an interface, the call is made at the type that an
// argument really has.
std::optional<Place> FunctionLowering::InvokeOpened(Decl& callee, Args args, const Places& inputs,
                                                    Type result) {
  const auto declared = InputsOf(callee);
  for (uint32_t index = 0; index < args->args.size(); ++index) {
    if (!args->args[index]->is_dynamic() || !checker_.IsConstrained(callee, index)) continue;
    size_t at = 0;
    for (; at < declared.size(); ++at) {
      const Type type = checker_.TypeOf(*declared[at]);
      if (type->Is(TermKind::kParameter) && type->value == index) break;
    }
    if (at == inputs.size()) continue;
    const auto invoke_at = [&](Type real) {
      Terms opened(args->args.begin(), args->args.end());
      opened[index] = real;
      Places seen = inputs;
      seen[at] = View(inputs[at], real);
      return Invoke(callee, checker_.terms().List(opened), seen, result);
    };
    if (!inputs[at].type->is_dynamic()) return invoke_at(inputs[at].type);
    return Of(Dispatch(Load(inputs[at]), inputs[at].type, result,
                       [&](Type real) { return Load(invoke_at(real), result); }),
              result);
  }
  return std::nullopt;
}

Place FunctionLowering::Invoke(Decl& callee, Args args, const Places& inputs, Type result,
                               uint32_t lanes) {
  if (args->has_error) return Of(Zero(result), result);
  if (const std::optional<Place> opened = InvokeOpened(callee, args, inputs, result))
    return *opened;
  const Found found = IsInInterface(callee) && callee.info->derivative == nullptr
                          ? checker_.Witness(callee, args)
                          : Found{&callee, args};
  if (found.decl == nullptr) return Of(Zero(result), result);
  Decl& definition = checker_.Definition(*found.decl);
  if (!definition.info->intrinsic.empty()) return Intrinsic(definition, found.args, inputs, result);
  if (!HasImplementation(definition)) {
    return Refuse(result,
                  IsInInterface(definition)
                      ? absl::Substitute("cannot call '$0' with no value to give the real type",
                                         callee.name->text)
                      : absl::Substitute("'$0' is declared, but has no body", callee.name->text));
  }
  if (definition.info->returns_place) return ReturnedPlace(definition, found.args, inputs, result);
  const Place outcome = InvokeDefinition(definition, found.args, inputs, lanes);
  return result->is_dynamic() && !outcome.type->is_dynamic() ? outcome
                                                             : Of(Load(outcome, result), result);
}

// A pointer or an address, as `passed` then says: of `input` if `is_direct` allows, or of a `copy`.
ir::Value FunctionLowering::PassReference(const Decl& parameter, const Place& input, bool is_direct,
                                          Instance::Input& passed, std::optional<Place>& copy) {
  const bool needs_address = discoveries_.addressed.contains(&parameter);
  const auto pass = [&](const Place& place) {
    passed.is_address = needs_address || place.is_address();
    if (!passed.is_address) {
      const Value pointer = PointerTo(place);
      if (pointer) passed.space = SpaceOf(pointer);
      return pointer;
    }
    const bool is_marked = IsInVariable(place) && place.kind != Place::Kind::kAnywhere;
    passed.space = is_marked ? ir::AddressSpace::kGroup : ir::AddressSpace::kDevice;
    return Address(place);
  };
  // An address in a buffer would escape its bounds check, and Vulkan has none.
  if (needs_address && input.kind == Place::Kind::kPointer &&
      SpaceOf(input.value) == ir::AddressSpace::kStorage)
    is_direct = false;
  if (const Value value = is_direct ? pass(input) : Value()) return value;
  copy = Variable(parameter, passed.type);
  if (parameter.Has(kIn)) Store(*copy, Load(input, passed.type));
  return pass(*copy);
}

Place FunctionLowering::InvokeDefinition(Decl& callee, Args args, const Places& inputs,
                                         uint32_t lanes) {
  Instance instance{&callee, args, {}, lanes};
  ir::Values values;
  absl::InlinedVector<std::pair<Place, Place>, 1> write_backs;
  for (Decl* parameter : InputsOf(callee)) {
    const Place& input = inputs[values.size()];
    Type type = checker_.Substitute(checker_.TypeOf(*parameter), args);
    if (lanes > 1) type = checker_.Reshape({nullptr, checker_.terms().Constant(lanes)}, type);
    const bool keeps_real_type = type->is_dynamic() && !parameter->Has(kOut) &&
                                 !parameter->info->is_mutated && !input.type->is_dynamic();
    if (keeps_real_type || type->is_unsized_array()) type = input.type;
    if (!parameter->Has(kOut)) {
      instance.inputs.push_back({type});
      values.push_back(Load(input, type));
      continue;
    }
    const bool is_same =
        Ir(input.type) == Ir(type) && input.type->is_dynamic() == type->is_dynamic();
    const bool is_by_reference = parameter == callee.info->self || parameter->Has(kRef);
    std::optional<Place> copy;
    values.push_back(
        PassReference(*parameter, input,
                      is_same && !input.is_detached &&
                          (is_by_reference || discoveries_.addressed.contains(parameter) ||
                           !IsAliased(b_, input, inputs)),
                      instance.inputs.emplace_back(type), copy));
    if (copy && !parameter->Has(kLet)) write_backs.emplace_back(View(input, type), *copy);
  }
  const Type result = program_.ResultOf(callee, args, lanes);
  const ir::FunctionId function = program_.Request(instance, Here());
  const Value value =
      b_.Call(is_no_diff_ ? program_.derivatives().Stopped(function) : function, values);
  for (const auto& [place, copy] : write_backs) Store(place, Load(copy));
  return Of(result->Is(Builtin::kVoid) ? Zero(result) : value, result);
}

}  // namespace argot::frontend
