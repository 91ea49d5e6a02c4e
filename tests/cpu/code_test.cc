// Looks at what the backend makes and says, without running it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "compiler/compilation.h"
#include "tests/harness/harness.h"

namespace argot::cpu {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Stores to the invocation's own element the square of the one at %k, which `index` makes of %i.
std::string Kernel(std::string_view index, std::string_view attributes = "group_size(64)") {
  return absl::StrCat(R"(
    resource @in: buffer<f32>
    resource @out: rw_buffer<f32> binding 1
    entry @main )",
                      attributes, R"(
    func @main() {
      %i = global_id.x
      )",
                      index, R"(
      %from = buffer_element @in, %k
      %x = load %from
      %square = mul %x, %x
      %to = buffer_element @out, %i
      store %to, %square
    })");
}
constexpr char kSameIndex[] = "%k = add %i, 0";

absl::StatusOr<compiler::Program> Compile(const std::string& source,
                                          const compiler::Target& target) {
  tests::KernelCase test = {.path = "kernel.ir", .source = source};
  test.options.report = ARGOT_WANT_REMARKS | ARGOT_WANT_METRICS;
  return tests::Compile(test, target);
}

// The code, or else the diagnostics.
std::string Text(const std::string& source, const std::string& architecture,
                 const std::string& format = "assembly") {
  const auto program = Compile(source, {"cpu", architecture, format});
  return program.ok() ? program->artifact.bytes : std::string(program.status().message());
}

double Metric(const compiler::Program& program, std::string_view name) {
  for (const backend::Report::Metric& metric : program.report.metrics) {
    if (metric.name == name) return std::get<double>(metric.value);
  }
  return -1;
}

TEST(Code, UsesTheWidestRegisters) {
  const std::string source = Kernel(kSameIndex);
  EXPECT_THAT(Text(source, "x86-64-v4"), ContainsRegex("vmulps\t%zmm"));
  EXPECT_THAT(Text(source, "sapphirerapids"), ContainsRegex("vmulps\t%zmm"));
  EXPECT_THAT(Text(source, "x86-64-v3"), AllOf(HasSubstr("vmulps\t%ymm"), Not(HasSubstr("zmm"))));
  EXPECT_THAT(Text(source, "x86-64-v2"), AllOf(HasSubstr("mulps\t%xmm"), Not(HasSubstr("ymm"))));
  EXPECT_THAT(Text(source, "", "llvm"), HasSubstr("fmul <16 x float>"));
}

TEST(Code, IsTheSameAfterLinking) {
  const std::string source = Kernel("%k = mul %i, %i");
  const std::string before = Text(source, "x86-64-v3");
  ASSERT_TRUE(Compile(source, {"cpu", "x86-64-v3", "shared"}).ok());
  EXPECT_EQ(Text(source, "x86-64-v3"), before);
}

TEST(Code, LeavesNoLaneOfAnIndexUndefined) {
  const tests::KernelCase test = {.path = "k.slang", .source = R"(
    RWStructuredBuffer<uint> b;
    [numthreads(1, 1, 1)]
    void main(uint i : SV_GroupID) {
      uint a[2];
      for (uint k = 0; k < WaveGetLaneCount() / 16; ++k) a[k] = b[b[i + WaveGetLaneIndex() + k] + WavePrefixSum(i)];
      b[i] = b[a[0]] + b[a[1]];
    })"};
  const auto program = tests::Compile(test, {"cpu", "x86-64-v4", "llvm"});
  ASSERT_TRUE(program.ok()) << program.status();
  EXPECT_THAT(program->artifact.bytes, AllOf(HasSubstr("masked.gather"), Not(HasSubstr(" undef"))));
}

TEST(Code, PrefetchesThroughIndicesThatALoopWalks) {
  const auto prefetches = [](std::string_view position) {
    const tests::KernelCase test = {.path = "k.slang",
                                    .source = absl::StrCat(R"(
      StructuredBuffer<uint> indices;
      RWStructuredBuffer<float> x;
      [numthreads(16, 1, 1)]
      void main(uint lane : SV_GroupIndex, uint row : SV_GroupID) {
        float sum = 0;
        for (uint e = indices[row]; e < indices[row + 1]; ++e) sum += x[indices[)",
                                                           position, R"(] * 16 + lane];
        x[row * 16 + lane] = sum;
      })")};
    return tests::Compile(test, {"cpu", "x86-64-v3", "assembly"})->artifact.bytes;
  };
  EXPECT_THAT(prefetches("e"), HasSubstr("prefetcht0"));
  EXPECT_THAT(prefetches("e * e"), Not(HasSubstr("prefetcht0")));
}

TEST(Code, PrefetchesAScalarThatAWalkedIndexChooses) {
  const tests::KernelCase test = {.path = "k.slang", .source = R"(
      StructuredBuffer<uint> indices;
      RWStructuredBuffer<float> x;
      [numthreads(16, 1, 1)]
      void main(uniform uint count) {
        for (uint e = 0; e < count; ++e) x[indices[e]] = WaveActiveSum(1.5);
      })"};
  EXPECT_THAT(tests::Compile(test, {"cpu", "x86-64-v3", "assembly"})->artifact.bytes,
              HasSubstr("prefetcht0"));
}

TEST(Code, LoadsEachLaneWhereMicrocodeSlowsAGather) {
  const auto code = [](const char* processor) {
    return Compile(Kernel("%k = mul %i, %i"), {"cpu", processor, "assembly"})->artifact.bytes;
  };
  EXPECT_THAT(code("icelake-server"), Not(HasSubstr("vgather")));
  EXPECT_THAT(code("sapphirerapids"), HasSubstr("vgather"));
}

TEST(Code, LoadsAGathersIndicesOneByOneUnlessTheyMayHaveChanged) {
  const auto extracts = [](std::string_view between) {
    const tests::KernelCase test = {.path = "k.slang",
                                    .source = absl::StrCat(R"(
      RWStructuredBuffer<uint> indices, x, y;
      [numthreads(16, 1, 1)]
      void main(uint i : SV_DispatchThreadID) { uint j = indices[i];)",
                                                           between, "y[i] = x[j]; }"),
                                    .options = {.unchecked = true}};
    const std::string code =
        tests::Compile(test, {"cpu", "icelake-server", "assembly"})->artifact.bytes;
    return std::vector<std::string>(absl::StrSplit(code, "vpextrq")).size();
  };
  EXPECT_LT(extracts(""), extracts("indices[i] = 0;"));
}

TEST(Code, GathersOnlyWhatIsScattered) {
  for (const char* index : {kSameIndex, "%k = sub 100, %i", "%k = mul %i, 2", "%k = min %i, 90",
                            "%k: u64 = convert %i", "%k = group_id.x"}) {
    for (const char* size : {"group_size(64)", "group_size(8, 8)", "group_size(1)"}) {
      const auto program = Compile(Kernel(index, size), {"cpu", "x86-64-v4", "assembly"});
      ASSERT_TRUE(program.ok()) << program.status();
      EXPECT_THAT(program->artifact.bytes, Not(ContainsRegex("gather|scatter"))) << index << size;
      EXPECT_EQ(Metric(*program, "gathers") + Metric(*program, "scatters"), 0) << index << size;
    }
  }
  const auto program = Compile(Kernel("%k = mul %i, %i"), {"cpu", "x86-64-v4", "assembly"});
  ASSERT_TRUE(program.ok()) << program.status();
  EXPECT_THAT(program->artifact.bytes, HasSubstr("vgatherdps"));
  EXPECT_EQ(Metric(*program, "gathers"), 1);
  EXPECT_TRUE(std::ranges::any_of(program->report.remarks, [](const backend::Report::Remark& r) {
    return r.kind == ARGOT_REMARK_MISSED && r.loc && r.message.starts_with("this load gathers");
  }));
}

TEST(Code, MovesTheRowsOfANarrowGroupWhole) {
  constexpr char kIndex[] = R"(
    %y = global_id.y
    %lanes = lane_count
    %row = mul %y, %lanes
    %k = add %row, %i)";
  const auto program = Compile(Kernel(kIndex, "group_size(8, 8)"), {"cpu", "x86-64-v3", "llvm"});
  ASSERT_TRUE(program.ok()) << program.status();
  EXPECT_THAT(program->artifact.bytes,
              AllOf(HasSubstr("load <8 x float>"), Not(HasSubstr("masked.gather"))));
  EXPECT_EQ(Metric(*program, "gathers") + Metric(*program, "scatters"), 0);
}

TEST(Code, SharesOneLoopForTheEdgesOfAllLikeAccesses) {
  const std::string code =
      Text(Kernel("%k = add %i, 1\n%j = add %i, 9\n%p = buffer_element @in, %j\n"
                  "%q = buffer_element @out, %j\n%v = load %p\nstore %q, %v"),
           "", "llvm");
  const std::vector<std::string> pieces = absl::StrSplit(code, "define internal preserve_mostcc");
  EXPECT_EQ(pieces.size() - 1, 2U) << "one for loads and one for stores";
}

TEST(Code, KeepsUniformValuesScalar) {
  EXPECT_THAT(Text(Kernel("%k = group_id.x"), "x86-64-v3"),
              AllOf(HasSubstr("vmulss"), Not(HasSubstr("vmulps"))));
}

TEST(Code, HasAPathWithNoMaskForFullWaves) {
  const std::string code =
      Text(Kernel("%late = lt 99, %i\nif %late { return }\n%k = add %i, 0"), "x86-64-v4", "llvm");
  EXPECT_THAT(code, HasSubstr("@llvm.masked.load"));
  EXPECT_THAT(code, ContainsRegex("= load <16 x float>, ptr %[0-9]+, align 1"));
}

TEST(Code, HasARegionForEachBarrier) {
  const auto program = Compile(Kernel("barrier.group\n%k = mul %i, %i\nbarrier.group"), {"cpu"});
  ASSERT_TRUE(program.ok()) << program.status();
  EXPECT_EQ(Metric(*program, "regions"), 3);
  // The ids are computed again, so nothing is kept across the barriers.
  EXPECT_EQ(Metric(*program, "scratch_bytes"), 0);
}

TEST(Code, PrefetchesOnlyWhatItReadsInOrder) {
  EXPECT_THAT(Text(Kernel("barrier.group\n%k = add %i, 1"), ""), HasSubstr("prefetcht0"));
  EXPECT_THAT(Text(Kernel(kSameIndex), ""), HasSubstr("prefetcht0"));
  EXPECT_THAT(Text(Kernel("%k = mul %i, %i"), ""), Not(HasSubstr("prefetch")));
}

TEST(Code, StreamsOnlyToABufferThatItNeitherReadsNorPublishes) {
  EXPECT_THAT(Text(Kernel(kSameIndex), ""), AllOf(HasSubstr("vmovntps"), HasSubstr("sfence")));
  for (const char* index : {"%p = buffer_element @out, 0\n%v = load %p\n%k: u32 = convert %v",
                            "fence.device\n%k = add %i, 0"}) {
    EXPECT_THAT(Text(Kernel(index), ""), AllOf(HasSubstr("vmovups"), Not(HasSubstr("vmovntps"))))
        << index;
  }
}

TEST(Code, TestsAFullWaveAndAllItsAccessesWithNoVector) {
  const std::string code =
      Text(Kernel("%n = group_count.y\n%late = le %n, %i\nif %late { return }\n%k = add %i, 0"), "",
           "mca");
  EXPECT_THAT(code, AllOf(HasSubstr("LLVM-MCA-BEGIN main.x86_64_v3 16 0"), HasSubstr("vmulps"),
                          Not(ContainsRegex("vpcmp|vtestps|maskmov|call"))));
}

TEST(Code, InterleavesThreeComponentsWithWholeRegisters) {
  constexpr char kSource[] = R"(
    resource @data: rw_buffer<f32x3>
    entry @main group_size(64)
    func @main() {
      %i = global_id.x
      %p = buffer_element @data, %i
      %v = load %p
      %x = extract %v, 0
      %y = extract %v, 1
      %sum = add %x, %y
      %w: f32x3 = construct(%y, %sum, %x)
      %square = mul %w, %v
      store %p, %square
    })";
  EXPECT_THAT(Text(kSource, "", "mca"), AllOf(HasSubstr("vblendps"), Not(HasSubstr("vinsertps"))));
}

TEST(Code, KeepsTheCounterOfALoopWithBarriersOnceForAllWaves) {
  const auto scratch = [](std::string_view count) {
    const tests::KernelCase test = {
        .path = "k.slang",
        .source = absl::StrCat("RWStructuredBuffer<uint> b; uniform uint n; [numthreads(64, 1, 1)]",
                               "void main(uint i : SV_GroupIndex) { for (uint k = 0; k < ", count,
                               "; ++k) { b[i] = k; GroupMemoryBarrierWithGroupSync(); } }"),
        .options = {.report = ARGOT_WANT_METRICS}};
    const auto program = tests::Compile(test, {"cpu"});
    return program.ok() ? Metric(*program, "scratch_bytes") : -1;
  };
  EXPECT_EQ(scratch("n"), 0);
  EXPECT_GT(scratch("b[99]"), 0);
}

TEST(Code, TakesItsWidthFromTheKernelThenTheOptions) {
  const auto lanes = [](const std::string& source, const compiler::Target& target) {
    const auto program = Compile(source, target);
    return program.ok() ? Metric(*program, "lanes") : 0;
  };
  const compiler::Target wide = {.name = "cpu", .settings = {{"lanes", "64"}}};
  EXPECT_EQ(lanes(Kernel(kSameIndex), {"cpu"}), 16);
  EXPECT_EQ(lanes(Kernel(kSameIndex), wide), 64);
  EXPECT_EQ(lanes(Kernel("%k = wave_first %i"), wide), 32);
  EXPECT_EQ(lanes(Kernel("%k = wave_first %i", "group_size(64) wave_size 8"), wide), 8);
}

TEST(Code, IsTheSameEachTime) {
  const std::string source = Kernel("%j = mul %i, %i\nbarrier.group\n%k = wave_prefix.add %j");
  const std::string object = Text(source, "x86-64-v3", "object");
  EXPECT_THAT(object, testing::StartsWith("\177ELF"));
  EXPECT_EQ(object, Text(source, "x86-64-v3", "object"));
}

TEST(Warnings, PointAtABranchWithBarriersOnBothSides) {
  const auto diagnostics = [](std::string_view position) {
    backend::Loader loader;
    PhaseTimer timer;
    compiler::Compilation compilation(loader, {}, timer);
    const compiler::Target target = {"cpu"};
    const std::string source =
        Kernel(absl::StrCat("%k = ", position, "\n%low = lt %k, 5\n",
                            "if %low { barrier.group } else { barrier.device }"));
    EXPECT_TRUE(compilation.CheckIr("kernel.ir", source) && compilation.Build({&target, 1})[0]);
    return Render(compilation.diagnostics(), compilation.sources());
  };
  EXPECT_THAT(diagnostics("local_index"), ContainsRegex("kernel.ir:9:.*warning.*has a barrier"));
  EXPECT_EQ(diagnostics("group_id.x"), "");
}

TEST(Errors, NameTheCauseAndThePlace) {
  EXPECT_THAT(Text(Kernel(kSameIndex), "pentium9"),
              HasSubstr("unknown architecture 'pentium9'; use x86-64-v2"));
  EXPECT_THAT(Text(Kernel(kSameIndex), "x86-64"), HasSubstr("older than x86-64-v2"));
  EXPECT_THAT(Text(Kernel("%k = wave_first %i", "group_size(64) wave_size 4"), ""),
              ContainsRegex("kernel.ir:5:.*asks for waves of 4 lanes"));
  EXPECT_THAT(Text(Kernel("%v: ptr<function, array<u32, 100000000>> = var\n"
                          "%p = element_ptr %v, %i\nstore %p, %i\n"
                          "%q = element_ptr %v, 3\n%k = load %q"),
                   ""),
              ContainsRegex("kernel.ir:7:.*the limit is 1073741824"));
  EXPECT_THAT(
      Compile(Kernel(kSameIndex), {.name = "cpu", .settings = {{"lanes", "7"}}}).status().message(),
      HasSubstr("'lanes' is 8, 16, 32 or 64, not '7'"));
}

}  // namespace
}  // namespace argot::cpu
