#pragma once

#include <cstddef>
#include <cstdint>

#include "backends/spirv/vulkan/api.h"
#include "backends/spirv/vulkan/device_features.h"

namespace argot::spirv::vulkan {

enum class MemoryUse : uint8_t {
  kKernel,  // Where kernels reach it fastest. A buffer is mapped if the host reads that fast too.
  kHost,    // Mapped: for uniforms and transfers.
};

// A logical device with one compute queue.
class Context {
 public:
  struct Allocation {
    VkDeviceMemory memory;
    bool should_map;
  };

  explicit Context(uint32_t index);

  const Instance& vk() const { return instance_; }
  VkDevice device() const { return device_; }
  VkQueue queue() const { return queue_; }
  uint32_t queue_family() const { return queue_family_; }
  // Zero if the queue has no clock.
  uint32_t timestamp_bits() const;
  const DeviceFeatures& features() const { return features_; }
  VkPhysicalDevice physical() const { return physical_; }

  Allocation Allocate(const VkMemoryRequirements& needs, MemoryUse use, bool has_address,
                      Cleanups& cleanups) const;

  // Makes an object with `create`, and has `cleanups` destroy it.
  template <typename Handle, typename Info>
  Handle Create(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*), const Info& info,
                Cleanups& cleanups, std::string_view what) const {
    Handle handle = VK_NULL_HANDLE;
    Check(create(device_, &info, nullptr, &handle), what);
    cleanups.Add([destroy, handle, device = device_] { destroy(device, handle, nullptr); });
    return handle;
  }

 private:
  Instance instance_;
  VkPhysicalDevice physical_;
  DeviceFeatures features_;
  VkPhysicalDeviceMemoryProperties memory_ = {};
  uint32_t queue_family_ = 0;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  Cleanups cleanups_;
};

// A buffer with memory of its own.
class Buffer {
 public:
  Buffer(const Context& context, uint64_t size, MemoryUse use);

  VkBuffer handle() const { return handle_; }
  uint64_t size() const { return size_; }
  uint64_t address() const { return address_; }
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

 private:
  Cleanups cleanups_;
  VkBuffer handle_ = VK_NULL_HANDLE;
  uint64_t size_;
  uint64_t address_ = 0;
  void* mapped_ = nullptr;
};

}  // namespace argot::spirv::vulkan
