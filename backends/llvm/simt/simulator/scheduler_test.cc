#include "backends/llvm/simt/simulator/scheduler.h"

#include "gmock/gmock.h"

// The simulator must show up the mistakes that a lowering could make.
namespace argot::simt::simulator {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::array<uint64_t, 4> results;

uint64_t Lane() { return Ask(Request::kLane, 0, 0, 0, 0); }

std::string RunWave(Scheduling scheduling, void (*kernel)(const void*)) {
  results = {};
  return Run({kernel, nullptr, {1, 1, 1}, {4, 1, 1}, 32, scheduling});
}

TEST(Scheduler, AVoteWaitsForTheLiveLanesOfItsMask) {
  EXPECT_EQ(RunWave(Scheduling::kIndependent,
                    [](const void*) {
                      if (Lane() == 1) Ask(Request::kYield, 1, 0, 0, 0);
                      if (Lane() != 2)
                        results[Lane()] = Ask(Request::kBallot, 2, Lane() == 3 ? 8 : 7, 1, 0);
                    }),
            "");
  EXPECT_THAT(results, ElementsAre(3, 3, 0, 8));
}

TEST(Scheduler, AWrongMaskIsAFault) {
  EXPECT_THAT(
      RunWave(Scheduling::kIndependent, [](const void*) { Ask(Request::kBallot, 1, 7, 1, 0); }),
      HasSubstr("not in its own mask"));
  EXPECT_THAT(RunWave(Scheduling::kIndependent,
                      [](const void*) {
                        Ask(Lane() == 0 ? Request::kBarrier : Request::kBallot, Lane() == 0 ? 1 : 2,
                            15, 1, 0);
                      }),
              HasSubstr("deadlock"));
}

TEST(Scheduler, OnlyAnAlignedBarrierNeedsTheWholeWave) {
  EXPECT_EQ(RunWave(Scheduling::kIndependent,
                    [](const void*) {
                      if (Lane() != 0) Ask(Request::kBarrier, 1, 0, 0, 0);
                    }),
            "");
  EXPECT_THAT(RunWave(Scheduling::kIndependent,
                      [](const void*) {
                        if (Lane() != 0) Ask(Request::kAlignedBarrier, 1, 0, 0, 0);
                      }),
              HasSubstr("aligned barrier"));
}

TEST(Scheduler, InLockstepWhatFollowsALoopRunsOnceForAllItsLanes) {
  EXPECT_EQ(RunWave(Scheduling::kLockstep,
                    [](const void*) {
                      uint64_t inside = 0;
                      for (uint64_t i = 0; i <= Lane(); ++i)
                        inside = Ask(Request::kBallot, 1, 0, 1, 0);
                      results[Lane()] = inside << 4 | Ask(Request::kBallot, 2, 0, 1, 0);
                    }),
            "");
  EXPECT_THAT(results, ElementsAre(0xff, 0xef, 0xcf, 0x8f));
}

}  // namespace
}  // namespace argot::simt::simulator
