#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "argot/backend.hpp"

namespace argot::simt {

// The position of `wanted` among `names`. An empty name means the first, which is the default.
inline size_t ChooseArchitecture(std::span<const std::string> names, std::string_view wanted) {
  if (wanted.empty()) return 0;
  const auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    throw backend::Error(ARGOT_STATUS_INVALID,
                         absl::Substitute("unknown architecture '$0'; there are $1", wanted,
                                          absl::StrJoin(names, ", ")));
  }
  return static_cast<size_t>(found - names.begin());
}

}  // namespace argot::simt
