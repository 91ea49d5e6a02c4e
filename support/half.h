#pragma once

#include <cstdint>

namespace argot {

// IEEE binary16, rounded once, to nearest even.
uint16_t HalfFromDouble(double value);
double HalfToDouble(uint16_t bits);

}  // namespace argot
