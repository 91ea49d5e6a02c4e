#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace argot::tools {

// Says in a few words how well two .npy files agree, or fails with the first numbers that differ.
// Floats may differ by `tolerance` times the largest finite one, and any NaN matches any other.
absl::StatusOr<std::string> CheckSameOutput(std::string_view a, std::string_view b,
                                            double tolerance);

}  // namespace argot::tools
