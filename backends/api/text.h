#pragma once

#include <cstdint>

#include "argot/backend.h"

namespace argot::backend {

// Whether a plugin's pointer and count could be a list. A count of -1, say, could not.
inline bool IsList(const void* data, uint64_t count) {
  return count == 0 || (data != nullptr && count < uint64_t{1} << 40);
}

// Whether a plugin's string is a list of bytes that are UTF-8.
bool IsText(ArgotString text);

}  // namespace argot::backend
