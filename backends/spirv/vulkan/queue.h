#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/spirv/vulkan/context.h"

namespace argot::spirv::vulkan {

// One submission, with what must live until it has run. All of it is used again afterwards.
class Batch {
 public:
  Batch(const Context& context, VkCommandPool pool);

  VkCommandBuffer commands() const { return commands_; }
  // Each may be called once for a submission. The buffer is mapped and has at least `size` bytes.
  const Buffer& Scratch(uint64_t size);
  std::vector<VkDescriptorSet> AllocateSets(std::span<const VkDescriptorSetLayout> layouts,
                                            uint32_t descriptor_count);

 private:
  friend class Queue;

  const Context& context_;
  Cleanups cleanups_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  VkFence fence_ = VK_NULL_HANDLE;
  bool is_running_ = false;
  std::optional<Buffer> scratch_;
  std::optional<Cleanups> pool_owner_;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
  uint32_t pool_size_ = 0;
};

// Runs batches in order, each seeing all that the earlier ones wrote. A few may be in flight.
class Queue {
 public:
  explicit Queue(const Context& context);
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue() { context_.vk().vkDeviceWaitIdle(context_.device()); }

  // Starts recording. A batch that is never submitted is dropped at the next call.
  Batch& Begin();
  void Submit(Batch& batch);
  void Finish();

 private:
  void Wait(Batch& batch);

  const Context& context_;
  Cleanups cleanups_;
  VkCommandPool pool_;
  std::array<std::unique_ptr<Batch>, 8> batches_;
  size_t next_ = 0;
  bool is_recording_ = false;
};

}  // namespace argot::spirv::vulkan
