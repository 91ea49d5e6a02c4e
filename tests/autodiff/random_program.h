#pragma once

#include <cstdint>
#include <string>

namespace argot::tests {

inline constexpr uint32_t kInvocations = 4;
inline constexpr uint32_t kInputs = 5;

// What each invocation writes to `results`, for each input.
enum Column : uint8_t {
  kForward,
  kReverse,
  kDifference,       // A central one.
  kFinerDifference,  // If it disagrees with the other, a kink is too near for either.
  kExtraEffects,     // How many more side effects a derivative had than the function.
  kColumns,
};

// A kernel test, in double precision, that differentiates a random function in each way.
std::string RandomDifferentiableProgram(uint32_t seed);

}  // namespace argot::tests
