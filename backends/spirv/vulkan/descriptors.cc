#include "backends/spirv/vulkan/descriptors.h"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/spirv/vulkan/memory.h"

namespace argot::spirv::vulkan {
namespace {

using backend::Parameter;
using backend::ParameterKind;

VkDescriptorType DescriptorType(const Parameter& parameter) {
  switch (parameter.kind) {
    case ParameterKind::kBuffer:
      return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case ParameterKind::kUniforms:
      return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case ParameterKind::kTexture:
      return parameter.writable ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
    case ParameterKind::kSampler:
      return VK_DESCRIPTOR_TYPE_SAMPLER;
  }
  Refuse("'" + parameter.name + "' is of an unknown kind");
}

// Vulkan takes neither an empty block nor part of a word.
uint32_t BlockBytes(const Parameter& block) {
  return ir::AlignUp(std::max<uint64_t>(block.byte_size, 1), 4);
}

}  // namespace

void CheckLimit(const backend::Kernel& kernel, uint64_t count, uint64_t limit,
                const std::string& what) {
  if (count <= limit) return;
  Refuse("'" + kernel.name + "' needs " + std::to_string(count) + " " + what +
         ", and the device allows " + std::to_string(limit));
}

Descriptors::Descriptors(const Context& context, backend::Kernel kernel,
                         const BinarySummary& binary)
    : context_(context), kernel_(std::move(kernel)), has_byte_buffers_(binary.has_byte_buffers) {
  AssignBindings(binary);
  CheckLimits();
  CreateLayout();
}

uint64_t Descriptors::SlotBytes(const Parameter& block) const {
  return ir::AlignUp(BlockBytes(block),
                     context_.features().limits().minUniformBufferOffsetAlignment);
}

void Descriptors::AssignBindings(const BinarySummary& binary) {
  std::map<std::pair<uint32_t, uint32_t>, size_t> taken;
  for (size_t i = 0; i < kernel_.parameters.size(); ++i) {
    const Parameter& parameter = kernel_.parameters[i];
    if (parameter.push_constants) {
      pushed_ = i;
      continue;
    }
    Binding binding{i, DescriptorType(parameter), std::max(parameter.array_length, 1U),
                    parameter.kind == ParameterKind::kTexture &&
                        binary.depth_bindings.contains({parameter.set, parameter.binding})};
    const auto [place, is_new] =
        taken.try_emplace({parameter.set, parameter.binding}, bindings_.size());
    if (is_new) {
      bindings_.push_back(binding);
      descriptor_count_ += binding.count;
      if (parameter.kind == ParameterKind::kUniforms) uniform_bytes_ += SlotBytes(parameter);
      continue;
    }
    Binding& other = bindings_[place->second];
    if (other.type == VK_DESCRIPTOR_TYPE_SAMPLER) std::swap(other, binding);
    if (other.type != VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
        binding.type != VK_DESCRIPTOR_TYPE_SAMPLER || other.count != binding.count) {
      Refuse("'" + kernel_.parameters[other.parameter].name + "' and '" +
             kernel_.parameters[binding.parameter].name + "' both have binding " +
             std::to_string(parameter.binding) + " of set " + std::to_string(parameter.set));
    }
    other.type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    other.sampler = binding.parameter;
  }
}

void Descriptors::CheckLimits() const {
  const VkPhysicalDeviceLimits& limits = context_.features().limits();
  std::map<VkDescriptorType, uint64_t> counts;
  for (const Parameter& parameter : kernel_.parameters) {
    if (parameter.push_constants) {
      CheckLimit(kernel_, parameter.byte_size, limits.maxPushConstantsSize,
                 "bytes of push constants");
      continue;
    }
    CheckLimit(kernel_, uint64_t{parameter.set} + 1, limits.maxBoundDescriptorSets,
               "descriptor sets");
    counts[DescriptorType(parameter)] += std::max(parameter.array_length, 1U);
  }
  const auto check = [&](VkDescriptorType type, uint32_t limit, const char* what) {
    CheckLimit(kernel_, counts[type], limit, what);
  };
  check(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, limits.maxPerStageDescriptorUniformBuffers,
        "uniform blocks");
  check(VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, limits.maxPerStageDescriptorStorageBuffers, "buffers");
  check(VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, limits.maxPerStageDescriptorSampledImages,
        "read-only textures");
  check(VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, limits.maxPerStageDescriptorStorageImages,
        "writable textures");
  check(VK_DESCRIPTOR_TYPE_SAMPLER, limits.maxPerStageDescriptorSamplers, "samplers");
}

void Descriptors::CreateLayout() {
  const Instance& vk = context_.vk();
  std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
  for (const Binding& binding : bindings_) {
    const Parameter& parameter = kernel_.parameters[binding.parameter];
    if (parameter.set >= sets.size()) sets.resize(parameter.set + 1);
    sets[parameter.set].push_back(
        {parameter.binding, binding.type, binding.count, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  for (const auto& bindings : sets) {
    const VkDescriptorSetLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = static_cast<uint32_t>(bindings.size()),
        .pBindings = bindings.data()};
    set_layouts_.push_back(context_.Create(vk.vkCreateDescriptorSetLayout,
                                           vk.vkDestroyDescriptorSetLayout, info, cleanups_,
                                           "make a descriptor set layout"));
  }
  const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                     pushed_ ? BlockBytes(kernel_.parameters[*pushed_]) : 0};
  const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = static_cast<uint32_t>(sets.size()),
                                           .pSetLayouts = set_layouts_.data(),
                                           .pushConstantRangeCount = pushed_ ? 1U : 0U,
                                           .pPushConstantRanges = &range};
  layout_ = context_.Create(vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout, info, cleanups_,
                            "make a pipeline layout");
}

VkDescriptorBufferInfo Descriptors::Describe(const Parameter& parameter,
                                             const ArgotBufferRange& range) const {
  VkBuffer buffer = backend::MemoryOf<Memory>(range).handle();
  if (range.size != 0) return {buffer, range.offset, range.size};
  // A range can't be empty, but one byte holds no wider element.
  if (!has_byte_buffers_) return {buffer, 0, 1};
  if (context_.features().has_null_descriptors()) return {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
  Refuse("'" + parameter.name +
         "' is empty, and for a kernel with 8-bit buffers that needs nullDescriptor, which the "
         "device lacks");
}

void Descriptors::Prepare(const backend::Launch& launch) const {
  for (const Binding& binding : bindings_) {
    if (!binding.is_depth) continue;
    for (ArgotTexture* texture : launch.textures(binding.parameter)) {
      backend::TextureOf<Texture>(texture).MakeDepthCopy();
    }
  }
}

void Descriptors::Bind(const backend::Launch& launch, Batch& batch, Samplers& samplers) const {
  if (!bindings_.empty()) BindSets(launch, batch, samplers);
  if (!pushed_) return;
  std::vector<std::byte> bytes(launch.uniforms(*pushed_).begin(), launch.uniforms(*pushed_).end());
  bytes.resize(BlockBytes(kernel_.parameters[*pushed_]));
  context_.vk().vkCmdPushConstants(batch.commands(), layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                   bytes.size(), bytes.data());
}

void Descriptors::BindSets(const backend::Launch& launch, Batch& batch, Samplers& samplers) const {
  const std::vector<VkDescriptorSet> sets = batch.AllocateSets(set_layouts_, descriptor_count_);
  const Buffer& uniforms = batch.Scratch(uniform_bytes_);
  uint64_t offset = 0;
  // Each descriptor has a place in both, and Vulkan reads the one that its type calls for.
  std::vector<VkDescriptorBufferInfo> buffers(descriptor_count_);
  std::vector<VkDescriptorImageInfo> images(descriptor_count_);
  size_t next = 0;
  std::vector<VkWriteDescriptorSet> writes;
  for (const Binding& binding : bindings_) {
    const size_t index = binding.parameter;
    const Parameter& parameter = kernel_.parameters[index];
    writes.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                      .dstSet = sets[parameter.set],
                      .dstBinding = parameter.binding,
                      .descriptorCount = binding.count,
                      .descriptorType = binding.type,
                      .pImageInfo = &images[next],
                      .pBufferInfo = &buffers[next]});
    for (uint32_t i = 0; i < binding.count; ++i, ++next) {
      switch (parameter.kind) {
        case ParameterKind::kBuffer:
          buffers[next] = Describe(parameter, launch.buffers(index)[i]);
          break;
        case ParameterKind::kUniforms:
          std::ranges::copy(launch.uniforms(index), uniforms.mapped() + offset);
          buffers[next] = {uniforms.handle(), offset, BlockBytes(parameter)};
          offset += SlotBytes(parameter);
          break;
        case ParameterKind::kTexture:
          images[next] = {
              binding.sampler ? samplers.Get(*launch.samplers(*binding.sampler)[i])
                              : VK_NULL_HANDLE,
              backend::TextureOf<Texture>(launch.textures(index)[i]).view(binding.is_depth),
              VK_IMAGE_LAYOUT_GENERAL};
          break;
        case ParameterKind::kSampler:
          images[next].sampler = samplers.Get(*launch.samplers(index)[i]);
          break;
      }
    }
  }
  const Instance& vk = context_.vk();
  vk.vkUpdateDescriptorSets(context_.device(), writes.size(), writes.data(), 0, nullptr);
  vk.vkCmdBindDescriptorSets(batch.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0,
                             sets.size(), sets.data(), 0, nullptr);
}

}  // namespace argot::spirv::vulkan
