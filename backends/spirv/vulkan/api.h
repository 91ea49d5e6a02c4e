#pragma once

#include <vulkan/vulkan_core.h>

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// clang-format off
#define ARGOT_VULKAN_FUNCTIONS(X)                                                                  \
  X(vkAllocateCommandBuffers) X(vkAllocateDescriptorSets) X(vkAllocateMemory)                      \
  X(vkBeginCommandBuffer) X(vkBindBufferMemory) X(vkCmdBindDescriptorSets) X(vkCmdBindPipeline)    \
  X(vkCmdCopyBuffer) X(vkCmdDispatch) X(vkCmdPipelineBarrier) X(vkCmdPushConstants)                \
  X(vkCreateBuffer) X(vkCreateCommandPool) X(vkCreateComputePipelines) X(vkCreateDescriptorPool)   \
  X(vkCreateDescriptorSetLayout) X(vkCreateDevice) X(vkCreateFence) X(vkCreatePipelineLayout)      \
  X(vkCreateShaderModule) X(vkDestroyBuffer) X(vkDestroyCommandPool) X(vkDestroyDescriptorPool)    \
  X(vkDestroyDescriptorSetLayout) X(vkDestroyDevice) X(vkDestroyFence) X(vkDestroyInstance)        \
  X(vkDestroyPipeline) X(vkDestroyPipelineLayout) X(vkDestroyShaderModule) X(vkDeviceWaitIdle)     \
  X(vkEndCommandBuffer) X(vkEnumerateDeviceExtensionProperties) X(vkEnumeratePhysicalDevices)      \
  X(vkFreeMemory) X(vkGetBufferDeviceAddress) X(vkGetBufferMemoryRequirements) X(vkGetDeviceQueue) \
  X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceMemoryProperties)                           \
  X(vkGetPhysicalDeviceProperties) X(vkGetPhysicalDeviceProperties2)                               \
  X(vkGetPhysicalDeviceQueueFamilyProperties) X(vkMapMemory) X(vkQueueSubmit)                      \
  X(vkResetDescriptorPool) X(vkResetFences) X(vkUpdateDescriptorSets) X(vkWaitForFences)    \
  X(vkBindImageMemory) X(vkCmdCopyBufferToImage) X(vkCmdCopyImageToBuffer) X(vkCreateImage)        \
  X(vkCreateImageView) X(vkCreateSampler) X(vkDestroyImage) X(vkDestroyImageView)                  \
  X(vkDestroySampler) X(vkGetImageMemoryRequirements) X(vkGetPhysicalDeviceImageFormatProperties)  \
  X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp) X(vkCreateQueryPool) X(vkDestroyQueryPool)         \
  X(vkGetQueryPoolResults)
// clang-format on

namespace argot::spirv::vulkan {

// Throws an error that says `what` failed and why, unless `result` is a success.
void Check(VkResult result, std::string_view what);

// Throws an error for something that is right, but that this device can't do.
[[noreturn]] void Refuse(const std::string& message);

// Runs its clean-ups, the last first, when it is destroyed: also when its owner's constructor
// throws halfway.
class Cleanups {
 public:
  Cleanups() = default;
  Cleanups(const Cleanups&) = delete;
  Cleanups& operator=(const Cleanups&) = delete;
  ~Cleanups() {
    for (; !actions_.empty(); actions_.pop_back()) actions_.back()();
  }

  void Add(std::function<void()> action) { actions_.push_back(std::move(action)); }

 private:
  std::vector<std::function<void()>> actions_;
};

// A Vulkan instance, and the functions of the loader, which is opened at run time.
class Instance {
 public:
  Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;
  ~Instance() { vkDestroyInstance(handle_, nullptr); }

  // Those with Vulkan 1.2, GPUs first. Throws if there is none.
  std::vector<VkPhysicalDevice> Devices() const;

#define ARGOT_DECLARE(name) PFN_##name name = nullptr;
  ARGOT_VULKAN_FUNCTIONS(ARGOT_DECLARE)
#undef ARGOT_DECLARE

 private:
  VkInstance handle_ = VK_NULL_HANDLE;
};

}  // namespace argot::spirv::vulkan
