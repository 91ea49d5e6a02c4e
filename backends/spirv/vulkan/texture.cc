#include "backends/spirv/vulkan/texture.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "argot/ir.h"
#include "backends/spirv/vulkan/memory.h"
#include "ir/types.h"
#include "support/half.h"

namespace argot::spirv::vulkan {
namespace {

VkFormat FormatOf(const ArgotTextureInfo& info) {
  const auto pick = [&](VkFormat one, VkFormat two, VkFormat four) {
    if (info.components > 2) return four;
    return info.components == 1 ? one : two;
  };
  switch (info.scalar_type) {
    case ARGOT_IR_TYPE_I8:
      return pick(VK_FORMAT_R8_SINT, VK_FORMAT_R8G8_SINT, VK_FORMAT_R8G8B8A8_SINT);
    case ARGOT_IR_TYPE_U8:
      return pick(VK_FORMAT_R8_UINT, VK_FORMAT_R8G8_UINT, VK_FORMAT_R8G8B8A8_UINT);
    case ARGOT_IR_TYPE_I16:
      return pick(VK_FORMAT_R16_SINT, VK_FORMAT_R16G16_SINT, VK_FORMAT_R16G16B16A16_SINT);
    case ARGOT_IR_TYPE_U16:
      return pick(VK_FORMAT_R16_UINT, VK_FORMAT_R16G16_UINT, VK_FORMAT_R16G16B16A16_UINT);
    case ARGOT_IR_TYPE_F16:
      return pick(VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT);
    case ARGOT_IR_TYPE_I32:
      return pick(VK_FORMAT_R32_SINT, VK_FORMAT_R32G32_SINT, VK_FORMAT_R32G32B32A32_SINT);
    case ARGOT_IR_TYPE_U32:
      return pick(VK_FORMAT_R32_UINT, VK_FORMAT_R32G32_UINT, VK_FORMAT_R32G32B32A32_UINT);
    case ARGOT_IR_TYPE_F32:
      return pick(VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT);
    default:
      Refuse("a texel must be made of numbers of at most 32 bits");
  }
}

VkImageViewType ViewTypeOf(const ArgotTextureInfo& info) {
  const bool is_arrayed = (info.flags & ARGOT_TEXTURE_ARRAYED) != 0;
  switch (info.shape) {
    case ARGOT_IR_TEXTURE_1D:
      return is_arrayed ? VK_IMAGE_VIEW_TYPE_1D_ARRAY : VK_IMAGE_VIEW_TYPE_1D;
    case ARGOT_IR_TEXTURE_2D:
      return is_arrayed ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D;
    case ARGOT_IR_TEXTURE_3D:
      return VK_IMAGE_VIEW_TYPE_3D;
    case ARGOT_IR_TEXTURE_CUBE:
      return is_arrayed ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : VK_IMAGE_VIEW_TYPE_CUBE;
    default:
      Refuse("the texture's shape is unknown");
  }
}

// Copies the bytes that each of `count` texels has on both sides.
void CopyTexels(const std::byte* from, size_t from_bytes, std::byte* to, size_t to_bytes,
                size_t count) {
  if (from_bytes == to_bytes) {
    std::copy_n(from, count * to_bytes, to);
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    std::copy_n(from + i * from_bytes, std::min(from_bytes, to_bytes), to + i * to_bytes);
  }
}

float ReadFloat(const std::byte* bytes, bool is_half) {
  uint32_t bits = 0;
  std::memcpy(&bits, bytes, is_half ? sizeof(uint16_t) : sizeof(float));
  return is_half ? static_cast<float>(HalfToDouble(bits)) : std::bit_cast<float>(bits);
}

VkSamplerAddressMode AddressMode(uint32_t address) {
  switch (address) {
    case ARGOT_ADDRESS_CLAMP:
      return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    case ARGOT_ADDRESS_REPEAT:
      return VK_SAMPLER_ADDRESS_MODE_REPEAT;
    case ARGOT_ADDRESS_MIRROR:
      return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
    case ARGOT_ADDRESS_BORDER:
      return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
    default:
      Refuse("the sampler's way of addressing is unknown");
  }
}

}  // namespace

Texture::Texture(const Context& context, Queue& queue, const ArgotTextureInfo& info, bool is_depth)
    : context_(context),
      queue_(queue),
      info_(info),
      aspect_(is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT),
      layers_(info.layers * (info.shape == ARGOT_IR_TEXTURE_CUBE ? 6 : 1)) {
  const VkFormat format = is_depth ? VK_FORMAT_D32_SFLOAT : FormatOf(info);
  const size_t scalar_bytes = ir::BitWidth(static_cast<ir::TypeKind>(info.scalar_type)) / 8;
  packed_bytes_ = scalar_bytes * info.components;
  stored_bytes_ = std::bit_ceil(packed_bytes_);
  const VkImageViewType view_type = ViewTypeOf(info);
  if (view_type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY &&
      !context.features().set().Has(Feature::kCubeArrays)) {
    Refuse("the device has no arrays of cubes");
  }
  CreateImage(format);
  const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      .image = image_,
                                      .viewType = view_type,
                                      .format = format,
                                      .subresourceRange = WholeImage()};
  view_ = context.Create(context.vk().vkCreateImageView, context.vk().vkDestroyImageView, view,
                         cleanups_, "make a texture");
  EnterGeneralLayout();
}

void Texture::CreateImage(VkFormat format) {
  const Instance& vk = context_.vk();
  VkImageCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = {info_.size[0], info_.size[1], info_.size[2]},
      .mipLevels = info_.levels,
      .arrayLayers = layers_,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  if (info_.shape == ARGOT_IR_TEXTURE_1D) info.imageType = VK_IMAGE_TYPE_1D;
  if (info_.shape == ARGOT_IR_TEXTURE_3D) info.imageType = VK_IMAGE_TYPE_3D;
  if (info_.shape == ARGOT_IR_TEXTURE_CUBE) info.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
  const bool is_writable = (info_.flags & ARGOT_TEXTURE_WRITABLE) != 0;
  info.usage |= is_writable ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT;

  VkImageFormatProperties limits;
  const VkResult result = vk.vkGetPhysicalDeviceImageFormatProperties(
      context_.physical(), format, info.imageType, info.tiling, info.usage, info.flags, &limits);
  if (result == VK_ERROR_FORMAT_NOT_SUPPORTED)
    Refuse("the device has no such texture for these texels");
  Check(result, "make a texture");
  const auto check = [](uint32_t count, uint32_t limit, const std::string& what) {
    if (count <= limit) return;
    Refuse("the texture's " + what + " is " + std::to_string(count) + ", and the device allows " +
           std::to_string(limit));
  };
  check(info.extent.width, limits.maxExtent.width, "width");
  check(info.extent.height, limits.maxExtent.height, "height");
  check(info.extent.depth, limits.maxExtent.depth, "depth");
  check(layers_, limits.maxArrayLayers, "number of layers");
  check(info.mipLevels, limits.maxMipLevels, "number of levels");

  image_ = context_.Create(vk.vkCreateImage, vk.vkDestroyImage, info, cleanups_, "make a texture");
  VkMemoryRequirements needs;
  vk.vkGetImageMemoryRequirements(context_.device(), image_, &needs);
  const Context::Allocation allocation =
      context_.Allocate(needs, MemoryUse::kKernel, false, cleanups_);
  Check(vk.vkBindImageMemory(context_.device(), image_, allocation.memory, 0), "make a texture");
}

void Texture::EnterGeneralLayout() {
  const VkImageMemoryBarrier barrier = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
      .oldLayout = VK_IMAGE_LAYOUT_UNDEFINED,
      .newLayout = VK_IMAGE_LAYOUT_GENERAL,
      .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
      .image = image_,
      .subresourceRange = WholeImage()};
  Batch& batch = queue_.Begin();
  context_.vk().vkCmdPipelineBarrier(batch.commands(), VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                     VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr,
                                     1, &barrier);
  queue_.Submit(batch);
  queue_.Finish();
}

VkImageSubresourceRange Texture::WholeImage() const {
  return {aspect_, 0, info_.levels, 0, layers_};
}

VkBufferImageCopy Texture::WholeLevel(uint32_t level) const {
  const auto extent = [&](int axis) { return std::max(info_.size[axis] >> level, 1U); };
  return {.imageSubresource = {aspect_, level, 0, layers_},
          .imageExtent = {extent(0), extent(1), extent(2)}};
}

void Texture::Write(ArgotStream stream, uint32_t level, std::span<const std::byte> data) {
  CheckStream(stream);
  const size_t count = data.size() / packed_bytes_;
  const Buffer staging(context_, count * stored_bytes_, MemoryUse::kHost);
  CopyTexels(data.data(), packed_bytes_, staging.mapped(), stored_bytes_, count);
  const VkBufferImageCopy copy = WholeLevel(level);
  Batch& batch = queue_.Begin();
  context_.vk().vkCmdCopyBufferToImage(batch.commands(), staging.handle(), image_,
                                       VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
  queue_.Submit(batch);
  queue_.Finish();
  depth_copy_.reset();
}

void Texture::MakeDepthCopy() {
  if (depth_copy_ != nullptr) return;
  const bool is_half = info_.scalar_type == ARGOT_IR_TYPE_F16;
  if (!is_half && info_.scalar_type != ARGOT_IR_TYPE_F32)
    Refuse("Vulkan compares only floating-point texels");
  ArgotTextureInfo info = info_;
  info.scalar_type = ARGOT_IR_TYPE_F32;
  info.components = 1;
  auto copy = std::make_unique<Texture>(context_, queue_, info, /*is_depth=*/true);
  for (uint32_t level = 0; level < info_.levels; ++level) {
    const auto [width, height, depth] = WholeLevel(level).imageExtent;
    std::vector<float> depths(size_t{width} * height * depth * layers_);
    std::vector<std::byte> texels(depths.size() * packed_bytes_);
    Read({}, level, texels);
    for (size_t i = 0; i < depths.size(); ++i) {
      depths[i] = ReadFloat(&texels[i * packed_bytes_], is_half);
      if ((depths[i] >= 0 && depths[i] <= 1) || context_.features().has_unrestricted_depths())
        continue;
      Refuse("a texture that is compared holds " + std::to_string(depths[i]) +
             ", and the device takes only 0 to 1");
    }
    copy->Write({}, level, std::as_bytes(std::span(depths)));
  }
  depth_copy_ = std::move(copy);
}

void Texture::Read(ArgotStream stream, uint32_t level, std::span<std::byte> data) {
  CheckStream(stream);
  const size_t count = data.size() / packed_bytes_;
  const Buffer staging(context_, count * stored_bytes_, MemoryUse::kHost);
  const VkBufferImageCopy copy = WholeLevel(level);
  Batch& batch = queue_.Begin();
  context_.vk().vkCmdCopyImageToBuffer(batch.commands(), image_, VK_IMAGE_LAYOUT_GENERAL,
                                       staging.handle(), 1, &copy);
  queue_.Submit(batch);
  queue_.Finish();
  CopyTexels(staging.mapped(), stored_bytes_, data.data(), packed_bytes_, count);
}

VkSampler Samplers::Get(const ArgotSampler& description) {
  const auto [u, v, w] = description.address;
  VkSampler& sampler = known_[{description.compares, description.comparison, description.filter,
                               description.level_filter, u, v, w}];
  if (sampler != VK_NULL_HANDLE) return sampler;
  static_assert(int{ARGOT_COMPARE_LESS} == VK_COMPARE_OP_LESS &&
                int{ARGOT_COMPARE_EQUAL} == VK_COMPARE_OP_EQUAL &&
                int{ARGOT_COMPARE_GREATER} == VK_COMPARE_OP_GREATER);
  const VkFilter filter =
      description.filter == ARGOT_FILTER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
  const VkSamplerCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = filter,
      .minFilter = filter,
      .mipmapMode = description.level_filter == ARGOT_FILTER_LINEAR
                        ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                        : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .addressModeU = AddressMode(u),
      .addressModeV = AddressMode(v),
      .addressModeW = AddressMode(w),
      .compareEnable = description.compares,
      .compareOp = static_cast<VkCompareOp>(description.comparison & 7),
      .maxLod = VK_LOD_CLAMP_NONE,
      .borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
  return sampler = context_.Create(context_.vk().vkCreateSampler, context_.vk().vkDestroySampler,
                                   info, cleanups_, "make a sampler");
}

}  // namespace argot::spirv::vulkan
