#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace argot::tools {

// Says in a few words how well two .npy files agree, or fails with the first numbers that differ.
// Floats may differ by `tolerance` times their scale: the largest that is not the same in both, or
// at least the median of those that are not zero. Any NaN matches any other.
absl::StatusOr<std::string> CheckSameOutput(std::string_view a, std::string_view b,
                                            double tolerance);

}  // namespace argot::tools
