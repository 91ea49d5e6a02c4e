#include "runtime/texture.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>

#include "absl/strings/str_cat.h"
#include "support/status_macros.h"

namespace argot::runtime {
namespace {

using ir::TextureShape;

constexpr uint32_t kMaxLevels = 16;

// How a buffer that stands for a texture begins. The built-in library's texel functions read it.
struct Header {
  uint32_t width, height, depth_or_layers, levels;
  std::array<uint32_t, kMaxLevels> level_offsets;
};

absl::Status Check(const TextureType& type, const TextureSize& size,
                   std::span<const std::string> levels) {
  const auto [width, height, depth] = size.texels;
  const auto refuse = [&](const auto&... reason) {
    return absl::InvalidArgumentError(
        absl::StrCat("a texture of ", width, " by ", height, " by ", depth, " texels ", reason...));
  };
  if (std::min({width, height, depth, size.layers}) == 0) return refuse("is empty");
  if ((type.shape == TextureShape::k1D && height != 1) ||
      (type.shape != TextureShape::k3D && depth != 1) || (!type.arrayed && size.layers != 1)) {
    return refuse("has more dimensions than its type");
  }
  if (type.shape == TextureShape::kCube && width != height) {
    return refuse("can't be a cube, whose faces are square");
  }
  const uint32_t most =
      type.writable ? 1
                    : std::min<uint32_t>(kMaxLevels, std::bit_width(std::ranges::max(size.texels)));
  if (levels.empty() || levels.size() > most) {
    return refuse(type.writable ? "that is writable " : "", "has 1 to ", most, " levels, not ",
                  levels.size());
  }
  for (uint32_t level = 0; level < levels.size(); ++level) {
    const uint64_t wanted = LevelBytes(type, size.AtLevel(level));
    if (levels[level].size() == wanted) continue;
    return refuse("has ", wanted, " bytes at level ", level, ", not ", levels[level].size());
  }
  return absl::OkStatus();
}

}  // namespace

TextureType TextureType::Of(const ir::TypeTable& types, ir::TypeId texture) {
  const ir::Type& type = types[texture];
  return {type.shape, type.arrayed, type.writable, types.ScalarKind(type.element),
          types.Components(type.element)};
}

TextureSize TextureSize::AtLevel(uint32_t level) const {
  TextureSize size = *this;
  for (uint32_t& extent : size.texels) extent = std::max(1U, extent >> std::min(level, 31U));
  return size;
}

uint64_t LevelBytes(const TextureType& type, const TextureSize& size) {
  const uint32_t faces = type.shape == TextureShape::kCube ? 6 : 1;
  uint64_t bytes = ir::BitWidth(type.scalar) / 8 * type.components * faces;
  for (const uint32_t extent : {size.texels[0], size.texels[1], size.texels[2], size.layers}) {
    if (__builtin_mul_overflow(bytes, extent, &bytes)) bytes = std::numeric_limits<uint64_t>::max();
  }
  return bytes;
}

absl::StatusOr<std::shared_ptr<Texture>> Texture::Create(Device& device, const TextureType& type,
                                                         const TextureSize& size,
                                                         std::span<const std::string> levels) {
  ARGOT_RETURN_IF_ERROR(Check(type, size, levels));
  std::shared_ptr<Texture> texture(new Texture(device, type, size));
  ARGOT_RETURN_IF_ERROR(device.has_textures() ? texture->CreateNative(levels)
                                              : texture->CreateInBuffer(levels));
  return texture;
}

Texture::~Texture() {
  if (native_ == nullptr) return;
  device_->DestroyWhenIdle([&] { device_->driver_.destroy_texture(native_); });
}

absl::Status Texture::CreateNative(std::span<const std::string> levels) {
  ArgotTextureInfo info{.struct_size = sizeof(ArgotTextureInfo),
                        .shape = static_cast<uint32_t>(type_.shape),
                        .scalar_type = static_cast<uint32_t>(type_.scalar),
                        .components = type_.components,
                        .size = {size_.texels[0], size_.texels[1], size_.texels[2]},
                        .layers = size_.layers,
                        .levels = static_cast<uint32_t>(levels.size())};
  if (type_.arrayed) info.flags |= ARGOT_TEXTURE_ARRAYED;
  if (type_.writable) info.flags |= ARGOT_TEXTURE_WRITABLE;
  const ArgotDriver& driver = device_->driver_;
  return device_->Call([&](const ArgotHost* host) {
    ArgotStatus status = driver.create_texture(host, device_->handle_, &info, &native_);
    for (uint32_t i = 0; i < levels.size() && status == ARGOT_STATUS_OK; ++i) {
      status = driver.write_texture(host, native_, kDefaultStream, i, levels[i].data(),
                                    levels[i].size());
    }
    return status;
  });
}

absl::Status Texture::CreateInBuffer(std::span<const std::string> levels) {
  const auto [width, height, depth] = size_.texels;
  Header header{width, height, depth * size_.layers, static_cast<uint32_t>(levels.size()), {}};
  std::string bytes(sizeof(Header), '\0');
  for (size_t i = 0; i < levels.size(); ++i) {
    if (bytes.size() + levels[i].size() > std::numeric_limits<uint32_t>::max()) {
      return absl::OutOfRangeError(
          absl::StrCat("a texture on ", device_->name(), " must be under 4 GB"));
    }
    header.level_offsets[i] = bytes.size();
    bytes += levels[i];
  }
  std::memcpy(bytes.data(), &header, sizeof(header));
  ARGOT_ASSIGN_OR_RETURN(buffer_, device_->Upload(std::as_bytes(std::span(bytes))));
  return absl::OkStatus();
}

absl::StatusOr<std::string> Texture::Read() const {
  std::string bytes(LevelBytes(type_, size_), '\0');
  if (buffer_ != nullptr) {
    ARGOT_RETURN_IF_ERROR(buffer_->Read(sizeof(Header), std::as_writable_bytes(std::span(bytes))));
    return bytes;
  }
  ARGOT_RETURN_IF_ERROR(device_->Call([&](const ArgotHost* host) {
    return device_->driver_.read_texture(host, native_, kDefaultStream, 0, bytes.data(),
                                         bytes.size());
  }));
  return bytes;
}

absl::StatusOr<std::shared_ptr<Buffer>> SamplerInBuffer(Device& device,
                                                        const ArgotSampler& sampler) {
  const uint32_t words[] = {sampler.filter,     sampler.level_filter, sampler.address[0],
                            sampler.address[1], sampler.address[2],   sampler.comparison};
  return device.Upload(std::as_bytes(std::span(words)));
}

}  // namespace argot::runtime
