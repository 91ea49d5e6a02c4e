#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/cpu/analysis/choose_lanes.h"
#include "backends/cpu/analysis/divergence.h"
#include "backends/cpu/analysis/large_values.h"
#include "backends/cpu/analysis/usage.h"
#include "backends/cpu/analysis/wave_plan.h"
#include "ir/interpret/sample_run.h"
#include "ir/text/parse.h"

namespace argot::cpu {
namespace {

using testing::ElementsAre;
using Strings = std::vector<std::string>;

// A kernel whose body has %i (strided), %u (uniform), %v (varying), and the conditions %uc and %vc.
class Analysis {
 public:
  explicit Analysis(std::string_view body, std::string_view rest = "", std::string_view size = "64")
      : module_(ir::ParseOrThrow(absl::StrCat("entry @main group_size(", size, R"()
          func @see(%x: u32) {}
          func @main() {
            %i = global_id.x
            %u = group_count.x
            %v = mul %i, %i
            %uc = lt %u, 5
            %vc = lt %v, 5
          )",
                                              body, "\n}\n", rest))),
        entry_(module_.entry_points[0]),
        divergence_(module_, PlanWaves(entry_, usage_.Of(entry_.function), {})),
        root_(divergence_.Analyze(entry_.function)) {}

  const WavePlan& plan() const { return divergence_.plan(); }

  // The shape of each argument of @see.
  Strings Seen() const {
    Strings shapes;
    ir::Walk(main(), [&](ir::InstId id) {
      if (main()[id].op != ir::Op::kCall || module_[main()[id].callee()].name != "see") return;
      shapes.push_back(ToString(root_.shapes(main().operand(id, 0).inst())[0]));
    });
    return shapes;
  }

  // For each construct, outermost first.
  std::vector<bool> Divergent() const {
    std::vector<bool> answers;
    ir::Walk(main(), [&](ir::InstId id) {
      if (ir::IsConstruct(main()[id].op)) answers.push_back(root_.IsDivergent(id));
    });
    return answers;
  }

  std::vector<bool> BlocksWithBarriers() {
    std::vector<bool> answers;
    ir::Walk(main(), [&](ir::InstId id) {
      for (const ir::BlockId block : main().blocks(id)) {
        answers.push_back(usage_.Of(entry_.function, block).barrier);
      }
    });
    return answers;
  }

 private:
  const ir::Function& main() const { return module_[entry_.function]; }

  ir::Module module_;
  const ir::EntryPoint& entry_;
  UsageTable usage_{module_};
  Divergence divergence_;
  const Variant& root_;
};

std::string ShapeOf(std::string_view instructions) {
  return Analysis(absl::StrCat(instructions, "\ncall @see(%x)")).Seen()[0];
}

TEST(Shapes, FollowArithmetic) {
  EXPECT_EQ(ShapeOf("%x = mul %u, %u"), "uniform");
  EXPECT_EQ(ShapeOf("%x = add %i, %u"), "strided 1");
  EXPECT_EQ(ShapeOf("%x = sub %u, %i"), "strided -1");
  EXPECT_EQ(ShapeOf("%x = mul %i, 3"), "strided 3");
  EXPECT_EQ(ShapeOf("%x = shl %i, 2"), "strided 4");
  EXPECT_EQ(ShapeOf("%l = local_index\n%x = sub %i, %l"), "uniform");
  EXPECT_EQ(ShapeOf("%x = mul %i, %u"), "varying");
  EXPECT_EQ(ShapeOf("%x = xor %i, 1"), "varying");
}

TEST(Shapes, AreGuardedWhereMostWavesKeepTheStride) {
  EXPECT_EQ(ShapeOf("%x = min %u, %i"), "guarded 1");
  EXPECT_EQ(ShapeOf("%j = add %i, %u\n%x = and %j, 63"), "guarded 1");
  EXPECT_EQ(ShapeOf("%j = add %i, 8\n%x = div %j, 32"), "guarded 0");
  EXPECT_EQ(ShapeOf("%j = sub %i, 1\n%w: u64 = convert %j\n%x: u32 = convert %w"), "guarded 1");
  EXPECT_EQ(ShapeOf("%j: i32 = convert %i\n%k = div %j, 32\n%x: u32 = convert %k"), "guarded 0");
  EXPECT_EQ(ShapeOf("%j = add %i, 1\n%y = shr %j, 5\n%r = mul %y, %u\n%x = add %r, %i"),
            "guarded 1");
  // No wave of 16 fits between two multiples of 4.
  EXPECT_EQ(ShapeOf("%x = rem %i, 4"), "varying");
}

TEST(Shapes, AreExactWhereNoWaveCanCrossAPiece) {
  EXPECT_EQ(ShapeOf("%x = and %i, 63"), "strided 1");
  EXPECT_EQ(ShapeOf("%x = div %i, 32"), "uniform");
  EXPECT_EQ(ShapeOf("%n = lane_count\n%x = div %i, %n"), "uniform");
  EXPECT_EQ(ShapeOf("%r = mul %u, 48\n%j = add %r, %i\n%x = rem %j, 32"), "strided 1");
  EXPECT_EQ(ShapeOf("%w: u64 = convert %i\n%x: u32 = convert %w"), "strided 1");
}

TEST(Shapes, AreKeptApartWithinComposites) {
  EXPECT_THAT(Analysis(R"(
    %all: u32x3 = construct(%i, %u, %v)
    %twice = mul %all, [2, 2, 2]
    %x = extract %twice, 0
    %y = extract %twice, 1
    %z = extract %twice, 2
    call @see(%x)
    call @see(%y)
    call @see(%z))")
                  .Seen(),
              ElementsAre("strided 2", "uniform", "varying"));
}

TEST(Shapes, OfWaveOperations) {
  EXPECT_EQ(ShapeOf("%x = wave_reduce.add %v"), "uniform");
  EXPECT_EQ(ShapeOf("%x = wave_shuffle %v, %u"), "uniform");
  EXPECT_EQ(ShapeOf("%x = wave_shuffle %v, %i"), "varying");
  EXPECT_EQ(ShapeOf("%x = wave_prefix.add %u"), "varying");
}

TEST(Constructs, MergeShapesOnlyWhereLanesPart) {
  EXPECT_EQ(ShapeOf("%x: u32 = if %uc { exit 1 } else { exit %u }"), "uniform");
  EXPECT_EQ(ShapeOf("%j = add %i, 1\n%x: u32 = if %uc { exit %i } else { exit %j }"), "strided 1");
  EXPECT_EQ(ShapeOf("%x: u32 = if %uc { exit %i } else { exit %u }"), "varying");
  EXPECT_EQ(ShapeOf("%x: u32 = if %vc { exit 1 } else { exit %u }"), "varying");
  EXPECT_EQ(ShapeOf("%x: u32 = if %vc { return } else { exit %u }"), "uniform");
  EXPECT_EQ(ShapeOf("%x: u32 = scope ^s { if %vc { exit ^s 1 } exit 2 }"), "varying");
}

TEST(Constructs, AreUniformInsideDivergentOnes) {
  const Analysis analysis(R"(
    if %vc {
      %x: u32 = switch %u { case 1 { exit 1 } default { exit 2 } }
      call @see(%x)
    })");
  EXPECT_THAT(analysis.Seen(), ElementsAre("uniform"));
  EXPECT_THAT(analysis.Divergent(), ElementsAre(true, false));
}

// Counts with %k, steps %p along from %i, and ends with %k as its result.
Analysis CountingLoop(std::string_view statement) {
  return Analysis(absl::StrCat(R"(
    %r: u32 = loop ^l (%k = 0, %p = %i) {
      if %uc { exit ^l %k }
      )",
                               statement, R"(
      call @see(%k)
      call @see(%p)
    } continuing {
      %k1 = add %k, 1
      %p1 = add %p, 64
      repeat true (%k1, %p1) else (%k1)
    }
    call @see(%r))"));
}

TEST(Loops, ADivergentExitMakesOnlyTheResultVarying) {
  const Analysis analysis = CountingLoop("if %vc { exit ^l %k }");
  EXPECT_THAT(analysis.Seen(), ElementsAre("uniform", "strided 1", "varying"));
  EXPECT_THAT(analysis.Divergent(), ElementsAre(true, false, true));
}

TEST(Loops, LanesThatContinueOrReturnLeaveTheLoopUniform) {
  for (const char* statement : {"if %vc { continue ^l }", "if %vc { return }"}) {
    const Analysis analysis = CountingLoop(statement);
    EXPECT_THAT(analysis.Seen(), ElementsAre("uniform", "strided 1", "uniform")) << statement;
    EXPECT_THAT(analysis.Divergent(), ElementsAre(false, false, true)) << statement;
  }
}

TEST(Loops, AUniformExitAfterADivergentContinueDiverges) {
  EXPECT_EQ(CountingLoop("if %vc { continue ^l }\nif %uc { exit ^l %k }").Seen().back(), "varying");
}

TEST(Loops, VaryingValuesTravelAlongAnyChainOfParameters) {
  for (const int length : {3, 40}) {
    std::string parameters = "%p0 = 0";
    std::string next = "%v";
    for (int i = 1; i < length; ++i) {
      absl::StrAppend(&parameters, ", %p", i, " = 0");
      absl::StrAppend(&next, ", %p", i - 1);
    }
    EXPECT_EQ(ShapeOf(absl::StrCat("%x: u32 = loop (", parameters, ") {} continuing { repeat %uc (",
                                   next, ") else (%p", length - 1, ") }")),
              "varying");
  }
}

TEST(Variables, AreUniformUnlessSomeLaneCouldDisagree) {
  const auto after = [](std::string_view statements) {
    return ShapeOf(absl::StrCat("%p: ptr<function, u32> = var\n", statements, "\n%x = load %p"));
  };
  EXPECT_EQ(after("if %uc { store %p, %u }"), "uniform");
  EXPECT_EQ(after("store %p, %i"), "varying");
  EXPECT_EQ(after("if %vc { store %p, %u }"), "varying");
  EXPECT_EQ(after("if %vc { return }\nstore %p, %u"), "uniform");
  // On the second trip, some lanes have left.
  EXPECT_EQ(after("loop ^l { store %p, %u\nif %vc { exit ^l } }"), "varying");
}

TEST(Calls, AreAnalysedForTheirArguments) {
  EXPECT_THAT(Analysis(R"(
    %a = call @twice(%u)
    %b = call @twice(%i)
    %c = call @sign(%u)
    %d = call @sign(%i)
    call @see(%a)
    call @see(%b)
    call @see(%c)
    call @see(%d))",
                       R"(
    func @twice(%x: u32) -> u32 { %y = add %x, %x
      return %y }
    func @sign(%x: u32) -> u32 { %z = eq %x, 0
      if %z { return 0 }
      return 1 })")
                  .Seen(),
              ElementsAre("uniform", "strided 2", "uniform", "varying"));
}

TEST(Usage, FindsBarriersThroughCalls) {
  EXPECT_THAT(
      Analysis("loop { if %uc { call @wait() } else { exit } }", "func @wait() { barrier.group }")
          .BlocksWithBarriers(),
      ElementsAre(true, false, true, false));
}

TEST(WavePlan, PositionsAreStridedWhereTheGroupAllows) {
  constexpr std::string_view kIds = R"(
    barrier.group
    %x = local_id.x
    %y = local_id.y
    call @see(%x)
    call @see(%y))";
  EXPECT_THAT(Analysis(kIds, "", "16, 16").Seen(), ElementsAre("strided 1", "uniform"));
  EXPECT_THAT(Analysis(kIds, "", "8, 8").Seen(), ElementsAre("strided 1", "uniform"));
  EXPECT_THAT(Analysis(kIds, "", "1, 64").Seen(), ElementsAre("uniform", "strided 1"));
  EXPECT_THAT(Analysis(kIds, "", "100").Seen(), ElementsAre("strided 1", "uniform"));
  EXPECT_THAT(Analysis(kIds, "", "5, 5").Seen(), ElementsAre("varying", "varying"));
}

TEST(WavePlan, PacksSmallGroupsOnlyIfTheKernelCannotTell) {
  const Analysis packed("call @see(%i)", "", "2, 2");
  EXPECT_TRUE(packed.plan().packs_groups);
  EXPECT_THAT(packed.Seen(), ElementsAre("strided 1"));
  EXPECT_FALSE(Analysis("barrier.group", "", "2, 2").plan().packs_groups);
  const Analysis with_waves("%n = lane_count", "", "2, 2");
  EXPECT_FALSE(with_waves.plan().packs_groups);
  EXPECT_EQ(with_waves.plan().lanes, 32U);
}

TEST(WavePlan, IsLongerForALongFormulaThatKeepsItsShapes) {
  const auto lanes = [](uint32_t width, const Usage& usage, unsigned vector_bits = 256) {
    return PlanFastestWaves({.group_size = {width, 4, 1}}, usage, {}, vector_bits).lanes;
  };
  EXPECT_EQ(lanes(64, {.work = 200}), 32U);
  EXPECT_EQ(lanes(16, {.work = 200}), 32U);
  EXPECT_EQ(lanes(16, {.position_x = true, .work = 200}), 16U);
  EXPECT_EQ(lanes(64, {.work = 20}), 16U);
  EXPECT_EQ(lanes(64, {.loops = true, .work = 300}), 16U);
  EXPECT_EQ(lanes(64, {.work = 200}, 128), 16U);
  EXPECT_EQ(lanes(64, {.work = 200}, 512), 64U);
  EXPECT_EQ(lanes(32, {.position_x = true, .work = 200}, 512), 32U);
  EXPECT_EQ(lanes(64, {.work = 900, .size = 900}), 16U);
  EXPECT_EQ(lanes(64, {.loops = true, .short_chains = true}, 512), 32U);
  EXPECT_EQ(lanes(64, {.loops = true, .short_chains = true}, 256), 16U);
}

TEST(LargeValues, GoToMemoryAndBehaveAsBefore) {
  ir::Module module = ir::ParseOrThrow(R"(
    struct $Box { n: u32, a: array<u32, 5> }
    resource @out: rw_buffer<array<u32, 5>>
    entry @main group_size(4)
    func @bump(%a: array<u32, 5>, %by: u32) -> array<u32, 5> {
      %old = extract_at %a, %by
      %new = add %old, 10
      %b = insert %a, 1, %new
      return %b
    }
    func @main() {
      %i = global_id.x
      %k = and %i, 3
      %to = buffer_element @out, %i
      %start = load %to
      store %to, []
      %r: array<u32, 5> = loop (%n = 0, %p = %start, %q = array<u32, 5>[1, 2, 3, 4, 5]) {
        %first = eq %n, 1
        %s: array<u32, 5> = if %first { exit [] } else { exit %p }
        %t = call @bump(%s, %k)
        continue %t
      } continuing (%c: array<u32, 5>) {
        %box: $Box = construct(%n, %c)
        %inner = extract %box, 1
        %again = lt %n, %k
        %n1 = add %n, 1
        repeat %again (%n1, %q, %inner) else (%q)
      }
      store %to, %r
    })");
  const ir::BehaviorCheck before(module);
  ASSERT_FALSE(before.faulted());
  LowerLargeValues(module, 4);
  EXPECT_NO_THROW(before.After("LowerLargeValues", module));
  const Leaves leaves(module.types);
  for (const ir::Function& function : module.functions) {
    ir::Walk(function, [&](ir::InstId id) {
      for (const ir::Value operand : function.operands(id)) {
        EXPECT_LE(leaves.Count(module.TypeOf(function, operand)), 4U);
      }
    });
  }
}

}  // namespace
}  // namespace argot::cpu
