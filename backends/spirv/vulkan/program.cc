#include "backends/spirv/vulkan/program.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <string>
#include <utility>

#include "backends/spirv/options.h"
#include "backends/spirv/push_constants.h"
#include "backends/spirv/vulkan/binary_summary.h"
#include "backends/spirv/vulkan/descriptors.h"
#include "backends/spirv/vulkan/memory.h"
#include "spirv/unified1/spirv.hpp"

namespace argot::spirv::vulkan {
namespace {

using backend::Kernel;
using backend::Parameter;

// For code that was not compiled for this device.
void CheckCapabilities(const BinarySummary& binary, const DeviceFeatures& device) {
  if (binary.spirv_minor > Options::SpirvMinor(device.vulkan_minor())) {
    Refuse("the code is SPIR-V 1." + std::to_string(binary.spirv_minor) +
           ", and the device has only " + Options::ArchitectureName(device.vulkan_minor()));
  }
  for (const uint32_t capability : binary.capabilities) {
    if (capability == spv::CapabilitySampledBuffer || capability == spv::CapabilityImageBuffer ||
        capability == spv::CapabilityRuntimeDescriptorArray) {
      Refuse(
          "the code has texel buffers or arrays with no length, which only another Vulkan program "
          "binds");
    }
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

class Program final : public backend::Module {
 public:
  Program(const Context& context, Queue& queue, Samplers& samplers, const BinarySummary& binary,
          std::vector<Kernel> kernels)
      : context_(context), vk_(context.vk()), queue_(queue), samplers_(samplers) {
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
      const Descriptors& descriptors =
          descriptors_.emplace_back(context, std::move(kernel), binary);
      pipelines_.push_back(CreatePipeline(descriptors, shader, name));
    }
  }

  void Run(backend::Host& /*host*/, const backend::Launch& launch) override {
    CheckStream(launch.stream());
    descriptors_[launch.kernel()].Prepare(launch);
    Batch& batch = queue_.Begin();
    vk_.vkCmdBindPipeline(batch.commands(), VK_PIPELINE_BIND_POINT_COMPUTE,
                          pipelines_[launch.kernel()]);
    descriptors_[launch.kernel()].Bind(launch, batch, samplers_);
    const auto [x, y, z] = launch.group_count();
    vk_.vkCmdDispatch(batch.commands(), x, y, z);
    queue_.Submit(batch);
  }

 private:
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

  VkPipeline CreatePipeline(const Descriptors& descriptors, VkShaderModule shader,
                            const std::string& name) {
    const Kernel& kernel = descriptors.kernel();
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = shader,
                  .pName = name.c_str()},
        .layout = descriptors.layout()};
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
        .requiredSubgroupSize = kernel.wave_size};
    if (kernel.wave_size != 0) {
      CheckWaveSize(kernel);
      if (context_.features().can_choose_wave_size()) info.stage.pNext = &wave;
    }
    VkPipeline pipeline = VK_NULL_HANDLE;
    Check(vk_.vkCreateComputePipelines(context_.device(), VK_NULL_HANDLE, 1, &info, nullptr,
                                       &pipeline),
          "make a pipeline for '" + kernel.name + "'");
    cleanups_.Add(
        [this, pipeline] { vk_.vkDestroyPipeline(context_.device(), pipeline, nullptr); });
    return pipeline;
  }

  const Context& context_;
  const Instance& vk_;
  Queue& queue_;
  Samplers& samplers_;
  std::deque<Descriptors> descriptors_;
  Cleanups cleanups_;
  std::vector<VkPipeline> pipelines_;
};

}  // namespace

std::unique_ptr<backend::Module> LoadProgram(const Context& context, Queue& queue,
                                             Samplers& samplers, std::span<const std::byte> binary,
                                             std::vector<Kernel> kernels) {
  return std::make_unique<Program>(context, queue, samplers, BinarySummary(binary),
                                   std::move(kernels));
}

}  // namespace argot::spirv::vulkan
