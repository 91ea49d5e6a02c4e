#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "graph/orders.h"
#include "graph/schedule.h"

namespace argot::graph {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::vector<uint32_t> Regular(uint32_t rows, uint32_t degree) {
  std::vector<uint32_t> offsets(rows + 1);
  for (uint32_t row = 0; row <= rows; ++row) offsets[row] = row * degree;
  return offsets;
}

Schedule For(const std::vector<uint32_t>& offsets, uint32_t features, const char* target = "cpu") {
  return ChooseSchedule({.offsets = offsets, .features = features, .gathered = 1, .streamed = 1},
                        target);
}

TEST(Schedule, FollowsTheDegreesAndTheFeatures) {
  for (const char* target : {"cpu", "ptx", "spirv"}) {
    EXPECT_EQ(For(Regular(1000, 2), 1, target).lanes, Lanes::kRows);
    EXPECT_EQ(For(Regular(1000, 64), 1, target).lanes, Lanes::kEdges);
    EXPECT_EQ(For(Regular(1000, 16), 32, target).lanes, Lanes::kFeatures);
  }
  EXPECT_EQ(For(Regular(10, 16), 16).wave_size, 16U);
  EXPECT_EQ(For(Regular(10, 16), 200).wave_size, 64U);
}

TEST(Schedule, HalvesTheHostsWaveWhereRowsWouldLeaveItHalfEmpty) {
  EXPECT_EQ(For(Regular(1000, 8), 1).wave_size, 8U);
  EXPECT_EQ(For(Regular(1000, 32), 1).wave_size, 16U);
}

TEST(Schedule, KeepsTheLanesBusyForOneFeatureOfSeveralScalars) {
  const std::vector<uint32_t> offsets = Regular(1000, 33);
  EXPECT_NE(ChooseSchedule({.offsets = offsets, .gathered = 4, .results = 3}, "cpu").lanes,
            Lanes::kFeatures);
}

TEST(Schedule, PacksTheEdgesOfRowsWhoseLengthsVary) {
  std::vector<uint32_t> offsets = {0};
  for (uint32_t row = 0; row < 1000; ++row) offsets.push_back(offsets.back() + row * 13 % 33);
  Work work = {.offsets = offsets, .gathered = 1, .streamed = 1, .may_pack = true};
  EXPECT_EQ(ChooseSchedule(work, "cpu").lanes, Lanes::kPacked);
  work.may_pack = false;
  EXPECT_EQ(ChooseSchedule(work, "cpu").lanes, Lanes::kEdges);
  const std::vector<uint32_t> regular = Regular(1000, 16);
  EXPECT_EQ(ChooseSchedule({.offsets = regular, .gathered = 1, .may_pack = true}, "cpu").lanes,
            Lanes::kEdges);
}

TEST(Schedule, CutsAHubAndSaysSo) {
  std::vector<uint32_t> offsets = Regular(100'000, 2);
  EXPECT_THAT(For(offsets, 1).explanation, Not(HasSubstr("pieces")));
  offsets.push_back(offsets.back() + 100'000);
  const Schedule schedule = For(offsets, 1);
  EXPECT_EQ(schedule.lanes, Lanes::kRows);
  EXPECT_LT(schedule.longest, 100'000U);
  EXPECT_THAT(schedule.explanation, HasSubstr("pieces"));
}

TEST(Schedule, KeepsToVulkansCountOfGroups) {
  const Schedule schedule = For(Regular(1'000'000, 64), 1, "spirv");
  EXPECT_GE(uint64_t{schedule.rows_per_group} * 65535, 1'000'000U);
  EXPECT_GT(For({0}, 1).rows_per_group, 0U);
}

TEST(Orders, GroupingIsStable) {
  std::vector<uint32_t> offsets(5), order(5);
  GroupByKey(std::vector<uint32_t>{2, 0, 2, 0, 3}, offsets, order);
  EXPECT_THAT(offsets, ElementsAre(0, 2, 2, 4, 5));
  EXPECT_THAT(order, ElementsAre(1, 3, 0, 2, 4));
}

TEST(Orders, ATreesLeavesHoldNeighbours) {
  std::vector<double> coordinates;
  for (uint32_t i = 0; i < 11; ++i) coordinates.insert(coordinates.end(), {0, i * 7 % 11 * 1.0});
  std::vector<uint32_t> order(11);
  OrderAsTree(coordinates, 2, order);
  for (uint32_t place = 0; place < 11; ++place) EXPECT_EQ(order[place] * 7 % 11 / 2, place / 2);
}

}  // namespace
}  // namespace argot::graph
