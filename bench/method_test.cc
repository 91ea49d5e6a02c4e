#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <memory>
#include <utility>
#include <vector>

#include "bench/cost_model.h"
#include "bench/growth.h"
#include "bench/process.h"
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

TEST(Growth, FitsAPowerLaw) {
  const std::vector<double> sizes = {1, 4, 16};
  const PowerLaw exact = FitPowerLaw(sizes, std::vector<double>{3, 24, 192}).value();
  EXPECT_NEAR(exact.coefficient, 3, 1e-9);
  EXPECT_NEAR(exact.exponent, 1.5, 1e-9);
  EXPECT_NEAR(exact.r_squared, 1, 1e-9);
  EXPECT_NEAR(FitPowerLaw(sizes, std::vector<double>{1, 1, 4}).value().r_squared, 0.75, 1e-9);
  EXPECT_FALSE(FitPowerLaw(sizes, std::vector<double>{-0.1, 1, 4}));
}

TEST(Growth, SubtractsTheFloorAndBlamesTheQuadraticPhase) {
  const std::vector<double> sizes = {10, 20, 40, 80};
  std::vector<PhaseTimes> times;
  for (const double n : sizes) {
    times.push_back({{"fixed", 50}, {"linear", 7 + n}, {"quadratic", n * n / 10}});
  }
  const Growth growth = AnalyzeGrowth(sizes, times, {{"fixed", 50}, {"linear", 7}});
  EXPECT_EQ(growth.floor_ms, 57);
  EXPECT_THAT(growth.total.ms, testing::ElementsAre(20, 60, 200, 720));
  EXPECT_NEAR(growth.last_doubling.value(), 3.6, 1e-9);

  const Series& quadratic = growth.phases.at(0);
  EXPECT_EQ(quadratic.name, "quadratic");
  EXPECT_EQ(quadratic.growth_ms, 630);
  EXPECT_NEAR(quadratic.share_of_growth, 0.9, 1e-9);
  EXPECT_NEAR(quadratic.fit.value().exponent, 2, 1e-9);
  EXPECT_NEAR(quadratic.over_linear.value(), 640 / (1.8 * 80), 1e-9);
  EXPECT_NEAR(growth.phases.at(1).over_linear.value(), 1, 1e-9);
  EXPECT_FALSE(growth.phases.at(2).fit);
}

TEST(Growth, DropsTheSlowerRuns) {
  EXPECT_EQ(MeanOfFasterHalf({{{"a", 1}, {"b", 90}}, {{"a", 2}, {"b", 3}}, {{"a", 4}}}),
            (PhaseTimes{{"a", 3}, {"b", 1.5}}));
}

TEST(Process, SplitsWordsButRunsNoShell) {
  EXPECT_THAT(SplitWords("a 'b c' \"d;\"").value(), testing::ElementsAre("a", "b c", "d;"));
  for (const char* text : {"a | b", "a > b", "a $(b)", "a `b`", "a 'b"}) {
    EXPECT_FALSE(SplitWords(text).ok()) << text;
  }
}

TEST(Process, GivesOutputOrSaysWhyNot) {
  EXPECT_EQ(RunProgram({"echo", "a  b"}, {.keep_output = true}).value(), "a  b\n");
  EXPECT_EQ(RunProgram({"sh", "-c", "echo no >&2; exit 3"}).status().message(),
            "'sh' exited with 3:\nno");
  EXPECT_TRUE(absl::IsNotFound(RunProgram({"./absent"}).status()));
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

TEST(Race, ResetsBeforeEachRun) {
  const auto is_fresh = std::make_shared<bool>();
  Contender contender = Doing([=] {
    return std::exchange(*is_fresh, false) ? absl::OkStatus() : absl::InternalError("stale");
  });
  contender.reset = [=] {
    *is_fresh = true;
    return absl::OkStatus();
  };
  EXPECT_TRUE(Race({&contender, 1}, 3).ok());
}

TEST(CostModel, FindsWhereTheWideVersionPaysForItsStart) {
  const LoopModel narrow = {.elements = 8, .first_cycles = 10, .trip_cycles = 4};
  const LoopModel wide = {.elements = 16, .first_cycles = 20, .trip_cycles = 4};
  // 40 elements take them 26 and 28 cycles, 41 take 30 and 28, and 49 take 34 and 32.
  EXPECT_EQ(Crossover(wide, narrow), 41);
  EXPECT_EQ(Crossover(narrow, narrow), 1);
  EXPECT_EQ(Crossover(narrow, wide), std::nullopt);
}

TEST(Race, StopsAtAWrongOutputOrADeath) {
  const Contender wrong = {"it", [] { return absl::DataLossError("wrong output"); }};
  EXPECT_EQ(Race({&wrong, 1}, 3).status().message(), "it: wrong output");
  const Contender dying = Doing([]() -> absl::Status { _exit(1); });
  EXPECT_EQ(Race({&dying, 1}, 3).status().message(), "it: its process died");
}

}  // namespace
}  // namespace argot::bench
