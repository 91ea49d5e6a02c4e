#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "argot/backend.hpp"
#include "backends/spirv/vulkan/context.h"
#include "backends/spirv/vulkan/queue.h"

namespace argot::spirv::vulkan {

// Throws unless `stream` is the default one.
void CheckStream(ArgotStream stream);

class Memory final : public backend::Memory {
 public:
  // With `stages`, it copies through a staging buffer even if it could be mapped.
  Memory(const Context& context, Queue& queue, uint64_t size, bool stages)
      : context_(context),
        queue_(queue),
        buffer_(context, size, MemoryUse::kKernel),
        stages_(stages || buffer_.mapped() == nullptr) {}

  VkBuffer handle() const { return buffer_.handle(); }

  uint64_t Address() const override { return buffer_.address(); }
  void Write(ArgotStream stream, uint64_t offset, std::span<const std::byte> data) override;
  void Read(ArgotStream stream, uint64_t offset, std::span<std::byte> data) override;

 private:
  const Context& context_;
  Queue& queue_;
  Buffer buffer_;
  bool stages_;
};

}  // namespace argot::spirv::vulkan
