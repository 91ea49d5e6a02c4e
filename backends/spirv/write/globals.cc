#include "backends/spirv/write/globals.h"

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
  const ir::Type* buffer = &module_.types[global.type];
  const bool is_array = buffer->kind == ir::TypeKind::kArray;
  uint32_t count = 1;
  for (; buffer->kind == ir::TypeKind::kArray; buffer = &module_.types[buffer->element]) {
    count *= buffer->count;
  }
  const uint32_t stride = element == buffer->element ? buffer->stride : module_.types[element].size;
  GlobalVariable variable{.storage = spv::StorageClassStorageBuffer,
                          .block = declarations_.StorageBlock(element, stride, buffer->writable),
                          .global = id};
  variable.id = declarations_.Variable(
      variable.storage, is_array ? declarations_.Array(variable.block, count) : variable.block);
  Describe(variable.id, global);
  if (global.is_coherent) declarations_.Decorate(variable.id, spv::DecorationCoherent);
  return views_[id].emplace_back(element, variable).second;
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
