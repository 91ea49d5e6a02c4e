#include "support/half.h"

#include <bit>

namespace argot {

uint16_t HalfFromDouble(double value) {
  return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
}

double HalfToDouble(uint16_t bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }

}  // namespace argot
