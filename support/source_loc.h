#pragma once

#include <cstdint>

namespace argot {

// A position in any file or macro expansion of one compilation. Only the SourceManager that made
// it can decode it. Zero is "nowhere".
struct SourceLoc {
  constexpr explicit operator bool() const { return raw != 0; }
  friend constexpr bool operator==(SourceLoc, SourceLoc) = default;

  uint32_t raw = 0;
};

}  // namespace argot
