#include "backends/spirv/vulkan/timer.h"

#include <array>

namespace argot::spirv::vulkan {

Timer::Timer(const Context& context) : context_(context), valid_bits_(context.timestamp_bits()) {
  if (valid_bits_ == 0) Refuse("this device has no timer");
  const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                      .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                      .queryCount = 2};
  stamps_ = context.Create(context.vk().vkCreateQueryPool, context.vk().vkDestroyQueryPool, info,
                           cleanups_, "make a timer");
}

void Timer::Stamp(Queue& queue, uint32_t index) {
  Batch& batch = queue.Begin();
  context_.vk().vkCmdResetQueryPool(batch.commands(), stamps_, index, 1);
  context_.vk().vkCmdWriteTimestamp(batch.commands(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stamps_,
                                    index);
  queue.Submit(batch);
}

double Timer::Stop(Queue& queue) {
  Stamp(queue, 1);
  queue.Finish();
  std::array<uint64_t, 2> ticks = {};
  Check(context_.vk().vkGetQueryPoolResults(context_.device(), stamps_, 0, ticks.size(),
                                            sizeof(ticks), ticks.data(), sizeof(ticks[0]),
                                            VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
        "read the timer");
  const uint64_t elapsed = (ticks[1] - ticks[0]) & (~uint64_t{0} >> (64 - valid_bits_));
  return static_cast<double>(elapsed) * context_.features().limits().timestampPeriod / 1e9;
}

}  // namespace argot::spirv::vulkan
