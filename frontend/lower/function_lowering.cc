// Starting and ending a function.

#include "frontend/lower/function_lowering.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace argot::frontend {
namespace {

struct SystemValue {
  std::string_view name;
  ir::Op op;
};

constexpr SystemValue kSystemValues[] = {
    {"SV_DispatchThreadID", ir::Op::kGlobalId}, {"SV_GroupID", ir::Op::kGroupId},
    {"SV_GroupThreadID", ir::Op::kLocalId},     {"SV_GroupIndex", ir::Op::kLocalIndex},
    {"SV_WaveIndex", ir::Op::kWaveIndex},       {"SV_WaveLaneIndex", ir::Op::kLaneIndex},
    {"SV_WaveLaneCount", ir::Op::kLaneCount},
};

}  // namespace

FunctionLowering::FunctionLowering(Program& program, ir::Function& function, Args args,
                                   SourceLoc use)
    : program_(program),
      checker_(program.checker()),
      module_(program.module()),
      types_(program.types()),
      discoveries_(program.discoveries()),
      b_(module_, function),
      args_(args),
      use_(use) {}

Type FunctionLowering::Concrete(Type type) {
  if (type->is_dependent) type = checker_.Substitute(type, args_, pack_index_);
  return lanes_ > 1 && type->Is(Builtin::kScalar)
             ? checker_.Reshape({nullptr, checker_.terms().Constant(lanes_)}, type)
             : type;
}

void FunctionLowering::Locate(const Node& node) {
  if (has_locations_ && node.loc) b_.set_loc(node.loc);
}

Place FunctionLowering::Refuse(Type type, std::string_view message) {
  program_.diagnostics().Error(Here(), "$0", message);
  return Of(Zero(type), type);
}

Place FunctionLowering::Unsupported(Type type, std::string_view what) {
  return Refuse(type, absl::StrCat(what, " is not supported"));
}

Place FunctionLowering::InputAt(const Instance& instance, const Decl& input, size_t index) {
  const Value value = Param(index);
  const auto [type, space, is_address] = instance.inputs[index];
  if (!input.Has(kOut)) return Of(value, type);
  return is_address ? AtAddress(value, type, space == ir::AddressSpace::kDevice) : At(value, type);
}

void FunctionLowering::LowerBody(const Instance& instance) {
  Decl& decl = *(decl_ = instance.decl);
  if (decl.info->derivative != nullptr) return LowerDerivative(instance);
  lanes_ = instance.lanes;
  has_locations_ = !decl.info->unit->is_core;
  if (has_locations_) b_.set_loc(decl.loc);
  const Node* body = checker_.BodyOf(decl);
  module_.precise |= decl.Has(kPrecise);

  for (size_t i = 0; Decl* input : InputsOf(decl)) {
    const Place place = InputAt(instance, *input, i++);
    if (!input->Has(kOut)) {
      Bind(*input, place);
    } else {
      Name(*input, IsNoDiff(*input) ? WithoutDerivative(place) : place);
    }
  }
  if (decl.Is(DeclKind::kConstructor)) {
    const Type type = Concrete(checker_.TypeOf(decl));
    const Node* defaults = checker_.FieldDefaultsOf(type);
    const Place self = Variable(*decl.info->self, type);
    Store(self, defaults != nullptr ? Lower(*defaults) : Zero(type));
    Name(*decl.info->self, self);
  } else if (const Decl* closure = ContainerOf(decl);
             closure != nullptr && closure->info->is_closure) {
    const Place self = locals_.at(decl.info->self);
    for (const Decl* captured : closure->info->captures) {
      const uint32_t slot = checker_.StorageOf(*self.type->decl).positions.at(captured).slot;
      locals_.insert_or_assign(captured, Part(self, slot, types_.PartsOf(self.type)[slot]));
    }
  }
  Statement(body);
  if (!b_.is_terminated()) Return({});
}

ir::Value FunctionLowering::LowerInitializer(const Node& initializer) {
  const Value value = Lower(initializer);
  b_.Return(value);
  return value;
}

void FunctionLowering::LowerEntryPoint(Decl& function, std::span<Decl* const> uniforms) {
  b_.set_loc(function.loc);
  Places inputs;
  for (Decl* parameter : function.parameters) {
    b_.set_loc(parameter->loc);
    const Type type = Concrete(checker_.TypeOf(*parameter));
    if (parameter->Has(kOut)) {
      inputs.push_back(Refuse(type, "a compute entry point has no 'out' parameters"));
    } else if (std::ranges::count(uniforms, parameter) == 0) {
      inputs.push_back(ReadSystemValue(*parameter, type));
    } else {
      const Place place = FromParameter(program_.parameters().Find(*parameter));
      inputs.push_back(Of(Load(place), type));
    }
  }
  b_.set_loc(function.loc);
  Instance instance{&checker_.Definition(function), args_};
  ir::Values values;
  for (const Place& input : inputs) {
    instance.inputs.push_back({input.type});
    values.push_back(input.value);
  }
  if (!HasImplementation(*instance.decl))
    Refuse(checker_.Scalar(ir::TypeKind::kVoid), "the entry point has no body");
  const ir::FunctionId body = program_.Request(instance, function.loc);
  module_[body].inlining = ir::Inlining::kAlways;
  b_.Call(body, values);
  b_.Return();
}

Place FunctionLowering::ReadSystemValue(Decl& variable, Type type) {
  if (variable.semantic == nullptr) {
    if (!type->is_plain_struct())
      return Refuse(type, absl::StrCat("'", variable.name->text,
                                       "' stands among system values, so it needs a semantic"));
    ir::Values parts;
    for (const Storage::Slot& slot : checker_.StorageOf(*type->decl).slots) {
      const Type part = types_.PartsOf(type)[parts.size()];
      parts.push_back(slot.field != nullptr ? ReadSystemValue(*slot.field, part).value
                                            : Zero(part));
    }
    return Of(b_.Construct(Ir(type), parts), type);
  }
  const std::string_view name = variable.semantic->text;
  const SystemValue* known = std::ranges::find_if(kSystemValues, [&](const SystemValue& value) {
    return absl::EqualsIgnoreCase(value.name, name);
  });
  if (known == std::end(kSystemValues))
    return Refuse(type, absl::StrCat("'", name, "' is not an input of a compute kernel"));
  const bool has_axes = ir::Info(known->op).immediate == ir::Immediate::kAxis;
  const ir::TypeId id = Ir(type);
  const uint32_t count = module_.types.Components(id);
  if (!ir::IsInteger(module_.types.ScalarKind(id)) || count > (has_axes ? 3 : 1)) {
    return Refuse(
        type, absl::StrCat("'", name, "' is ", has_axes ? "one to three integers" : "an integer",
                           ", not '", checker_.Describe(type), "'"));
  }
  ir::Values parts;
  for (uint32_t axis = 0; axis < count; ++axis)
    parts.push_back(b_.Convert(module_.types.ScalarOf(id), b_.Emit(known->op, ir::kU32, {}, axis)));
  return Of(b_.Construct(id, parts), type);
}

}  // namespace argot::frontend
