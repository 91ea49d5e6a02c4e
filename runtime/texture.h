#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "argot/backend.h"
#include "ir/types.h"
#include "runtime/device.h"

namespace argot::runtime {

// What a texture must be, to be bound to a parameter.
struct TextureType {
  friend bool operator==(const TextureType&, const TextureType&) = default;

  static TextureType Of(const ir::TypeTable& types, ir::TypeId texture);

  ir::TextureShape shape = ir::TextureShape::k2D;
  bool arrayed = false;
  bool writable = false;
  ir::TypeKind scalar = ir::TypeKind::kF32;
  uint32_t components = 4;
};

// What a texture's shape lacks is 1.
struct TextureSize {
  friend bool operator==(const TextureSize&, const TextureSize&) = default;

  TextureSize AtLevel(uint32_t level) const;

  std::array<uint32_t, 3> texels = {1, 1, 1};
  uint32_t layers = 1;  // A layer of a cube is six faces.
};

// The bytes of one level of this size, laid out as ArgotTextureInfo says. It saturates.
uint64_t LevelBytes(const TextureType& type, const TextureSize& size);

// A device's own texture, or where it has none, a buffer that the kernel reads as one.
class Texture {
 public:
  // `levels` holds the bytes of each, the largest first.
  static absl::StatusOr<std::shared_ptr<Texture>> Create(Device& device, const TextureType& type,
                                                         const TextureSize& size,
                                                         std::span<const std::string> levels);
  Texture(const Texture&) = delete;
  Texture& operator=(const Texture&) = delete;
  ~Texture();

  const TextureType& type() const { return type_; }
  const TextureSize& size() const { return size_; }
  // The largest level, which is the one that kernels write. Waits for earlier launches.
  absl::StatusOr<std::string> Read() const;

 private:
  friend class Kernel;

  Texture(Device& device, const TextureType& type, const TextureSize& size)
      : device_(device.shared_from_this()), type_(type), size_(size) {}

  absl::Status CreateNative(std::span<const std::string> levels);
  absl::Status CreateInBuffer(std::span<const std::string> levels);

  std::shared_ptr<Device> device_;
  TextureType type_;
  TextureSize size_;
  ArgotTexture* native_ = nullptr;
  std::shared_ptr<Buffer> buffer_;
};

// The buffer that stands for a sampler on a device that has no textures.
absl::StatusOr<std::shared_ptr<Buffer>> SamplerInBuffer(Device& device,
                                                        const ArgotSampler& sampler);

}  // namespace argot::runtime
