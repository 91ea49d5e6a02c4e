#include "backends/spirv/write/declarations.h"

#include <algorithm>
#include <bit>

#include "ir/evaluate.h"
#include "support/check.h"

namespace argot::spirv {
namespace {

using ir::TypeId;
using ir::TypeKind;

// The longest name that is kept for debuggers.
constexpr size_t kMaxNameBytes = 1024;

bool HasLayout(spv::StorageClass storage) {
  return storage == spv::StorageClassUniform || storage == spv::StorageClassPushConstant ||
         storage == spv::StorageClassStorageBuffer ||
         storage == spv::StorageClassPhysicalStorageBuffer;
}

}  // namespace

Declarations::Declarations(ir::Module& module, const Options& options, backend::Host& host)
    : module_(module), options_(options), host_(host), capabilities_{spv::CapabilityShader} {}

void Declarations::Require(Feature feature, std::string_view what) {
  if (Uses(feature) || Request(feature)) return;
  used_.Set(feature);
  const FeatureInfo& info = Info(feature);
  std::string message = "Vulkan's feature " + std::string(info.name) + " is needed for ";
  message.append(what).append(", and ");
  message += info.first_vulkan_minor > options_.vulkan_minor
                 ? options_.architecture() + " lacks it (" +
                       Options::ArchitectureName(info.first_vulkan_minor) + " has it)"
                 : "this device lacks it";
  Error(message);
}

bool Declarations::Request(Feature feature) {
  if (!options_.features.Has(feature)) return false;
  used_.Set(feature);
  const FeatureInfo& info = Info(feature);
  AddCapability(info.capability);
  if (options_.spirv_minor < info.core_spirv_minor) AddExtension(info.extension);
  return true;
}

void Declarations::AddCapability(uint32_t capability) {
  if (std::ranges::count(capabilities_, capability) == 0) capabilities_.push_back(capability);
}

void Declarations::AddExtension(std::string_view name) {
  if (std::ranges::count(extensions_, name) == 0) extensions_.push_back(name);
}

SpvId Declarations::DeclareType(spv::Op op, std::initializer_list<uint32_t> head,
                                std::span<const uint32_t> tail) {
  Operands operands(head);
  operands.insert(operands.end(), tail.begin(), tail.end());
  const SpvId id = NewId();
  definitions_.Add(op, {id}, operands);
  return id;
}

SpvId Declarations::DeclareScalar(TypeKind kind) {
  const uint32_t width = ir::BitWidth(kind);
  if (kind == TypeKind::kBool) return DeclareType(spv::OpTypeBool, {});
  if (ir::IsFloat(kind)) {
    if (width == 16) Require(Feature::kFloat16, "'half'");
    if (width == 64) Require(Feature::kFloat64, "'double'");
    return DeclareType(spv::OpTypeFloat, {width});
  }
  if (width == 8) Require(Feature::kInt8, "8-bit integers");
  if (width == 16) Require(Feature::kInt16, "16-bit integers");
  if (width == 64) Require(Feature::kInt64, "64-bit integers");
  return DeclareType(spv::OpTypeInt, {width, ir::IsSigned(kind) ? 1U : 0U});
}

SpvId Declarations::Type(TypeId id) {
  if (HasType(id)) return types_[id];
  const ir::Type& type = module_.types[id];
  SpvId result = 0;
  switch (type.kind) {
    case TypeKind::kVoid:
      result = DeclareType(spv::OpTypeVoid, {});
      break;
    case TypeKind::kVector:
      result = DeclareType(spv::OpTypeVector, {Type(type.element), type.count});
      break;
    case TypeKind::kArray:
      result = Array(Type(type.element), type.count);
      break;
    case TypeKind::kStruct:
      result = DeclareStruct(id, spv::StorageClassFunction);
      break;
    case TypeKind::kPointer:
      ARGOT_CHECK(type.space == ir::AddressSpace::kFunction, "a pointer is used as a value");
      result = Pointer(spv::StorageClassFunction, Type(type.element));
      break;
    case TypeKind::kBuffer:
    case TypeKind::kTexture:
    case TypeKind::kSampler:
      ARGOT_UNREACHABLE("a handle is used as a value");
    default:
      result = DeclareScalar(type.kind);
  }
  types_.resize(module_.types.size());
  return types_[id] = result;
}

SpvId Declarations::Array(SpvId element, uint32_t count) {
  return DeclareType(spv::OpTypeArray, {element, U32(count)});
}

// The alignment that Vulkan asks for when scalarBlockLayout is off.
uint32_t Declarations::StandardAlignment(TypeId id, spv::StorageClass storage) {
  const ir::Type& type = module_.types[id];
  if (!ir::IsAggregate(type.kind)) return type.align * std::bit_ceil(module_.types.Components(id));
  if (const auto found = alignments_.find({id, storage}); found != alignments_.end()) {
    return found->second;
  }
  uint32_t align = storage == spv::StorageClassUniform ? 16 : 1;
  if (type.element) align = std::max(align, StandardAlignment(type.element, storage));
  for (const ir::Field& field : type.fields) {
    align = std::max(align, StandardAlignment(field.type, storage));
  }
  return alignments_[{id, storage}] = align;
}

void Declarations::RequireLayout(bool is_standard) {
  if (!is_standard) Require(Feature::kScalarLayout, "this tightly packed data");
}

void Declarations::RequireAccess(TypeId type, spv::StorageClass storage) {
  const uint32_t width = ir::BitWidth(module_.types.ScalarKind(type));
  if (width > 16) return;
  if (storage == spv::StorageClassUniform) {
    Require(width == 8 ? Feature::kUniform8 : Feature::kUniform16, "narrow numbers in uniforms");
  } else if (storage == spv::StorageClassPushConstant) {
    Require(width == 8 ? Feature::kPush8 : Feature::kPush16, "narrow numbers in push constants");
  } else {
    Require(width == 8 ? Feature::kStorage8 : Feature::kStorage16, "narrow numbers in buffers");
  }
}

SpvId Declarations::DeclareStruct(TypeId id, spv::StorageClass storage) {
  const ir::Type& type = module_.types[id];
  std::vector<const ir::Field*> fields;
  Operands members;
  for (const ir::Field& field : type.fields) {
    if (HasLayout(storage) && module_.types[field.type].size == 0) continue;
    fields.push_back(&field);
    members.push_back(MemoryType(field.type, storage));
  }
  // Mesa refuses a function that takes or returns an empty struct. Its only value is the null one.
  if (members.empty() && !HasLayout(storage)) members.push_back(Type(ir::kU32));
  const SpvId result = DeclareType(spv::OpTypeStruct, {}, members);
  Name(result, type.name);
  uint64_t padding_start = 0;
  uint64_t padding_end = 0;
  for (uint32_t i = 0; i < fields.size(); ++i) {
    const ir::Field& field = *fields[i];
    names_.Add(spv::OpMemberName, {result, i}, StringWords(field.name));
    if (!HasLayout(storage)) continue;
    decorations_.Add(spv::OpMemberDecorate, {result, i, spv::DecorationOffset, field.offset});

    const ir::Type& part = module_.types[field.type];
    const uint32_t align = StandardAlignment(field.type, storage);
    const bool straddles = field.offset % 16 != 0 && field.offset % 16 + part.size > 16;
    RequireLayout(part.kind == TypeKind::kVector ? !straddles : field.offset % align == 0);
    RequireLayout(field.offset < padding_start || field.offset >= padding_end);
    padding_start = field.offset + part.size;
    padding_end = ir::IsAggregate(part.kind) ? ir::AlignUp(padding_start, align) : 0;
  }
  return result;
}

SpvId Declarations::MemoryType(TypeId id, spv::StorageClass storage) {
  if (!HasLayout(storage)) return Type(id);
  const ir::Type& type = module_.types[id];
  if (!ir::IsAggregate(type.kind)) {
    const SpvId result = Type(id);
    RequireAccess(id, storage);
    return result;
  }
  if (const auto found = memory_types_.find({id, storage}); found != memory_types_.end()) {
    return found->second;
  }
  SpvId result = 0;
  if (type.kind == TypeKind::kStruct) {
    result = DeclareStruct(id, storage);
  } else {
    result = Array(MemoryType(type.element, storage), type.count);
    Decorate(result, spv::DecorationArrayStride, {type.stride});
    RequireLayout(type.stride % StandardAlignment(id, storage) == 0);
  }
  return memory_types_[{id, storage}] = result;
}

uint32_t Declarations::MemberIndex(TypeId type, uint32_t field, spv::StorageClass storage) {
  if (!HasLayout(storage)) return field;
  std::vector<uint32_t>& indices = member_indices_[type];
  if (indices.empty()) {
    uint32_t next = 0;
    for (const ir::Field& member : module_.types[type].fields) {
      indices.push_back(next);
      if (module_.types[member.type].size != 0) ++next;
    }
  }
  return indices[field];
}

SpvId Declarations::UniformBlock(TypeId type, spv::StorageClass storage) {
  // It is a type of its own, since a block may not also be a member of another.
  const SpvId block = DeclareStruct(type, storage);
  Decorate(block, spv::DecorationBlock);
  return block;
}

SpvId Declarations::StorageBlock(TypeId element, uint32_t stride, bool writable) {
  SpvId& block = storage_blocks_[{element, stride, writable}];
  if (block != 0) return block;
  constexpr spv::StorageClass kStorage = spv::StorageClassStorageBuffer;
  const SpvId array = DeclareType(spv::OpTypeRuntimeArray, {MemoryType(element, kStorage)});
  Decorate(array, spv::DecorationArrayStride, {stride});
  RequireLayout(stride % StandardAlignment(element, kStorage) == 0);
  block = DeclareType(spv::OpTypeStruct, {array});
  Name(block, writable ? "RWBuffer" : "Buffer");
  Decorate(block, spv::DecorationBlock);
  decorations_.Add(spv::OpMemberDecorate, {block, 0, spv::DecorationOffset, 0});
  if (!writable) decorations_.Add(spv::OpMemberDecorate, {block, 0, spv::DecorationNonWritable});
  return block;
}

SpvId Declarations::Pointer(spv::StorageClass storage, SpvId pointee) {
  SpvId& id = pointers_[{storage, pointee}];
  if (id == 0) id = DeclareType(spv::OpTypePointer, {storage, pointee});
  return id;
}

SpvId Declarations::UniqueType(spv::Op op, const Operands& operands) {
  SpvId& id = unique_types_[{op, operands}];
  if (id == 0) id = DeclareType(op, {}, operands);
  return id;
}

Operands Declarations::Literal(ir::ConstantId id) const {
  const ir::Constant& constant = module_.constants[id];
  const TypeKind kind = module_.types.kind(constant.type);
  const uint64_t bits = ir::Extend(kind, constant.bits);
  Operands words = {static_cast<uint32_t>(bits)};
  if (ir::BitWidth(kind) == 64) words.push_back(bits >> 32);
  return words;
}

SpvId Declarations::Constant(ir::ConstantId id) {
  if (id.index < constants_.size() && constants_[id] != 0) return constants_[id];
  const ir::Constant& constant = module_.constants[id];
  const SpvId type = Type(constant.type);
  Operands operands;
  spv::Op op = spv::OpConstant;
  if (constant.type == ir::kBool) {
    op = constant.is_zero() ? spv::OpConstantFalse : spv::OpConstantTrue;
  } else if (ir::IsScalar(module_.types.kind(constant.type))) {
    operands = Literal(id);
  } else {
    op = constant.is_zero() ? spv::OpConstantNull : spv::OpConstantComposite;
    for (const ir::ConstantId part : constant.parts) operands.push_back(Constant(part));
  }
  const SpvId result = NewId();
  definitions_.Add(op, {type, result}, operands);
  constants_.resize(module_.constants.size());
  return constants_[id] = result;
}

SpvId Declarations::SpecializationConstant(const ir::Field& field,
                                           const ir::Specialization& constant) {
  SpvId& id = specializations_[&field];
  if (id != 0) return id;
  id = NewId();
  definitions_.Add(spv::OpSpecConstant, {Type(field.type), id},
                   Literal(module_.constants.Scalar(field.type, constant.default_bits)));
  Decorate(id, spv::DecorationSpecId, {constant.id});
  Name(id, field.name);
  return id;
}

SpvId Declarations::GroupSize(uint32_t axis) {
  const ir::EntryPoint& entry = module_.entry_points.front();
  const std::optional<uint32_t> constant_id = entry.group_size_ids[axis];
  if (!constant_id) return U32(entry.group_size[axis]);
  SpvId& id = group_size_[axis];
  if (id != 0) return id;
  id = NewId();
  definitions_.Add(spv::OpSpecConstant, {Type(ir::kU32), id, entry.group_size[axis]});
  Decorate(id, spv::DecorationSpecId, {*constant_id});
  return id;
}

void Declarations::DeclareWorkgroupSize() {
  const SpvId id = NewId();
  definitions_.Add(spv::OpSpecConstantComposite, {Type(module_.types.Vector(ir::kU32, 3)), id,
                                                  GroupSize(0), GroupSize(1), GroupSize(2)});
  Decorate(id, spv::DecorationBuiltIn, {spv::BuiltInWorkgroupSize});
}

SpvId Declarations::Undefined(TypeId type) {
  SpvId& id = undefined_[type];
  if (id == 0) {
    id = NewId();
    definitions_.Add(spv::OpUndef, {Type(type), id});
  }
  return id;
}

SpvId Declarations::Variable(spv::StorageClass storage, SpvId type, SpvId initializer) {
  const SpvId pointer = Pointer(storage, type);
  const SpvId id = NewId();
  definitions_.Add(spv::OpVariable, {pointer, id, storage},
                   std::span(&initializer, initializer == 0 ? 0 : 1));
  return id;
}

SpvId Declarations::GlslInstructions() {
  if (glsl_ == 0) glsl_ = NewId();
  return glsl_;
}

void Declarations::Name(SpvId id, std::string_view name) {
  if (!name.empty() && name.size() <= kMaxNameBytes) {
    names_.Add(spv::OpName, {id}, StringWords(name));
  }
}

void Declarations::Decorate(SpvId id, spv::Decoration decoration,
                            std::initializer_list<uint32_t> values) {
  decorations_.Add(spv::OpDecorate, {id, decoration}, values);
}

void Declarations::AddLine(SourceLoc loc, Words& code) {
  const auto position = host_.Resolve(loc.raw);
  if (!position) return;
  SpvId& file = files_[std::string(position->file)];
  if (file == 0) {
    file = NewId();
    strings_.Add(spv::OpString, {file}, StringWords(position->file));
  }
  code.Add(spv::OpLine, {file, position->line, position->column});
}

std::vector<uint32_t> Declarations::Assemble(const Words& entry_points, const Words& modes,
                                             const Words& functions) const {
  Words head;
  for (const uint32_t capability : capabilities_) head.Add(spv::OpCapability, {capability});
  for (const std::string_view name : extensions_) head.Add(spv::OpExtension, {}, StringWords(name));
  if (glsl_ != 0) head.Add(spv::OpExtInstImport, {glsl_}, StringWords("GLSL.std.450"));
  const spv::AddressingModel addressing = Uses(Feature::kDeviceAddress)
                                              ? spv::AddressingModelPhysicalStorageBuffer64
                                              : spv::AddressingModelLogical;
  head.Add(spv::OpMemoryModel, {addressing, spv::MemoryModelGLSL450});

  std::vector<uint32_t> words = {spv::MagicNumber, 1 << 16 | options_.spirv_minor << 8,
                                 /*generator=*/0, next_id_, 0};
  for (const Words* section :
       std::initializer_list<const Words*>{&head, &entry_points, &modes, &strings_, &names_,
                                           &decorations_, &definitions_, &functions}) {
    words.insert(words.end(), section->words().begin(), section->words().end());
  }
  return words;
}

}  // namespace argot::spirv
