#include "backends/spirv/image_formats.h"

#include <algorithm>

#include "spirv/unified1/spirv.hpp"

namespace argot::spirv {
namespace {

using enum ir::TypeKind;

constexpr ImageFormat kFormats[] = {
    {"rgba32f", spv::ImageFormatRgba32f, kF32, false},
    {"rgba16f", spv::ImageFormatRgba16f, kF32, false},
    {"r32f", spv::ImageFormatR32f, kF32, false},
    {"rgba8", spv::ImageFormatRgba8, kF32, false},
    {"rgba8snorm", spv::ImageFormatRgba8Snorm, kF32, false},
    {"rgba32i", spv::ImageFormatRgba32i, kI32, false},
    {"rgba16i", spv::ImageFormatRgba16i, kI32, false},
    {"rgba8i", spv::ImageFormatRgba8i, kI32, false},
    {"r32i", spv::ImageFormatR32i, kI32, false},
    {"rgba32ui", spv::ImageFormatRgba32ui, kU32, false},
    {"rgba16ui", spv::ImageFormatRgba16ui, kU32, false},
    {"rgba8ui", spv::ImageFormatRgba8ui, kU32, false},
    {"r32ui", spv::ImageFormatR32ui, kU32, false},
    {"rg32f", spv::ImageFormatRg32f, kF32, true},
    {"rg16f", spv::ImageFormatRg16f, kF32, true},
    {"r11fg11fb10f", spv::ImageFormatR11fG11fB10f, kF32, true},
    {"r11g11b10f", spv::ImageFormatR11fG11fB10f, kF32, true},
    {"r16f", spv::ImageFormatR16f, kF32, true},
    {"rgba16", spv::ImageFormatRgba16, kF32, true},
    {"rgb10a2", spv::ImageFormatRgb10A2, kF32, true},
    {"rg16", spv::ImageFormatRg16, kF32, true},
    {"rg8", spv::ImageFormatRg8, kF32, true},
    {"r16", spv::ImageFormatR16, kF32, true},
    {"r8", spv::ImageFormatR8, kF32, true},
    {"rgba16snorm", spv::ImageFormatRgba16Snorm, kF32, true},
    {"rg16snorm", spv::ImageFormatRg16Snorm, kF32, true},
    {"rg8snorm", spv::ImageFormatRg8Snorm, kF32, true},
    {"r16snorm", spv::ImageFormatR16Snorm, kF32, true},
    {"r8snorm", spv::ImageFormatR8Snorm, kF32, true},
    {"rg32i", spv::ImageFormatRg32i, kI32, true},
    {"rg16i", spv::ImageFormatRg16i, kI32, true},
    {"rg8i", spv::ImageFormatRg8i, kI32, true},
    {"r16i", spv::ImageFormatR16i, kI32, true},
    {"r8i", spv::ImageFormatR8i, kI32, true},
    {"rgb10a2ui", spv::ImageFormatRgb10a2ui, kU32, true},
    {"rg32ui", spv::ImageFormatRg32ui, kU32, true},
    {"rg16ui", spv::ImageFormatRg16ui, kU32, true},
    {"rg8ui", spv::ImageFormatRg8ui, kU32, true},
    {"r16ui", spv::ImageFormatR16ui, kU32, true},
    {"r8ui", spv::ImageFormatR8ui, kU32, true},
};

}  // namespace

const ImageFormat* FindImageFormat(std::string_view name) {
  std::string plain(name);
  std::erase(plain, '_');
  const ImageFormat* found = std::ranges::find(kFormats, plain, &ImageFormat::name);
  return found == std::end(kFormats) ? nullptr : found;
}

std::string ExactImageFormat(const ir::TypeTable& types, ir::TypeId texel) {
  constexpr const char* kChannels[] = {"r", "rg", "rgba", "rgba"};
  const ir::TypeKind scalar = types.ScalarKind(texel);
  std::string name = kChannels[types.Components(texel) - 1] + std::to_string(ir::BitWidth(scalar));
  if (ir::IsFloat(scalar)) return name + "f";
  return name + (ir::IsSigned(scalar) ? "i" : "ui");
}

}  // namespace argot::spirv
