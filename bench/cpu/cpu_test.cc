// The benchmark's kernels are right, and its method would notice if they were not. Nothing is timed
// against a limit.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "bench/cpu/report.h"

namespace argot::bench::cpu {
namespace {

using testing::HasSubstr;

TEST(Cases, PassOnTheCpuAndFailIfNothingRuns) {
  for (const Case& which : Cases()) {
    const Problem problem = which.make();
    EXPECT_FALSE(problem.Check(problem.buffers.back().contents).ok()) << which.name;
    const std::vector<Entrant> entrants = {
        {kChecked, "", [&] { return WithArgot(which, problem, {}); }},
        {kUnchecked, "", [&] { return WithArgot(which, problem, {.unchecked = true}); }}};
    const auto measurements = Measure(problem, entrants, 1, false);
    ASSERT_TRUE(measurements.ok()) << measurements.status();
    for (const Measurement& m : *measurements) {
      EXPECT_TRUE(m.status.ok()) << which.name << ", " << m.contender << ": " << m.status;
    }
  }
}

TEST(Report, GivesNoTimeForAPeerThatIsMissingOrWrong) {
  const Problem problem = EmptyCase().make();
  const auto giving = [](uint32_t word) {
    return [=] { return Runner{absl::OkStatus, [=] { return Words{word}; }}; };
  };
  const std::vector<Entrant> entrants = {
      {kUnchecked, "", giving(7)},
      {kIspc, "", [&] { return WithIspc(problem, 1, "/no/such/library.so"); }},
      {kOpenMp, "", giving(8)}};
  const auto measurements = Measure(problem, entrants, 1, false);
  ASSERT_TRUE(measurements.ok()) << measurements.status();
  const Result result = {EmptyCase(), *measurements};
  EXPECT_THAT(Details(result), HasSubstr("missing: /no/such/library.so"));
  EXPECT_THAT(Details(result), HasSubstr("FAILED: 1 results are wrong: element 0 is 8, not 7"));
  EXPECT_THAT(Summary({&result, 1}), HasSubstr("| empty | 0.00 | missing | missing |"));
}

TEST(Report, ComparesWithEachPeersBestSetting) {
  const auto timed = [](const char* contender, double seconds) {
    return Measurement{.contender = contender, .seconds = {seconds}};
  };
  const std::vector<Result> results = {
      {{"a"}, {timed(kUnchecked, 1), timed(kIspc, 3), timed(kIspc, 2), timed(kOpenMp, 0.5)}},
      {{"b"}, {timed(kUnchecked, 1), timed(kIspc, 8)}}};
  EXPECT_THAT(Summary(results),
              HasSubstr("| a | 1000.00 | 2.00 | 0.50 | missing | missing | 0.50 |"));
  EXPECT_THAT(Summary(results),
              HasSubstr("| geometric mean | | 4.00 | missing | missing | missing | 2.00 |"));
}

}  // namespace
}  // namespace argot::bench::cpu
