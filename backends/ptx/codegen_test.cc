#include "backends/llvm/simt/testing/codegen.h"

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "backends/llvm/simt/arguments.h"
#include "backends/ptx/architectures.h"
#include "gmock/gmock.h"

namespace argot::simt::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

std::string Ptx(const tests::KernelCase& test, const std::string& architecture = "sm_90") {
  return Generate(test, {"ptx", architecture, "ptx"});
}

// Gives what ptxas says, which for good code is nothing.
std::string Assemble(const std::string& ptx, const std::string& architecture) {
  return RunTool(absl::StrCat(R"("$PTXAS" "$IN" -o "$OUT" -arch=)", architecture), ptx);
}

TEST(Ptx, EveryKernelAssembles) {
  for (tests::KernelCase test : AllCases()) {
    for (const auto& [architecture, level] : {std::pair("sm_75", 0), {"sm_90", 2}, {"sm_120", 3}}) {
      SCOPED_TRACE(test.name + " for " + architecture);
      test.options.optimization = level;
      EXPECT_EQ(Assemble(Ptx(test, architecture), architecture), "");
    }
  }
}

TEST(Ptx, EveryArchitectureAssembles) {
  for (const ptx::Architecture& architecture : ptx::kArchitectures) {
    const std::string ptx = Ptx(Case("atomics_of_every_width"), architecture.name());
    EXPECT_THAT(ptx, HasSubstr(".target " + architecture.name()));
    EXPECT_EQ(Assemble(ptx, architecture.name()), "");
  }
}

TEST(Ptx, StatesWhatItKnowsOfMemoryAndTheLaunch) {
  const std::string ptx = Ptx(Case("saxpy"));
  EXPECT_THAT(ptx, HasSubstr(".reqntid 64, 1, 1"));
  EXPECT_EQ(Count(ptx, "ld.global.nc.v4.b32"), 1) << ptx;
  EXPECT_EQ(Count(ptx, "st.global.v4.b32"), 1);
  EXPECT_THAT(Ptx(Case("uniforms_that_fit_and_that_overflow")), Not(HasSubstr(".local")));
}

TEST(Ptx, OnlyAPreciseKernelKeepsEachRounding) {
  tests::KernelCase test = Case("saxpy");
  const std::string precise = Ptx(test);
  EXPECT_EQ(Count(precise, "mul.rn.f32") + Count(precise, "add.rn.f32"), 8);
  test.options.fp_mode = ARGOT_FP_DEFAULT;
  // ptxas fuses what states no rounding.
  EXPECT_THAT(Ptx(test), Not(::testing::ContainsRegex("(mul|add).rn.f32")));
}

TEST(Ptx, ParametersAreWhereTheDriverPacksThem) {
  const ArgumentLayout layout =
      LayOutArguments({Slot::Buffer(), Slot::Block(4), Slot::Block(8004), Slot::Block(20)});
  ASSERT_TRUE(layout.slots[2].overflows);
  for (const char* architecture : {"sm_75", "sm_90", "sm_120"}) {
    const std::string elf = RunTool(absl::StrCat(R"("$PTXAS" "$IN" -o "$OUT" -arch=)", architecture,
                                                 R"( && "$CUOBJDUMP" -elf "$OUT")"),
                                    Ptx(Case("mixed_arguments"), architecture));
    EXPECT_THAT(Numbers(elf, R"(Ordinal\s*:\s*\w+\s+Offset\s*:\s*(\w+))"),
                ::testing::IsSupersetOf({layout.slots[0].offset, layout.slots[0].offset + 8,
                                         layout.slots[1].offset, layout.slots[3].offset,
                                         layout.overflow_address_offset}));
    EXPECT_THAT(Numbers(elf, R"(CBANK_PARAM_SIZE\s+Format:\s*\w+\s+Value:\s*(\w+))"),
                ::testing::Contains(layout.size));
  }
}

TEST(Ptx, LanesThatNeverPartNeedNoVote) {
  const std::string ptx = Ptx(Case("lanes_that_never_part"));
  EXPECT_THAT(ptx, ::testing::ContainsRegex("shfl.sync.idx.b32[^;]*, 31, -1;"));
  EXPECT_THAT(ptx, Not(HasSubstr("vote")));
  EXPECT_THAT(ptx, HasSubstr("bar.sync"));
}

TEST(Ptx, LanesThatPartAreNamedByVotes) {
  const std::string ptx = Ptx(Case("both_sides_of_a_branch"));
  EXPECT_EQ(Count(ptx, "vote.sync.ballot"), 1);
  EXPECT_EQ(Count(ptx, "redux.sync.add"), 3);
  EXPECT_THAT(ptx, Not(HasSubstr("activemask")));
  EXPECT_THAT(Ptx(Case("both_sides_of_a_branch"), "sm_75"), Not(HasSubstr("redux")));
}

TEST(Ptx, ABarrierThatSomeLanesMissIsNotAligned) {
  const std::string ptx = Ptx(Case("barrier_after_some_invocations_return"));
  EXPECT_THAT(ptx, HasSubstr("barrier.sync"));
  EXPECT_THAT(ptx, Not(HasSubstr("bar.sync")));
}

TEST(Ptx, ABranchOnTheWaveNeedsNoVote) {
  const auto ptx = [](const char* condition) {
    return Ptx(FromSlang(absl::StrCat(R"(RWStructuredBuffer<uint> x;
      [numthreads(128, 1, 1)] void main(uint t : SV_GroupIndex) {
        if ()",
                                      condition, ") x[t] = WavePrefixSum(x[t]); }")));
  };
  for (const char* whole : {"t < 64", "t <= 31", "t > 95", "t >= WaveGetLaneCount()", "t / 32 == 1",
                            "int(t) >> 6 == 1"}) {
    EXPECT_EQ(Count(ptx(whole), "vote"), 0) << whole;
    EXPECT_EQ(Count(ptx(whole), "shfl.sync.up"), 5) << whole;
  }
  for (const char* part : {"t < 63", "t <= 32", "t > 96", "t / 48 == 1", "t >> 4 == 1"})
    EXPECT_NE(Count(ptx(part), "vote"), 0) << part;
}

TEST(Ptx, LanesMayReadACoherentBufferAtDifferentTimes) {
  const auto votes = [](const char* modifier) {
    return Count(Ptx(FromSlang(absl::StrCat(modifier, R"( StructuredBuffer<uint> flag;
      RWStructuredBuffer<uint> x;
      [numthreads(32, 1, 1)] void main(uint t : SV_GroupIndex) {
        if (flag[0] != 0) x[t] = WaveActiveSum(x[t]);
      })"))),
                 "vote");
  };
  EXPECT_EQ(votes(""), 0);
  EXPECT_EQ(votes("globallycoherent"), 1);
}

TEST(Ptx, ALoopOverGroupsharedMemoryUnrollsIntoWideLoads) {
  const std::string ptx = Ptx(FromSlang(R"(RWStructuredBuffer<float> x;
    groupshared float tile[64];
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {
      tile[t] = x[t];
      GroupMemoryBarrierWithGroupSync();
      float sum = 0;
      for (uint k = 0; k < 64; ++k) sum = sum * t + tile[k];
      x[t] = sum;
    })"));
  EXPECT_EQ(Count(ptx, "ld.shared.v4"), 16) << ptx;
}

TEST(Ptx, ALongLoopKeepsFewerGroupsharedLoadsInFlightThanBufferLoads) {
  const auto ptx = [](const char* array) {
    tests::KernelCase test = FromSlang(absl::StrCat(R"(RWStructuredBuffer<uint> x;
      groupshared uint tile[1024];
      [numthreads(1024, 1, 1)] void main(uint t : SV_GroupIndex) {
        tile[t] = t;
        GroupMemoryBarrierWithGroupSync();
        uint sum = 0;
        for (uint k = 0; k < 1024; ++k) sum += )",
                                                    array, "[k ^ t]; x[t] = sum; }"));
    test.options.unchecked = true;
    return Ptx(test);
  };
  EXPECT_EQ(Count(ptx("x"), "ld.global"), 16);
  const std::string shared = ptx("tile");
  EXPECT_EQ(Count(shared, "ld.shared"), 8);
  EXPECT_THAT(shared, ::testing::ContainsRegex("ld.shared.b32[^;]*%r[0-9]+[]+]"))
      << "its addresses take more than 32 bits";
}

TEST(Ptx, ASquareRootStaysBehindItsBranch) {
  tests::KernelCase test = FromSlang(R"(RWStructuredBuffer<float> x;
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {
      float v = x[t];
      if (v > 0) v = sqrt(v);
      x[t] = v;
    })");
  test.options.unchecked = true;
  EXPECT_THAT(Ptx(test), ::testing::ContainsRegex("bra[^;]*;[^;]*sqrt.rn"));
}

TEST(Ptx, AProductThatIsNeededAnywayIsNotFused) {
  tests::KernelCase test = FromSlang(R"(RWStructuredBuffer<float> x;
    [numthreads(1, 1, 1)] void main() {
      float product = x[0] * x[1];
      x[2] = product;
      x[3] = product + x[4];
      x[5] = x[6] * x[7] + x[8];
    })");
  test.options = {.unchecked = true};
  EXPECT_EQ(Count(Ptx(test), "fma.rn"), 1);
}

TEST(Ptx, LinesReachTheCubin) {
  const std::filesystem::path ptxas = std::filesystem::absolute(std::getenv("PTXAS"));
  tests::KernelCase test = FromSlang(R"(RWStructuredBuffer<float> x;
    [noinline] float twice(float v) { return exp(v) * 2; }
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {
      x[t] = twice(x[t]);
    })");
  EXPECT_THAT(Ptx(test), Not(HasSubstr(".loc")));
  test.options.debug_lines = true;
  EXPECT_THAT(Ptx(test), Not(HasSubstr("debug\n"))) << "ptxas would not optimize it";
  const std::string path = std::getenv("PATH");
  setenv("PATH", "/nowhere", 1);
  EXPECT_THAT(Refusal(test, {"ptx", "sm_90", "cubin"}), HasSubstr("ptxas, which is not on PATH"));
  setenv("PATH", (ptxas.parent_path().string() + ":" + path).c_str(), 1);
  const std::string sass =
      RunTool(R"("$NVDISASM" -c -g "$IN")", Generate(test, {"ptx", "sm_90", "cubin"}));
  EXPECT_THAT(sass, HasSubstr("sm_90"));
  EXPECT_THAT(Numbers(sass, R"(k\.slang", line (\d+))"), ::testing::IsSupersetOf({2, 4}));
}

TEST(Ptx, TheLlvmFormatCallsOnlyIntrinsics) {
  const std::string ir = Generate(Case("doubles"), {"ptx", "sm_90", "llvm"});
  EXPECT_THAT(ir, HasSubstr("ptx_kernel void @main("));
  EXPECT_THAT(ir, Not(::testing::ContainsRegex("declare [^@]*@_")));
}

TEST(Ptx, AnyEntryPointNameAssembles) {
  for (const std::string name : {"_", "WARP_SZ", "scale<int>", "2nd", "größe", "sin"}) {
    const std::string ptx = Ptx(
        FromText(absl::StrCat("entry @\"", name, "\" group_size(1)\nfunc @\"", name, "\" () {}")));
    EXPECT_THAT(ptx, HasSubstr(".entry " + SymbolName(name)));
    EXPECT_EQ(Assemble(ptx, "sm_90"), "");
  }
}

TEST(Ptx, SaysWhatTheArchitectureLacks) {
  const auto refusal = [](const char* ir) { return Refusal(FromText(ir), {"ptx", "sm_80"}); };
  EXPECT_THAT(refusal("entry @main group_size(1, 1, 65)\nfunc @main() {}"),
              ::testing::ContainsRegex("k.ir:2:.* is 65 invocations along z, but sm_80 allows 64"));
  EXPECT_THAT(refusal("entry @main group_size(32, 33)\nfunc @main() {}"),
              HasSubstr("has 1056 invocations, but sm_80 allows 1024"));
  EXPECT_THAT(refusal("entry @main group_size(64) wave_size 64\nfunc @main() {}"),
              ::testing::ContainsRegex("k.ir:2:.*a wave on sm_80 has 32 lanes, not 64"));
  EXPECT_THAT(refusal(R"(global @tile: ptr<group, array<u32, 12289>>
                         entry @main group_size(1)
                         func @main() {
                           %p = element_ptr @tile, 0
                           %old = atomic_add %p, 1
                         })"),
              ::testing::ContainsRegex(
                  "k.ir:1:.* uses 49156 bytes of groupshared memory, but sm_80 allows 49152"));
  EXPECT_THAT(Refusal(Case("saxpy"), {"ptx", "sm_60"}),
              HasSubstr("unknown architecture 'sm_60'; there are sm_75, sm_80"));
}

}  // namespace
}  // namespace argot::simt::testing
