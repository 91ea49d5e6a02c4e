#pragma once

#include <span>
#include <string>

#include "absl/status/status.h"

namespace argot::tools {

// Throws a UsageError if one of `outputs` is the same file as another, or as one of `sources`,
// however their paths are spelled. An empty path is no output.
void CheckOutputPaths(std::span<const std::string> outputs, std::span<const std::string> sources);

// Finds a folder that is missing before the work is done, or some of the outputs replaced.
absl::Status CheckOutputFolders(std::span<const std::string> outputs);

}  // namespace argot::tools
