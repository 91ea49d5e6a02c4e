#include "backends/api/text.h"

#include <array>
#include <bit>

namespace argot::backend {

bool IsText(ArgotString text) {
  if (!IsList(text.data, text.size)) return false;
  constexpr std::array<uint32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  for (uint64_t at = 0; at < text.size;) {
    const auto first = static_cast<uint8_t>(text.data[at++]);
    const int length = std::countl_one(first);
    if (length == 0) continue;
    if (length == 1 || length > 4 || text.size - at + 1 < static_cast<uint64_t>(length))
      return false;
    uint32_t point = first & (0x7F >> length);
    for (int i = 1; i < length; ++i) {
      const auto next = static_cast<uint8_t>(text.data[at++]);
      if (next >> 6 != 2) return false;
      point = point << 6 | (next & 0x3F);
    }
    const bool is_surrogate = point >= 0xD800 && point < 0xE000;
    if (point < kLeastOfLength[length] || point > 0x10FFFF || is_surrogate) return false;
  }
  return true;
}

}  // namespace argot::backend
