#pragma once

#include <gtest/gtest.h>

#include <string>

namespace argot::cpu {

// A test for each level of x86-64. It is reported as skipped on a machine that can't run the level.
class LevelTest : public testing::TestWithParam<int> {
 protected:
  static std::string architecture() { return "x86-64-v" + std::to_string(GetParam()); }

  void SetUp() override {
    if ((GetParam() >= 3 && !__builtin_cpu_supports("x86-64-v3")) ||
        (GetParam() >= 4 && !__builtin_cpu_supports("x86-64-v4"))) {
      GTEST_SKIP() << "this processor can't run " << architecture();
    }
  }
};

#define ARGOT_FOR_EACH_LEVEL(Suite) \
  INSTANTIATE_TEST_SUITE_P(X86, Suite, testing::Values(2, 3, 4), testing::PrintToStringParamName())

}  // namespace argot::cpu
