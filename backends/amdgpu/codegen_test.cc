#include "backends/llvm/simt/testing/codegen.h"

#include <dlfcn.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "absl/strings/str_cat.h"
#include "backends/amdgpu/architectures.h"
#include "backends/llvm/simt/arguments.h"
#include "gmock/gmock.h"

namespace argot::simt::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

std::string Assembly(const tests::KernelCase& test, const std::string& architecture = "gfx942") {
  return Generate(test, {"amdgpu", architecture, "assembly"});
}

std::string Describe(const tests::KernelCase& test, std::string_view architecture) {
  return RunTool(R"("$READELF" --file-header --dyn-syms --notes "$IN")",
                 Generate(test, {"amdgpu", std::string(architecture), "hsaco"}));
}

TEST(Amdgpu, EveryKernelLinks) {
  struct Variant {
    const char* architecture;
    uint32_t wave_size;
    uint32_t level;
  };
  for (tests::KernelCase test : AllCases()) {
    for (const Variant& v :
         {Variant{"gfx90a", 64, 0}, {"gfx942", 64, 2}, {"gfx1100", 64, 1}, {"gfx1201", 32, 3}}) {
      SCOPED_TRACE(test.name + " for " + v.architecture);
      test.options.wave_size = v.wave_size;
      test.options.optimization = v.level;
      const std::string object = Describe(test, v.architecture);
      EXPECT_THAT(object, HasSubstr("DYN (Shared object file)"));
      EXPECT_THAT(object, ContainsRegex("OBJECT +GLOBAL +PROTECTED +[0-9]+ main.kd"));
      EXPECT_THAT(Numbers(object, R"(\.wavefront_size: +(\d+))"), ElementsAre(v.wave_size));
      // With a dynamic stack, the driver would have to guess its size.
      EXPECT_THAT(object, HasSubstr(".uses_dynamic_stack: false"));
    }
  }
}

TEST(Amdgpu, EveryArchitectureHasItsOwnWaveSize) {
  for (const amdgpu::Architecture& architecture : amdgpu::kArchitectures) {
    const std::string object = Describe(Case("saxpy"), architecture.name);
    EXPECT_THAT(object, HasSubstr(absl::StrCat("amdgcn-amd-amdhsa--", architecture.name)));
    EXPECT_THAT(Numbers(object, R"(\.wavefront_size: +(\d+))"),
                ElementsAre(architecture.is_rdna ? 32 : 64));
  }
}

TEST(Amdgpu, MetadataAgreesWithThePacking) {
  const ArgumentLayout layout =
      LayOutArguments({Slot::Buffer(), Slot::Block(4), Slot::Block(8004), Slot::Block(20)});
  const std::vector<Slot>& slots = layout.slots;
  const std::string object = Describe(Case("mixed_arguments"), "gfx942");
  EXPECT_THAT(Numbers(object, R"(\.offset: +(\d+))"),
              ElementsAre(slots[0].offset, slots[0].offset + 8, slots[1].offset, slots[3].offset,
                          layout.overflow_address_offset));
  EXPECT_THAT(Numbers(object, R"(\.size: +(\d+))"),
              ElementsAre(8, 8, slots[1].size, slots[3].size, 8));
  EXPECT_THAT(Numbers(object, R"(\.kernarg_segment_size: +(\d+))"), ElementsAre(layout.size));
  EXPECT_THAT(Numbers(object, R"(\.max_flat_workgroup_size: +(\d+))"), ElementsAre(2));
}

TEST(Amdgpu, GroupCountsComeFromTheHiddenArguments) {
  const std::string object = Describe(Case("positions"), "gfx942");
  EXPECT_THAT(
      Numbers(object, R"(\.offset: +(\d+)\s+\.size: +4\s+\.value_kind: +hidden_block_count_z)"),
      ElementsAre(16 + 8));
  EXPECT_THAT(object, Not(HasSubstr("hidden_hostcall_buffer")));
  EXPECT_THAT(Assembly(Case("positions")), ContainsRegex("s_load_dword s[0-9]+, s.[0-9:]+., 0x18"));
}

TEST(Amdgpu, LoadsAreWideAndOnlyAPreciseKernelKeepsEachRounding) {
  tests::KernelCase test = Case("saxpy");
  const std::string precise = Assembly(test, "gfx90a");
  EXPECT_EQ(Count(precise, "global_load_dwordx4"), 2) << precise;
  EXPECT_THAT(precise, Not(ContainsRegex("v_(pk_)?fma")));
  test.options.fp_mode = ARGOT_FP_DEFAULT;
  EXPECT_THAT(Assembly(test, "gfx90a"), ContainsRegex("v_(pk_)?fma"));
}

TEST(Amdgpu, FloatAtomicsAreNative) {
  EXPECT_THAT(Assembly(Case("atomics_of_every_width")), HasSubstr("global_atomic_add_f32"));
}

// Outside the loop, it would run once for the lanes of every iteration together.
TEST(Amdgpu, AWaveOperationOnTheWayOutOfALoopStaysInIt) {
  const std::string assembly = Assembly(FromText(R"(
    resource @out: rw_buffer<u32>
    entry @main group_size(64)
    func @main() {
      %i = local_index
      %key = rem %i, 5
      %found: u32 = loop ^rounds {
        %first = wave_first %key
        %mine = eq %first, %key
        if %mine {
          %leader = wave_first %i
          exit ^rounds %leader
        }
      } continuing {
        repeat true () else (0)
      }
      %to = buffer_element @out, %i
      store %to, %found
    })"));
  int count = 0;
  for (size_t at = 0; (at = assembly.find("v_readfirstlane", at + 1)) != std::string::npos;
       ++count) {
    const size_t block =
        std::max(assembly.rfind("\n.LBB", at) + 1, assembly.rfind("\n; %bb.", at) + 1);
    EXPECT_THAT(assembly.substr(block, at - block), HasSubstr("Loop")) << assembly;
  }
  EXPECT_EQ(count, 2);
}

TEST(Amdgpu, LinesReachTheCodeObject) {
  tests::KernelCase test = FromSlang(R"(RWStructuredBuffer<float> x;
    [noinline] float twice(float v) { return exp(v) * 2; }
    [numthreads(64, 1, 1)] void main(uint t : SV_GroupIndex) {
      x[t] = twice(x[t]);
    })");
  const auto sections = [&] {
    return RunTool(R"("$READELF" --sections "$IN")", Generate(test, {"amdgpu"}));
  };
  EXPECT_THAT(sections(), Not(HasSubstr(".debug_line")));
  test.options.debug_lines = true;
  EXPECT_THAT(sections(), HasSubstr(".debug_line"));
  EXPECT_THAT(Numbers(Assembly(test), R"(; k\.slang:(\d+))"), ::testing::IsSupersetOf({2, 4}));
}

TEST(Amdgpu, ThreadsLinkTheSameBytes) {
  const tests::KernelCase test = Case("floats");
  std::array<std::string, 3> objects;
  {
    std::vector<std::jthread> threads;
    threads.reserve(objects.size());
    for (std::string& object : objects)
      threads.emplace_back([&] { object = Generate(test, {"amdgpu"}); });
  }
  EXPECT_TRUE(objects[0].starts_with("\177ELF"));
  EXPECT_TRUE(objects[0] == objects[1] && objects[0] == objects[2]);
}

TEST(Amdgpu, LinkingLeavesTheSignalHandlersAlone) {
  Generate(Case("saxpy"), {"amdgpu"});
  struct sigaction action = {};
  sigaction(SIGUSR2, nullptr, &action);
  EXPECT_EQ(action.sa_handler, SIG_DFL);
}

TEST(Amdgpu, HipStaysOutOfAProcessThatCannotUseIt) {
  if (std::filesystem::exists("/dev/kfd") || std::filesystem::exists("/dev/dxg"))
    GTEST_SKIP() << "this machine may have an AMD GPU";
  const absl::Status status = tests::Run(Case("saxpy"), "amdgpu").status();
  EXPECT_TRUE(absl::IsUnavailable(status));
  EXPECT_THAT(status.message(), HasSubstr("no /dev/kfd"));
  EXPECT_EQ(dlopen("libamdhip64.so.6", RTLD_NOW | RTLD_NOLOAD), nullptr);
}

TEST(Amdgpu, SaysWhatTheArchitectureLacks) {
  EXPECT_THAT(Refusal(FromText("entry @main group_size(64) wave_size 32\nfunc @main() {}"),
                      {"amdgpu", "gfx942"}),
              ContainsRegex("k.ir:2:.*a wave on gfx942 has 64 lanes, not 32"));
  EXPECT_THAT(Refusal(FromText("entry @a group_size(64) wave_size 64\nentry @b "
                               "group_size(64)\nfunc @a() {}\nfunc @b() {}"),
                      {"amdgpu", "gfx1100"}),
              ContainsRegex("k.ir:4:.*'b' has waves of 32 lanes and 'a' of 64"));
  EXPECT_THAT(Refusal(FromText(R"(resource @out: rw_buffer<u32>
                                  entry @main group_size(64)
                                  func @main() {
                                    %big: ptr<function, array<u32, 40000>> = var
                                    %i = global_id.x
                                    %j = group_id.y
                                    %to = element_ptr %big, %i
                                    store %to, 1
                                    %from = element_ptr %big, %j
                                    %x = load %from
                                    %p = buffer_element @out, %i
                                    store %p, %x
                                  })"),
                      {"amdgpu"}),
              ContainsRegex("k.ir:4:.*needs 160000 bytes of local variables"));
  EXPECT_THAT(Refusal(FromSlang(R"(RWStructuredBuffer<uint> x;
      [noinline] uint f(uint i) { uint a[20000]; a[x[0]] = i; return a[x[1]]; }
      [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) {
        uint b[20000];
        b[x[2]] = f(i);
        x[i] = b[x[3]];
      })"),
                      {"amdgpu"}),
              ContainsRegex("k.slang:5:.*'main' needs 160000 bytes of local variables"));
  EXPECT_THAT(Refusal(Case("saxpy"), {"amdgpu", "gfx803"}),
              HasSubstr("unknown architecture 'gfx803'; there are gfx942"));
}

}  // namespace
}  // namespace argot::simt::testing
