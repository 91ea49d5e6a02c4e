#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>

#include "argot/backend.hpp"
#include "backends/spirv/vulkan/context.h"
#include "backends/spirv/vulkan/queue.h"

namespace argot::spirv::vulkan {

// An image, always in the general layout, whose format holds the kernel's texels exactly.
class Texture final : public backend::Texture {
 public:
  Texture(const Context& context, Queue& queue, const ArgotTextureInfo& info,
          bool is_depth = false);

  // Vulkan compares only depth images. The copy holds each texel's first component.
  void MakeDepthCopy();
  VkImageView view(bool of_depth_copy) const { return of_depth_copy ? depth_copy_->view_ : view_; }

  void Write(ArgotStream stream, uint32_t level, std::span<const std::byte> data) override;
  void Read(ArgotStream stream, uint32_t level, std::span<std::byte> data) override;

 private:
  void CreateImage(VkFormat format);
  void EnterGeneralLayout();
  VkImageSubresourceRange WholeImage() const;
  VkBufferImageCopy WholeLevel(uint32_t level) const;

  const Context& context_;
  Queue& queue_;
  ArgotTextureInfo info_;
  VkImageAspectFlags aspect_;
  uint32_t layers_;  // A cube has six for each of its own.
  // Of a texel, as the host has it and as the image does, where three components take four.
  size_t packed_bytes_;
  size_t stored_bytes_;
  Cleanups cleanups_;
  VkImage image_ = VK_NULL_HANDLE;
  VkImageView view_ = VK_NULL_HANDLE;
  std::unique_ptr<Texture> depth_copy_;
};

// Makes each different sampler once.
class Samplers {
 public:
  explicit Samplers(const Context& context) : context_(context) {}

  VkSampler Get(const ArgotSampler& description);

 private:
  const Context& context_;
  Cleanups cleanups_;
  std::map<std::array<uint32_t, 7>, VkSampler> known_;
};

}  // namespace argot::spirv::vulkan
