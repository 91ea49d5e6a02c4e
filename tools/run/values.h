#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "argot/backend.h"
#include "ir/types.h"
#include "runtime/slot.h"
#include "runtime/texture.h"
#include "tools/run/npy.h"

// The VALUE of `-bind NAME=VALUE`. docs/tools.md gives the forms.
namespace argot::tools {

struct Value {
  std::string bytes;
  std::optional<NpyHeader> npy = {};  // Of the file that it came from.
  runtime::TextureSize size = {};     // Of a texture's level.
};

// For any slot but a sampler.
absl::StatusOr<Value> ReadValue(const ir::TypeTable& types, const runtime::Slot& slot,
                                const std::string& text);

absl::StatusOr<ArgotSampler> ParseSampler(std::string_view text);

// The axes of a texture as an array, the slowest first, without that of the components.
std::vector<uint64_t> AxesOf(const runtime::TextureType& type, const runtime::TextureSize& size);

// Whether a PNG file can hold such a texture.
absl::Status CheckIsPicture(const runtime::TextureType& type);

}  // namespace argot::tools
