#include "frontend/lower/parameters.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "ir/evaluate.h"

namespace argot::frontend {
namespace {

void Gather(std::span<Decl* const> members, std::vector<Decl*>& out) {
  for (Decl* decl : members) {
    if (decl->Is(DeclKind::kNamespace)) Gather(decl->members, out);
    if (IsShaderParameter(*decl)) out.push_back(decl);
  }
}

std::string QualifiedName(const Decl& decl) {
  const std::string own = decl.name != nullptr ? decl.name->text : "";
  return decl.info->parent->Is(DeclKind::kNamespace)
             ? absl::StrCat(QualifiedName(*decl.info->parent), ".", own)
             : own;
}

bool IsPushConstants(const Decl& decl) {
  return decl.FindAttribute("vk_push_constant") != nullptr ||
         decl.FindAttribute("push_constant") != nullptr ||
         decl.FindAttribute("layout_push_constant") != nullptr;
}

Type Innermost(Type type) { return type->Is(Builtin::kArray) ? Innermost(type->args[0]) : type; }

// `register(t3, space1)`.
void ReadRegister(const Attribute& attribute, Claim& claim) {
  for (const Expr* argument : attribute.arguments) {
    if (argument->kind != ExprKind::kName) continue;
    std::string_view text = argument->name->text;
    uint32_t number = 0;
    if (absl::ConsumePrefix(&text, "space") && absl::SimpleAtoi(text, &number)) {
      claim.set = number;
    } else if (absl::SimpleAtoi(text.substr(1), &number)) {
      claim.register_class = static_cast<char>(text[0] | 0x20);
      claim.binding = number;
    }
  }
}

}  // namespace

bool Parameters::IsPlainData(Type type) {
  if (const auto [known, is_new] = is_plain_.try_emplace(type, true); !is_new) return known->second;
  const Type element = Innermost(type);
  if (element->is_dynamic()) types_.Expose(element);
  const bool is_plain =
      element->builtin < Builtin::kBlock && !type->is_unsized_array() &&
      std::ranges::all_of(types_.PartsOf(element), [&](Type part) { return IsPlainData(part); });
  return is_plain_[type] = is_plain;
}

bool Parameters::IsHandle(Type type) {
  if (type->Is(Builtin::kTexture))
    return IsPlainData(type->args[0]) && IsTexel(module_.types, types_.Of(type->args[0]));
  if (type->Is(Builtin::kBuffer)) return IsPlainData(type->args[0]);
  return type->Is(Builtin::kRawBuffer) || type->Is(Builtin::kSampler);
}

bool Parameters::HasPlainData(Type type) {
  if (IsPlainData(type)) return module_.types[types_.Of(type)].size != 0;
  return std::ranges::any_of(types_.PartsOf(type), [&](Type part) { return HasPlainData(part); });
}

void Parameters::AddFileScope(std::span<const Unit* const> units) {
  std::vector<Decl*> variables;
  for (const Unit* unit : units) {
    for (const Decl* file : unit->files) Gather(file->members, variables);
  }
  const auto constants = std::ranges::stable_partition(
      variables, [](const Decl* variable) { return !IsSpecializationConstant(*variable); });
  AddAll({variables.begin(), constants.begin()}, checker_.terms().NoArgs(),
         ir::GlobalKind::kUniformBlock);
  if (!constants.empty()) AddSpecializationConstants(constants);
}

// One block, which takes no binding. Those with no id get the lowest that are free.
void Parameters::AddSpecializationConstants(std::span<Decl* const> constants) {
  const auto written_id = [&](Decl* constant) -> int64_t {
    const Attribute* id = constant->FindAttribute("vk_constant_id");
    if (id == nullptr) id = constant->FindAttribute("layout_constant_id");
    return id != nullptr && !id->arguments.empty()
               ? checker_.AttributeConstant(*constant, *id->arguments[0])->value
               : -1;
  };
  const ir::GlobalId block =
      AddGlobal(ir::GlobalKind::kPushConstants, {constants[0], "__specialization", 0});
  std::vector<ir::Field> fields;
  for (int64_t next_id = 0; Decl* constant : constants) {
    const Type type = checker_.TypeOf(*constant);
    const ir::TypeKind kind = types_.Underlying(type)->scalar;
    const Term* fallback = constant->value != nullptr ? checker_.Fold(checker_.BodyOf(*constant))
                                                      : checker_.terms().Constant(0);
    Parameter& parameter = roots_.emplace_back(Parameter::Kind::kUnsupported, type);
    by_decl_[constant] = &parameter;
    if (!ir::IsScalar(kind) || fallback == nullptr) continue;
    int64_t id = written_id(constant);
    while (id < 0)
      id = std::ranges::count(constants, next_id++, written_id) == 0 ? next_id - 1 : -1;
    parameter = {Parameter::Kind::kData, type, block, {static_cast<uint32_t>(fields.size())}};
    fields.push_back({.name = constant->name->text,
                      .type = ir::ScalarType(kind),
                      .specialization = ir::Specialization{static_cast<uint32_t>(id),
                                                           ir::Truncate(kind, fallback->value)}});
  }
  module_.globals[block].is_transparent = true;
  module_.globals[block].type = module_.types.Pointer(ir::AddressSpace::kUniform,
                                                      module_.types.Struct("", std::move(fields)));
}

void Parameters::AddEntryPoint(const std::string& name, std::span<Decl* const> uniforms,
                               Args args) {
  entry_point_ = name;
  AddAll(uniforms, args, ir::GlobalKind::kPushConstants);
}

void Parameters::AddAll(std::span<Decl* const> variables, Args args, ir::GlobalKind loose_kind) {
  const auto type_of = [&](Decl* variable) {
    return checker_.Substitute(checker_.TypeOf(*variable), args);
  };
  const auto is_loose = [&](Decl* variable) {
    return !IsPushConstants(*variable) && HasPlainData(type_of(variable));
  };
  Block loose;
  if (const auto first = std::ranges::find_if(variables, is_loose); first != variables.end()) {
    loose.global = AddGlobal(loose_kind, {*first, "", AddClaim(nullptr)});
    module_.globals[loose.global].is_transparent = true;
  }
  for (Decl* variable : variables) {
    const Type type = type_of(variable);
    const Site site{variable, QualifiedName(*variable), AddClaim(variable)};
    const bool is_block = IsPushConstants(*variable) && !type->Is(Builtin::kBlock);
    by_decl_[variable] = &roots_.emplace_back(
        is_block ? SplitBlock(type, site)
                 : Split(type, types_.DescribeVariable(*variable, type), site, loose));
  }
  if (loose.global) {
    module_.globals[loose.global].type = module_.types.Pointer(
        ir::AddressSpace::kUniform, module_.types.Struct("", std::move(loose.fields)));
  }
}

size_t Parameters::AddClaim(Decl* variable) {
  Claim& claim = claims_.emplace_back();
  for (const Attribute& attribute :
       variable != nullptr ? variable->attributes : std::span<Attribute>()) {
    if (attribute.name == "register") ReadRegister(attribute, claim);
  }
  for (const Attribute& attribute :
       variable != nullptr ? variable->attributes : std::span<Attribute>()) {
    const auto argument = [&](size_t index) {
      return index < attribute.arguments.size()
                 ? static_cast<uint32_t>(
                       checker_.AttributeConstant(*variable, *attribute.arguments[index])->value)
                 : 0;
    };
    if (attribute.name == "layout_set") claim.set = argument(0);
    if (attribute.name != "vk_binding" && attribute.name != "gl_binding" &&
        attribute.name != "layout_binding")
      continue;
    claim.register_class = 0;
    claim.binding = argument(0);
    if (attribute.name != "layout_binding") claim.set = argument(1);
  }
  return claims_.size() - 1;
}

ir::GlobalId Parameters::AddGlobal(ir::GlobalKind kind, const Site& site) {
  const ir::GlobalId id = module_.globals.Add({.kind = kind,
                                               .name = site.name,
                                               .is_coherent = site.decl->Has(kCoherent),
                                               .entry_point = entry_point_,
                                               .loc = site.decl->loc});
  if (kind != ir::GlobalKind::kPushConstants) claims_[site.claim].slots.push_back(id);
  return id;
}

// Plain data becomes `field` of `block`.
Parameter Parameters::Split(Type type, ir::Field field, const Site& site, Block& block) {
  if (IsPlainData(type)) {
    if (!HasPlainData(type)) return {Parameter::Kind::kParts, type};
    Parameter data{Parameter::Kind::kData, type, block.global, block.path};
    data.path.push_back(block.fields.size());
    field.type = types_.Of(type, site.decl->loc);
    block.fields.push_back(std::move(field));
    return data;
  }
  if (type->Is(Builtin::kBlock)) return SplitBlock(type, site);
  if (!types_.PartsOf(type).empty()) {
    Block inner{block.global, {}, block.path};
    inner.path.push_back(block.fields.size());
    Parameter parts = SplitStruct(type, site, inner);
    field.type = module_.types.Struct(type->decl->name->text, std::move(inner.fields));
    if (HasPlainData(type)) block.fields.push_back(std::move(field));
    return parts;
  }
  if (type->is_unsized_array() || !IsHandle(type->Is(Builtin::kArray) ? type->args[0] : type)) {
    // It keeps its binding, so that those after it agree with slangc's.
    claims_[site.claim].slots.emplace_back();
    return {Parameter::Kind::kUnsupported, type};
  }
  const ir::GlobalId global = AddGlobal(ir::GlobalKind::kResource, site);
  module_.globals[global].type = types_.Of(type, site.decl->loc);
  for (const Attribute& attribute : site.decl->attributes) {
    const bool is_format = attribute.name == "format" || attribute.name == "vk_image_format";
    if (is_format && !attribute.arguments.empty() && attribute.arguments[0]->name != nullptr)
      module_.globals[global].image_format = attribute.arguments[0]->name->text;
  }
  return {Parameter::Kind::kResource, type, global};
}

Parameter Parameters::SplitStruct(Type type, const Site& site, Block& block) {
  Parameter whole{Parameter::Kind::kParts, type};
  for (uint32_t index = 0; const Type part : types_.PartsOf(type)) {
    Decl* variable =
        type->is_plain_struct() ? checker_.StorageOf(*type->decl).slots[index].field : nullptr;
    const ir::Field field = types_.DescribePart(type, index++);
    Site inner{variable != nullptr && variable->Has(kCoherent) ? variable : site.decl,
               absl::StrCat(site.name, ".", field.name), site.claim};
    if (type->decl->Has(kTransparent)) inner.name = field.name;
    if (type->is_plain_struct() &&
        (variable == nullptr || variable->FindAttribute("__unnamed") != nullptr))
      inner.name = site.name;
    whole.parts.push_back(Split(part, field, inner, block));
    if (variable != nullptr && variable->FindAttribute("__same_binding") != nullptr &&
        whole.parts[0].global) {
      claims_[site.claim].slots.pop_back();
      combined_.emplace_back(whole.parts.back().global, whole.parts[0].global);
    }
  }
  return whole;
}

Parameter Parameters::SplitBlock(Type type, Site site) {
  const Type contents = type->Is(Builtin::kBlock) ? type->args[0] : type;
  if (type->decl->name->text == "ParameterBlock") {
    // One inside another parameter is bound on its own.
    if (checker_.TypeOf(*site.decl) != type || site.name != QualifiedName(*site.decl))
      site.claim = AddClaim(nullptr);
    claims_[site.claim].owns_set = true;
  }
  Block block;
  if (HasPlainData(contents)) {
    block.global = AddGlobal(IsPushConstants(*site.decl) ? ir::GlobalKind::kPushConstants
                                                         : ir::GlobalKind::kUniformBlock,
                             site);
    module_.globals[block.global].is_transparent = site.decl->Has(kTransparent);
  }
  Parameter result{Parameter::Kind::kData, contents, block.global};
  ir::TypeId data;
  if (contents->is_plain_struct() && IsPlainData(contents) && block.global) {
    data = types_.Of(contents, site.decl->loc);
  } else {
    result = contents->is_plain_struct()
                 ? SplitStruct(contents, site, block)
                 : Split(contents, {.name = "value", .type = {}}, site, block);
    data = module_.types.Struct("", std::move(block.fields));
  }
  if (block.global)
    module_.globals[block.global].type = module_.types.Pointer(ir::AddressSpace::kUniform, data);
  return result;
}

void Parameters::AssignBindings(std::span<const BindingShift> shifts) {
  Bind(claims_, shifts, module_);
  for (const auto& [sampler, texture] : combined_) {
    module_.globals[sampler].set = module_.globals[texture].set;
    module_.globals[sampler].binding = module_.globals[texture].binding;
  }
}

}  // namespace argot::frontend
