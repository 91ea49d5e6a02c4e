#pragma once

#include <cstdint>

#include "backends/spirv/vulkan/queue.h"

namespace argot::spirv::vulkan {

// Times a queue's work by the device's clock. It must outlive that work.
class Timer {
 public:
  explicit Timer(const Context& context);

  void Start(Queue& queue) { Stamp(queue, 0); }
  // Waits, and gives the seconds since Start.
  double Stop(Queue& queue);

 private:
  void Stamp(Queue& queue, uint32_t index);

  const Context& context_;
  uint32_t valid_bits_;
  Cleanups cleanups_;
  VkQueryPool stamps_ = VK_NULL_HANDLE;
};

}  // namespace argot::spirv::vulkan
