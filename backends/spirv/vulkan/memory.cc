#include "backends/spirv/vulkan/memory.h"

#include <algorithm>

namespace argot::spirv::vulkan {
namespace {

constexpr uint64_t kStagingBytes = 16 << 20;

}  // namespace

void CheckStream(ArgotStream stream) {
  if (stream != 0) {
    throw backend::Error(ARGOT_STATUS_UNSUPPORTED, "a Vulkan device has only the default stream");
  }
}

void Memory::Write(ArgotStream stream, uint64_t offset, std::span<const std::byte> data) {
  CheckStream(stream);
  queue_.Finish();
  if (!stages_) {
    std::ranges::copy(data, buffer_.mapped() + offset);
    return;
  }
  for (uint64_t done = 0; done < data.size(); done += kStagingBytes) {
    const VkBufferCopy copy = {0, offset + done, std::min(kStagingBytes, data.size() - done)};
    Batch& batch = queue_.Begin();
    const Buffer& staging = batch.Scratch(copy.size);
    std::ranges::copy(data.subspan(done, copy.size), staging.mapped());
    context_.vk().vkCmdCopyBuffer(batch.commands(), staging.handle(), handle(), 1, &copy);
    queue_.Submit(batch);
    queue_.Finish();
  }
}

void Memory::Read(ArgotStream stream, uint64_t offset, std::span<std::byte> data) {
  CheckStream(stream);
  queue_.Finish();
  if (!stages_) {
    std::copy_n(buffer_.mapped() + offset, data.size(), data.data());
    return;
  }
  for (uint64_t done = 0; done < data.size(); done += kStagingBytes) {
    const VkBufferCopy copy = {offset + done, 0, std::min(kStagingBytes, data.size() - done)};
    Batch& batch = queue_.Begin();
    const Buffer& staging = batch.Scratch(copy.size);
    context_.vk().vkCmdCopyBuffer(batch.commands(), handle(), staging.handle(), 1, &copy);
    queue_.Submit(batch);
    queue_.Finish();
    std::copy_n(staging.mapped(), copy.size, data.data() + done);
  }
}

}  // namespace argot::spirv::vulkan
