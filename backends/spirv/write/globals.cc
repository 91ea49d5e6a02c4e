#include "backends/spirv/write/globals.h"

#include "backends/spirv/image_formats.h"

namespace argot::spirv {

GlobalVariable Globals::Of(ir::GlobalId id) {
  if (!views_[id].empty()) return views_[id].front().second;
  const ir::Global& global = module_.globals[id];
  const ir::Type& pointer = module_.types[global.type];
  GlobalVariable variable{.global = id};
  if (global.is_parameter()) {
    variable.storage = global.kind == ir::GlobalKind::kPushConstants ? spv::StorageClassPushConstant
                                                                     : spv::StorageClassUniform;
    const SpvId block = declarations_.UniformBlock(pointer.element, variable.storage);
    variable.id = declarations_.Variable(variable.storage, block);
  } else {
    if (pointer.space == ir::AddressSpace::kGroup) variable.storage = spv::StorageClassWorkgroup;
    const SpvId type = declarations_.Type(pointer.element);
    variable.id =
        declarations_.Variable(variable.storage, type,
                               global.initializer ? declarations_.Constant(global.initializer) : 0);
  }
  Describe(variable.id, global);
  return views_[id].emplace_back(pointer.element, variable).second;
}

GlobalVariable Globals::View(ir::GlobalId id, ir::TypeId element) {
  for (const auto& [type, variable] : views_[id]) {
    if (type == element) return variable;
  }
  const ir::Global& global = module_.globals[id];
  const ir::Type* handle = &module_.types[global.type];
  const bool is_array = handle->kind == ir::TypeKind::kArray;
  const bool is_unbounded = declarations_.options().IsUnbounded(*handle);
  uint32_t count = 1;
  for (; handle->kind == ir::TypeKind::kArray; handle = &module_.types[handle->element]) {
    count *= handle->count;
  }
  GlobalVariable variable{.storage = spv::StorageClassUniformConstant, .global = id};
  if (declarations_.options().IsUniformBuffer(*handle)) {
    variable.storage = spv::StorageClassUniform;
    variable.resource_type = declarations_.UniformBlock(element, variable.storage);
  } else if (handle->kind == ir::TypeKind::kBuffer) {
    const uint32_t stride =
        element == handle->element ? handle->stride : module_.types[element].size;
    variable.storage = spv::StorageClassStorageBuffer;
    variable.resource_type = declarations_.StorageBlock(element, stride, handle->writable);
  } else {
    variable.resource_type = handle->kind == ir::TypeKind::kTexture
                                 ? ImageType(*handle, global.image_format)
                                 : declarations_.UniqueType(spv::OpTypeSampler, {});
  }
  SpvId type = variable.resource_type;
  if (is_unbounded) {
    declarations_.Require(Feature::kUnboundedArrays, "an array of resources with no length");
    type = declarations_.UniqueType(spv::OpTypeRuntimeArray, {type});
  } else if (is_array) {
    type = declarations_.Array(type, count);
  }
  variable.id = declarations_.Variable(variable.storage, type);
  Describe(variable.id, global);
  if (global.is_coherent && handle->writable)
    declarations_.Decorate(variable.id, spv::DecorationCoherent);
  return views_[id].emplace_back(element, variable).second;
}

SpvId Globals::ImageType(const ir::Type& texture, std::string_view format_name) {
  constexpr spv::Dim kDimensions[] = {spv::Dim1D, spv::Dim2D, spv::Dim3D, spv::DimCube};
  const spv::Dim dimension =
      IsTexelBuffer(texture) ? spv::DimBuffer : kDimensions[static_cast<int>(texture.shape)];
  if (dimension == spv::DimBuffer) {
    declarations_.AddCapability(texture.writable ? spv::CapabilityImageBuffer
                                                 : spv::CapabilitySampledBuffer);
  } else if (dimension == spv::Dim1D) {
    declarations_.AddCapability(texture.writable ? spv::CapabilityImage1D
                                                 : spv::CapabilitySampled1D);
  } else if (dimension == spv::DimCube && texture.arrayed) {
    declarations_.Require(Feature::kCubeArrays, "an array of cubes");
  }
  const ImageFormat* format = FindImageFormat(format_name);
  if (format != nullptr && format->is_extended) {
    declarations_.Require(Feature::kExtendedFormats, "this texture's format");
  }
  const uint32_t depth = format_name == kDepthFormat ? 1 : 2;  // 2 leaves it open.
  const SpvId scalar = declarations_.Type(SampledType(module_.types.ScalarKind(texture.element)));
  return declarations_.UniqueType(
      spv::OpTypeImage,
      {scalar, dimension, depth, texture.arrayed ? 1U : 0U, /*multisampled*/ 0,
       texture.writable ? 2U : 1U, format == nullptr ? spv::ImageFormatUnknown : format->number});
}

GlobalVariable Globals::BuiltIn(spv::BuiltIn which, ir::TypeId type) {
  SpvId& id = built_ins_[which];
  if (id == 0) {
    id = declarations_.Variable(spv::StorageClassInput, declarations_.Type(type));
    declarations_.Decorate(id, spv::DecorationBuiltIn, {which});
  }
  return {.id = id, .storage = spv::StorageClassInput};
}

void Globals::MarkAliases() {
  for (const auto& views : views_) {
    if (views.size() < 2) continue;
    for (const auto& view : views) declarations_.Decorate(view.second.id, spv::DecorationAliased);
  }
}

void Globals::Describe(SpvId variable, const ir::Global& global) {
  declarations_.Name(variable, global.name);
  if (global.kind == ir::GlobalKind::kResource || global.kind == ir::GlobalKind::kUniformBlock) {
    declarations_.Decorate(variable, spv::DecorationDescriptorSet, {global.set});
    declarations_.Decorate(variable, spv::DecorationBinding, {global.binding});
  }
}

}  // namespace argot::spirv
