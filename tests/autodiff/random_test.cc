// Random programs must agree between forward mode, reverse mode and finite differences.
// FIRST_SEED and SEEDS choose others than the usual ones.

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "tests/autodiff/random_program.h"
#include "tests/harness/harness.h"

namespace argot::tests {
namespace {

uint32_t FromEnvironment(const char* name, uint32_t usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoul(text, nullptr, 10) : usual;
}

bool IsClose(double a, double b, double tolerance) {
  return std::abs(a - b) <= tolerance * (1 + std::abs(b));
}

void CheckPrograms(std::string_view target, uint32_t first, uint32_t count) {
  uint32_t smooth = 0, nonzero = 0;
  for (uint32_t seed = first; seed < first + count; ++seed) {
    const std::string source = RandomDifferentiableProgram(seed);
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + source);
    KernelCase test = ParseKernelCases("random.slang", source).value()[0];
    test.options.optimization = seed % 3;
    absl::StatusOr<Buffers> buffers;
    ASSERT_NO_THROW(buffers = tests::Run(test, target));
    ASSERT_TRUE(buffers.ok()) << buffers.status().message();

    std::array<std::array<double, kColumns>, kInvocations * kInputs> rows;
    std::memcpy(rows.data(), buffers->at("results").bytes.data(), sizeof(rows));
    for (const auto& row : rows) {
      ASSERT_PRED3(IsClose, row[kReverse], row[kForward], 1e-9);
      ASSERT_EQ(row[kExtraEffects], 0);
      if (!IsClose(row[kDifference], row[kFinerDifference], 1e-6)) continue;
      ASSERT_PRED3(IsClose, row[kForward], row[kFinerDifference], 1e-6);
      ++smooth;
      nonzero += row[kForward] != 0 ? 1 : 0;
    }
  }
  const uint32_t all = count * kInvocations * kInputs;
  std::printf("%u programs: %u derivatives, %u compared with differences, %u of those not zero\n",
              count, all, smooth, nonzero);
  EXPECT_GT(smooth, 0.95 * all);
  EXPECT_GT(nonzero, 0.6 * all);
}

TEST(RandomPrograms, OnTheInterpreter) {
  CheckPrograms("interpreter", FromEnvironment("FIRST_SEED", 0), FromEnvironment("SEEDS", 150));
}

TEST(RandomPrograms, OnTheCpu) {
  CheckPrograms("cpu", FromEnvironment("FIRST_SEED", 1000), FromEnvironment("SEEDS", 3));
}

}  // namespace
}  // namespace argot::tests
