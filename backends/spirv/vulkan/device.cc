#include "backends/spirv/vulkan/device.h"

#include <string>
#include <utility>

#include "backends/spirv/options.h"
#include "backends/spirv/vulkan/context.h"
#include "backends/spirv/vulkan/memory.h"
#include "backends/spirv/vulkan/program.h"
#include "backends/spirv/vulkan/queue.h"
#include "backends/spirv/vulkan/texture.h"
#include "backends/spirv/vulkan/timer.h"

namespace argot::spirv::vulkan {
namespace {

class Device final : public backend::Device {
 public:
  explicit Device(const backend::DeviceOptions& options)
      : context_(options.index), samplers_(context_), queue_(context_) {
    for (const backend::Setting& setting : options.settings) {
      if (setting.name == kStagingSetting) stages_ = ParseBool(setting);
    }
  }

  backend::DeviceInfo Info() const override {
    const DeviceFeatures& features = context_.features();
    const VkPhysicalDeviceLimits& limits = features.limits();
    return {.name = features.properties().deviceName,
            .architecture = Options::ArchitectureName(features.vulkan_minor()),
            .format = kBinaryFormat,
            .settings = {{kFeaturesSetting, features.set().ToList()},
                         {kOwnDeviceSetting, "true"},
                         {kPushLimitSetting, std::to_string(limits.maxPushConstantsSize)},
                         {kGroupLimitSetting, std::to_string(limits.maxComputeSharedMemorySize)}},
            .textures = true,
            .timers = context_.timestamp_bits() != 0,
            .max_group_count = std::to_array(limits.maxComputeWorkGroupCount),
            .max_group_size = std::to_array(limits.maxComputeWorkGroupSize),
            .max_group_invocations = limits.maxComputeWorkGroupInvocations,
            .max_buffer_bytes = limits.maxStorageBufferRange,
            .max_uniform_bytes = limits.maxUniformBufferRange,
            .buffer_alignment = limits.minStorageBufferOffsetAlignment};
  }

  std::unique_ptr<backend::Memory> Allocate(uint64_t size) override {
    return std::make_unique<Memory>(context_, queue_, size, stages_);
  }

  std::unique_ptr<backend::Texture> CreateTexture(const ArgotTextureInfo& info) override {
    return std::make_unique<Texture>(context_, queue_, info);
  }

  std::unique_ptr<backend::Module> Load(backend::Host& host, std::string_view format,
                                        std::span<const std::byte> artifact,
                                        std::vector<backend::Kernel> kernels) override {
    if (format != kBinaryFormat) {
      throw backend::Error(ARGOT_STATUS_UNSUPPORTED, "a Vulkan device loads binary SPIR-V, not '" +
                                                         std::string(format) + "'");
    }
    const backend::Phase phase(host, "create pipelines");
    return LoadProgram(context_, queue_, samplers_, artifact, std::move(kernels));
  }

  void Synchronize(backend::Host& /*host*/, ArgotStream stream) override {
    CheckStream(stream);
    queue_.Finish();
  }

  void StartTimer(ArgotStream stream) override {
    CheckStream(stream);
    if (!timer_) timer_.emplace(context_);
    timer_->Start(queue_);
  }

  double StopTimer(ArgotStream stream) override {
    CheckStream(stream);
    if (!timer_) throw backend::Error(ARGOT_STATUS_INVALID, "the timer was not started");
    return timer_->Stop(queue_);
  }

 private:
  Context context_;
  Samplers samplers_;
  std::optional<Timer> timer_;
  Queue queue_;
  bool stages_ = false;
};

}  // namespace

uint32_t CountDevices() { return Instance().Devices().size(); }

std::unique_ptr<backend::Device> OpenDevice(const backend::DeviceOptions& options) {
  return std::make_unique<Device>(options);
}

}  // namespace argot::spirv::vulkan
