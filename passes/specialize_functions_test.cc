#include "passes/specialize_functions.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"
#include "ir/verify/verify.h"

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

// Every mode gains the same, so only the tie-break chooses between them.
constexpr char kPick[] = R"(
resource @out: rw_buffer<u32>
entry @main
func @pick(%mode: u32) {
  %x = global_id.x
  %y: u32 = switch %mode {
  case 1 { %a = mul %x, 11  exit %a }
  case 2 { %b = mul %x, 22  exit %b }
  case 3 { %c = mul %x, 33  exit %c }
  default { %d = mul %x, 44  exit %d }
  }
  %p = buffer_element @out, %x
  store %p, %y
}
)";

TEST(SpecializeFunctions, ChoosesTheSameInAnyOrder) {
  std::vector<int> modes = {1, 2, 3, 4};
  do {
    std::string text = kPick, calls;
    for (const int mode : modes) {
      absl::StrAppend(&text, "func @f", mode, "() { call @pick(", mode, ") }\n");
      absl::StrAppend(&calls, "call @f", mode, "()\n");
    }
    ir::Module module = ir::ParseOrThrow(absl::StrCat(text, "func @main() {", calls, "}"));
    Remarks remarks;
    ASSERT_TRUE(SpecializeFunctions(module, {.min_gain = 0, .max_clones = 2}, 2, remarks));
    const std::string result = ir::Print(module);
    for (const int mode : modes) {
      EXPECT_EQ(result.find(absl::StrCat("call @pick(", mode, ")")) == std::string::npos, mode <= 2)
          << absl::StrJoin(modes, " ") << "\n"
          << result;
    }
  } while (std::ranges::next_permutation(modes).found);
}

// Each level doubles the constants that reach the next, so cloning for all would never end.
TEST(SpecializeFunctions, BoundsGrowthAlongAChain) {
  constexpr int kLevels = 40;
  std::string text = absl::StrCat(kPick, "func @f0(%k: u32) { call @pick(%k) }\n");
  for (int level = 1; level <= kLevels; ++level) {
    absl::StrAppend(&text, "func @f", level, "(%k: u32) { %a = mul %k, 2  %b = add %a, 1  call @f",
                    level - 1, "(%a)  call @f", level - 1, "(%b) }\n");
  }
  ir::Module module =
      ir::ParseOrThrow(absl::StrCat(text, "func @main() { call @f", kLevels, "(1) }"));
  const size_t before = module.functions.size();
  Remarks remarks;
  SpecializeFunctions(module, {.min_gain = 0, .max_clones = 3}, 2, remarks);
  ir::VerifyOrThrow(module, "specializing");
  EXPECT_GT(module.functions.size(), 3 * before);
  EXPECT_LE(module.functions.size(), 4 * before);
}

}  // namespace
}  // namespace argot::passes
