#include "tools/run/picture.h"

#include <png.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "runtime/slot.h"
#include "support/half.h"

namespace argot::tools {
namespace {

using ir::TypeKind;

struct PngError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void ReadFrom(png_struct* png, png_byte* bytes, size_t size) {
  std::string_view& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (size > rest.size()) png_error(png, "the file ends early");
  std::memcpy(bytes, rest.data(), size);
  rest.remove_prefix(size);
}

uint32_t ToScalar(uint32_t sample, uint32_t greatest, TypeKind kind) {
  const double unit = static_cast<double>(sample) / greatest;
  if (kind == TypeKind::kF32) return std::bit_cast<uint32_t>(static_cast<float>(unit));
  return kind == TypeKind::kF16 ? HalfFromDouble(unit) : sample;
}

uint8_t ToSample(uint32_t bits, TypeKind kind) {
  const uint32_t unused = 32 - ir::BitWidth(kind);
  double sample = bits;
  if (kind == TypeKind::kF32) sample = 255.0 * std::bit_cast<float>(bits);
  if (kind == TypeKind::kF16) sample = 255 * HalfToDouble(static_cast<uint16_t>(bits));
  if (ir::IsSigned(kind)) sample = static_cast<int32_t>(bits << unused) >> unused;
  return static_cast<uint8_t>(std::lround(std::fmin(std::fmax(sample, 0), 255)));
}

// libpng's simpler interface would convert gamma.
Picture Decode(std::string_view file, const runtime::TextureType& type) {
  png_struct* png = png_create_read_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_struct*, const char* what) { throw PngError(what); },
      [](png_struct*, const char*) {});
  png_info* info = png_create_info_struct(png);
  const absl::Cleanup destroy = [&] { png_destroy_read_struct(&png, &info, nullptr); };
  if (info == nullptr) throw std::bad_alloc();
  png_set_read_fn(png, &file, ReadFrom);
  png_read_png(png, info,
               PNG_TRANSFORM_EXPAND | PNG_TRANSFORM_GRAY_TO_RGB | PNG_TRANSFORM_SWAP_ENDIAN,
               nullptr);

  const uint32_t width = png_get_image_width(png, info), height = png_get_image_height(png, info);
  const uint32_t channels = png_get_channels(png, info), depth = png_get_bit_depth(png, info);
  const uint32_t greatest = (1U << depth) - 1;
  if (ir::BitWidth(type.scalar) - (ir::IsSigned(type.scalar) ? 1 : 0) < depth) {
    throw PngError(
        absl::StrCat("its ", depth, "-bit samples don't fit ", runtime::ScalarName(type.scalar)));
  }
  Picture picture{{{width, height, 1}}, {}};
  picture.texels.reserve(runtime::LevelBytes(type, picture.size));
  for (const png_byte* row : std::span(png_get_rows(png, info), height)) {
    for (size_t x = 0; x < width; ++x) {
      for (uint32_t c = 0; c < type.components; ++c) {
        uint32_t sample = greatest;
        if (c < channels) std::memcpy(&sample, row + (x * channels + c) * depth / 8, depth / 8);
        const uint32_t bits = ToScalar(sample, greatest, type.scalar);
        picture.texels.append(reinterpret_cast<const char*>(&bits), ir::BitWidth(type.scalar) / 8);
      }
    }
  }
  return picture;
}

}  // namespace

absl::StatusOr<Picture> ParsePng(std::string_view file, const runtime::TextureType& type) {
  try {
    return Decode(file, type);
  } catch (const PngError& error) {
    return absl::InvalidArgumentError(error.what());
  }
}

absl::StatusOr<std::string> FormatPng(const Picture& picture, const runtime::TextureType& type) {
  constexpr uint32_t kFormats[] = {PNG_FORMAT_GRAY, PNG_FORMAT_RGB, PNG_FORMAT_RGB,
                                   PNG_FORMAT_RGBA};
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = picture.size.texels[0],
                  .height = picture.size.texels[1],
                  .format = kFormats[type.components - 1]};
  const size_t channels = PNG_IMAGE_PIXEL_CHANNELS(image.format);
  const size_t scalar_size = ir::BitWidth(type.scalar) / 8;
  std::vector<uint8_t> samples(size_t{image.width} * image.height * channels);
  for (size_t i = 0; i < picture.texels.size() / scalar_size; ++i) {
    uint32_t bits = 0;
    std::memcpy(&bits, &picture.texels[i * scalar_size], scalar_size);
    samples[i / type.components * channels + i % type.components] = ToSample(bits, type.scalar);
  }
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string file(size, '\0');
  if (png_image_write_to_memory(&image, file.data(), &size, 0, samples.data(), 0, nullptr) == 0) {
    return absl::InvalidArgumentError(image.message);
  }
  file.resize(size);
  return file;
}

}  // namespace argot::tools
