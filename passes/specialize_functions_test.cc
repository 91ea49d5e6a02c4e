#include "passes/specialize_functions.h"

#include <algorithm>
#include <vector>

#include "gtest/gtest.h"

namespace argot::passes {
namespace {

using Bonuses = std::vector<int64_t>;

// The bonuses that are kept at a cost of 5, which must be the same in whatever order they come.
Bonuses Kept(Bonuses bonuses, const SpecializeOptions& options) {
  std::vector<Bonuses> outcomes;
  do {
    std::vector<CloneEstimate> estimates;
    for (const int64_t bonus : bonuses) estimates.push_back({bonus, 5});
    Bonuses& kept = outcomes.emplace_back();
    for (const size_t i : SelectClones(estimates, options)) kept.push_back(bonuses[i]);
    EXPECT_EQ(kept, outcomes[0]);
  } while (std::ranges::next_permutation(bonuses).found);
  return outcomes[0];
}

TEST(SelectClones, KeepsThoseWithEnoughGain) {
  EXPECT_EQ(Kept({10, 15, 20, 25}, {.min_gain = 20}), Bonuses({25}));
  EXPECT_EQ(Kept({20, 25, 30, 35}, {.min_gain = 20}), Bonuses({35, 30, 25}));
}

TEST(SelectClones, KeepsTheBestFew) {
  EXPECT_EQ(Kept({10, 15, 20, 25}, {.min_gain = 0, .max_clones = 2}), Bonuses({25, 20}));
  EXPECT_EQ(Kept({20, 25, 30, 35}, {.min_gain = 0, .max_clones = 2}), Bonuses({35, 30}));
}

}  // namespace
}  // namespace argot::passes
