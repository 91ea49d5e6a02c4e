#include "backends/spirv/vulkan/program.h"

#include <algorithm>
#include <bit>
#include <map>
#include <string>
#include <utility>

#include "backends/spirv/options.h"
#include "backends/spirv/push_constants.h"
#include "backends/spirv/vulkan/binary_summary.h"
#include "backends/spirv/vulkan/memory.h"

namespace argot::spirv::vulkan {
namespace {

using backend::Kernel;
using backend::Parameter;
using backend::ParameterKind;

[[noreturn]] void Refuse(const std::string& message) {
  throw backend::Error(ARGOT_STATUS_UNSUPPORTED, message);
}

void CheckLimit(const Kernel& kernel, uint64_t count, uint64_t limit, const std::string& what) {
  if (count <= limit) return;
  Refuse("'" + kernel.name + "' needs " + std::to_string(count) + " " + what +
         ", and the device allows " + std::to_string(limit));
}

// For code that was not compiled for this device.
void CheckCapabilities(const BinarySummary& binary, const DeviceFeatures& device) {
  if (binary.spirv_minor > Options::SpirvMinor(device.vulkan_minor())) {
    Refuse("the code is SPIR-V 1." + std::to_string(binary.spirv_minor) +
           ", and the device has only " + Options::ArchitectureName(device.vulkan_minor()));
  }
  for (const uint32_t capability : binary.capabilities) {
    const FeatureInfo* missing = nullptr;
    bool is_there = false;
    for (const FeatureInfo& info : AllFeatures()) {
      if (info.capability != capability) continue;
      missing = &info;
      is_there |= device.set().Has(info.feature);
    }
    if (missing != nullptr && !is_there) {
      Refuse("the code needs " + std::string(missing->name) + ", which the device lacks");
    }
  }
}

void SpillPushConstants(std::vector<Kernel>& kernels) {
  SpilledPushConstants spilled;
  for (const Kernel& kernel : kernels) {
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.push_constants) {
        spilled.AddBlock(parameter.name);
      } else {
        spilled.AddBinding(parameter.set, parameter.binding);
      }
    }
  }
  for (Kernel& kernel : kernels) {
    for (Parameter& parameter : kernel.parameters) {
      if (!std::exchange(parameter.push_constants, false)) continue;
      parameter.set = 0;
      parameter.binding = spilled.BindingOf(parameter.name);
    }
  }
}

VkDescriptorType DescriptorType(const Parameter& parameter) {
  return parameter.kind == ParameterKind::kBuffer ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                  : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
}

// Vulkan takes neither an empty block nor part of a word.
uint64_t BlockBytes(const Parameter& parameter) {
  return ir::AlignUp(std::max<uint64_t>(parameter.byte_size, 1), 4);
}

struct Pipeline {
  Kernel kernel;
  std::vector<VkDescriptorSetLayout> set_layouts = {};
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkPipeline handle = VK_NULL_HANDLE;
  uint32_t descriptor_count = 0;
  uint32_t push_bytes = 0;
  uint64_t uniform_bytes = 0;
};

class Program final : public backend::Module {
 public:
  Program(const Context& context, Queue& queue, const BinarySummary& binary,
          std::vector<Kernel> kernels)
      : context_(context),
        vk_(context.vk()),
        limits_(context.features().limits()),
        queue_(queue),
        has_byte_buffers_(binary.has_byte_buffers) {
    CheckCapabilities(binary, context.features());
    if (!binary.has_push_constants) SpillPushConstants(kernels);
    Cleanups temporaries;
    const VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = binary.words.size_bytes(),
                                           .pCode = binary.words.data()};
    VkShaderModule shader = context.Create(vk_.vkCreateShaderModule, vk_.vkDestroyShaderModule,
                                           info, temporaries, "load the SPIR-V");
    for (Kernel& kernel : kernels) {
      const bool is_alone = binary.entry_points.size() == 1;
      const std::string name = is_alone ? binary.entry_points[0] : kernel.name;
      if (std::ranges::count(binary.entry_points, name) == 0) {
        throw backend::Error(ARGOT_STATUS_INVALID, "the code has no entry point '" + name + "'");
      }
      Pipeline& pipeline = pipelines_.emplace_back(Pipeline{std::move(kernel)});
      CreateLayout(pipeline);
      CreatePipeline(pipeline, shader, name);
    }
  }

  void Run(backend::Host& /*host*/, const backend::Launch& launch) override {
    CheckStream(launch.stream());
    const Pipeline& pipeline = pipelines_[launch.kernel()];
    Batch& batch = queue_.Begin();
    vk_.vkCmdBindPipeline(batch.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.handle);
    if (pipeline.descriptor_count != 0) BindDescriptors(pipeline, launch, batch);
    for (size_t i = 0; i < pipeline.kernel.parameters.size(); ++i) {
      if (!pipeline.kernel.parameters[i].push_constants) continue;
      std::vector<std::byte> bytes(launch.uniforms(i).begin(), launch.uniforms(i).end());
      bytes.resize(pipeline.push_bytes);
      vk_.vkCmdPushConstants(batch.commands(), pipeline.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             pipeline.push_bytes, bytes.data());
    }
    const auto [x, y, z] = launch.group_count();
    vk_.vkCmdDispatch(batch.commands(), x, y, z);
    queue_.Submit(batch);
  }

 private:
  uint64_t UniformSlotBytes(const Parameter& parameter) const {
    return ir::AlignUp(BlockBytes(parameter), limits_.minUniformBufferOffsetAlignment);
  }

  void CreateLayout(Pipeline& pipeline) {
    const Kernel& kernel = pipeline.kernel;
    std::vector<std::vector<VkDescriptorSetLayoutBinding>> sets;
    std::map<std::pair<uint32_t, uint32_t>, const Parameter*> owners;
    uint32_t uniform_count = 0;
    for (const Parameter& parameter : kernel.parameters) {
      if (parameter.push_constants) {
        CheckLimit(kernel, parameter.byte_size, limits_.maxPushConstantsSize,
                   "bytes of push constants");
        pipeline.push_bytes = BlockBytes(parameter);
        continue;
      }
      const auto [owner, is_new] =
          owners.emplace(std::pair(parameter.set, parameter.binding), &parameter);
      if (!is_new) {
        Refuse("'" + owner->second->name + "' and '" + parameter.name + "' both have binding " +
               std::to_string(parameter.binding) + " of set " + std::to_string(parameter.set));
      }
      CheckLimit(kernel, uint64_t{parameter.set} + 1, limits_.maxBoundDescriptorSets,
                 "descriptor sets");
      if (parameter.set >= sets.size()) sets.resize(parameter.set + 1);
      const uint32_t count = std::max(parameter.array_length, 1U);
      sets[parameter.set].push_back(
          {parameter.binding, DescriptorType(parameter), count, VK_SHADER_STAGE_COMPUTE_BIT});
      pipeline.descriptor_count += count;
      if (parameter.kind == ParameterKind::kUniforms) {
        ++uniform_count;
        pipeline.uniform_bytes += UniformSlotBytes(parameter);
      }
    }
    CheckLimit(kernel, uniform_count, limits_.maxPerStageDescriptorUniformBuffers,
               "uniform blocks");
    CheckLimit(kernel, pipeline.descriptor_count - uniform_count,
               limits_.maxPerStageDescriptorStorageBuffers, "buffers");

    for (const auto& bindings : sets) {
      const VkDescriptorSetLayoutCreateInfo info = {
          .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
          .bindingCount = static_cast<uint32_t>(bindings.size()),
          .pBindings = bindings.data()};
      pipeline.set_layouts.push_back(context_.Create(vk_.vkCreateDescriptorSetLayout,
                                                     vk_.vkDestroyDescriptorSetLayout, info,
                                                     cleanups_, "make a descriptor set layout"));
    }
    const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, pipeline.push_bytes};
    const VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = static_cast<uint32_t>(sets.size()),
        .pSetLayouts = pipeline.set_layouts.data(),
        .pushConstantRangeCount = pipeline.push_bytes == 0 ? 0U : 1U,
        .pPushConstantRanges = &range};
    pipeline.layout = context_.Create(vk_.vkCreatePipelineLayout, vk_.vkDestroyPipelineLayout, info,
                                      cleanups_, "make a pipeline layout");
  }

  void CheckWaveSize(const Kernel& kernel) const {
    const DeviceFeatures& device = context_.features();
    const bool can_choose = device.can_choose_wave_size();
    const uint32_t least =
        can_choose ? device.wave_limits().minSubgroupSize : device.default_wave_size();
    const uint32_t most = can_choose ? device.wave_limits().maxSubgroupSize : least;
    if (kernel.wave_size < least || kernel.wave_size > most ||
        !std::has_single_bit(kernel.wave_size)) {
      Refuse("'" + kernel.name + "' asks for waves of " + std::to_string(kernel.wave_size) +
             " lanes, and the device's have " + std::to_string(least) +
             (most == least ? "" : " to " + std::to_string(most)));
    }
    if (!can_choose) return;
    const uint32_t invocations = kernel.group_size[0] * kernel.group_size[1] * kernel.group_size[2];
    CheckLimit(kernel, (invocations + kernel.wave_size - 1) / kernel.wave_size,
               device.wave_limits().maxComputeWorkgroupSubgroups, "waves in a group");
  }

  void CreatePipeline(Pipeline& pipeline, VkShaderModule shader, const std::string& name) {
    const Kernel& kernel = pipeline.kernel;
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader,
                  .pName = name.c_str()},
        .layout = pipeline.layout};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = kernel.wave_size};
    if (kernel.wave_size != 0) {
      CheckWaveSize(kernel);
      if (context_.features().can_choose_wave_size()) info.stage.pNext = &wave;
    }
    Check(vk_.vkCreateComputePipelines(context_.device(), VK_NULL_HANDLE, 1, &info, nullptr,
                                       &pipeline.handle),
          "make a pipeline for '" + kernel.name + "'");
    cleanups_.Add([this, handle = pipeline.handle] {
      vk_.vkDestroyPipeline(context_.device(), handle, nullptr);
    });
  }

  VkDescriptorBufferInfo Describe(const Parameter& parameter, const ArgotBufferRange& range) const {
    VkBuffer buffer = backend::MemoryOf<Memory>(range).handle();
    if (range.size != 0) return {buffer, range.offset, range.size};
    if (context_.features().has_null_descriptors()) return {VK_NULL_HANDLE, 0, VK_WHOLE_SIZE};
    if (has_byte_buffers_) {
      Refuse("'" + parameter.name +
             "' is empty, and for a kernel with 8-bit buffers that needs nullDescriptor, which "
             "the device lacks");
    }
    // A range can't be empty, but one byte holds no element.
    return {buffer, 0, 1};
  }

  void BindDescriptors(const Pipeline& pipeline, const backend::Launch& launch, Batch& batch) {
    const std::vector<VkDescriptorSet> sets =
        batch.AllocateSets(pipeline.set_layouts, pipeline.descriptor_count);
    const Buffer* uniforms =
        pipeline.uniform_bytes == 0 ? nullptr : &batch.Scratch(pipeline.uniform_bytes);
    uint64_t offset = 0;
    std::vector<VkDescriptorBufferInfo> buffers;
    buffers.reserve(pipeline.descriptor_count);  // The writes point into it.
    std::vector<VkWriteDescriptorSet> writes;
    for (size_t i = 0; i < pipeline.kernel.parameters.size(); ++i) {
      const Parameter& parameter = pipeline.kernel.parameters[i];
      if (parameter.push_constants) continue;
      const size_t first = buffers.size();
      if (parameter.kind == ParameterKind::kBuffer) {
        for (const ArgotBufferRange& range : launch.buffers(i)) {
          buffers.push_back(Describe(parameter, range));
        }
      } else if (uniforms != nullptr) {
        std::ranges::copy(launch.uniforms(i), uniforms->mapped() + offset);
        buffers.push_back({uniforms->handle(), offset, BlockBytes(parameter)});
        offset += UniformSlotBytes(parameter);
      }
      writes.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                        .dstSet = sets[parameter.set],
                        .dstBinding = parameter.binding,
                        .descriptorCount = static_cast<uint32_t>(buffers.size() - first),
                        .descriptorType = DescriptorType(parameter),
                        .pBufferInfo = buffers.data() + first});
    }
    vk_.vkUpdateDescriptorSets(context_.device(), writes.size(), writes.data(), 0, nullptr);
    vk_.vkCmdBindDescriptorSets(batch.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout,
                                0, sets.size(), sets.data(), 0, nullptr);
  }

  const Context& context_;
  const Instance& vk_;
  const VkPhysicalDeviceLimits& limits_;
  Queue& queue_;
  bool has_byte_buffers_;
  Cleanups cleanups_;
  std::vector<Pipeline> pipelines_;
};

}  // namespace

std::unique_ptr<backend::Module> LoadProgram(const Context& context, Queue& queue,
                                             std::span<const std::byte> binary,
                                             std::vector<Kernel> kernels) {
  return std::make_unique<Program>(context, queue, BinarySummary(binary), std::move(kernels));
}

}  // namespace argot::spirv::vulkan
