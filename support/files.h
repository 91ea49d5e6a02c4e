#pragma once

#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace argot {

absl::StatusOr<std::string> ReadFile(const std::string& path);

// Replaces the file in one step, so that a failure leaves what was there. A device or a pipe is
// written in place.
absl::Status WriteFile(const std::string& path, std::string_view bytes);

}  // namespace argot
