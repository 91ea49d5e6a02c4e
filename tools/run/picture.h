#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "runtime/texture.h"

// PNG files as two-dimensional textures. Samples are taken as stored, with no gamma or colour
// conversion: an integer texel holds the sample, and a float the sample over its greatest value.
namespace argot::tools {

struct Picture {
  runtime::TextureSize size;
  std::string texels;
};

// Grey counts as red, green and blue alike, and missing alpha as opaque. A texel takes the first of
// those four channels.
absl::StatusOr<Picture> ParsePng(std::string_view file, const runtime::TextureType& type);

// Eight bits to a sample, clamped. One component is grey, and two are red and green.
absl::StatusOr<std::string> FormatPng(const Picture& picture, const runtime::TextureType& type);

}  // namespace argot::tools
