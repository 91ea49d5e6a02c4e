#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <vector>

#include "bench/race.h"
#include "bench/statistics.h"

namespace argot::bench {
namespace {

TEST(Statistics, QuantilesInterpolate) {
  const std::vector<double> samples = {4, 1, 3, 2};
  EXPECT_EQ(Quantile(samples, 0), 1);
  EXPECT_EQ(Quantile(samples, 0.5), 2.5);
  EXPECT_EQ(Quantile(samples, 1), 4);
}

TEST(Statistics, RatiosArePairedAndIgnoreAnOutlier) {
  std::vector<double> a, b;
  for (int i = 0; i <= 40; ++i) {
    b.push_back(1 + i);
    a.push_back(b.back() * (i == 40 ? 1000 : 2 + i * 0.05));
  }
  const Estimate ratio = MedianRatio(a, b);
  EXPECT_DOUBLE_EQ(ratio.median, 3);
  EXPECT_THAT(ratio.low, testing::DoubleNear(2.7, 0.11));
  EXPECT_THAT(ratio.high, testing::DoubleNear(3.3, 0.11));
}

Contender Doing(const Contender::Work& work) {
  return {"it", [=]() -> absl::StatusOr<Contender::Work> { return work; }};
}

TEST(Race, TimesEachContenderInAnotherProcess) {
  const pid_t parent = getpid();
  const Contender contender =
      Doing([=] { return getpid() == parent ? absl::InternalError("here") : absl::OkStatus(); });
  const auto timings = Race(std::vector{contender, contender}, 3);
  ASSERT_TRUE(timings.ok()) << timings.status();
  ASSERT_EQ(timings->size(), 2U);
  EXPECT_EQ(timings->back().seconds.size(), 3U);
}

TEST(Race, StopsAtAWrongOutputOrADeath) {
  const Contender wrong = {"it", [] { return absl::DataLossError("wrong output"); }};
  EXPECT_EQ(Race({&wrong, 1}, 3).status().message(), "it: wrong output");
  const Contender dying = Doing([]() -> absl::Status { _exit(1); });
  EXPECT_EQ(Race({&dying, 1}, 3).status().message(), "it: its process died");
}

}  // namespace
}  // namespace argot::bench
