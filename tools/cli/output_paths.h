#pragma once

#include <span>
#include <string>

namespace argot::tools {

// Throws a UsageError if one of `outputs` is the same file as another, or as one of `sources`,
// however their paths are spelled. An empty path is no output.
void CheckOutputPaths(std::span<const std::string> outputs, std::span<const std::string> sources);

}  // namespace argot::tools
