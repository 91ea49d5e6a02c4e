#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace argot::examples {

// Writes rows of red, green and blue bytes as a PNG in the user's folder, and gives its path.
absl::StatusOr<std::string> WritePicture(std::string_view name, uint32_t width,
                                         std::span<const uint8_t> pixels);

}  // namespace argot::examples
