#include "tests/harness/harness.h"

#include <gtest/gtest.h>

#include <string>

#include "support/files.h"

namespace argot::tests {
namespace {

KernelCase Sample() {
  const std::string path = "tests/harness/sample.ir";
  return ParseKernelCases(path, ReadFile(path).value()).value().at(0);
}

TEST(Harness, NoticesAWrongNumber) {
  KernelCase test = Sample();
  const Buffers right = tests::Run(test, "interpreter").value();
  EXPECT_TRUE(CheckExpectations(test, right).ok());

  test.binds.back().second = "0.5001";
  const Buffers wrong = tests::Run(test, "interpreter").value();
  EXPECT_TRUE(CheckExpectations(test, wrong).message().starts_with("7 numbers differ:\n  y[1] is"));
  EXPECT_FALSE(Compare(test, wrong, right).ok());
  test.tolerance = 1e-3;
  EXPECT_TRUE(Compare(test, wrong, right).ok());
}

TEST(Harness, RefusesAnUnknownDirective) {
  EXPECT_EQ(ParseKernelCases("k.ir", "\n//! expcet y=[1]").status().message(),
            "k.ir:2: bad directive");
}

}  // namespace
}  // namespace argot::tests
