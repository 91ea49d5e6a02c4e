#include "backends/spirv/vulkan/queue.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace argot::spirv::vulkan {

Batch::Batch(const Context& context, VkCommandPool pool) : context_(context) {
  const Instance& vk = context.vk();
  fence_ = context.Create(vk.vkCreateFence, vk.vkDestroyFence,
                          VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, cleanups_,
                          "make a fence");
  const VkCommandBufferAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = pool,
                                            .commandBufferCount = 1};
  Check(vk.vkAllocateCommandBuffers(context.device(), &info, &commands_), "make a command buffer");
}

const Buffer& Batch::Scratch(uint64_t size) {
  if (scratch_ && scratch_->size() >= size) return *scratch_;
  return scratch_.emplace(context_, std::bit_ceil(size), MemoryUse::kHost);
}

std::vector<VkDescriptorSet> Batch::AllocateSets(std::span<const VkDescriptorSetLayout> layouts,
                                                 uint32_t descriptor_count) {
  const Instance& vk = context_.vk();
  const auto set_count = static_cast<uint32_t>(layouts.size());
  const uint32_t needed = std::bit_ceil(std::max({descriptor_count, set_count, 16U}));
  if (needed > pool_size_) {
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, needed},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, needed},
                                          {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, needed},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, needed},
                                          {VK_DESCRIPTOR_TYPE_SAMPLER, needed},
                                          {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, needed}};
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = needed,
                                             .poolSizeCount = std::size(sizes),
                                             .pPoolSizes = sizes};
    pool_size_ = 0;
    pool_ = context_.Create(vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool, info,
                            pool_owner_.emplace(), "make a descriptor pool");
    pool_size_ = needed;
  } else {
    Check(vk.vkResetDescriptorPool(context_.device(), pool_, 0), "reset a descriptor pool");
  }
  const VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                            .descriptorPool = pool_,
                                            .descriptorSetCount = set_count,
                                            .pSetLayouts = layouts.data()};
  std::vector<VkDescriptorSet> sets(set_count);
  Check(vk.vkAllocateDescriptorSets(context_.device(), &info, sets.data()), "make descriptor sets");
  return sets;
}

Queue::Queue(const Context& context)
    : context_(context),
      pool_(context.Create(
          context.vk().vkCreateCommandPool, context.vk().vkDestroyCommandPool,
          VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                  .queueFamilyIndex = context.queue_family()},
          cleanups_, "make a command pool")) {}

Batch& Queue::Begin() {
  std::unique_ptr<Batch>& batch = batches_[next_];
  if (!batch) batch = std::make_unique<Batch>(context_, pool_);
  Wait(*batch);
  if (std::exchange(is_recording_, false)) context_.vk().vkEndCommandBuffer(batch->commands_);
  const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  Check(context_.vk().vkBeginCommandBuffer(batch->commands_, &info), "record commands");
  is_recording_ = true;
  return *batch;
}

void Queue::Submit(Batch& batch) {
  const Instance& vk = context_.vk();
  constexpr VkPipelineStageFlags kWork =
      VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
  const VkMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vk.vkCmdPipelineBarrier(batch.commands_, kWork, kWork | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                          &barrier, 0, nullptr, 0, nullptr);
  is_recording_ = false;
  Check(vk.vkEndCommandBuffer(batch.commands_), "record commands");
  Check(vk.vkResetFences(context_.device(), 1, &batch.fence_), "reset a fence");
  const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &batch.commands_};
  Check(vk.vkQueueSubmit(context_.queue(), 1, &info, batch.fence_), "submit work");
  batch.is_running_ = true;
  next_ = (next_ + 1) % batches_.size();
}

void Queue::Finish() {
  for (const std::unique_ptr<Batch>& batch : batches_) {
    if (batch) Wait(*batch);
  }
  // Work that waits after each step then needs only one batch, and one staging buffer.
  if (!is_recording_) next_ = 0;
}

void Queue::Wait(Batch& batch) {
  if (!batch.is_running_) return;
  Check(context_.vk().vkWaitForFences(context_.device(), 1, &batch.fence_, VK_TRUE,
                                      std::numeric_limits<uint64_t>::max()),
        "finish the device's work");
  batch.is_running_ = false;
}

}  // namespace argot::spirv::vulkan
