#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace argot::backend {

// Copies a size-prefixed struct that any version of the interface wrote. Fields that its writer
// did not know are zero.
template <typename Struct>
Struct Widen(const Struct* written) {
  Struct full = {};
  if (written != nullptr) {
    std::memcpy(&full, written, std::min<size_t>(written->struct_size, sizeof(Struct)));
  }
  return full;
}

}  // namespace argot::backend
