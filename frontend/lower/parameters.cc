#include "frontend/lower/parameters.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "frontend/lower/parameter_attributes.h"
#include "ir/evaluate.h"

namespace argot::frontend {
namespace {

// In slangc's order: a scope's own variables come before those of the namespaces in it.
void Gather(const Unit& unit, std::vector<Decl*>& out) {
  std::vector<std::vector<const Decl*>> scopes = {{unit.files.begin(), unit.files.end()}};
  for (size_t i = 0; i < scopes.size(); ++i) {
    absl::flat_hash_map<Name, size_t> inner;
    for (const Decl* piece : std::exchange(scopes[i], {})) {
      for (Decl* decl : piece->members) {
        if (IsShaderParameter(*decl)) out.push_back(decl);
        if (!decl->Is(DeclKind::kNamespace)) continue;
        const auto [known, is_new] = inner.try_emplace(decl->name, scopes.size());
        (is_new ? scopes.emplace_back() : scopes[known->second]).push_back(decl);
      }
    }
  }
}

std::string QualifiedName(const Decl& decl) {
  const std::string own = decl.name != nullptr ? decl.name->text : "";
  return decl.info->parent->Is(DeclKind::kNamespace)
             ? absl::StrCat(QualifiedName(*decl.info->parent), ".", own)
             : own;
}

bool IsParameterBlock(Type type) {
  return type->Is(Builtin::kBlock) && type->decl->name->text == "ParameterBlock";
}

bool IsCombinedSampler(Type type) {
  return type->is_plain_struct() && type->decl->FindAttribute("__combined") != nullptr;
}

char RegisterClass(const ir::Type& handle) {
  if (handle.kind == ir::TypeKind::kSampler) return 's';
  return handle.writable ? 'u' : 't';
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
  if (type->Is(Builtin::kArray)) return type->args[1]->value > 0 && HasPlainData(type->args[0]);
  return std::ranges::any_of(types_.PartsOf(type), [&](Type part) { return HasPlainData(part); });
}

void Parameters::AddFileScope(std::span<const Unit* const> units, const ParameterOptions& options) {
  options_ = &options;
  types_.set_resource_array_length(options.array_length);
  std::vector<Decl*> variables;
  for (const Unit* unit : units) Gather(*unit, variables);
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
  const ir::GlobalId block = AddGlobal(ir::GlobalKind::kPushConstants,
                                       {constants[0], constants[0], "__specialization", 0});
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

std::optional<uint32_t> Parameters::IdOf(const Decl& constant) const {
  const Parameter& parameter = Find(constant);
  if (!parameter.global) return std::nullopt;
  const ir::Type& block =
      module_.types[module_.types[module_.globals[parameter.global].type].element];
  return block.fields[parameter.path[0]].specialization.value_or(ir::Specialization{}).id;
}

std::optional<int64_t> Parameters::GivenValue(const Decl& constant) const {
  for (const auto& [name, text] : options_->values) {
    if (int64_t value = 0; name == constant.name->text && absl::SimpleAtoi(text, &value))
      return value;
  }
  return std::nullopt;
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
  // An entry point's resources are one run, unless it places any of them itself.
  const bool is_one_run =
      !entry_point_.empty() && std::ranges::none_of(variables, [&](Decl* variable) {
        return ReadClaim(checker_, *variable, false).binding.has_value();
      });
  const size_t shared = claims_.size();
  claims_.emplace_back();

  ir::GlobalId loose;
  if (const auto first = std::ranges::find_if(variables, is_loose); first != variables.end()) {
    loose = AddGlobal(loose_kind, {*first, *first, "", shared});
    module_.globals[loose].is_transparent = true;
  }
  if (loose && loose_kind == ir::GlobalKind::kUniformBlock) {
    claims_[shared].slots.push_back({loose, 'b'});
    if (const std::optional<Binding>& place = options_->loose_uniforms) {
      claims_[shared].set = place->set;
      claims_[shared].binding = place->binding;
    }
  }
  std::vector<ir::Field> fields;
  for (Decl* variable : variables) {
    const Type type = type_of(variable);
    const Site site{.root = variable,
                    .decl = variable,
                    .name = QualifiedName(*variable),
                    .claim = is_one_run ? shared : AddClaim(*variable, type),
                    .is_coherent = variable->Has(kCoherent),
                    .block = loose};
    Parameter& root = roots_.emplace_back(Parameter::Kind::kUnsupported, type);
    by_decl_[variable] = &root;
    if (variable->FindAttribute("vk_shader_record") != nullptr) continue;
    root = IsPushConstants(*variable)
               ? SplitBlock(type, site)
               : SplitField(type, types_.DescribeVariable(*variable, type), site, fields);
  }
  if (loose) {
    module_.globals[loose].type = module_.types.Pointer(
        ir::AddressSpace::kUniform, module_.types.Struct("", std::move(fields)));
  }
}

size_t Parameters::AddClaim(Decl& variable, Type type) {
  // slangc gives no heed to the register of a combined sampler or an entry point's parameter, nor
  // to a parameter block's `space0`.
  const bool takes_register = entry_point_.empty() && !IsCombinedSampler(Innermost(type));
  Claim claim = ReadClaim(checker_, variable, takes_register);
  if (IsParameterBlock(type) && (claim.binding || claim.set.value_or(0) != 0))
    claim.first_block_set = claim.set.value_or(0);
  claims_.push_back(std::move(claim));
  return claims_.size() - 1;
}

std::vector<Claim::Slot>& Parameters::SlotsAt(const Site& site) {
  Claim& claim = claims_[site.claim];
  return site.claimed_block ? claim.blocks[*site.claimed_block] : claim.slots;
}

ir::GlobalId Parameters::AddGlobal(ir::GlobalKind kind, const Site& site) {
  return module_.globals.Add({.kind = kind,
                              .name = site.name,
                              .is_coherent = site.is_coherent && kind == ir::GlobalKind::kResource,
                              .entry_point = entry_point_,
                              .loc = site.root->loc});
}

// A resource in an array of structs is an element of an array of its own.
ir::TypeId Parameters::InArrays(ir::TypeId handle, const Site& site) {
  for (const Type array : std::views::reverse(site.arrays))
    handle = types_.ArrayLike(array, handle);
  return handle;
}

Parameter Parameters::Split(Type type, const Site& site) {
  if (IsPlainData(type)) {
    if (!HasPlainData(type)) return {Parameter::Kind::kParts, type};
    return {Parameter::Kind::kData,         type, site.block, site.path, {},
            types_.Of(type, site.root->loc)};
  }
  if (type->Is(Builtin::kBlock)) return SplitBlock(type, site);
  if (type->Is(Builtin::kArray)) return SplitArray(type, site);
  if (!types_.PartsOf(type).empty()) return SplitStruct(type, site);
  if (!IsHandle(type)) return HoldPlace(type, site);
  return types_.HasCounter(type) ? SplitCounted(type, site) : AddResource(type, site);
}

// What can't be used keeps its binding, so that those after it agree with slangc's.
Parameter Parameters::HoldPlace(Type type, const Site& site) {
  SlotsAt(site).emplace_back();
  return {Parameter::Kind::kUnsupported, type};
}

Parameter Parameters::AddResource(Type type, const Site& site) {
  const ir::GlobalId id = AddGlobal(ir::GlobalKind::kResource, site);
  ir::Global& global = module_.globals[id];
  global.type = InArrays(types_.Of(type, site.root->loc), site);
  const ir::Type& handle = module_.types[types_.Of(Innermost(type))];
  SlotsAt(site).push_back({id, RegisterClass(handle)});
  if (handle.writable &&
      (handle.kind == ir::TypeKind::kTexture ||
       (handle.buffer_kind == ir::BufferKind::kTyped && IsTexel(module_.types, handle.element)))) {
    global.image_format = StatedImageFormat(checker_, *site.decl, Innermost(type));
    if (global.image_format.empty() && options_->guess_image_formats)
      global.image_format = GuessImageFormat(module_.types, handle.element);
  }
  return {Parameter::Kind::kResource, type, id, std::vector(site.arrays.size(), Parameter::kIndex)};
}

// Its plain data, if it has any, becomes the next of `fields`.
Parameter Parameters::SplitField(Type type, ir::Field field, Site site,
                                 std::vector<ir::Field>& fields) {
  site.path.push_back(fields.size());
  Parameter part = Split(type, site);
  field.type = part.data;
  if (field.type) fields.push_back(std::move(field));
  return part;
}

Parameter Parameters::SplitStruct(Type type, const Site& site) {
  Parameter whole{Parameter::Kind::kParts, type};
  std::vector<ir::Field> fields;
  for (uint32_t index = 0; const Type part : types_.PartsOf(type)) {
    Decl* variable =
        type->is_plain_struct() ? checker_.StorageOf(*type->decl).slots[index].field : nullptr;
    const auto has = [&](std::string_view attribute) {
      return variable != nullptr && variable->FindAttribute(attribute) != nullptr;
    };
    ir::Field field = types_.DescribePart(type, index++);
    Site inner = site;
    if (variable != nullptr && !variable->info->unit->is_core) inner.decl = variable;
    inner.is_coherent |= inner.decl->Has(kCoherent);
    if (type->decl->Has(kTransparent)) {
      inner.name = field.name;
    } else if (!type->is_plain_struct() || (variable != nullptr && !has("__unnamed"))) {
      absl::StrAppend(&inner.name, ".", field.name);
    }
    const ir::GlobalId global =
        whole.parts.emplace_back(SplitField(part, std::move(field), inner, fields)).global;
    if (has("__counter") && PinCounter(global, inner)) SlotsAt(site).back().global = {};
  }
  if (IsCombinedSampler(type)) {
    SlotsAt(site).pop_back();
    SlotsAt(site).back().register_class = 0;
    if (whole.parts[0].global) combined_.emplace_back(whole.parts[1].global, whole.parts[0].global);
  }
  if (!fields.empty()) {
    const std::string name = type->decl->Has(kTransparent) ? "" : type->decl->name->text;
    whole.data = module_.types.Struct(name, std::move(fields));
  }
  return whole;
}

Parameter Parameters::SplitArray(Type type, Site site) {
  const Type element = type->args[0];
  if (type->args[1]->value == 0) return {Parameter::Kind::kParts, type};
  // Only handles can be without number, and only by the first of their indices.
  if (type->is_unsized_array() &&
      (IsPlainData(element) || HasPlainData(element) || !site.arrays.empty()))
    return HoldPlace(type, site);
  if (IsParameterBlock(element)) return HoldPlace(type, site);
  Type leaf = element;
  while (leaf->Is(Builtin::kArray) && leaf->args[1]->value > 0) leaf = leaf->args[0];
  if (IsHandle(leaf) && !types_.HasCounter(leaf)) return AddResource(type, site);

  site.arrays.push_back(type);
  site.path.push_back(Parameter::kIndex);
  Parameter whole{.kind = Parameter::Kind::kArray, .type = type, .parts = {Split(element, site)}};
  if (whole.parts[0].data) whole.data = types_.ArrayLike(type, whole.parts[0].data);
  return whole;
}

Parameter Parameters::SplitBlock(Type type, Site site) {
  const Type contents = type->Is(Builtin::kBlock) ? type->args[0] : type;
  if (IsParameterBlock(type)) {
    site.claimed_block = claims_[site.claim].blocks.size();
    claims_[site.claim].blocks.emplace_back();
  }
  const bool is_pushed = site.decl == site.root && IsPushConstants(*site.root);
  const bool is_element = !site.arrays.empty();
  site.block = {};
  site.path.assign(site.arrays.size(), Parameter::kIndex);
  if (is_element) site.path.push_back(Parameter::kEnter);
  if (HasPlainData(contents)) {
    const auto kind = is_element ? ir::GlobalKind::kResource : ir::GlobalKind::kUniformBlock;
    site.block = AddGlobal(is_pushed ? ir::GlobalKind::kPushConstants : kind, site);
    module_.globals[site.block].is_transparent = site.decl->Has(kTransparent);
    if (!is_pushed) SlotsAt(site).push_back({site.block, 'b'});
  }

  const StatedLayout stated = type->Is(Builtin::kBlock) ? LayoutOf(type->args[1]) : StatedLayout{};
  Parameter result;
  if (!contents->is_plain_struct()) {
    std::vector<ir::Field> fields;
    result =
        SplitField(contents, {.name = "value", .type = {}, .order = stated.order}, site, fields);
    result.data = module_.types.Struct("", std::move(fields));
  } else {
    // With a layout of its own the block is another type, which is read a field at a time.
    result =
        stated.layout == ir::Layout::kDefault ? Split(contents, site) : SplitStruct(contents, site);
  }
  const ir::TypeId data = std::exchange(result.data, {});
  if (!site.block) return result;
  ir::Type record = module_.types[data];
  record.layout = stated.layout;
  const ir::TypeId laid_out = module_.types.Intern(std::move(record));
  module_.globals[site.block].type =
      is_element ? InArrays(module_.types.Buffer(ir::BufferKind::kConstant, laid_out, false), site)
                 : module_.types.Pointer(ir::AddressSpace::kUniform, laid_out);
  return result;
}

Parameter Parameters::SplitCounted(Type type, const Site& site) {
  const auto [elements, counter] = types_.CountedParts(type);
  Parameter whole{
      .kind = Parameter::Kind::kParts, .type = type, .parts = {AddResource(elements, site)}};
  Site inner = site;
  inner.name += ".counter";
  const ir::GlobalId global = whole.parts.emplace_back(AddResource(counter, inner)).global;
  SlotsAt(site).pop_back();
  if (!PinCounter(global, inner)) counters_.push_back({global, std::move(inner)});
  return whole;
}

// `[vk::counter_binding]` names a binding in the buffer's set.
bool Parameters::PinCounter(ir::GlobalId counter, const Site& site) {
  const std::optional<uint32_t> binding = NumberIn(checker_, *site.decl, "vk_counter_binding");
  if (!binding || site.claimed_block) return false;
  claims_.push_back({{{counter}}, claims_[site.claim].set, binding});
  return true;
}

void Parameters::AssignBindings() {
  for (const auto& [global, site] : counters_) {
    if (site.claimed_block) {
      SlotsAt(site).push_back({global});
    } else {
      claims_.push_back({{{global, 'u'}}, claims_[site.claim].set});
    }
  }
  Bind(claims_, options_->shifts, module_);
  for (const auto& [sampler, texture] : combined_) {
    module_.globals[sampler].set = module_.globals[texture].set;
    module_.globals[sampler].binding = module_.globals[texture].binding;
  }
}

}  // namespace argot::frontend
