#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "support/files.h"
#include "tests/harness/harness.h"

namespace argot::spirv {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using tests::KernelCase;
using Settings = std::vector<std::pair<std::string, std::string>>;

KernelCase Kernel(std::string_view declarations, std::string_view body) {
  return {.path = "k.ir",
          .source = absl::StrCat(declarations, "\nentry @main group_size(8)\nfunc @main() {\n",
                                 body, "\n}")};
}

// The validated assembly, or else the errors.
std::string Assembly(const KernelCase& kernel, const std::string& architecture = "",
                     Settings settings = {}) {
  settings.emplace_back("validate", "true");
  const auto program = tests::Compile(kernel, {"spirv", architecture, "spirv-asm", settings});
  return program.ok() ? std::string(program->artifact.bytes)
                      : std::string(program.status().message());
}

// Adds one to each element of a buffer of `type`.
KernelCase Increment(std::string_view type) {
  return Kernel(absl::StrCat("resource @data: rw_buffer<", type, "> set 1 binding 3"), R"(
      %i = global_id.x
      %p = buffer_element @data, %i
      %old = load %p
      %new = add %old, 1
      store %p, %new)");
}

// The shared kernels that this target runs.
std::vector<KernelCase> SharedCases() {
  std::vector<KernelCase> cases;
  const char* paths = std::getenv("KERNELS");
  for (const std::string_view piece : absl::StrSplit(paths == nullptr ? "" : paths, ' ')) {
    const std::string path(piece);
    std::vector<KernelCase> parsed = tests::ParseKernelCases(path, ReadFile(path).value()).value();
    for (KernelCase& test : parsed) {
      const auto names_us = [](const auto& pair) {
        return pair.first == "spirv" || pair.first == "*";
      };
      if (std::ranges::any_of(test.skips, names_us) || std::ranges::any_of(test.errors, names_us))
        continue;
      cases.push_back(std::move(test));
    }
  }
  return cases;
}

KernelCase SharedCase(std::string_view name) {
  std::vector<KernelCase> cases = SharedCases();
  const auto is_named = [&](const KernelCase& test) {
    return test.name.ends_with(absl::StrCat(".", name));
  };
  return cases.at(std::ranges::find_if(cases, is_named) - cases.begin());
}

// Runs `test` as compiled for `target`, and compares it with the interpreter.
absl::Status RunAs(const KernelCase& test, const compiler::Target& target) {
  const auto program = tests::Compile(test, target);
  if (!program.ok()) return program.status();
  auto buffers = tests::Run(test, *program);
  if (!buffers.ok()) return buffers.status();
  const auto expected = tests::Run(test, "interpreter");
  if (!expected.ok()) return expected.status();
  for (auto& [name, buffer] : *buffers) {
    const runtime::Record& packed = expected->at(name).element;
    buffer = {runtime::Repack(buffer.bytes, buffer.element, packed).value(), packed};
  }
  return tests::Compare(test, *buffers, *expected);
}

TEST(Output, IsValidForEachArchitecture) {
  const std::vector<KernelCase> cases = SharedCases();
  ASSERT_GT(cases.size(), 30);
  const std::string newer =
      "shaderInt8,shaderFloat16,storageBuffer8BitAccess,scalarBlockLayout,bufferDeviceAddress,"
      "shaderStorageBufferArrayNonUniformIndexing,shaderSampledImageArrayNonUniformIndexing,"
      "shaderStorageImageArrayNonUniformIndexing,shaderBufferInt64Atomics,shaderSharedInt64Atomics,"
      "shaderSubgroupExtendedTypes,runtimeDescriptorArray,uniformAndStorageBuffer8BitAccess,"
      "shaderUniformBufferArrayNonUniformIndexing";
  for (const KernelCase& test : cases) {
    for (const char* architecture : {"vulkan1.1", "vulkan1.2", "vulkan1.3", "vulkan1.4"}) {
      const auto program = tests::Compile(
          test, {"spirv", architecture, "spirv", {{"validate", "true"}, {"features", newer}}});
      EXPECT_TRUE(program.ok()) << test.name << " for " << architecture << ": "
                                << program.status().message();
    }
  }
}

TEST(Output, DeclaresOnlyWhatItUses) {
  const std::string text = Assembly(Increment("f32"));
  EXPECT_EQ(text.find("OpCapability"), text.rfind("OpCapability")) << text;
  EXPECT_THAT(text, AllOf(HasSubstr("OpCapability Shader"), HasSubstr("OpArrayLength"),
                          Not(HasSubstr("OpExtension"))));
  EXPECT_THAT(
      Assembly(
          Kernel("resource @raw: rw_raw_buffer",
                 "%i = global_id.x\n%p: ptr<storage, f32x2> = buffer_at @raw, %i\nstore %p, 1")),
      AllOf(HasSubstr("OpArrayLength"), Not(HasSubstr("Int64")), Not(HasSubstr("Aliased"))));
}

TEST(Output, HasSlangcsNamesBindingsAndLayout) {
  EXPECT_THAT(Assembly(Increment("f32x3")),
              AllOf(HasSubstr("OpName %data \"data\""), HasSubstr("%data DescriptorSet 1"),
                    HasSubstr("%data Binding 3"), HasSubstr("ArrayStride 16")));
  const KernelCase named = {.path = "k.ir", .source = "entry @blur group_size(1)\nfunc @blur() {}"};
  EXPECT_THAT(Assembly(named), HasSubstr("GLCompute %blur \"main\""));
  EXPECT_THAT(Assembly(named, "", {{"keep-entry-name", "true"}}),
              HasSubstr("GLCompute %blur \"blur\""));
}

TEST(Output, FollowsTheOptions) {
  KernelCase kernel = Increment("f32");
  EXPECT_THAT(Assembly(kernel), AllOf(HasSubstr("NoContraction"), HasSubstr("Version: 1.5")));
  EXPECT_THAT(Assembly(kernel, "vulkan1.4"), HasSubstr("FPFastMathDefault %float %uint_0"));
  EXPECT_THAT(Assembly(kernel, "", {{"profile", "spirv_1_4"}}), HasSubstr("Version: 1.4"));
  EXPECT_THAT(Assembly(kernel, "", {{"spirv-opt", "true"}}), HasSubstr("OpFAdd"));
  kernel.options = {.unchecked = true, .debug_lines = true};
  EXPECT_THAT(Assembly(kernel),
              AllOf(Not(HasSubstr("NoContraction")), Not(HasSubstr("OpArrayLength")),
                    ContainsRegex("OpLine %[0-9]+ 8 ")));
}

TEST(Output, ReconvergesOnlyWhereWavesAreUsed) {
  const Settings features = {{"features", "shaderMaximalReconvergence"}};
  const KernelCase waves =
      Kernel("resource @out: rw_buffer<u32>",
             "%n = wave_reduce.add 1\n%p = buffer_element @out, 0\nstore %p, %n");
  EXPECT_THAT(Assembly(waves, "", features), HasSubstr("MaximallyReconvergesKHR"));
  EXPECT_THAT(Assembly(waves),
              AllOf(HasSubstr("OpGroupNonUniformIAdd"), Not(HasSubstr("Maximally"))));
  EXPECT_THAT(Assembly(Increment("u32"), "", features),
              AllOf(HasSubstr("OpIAdd"), Not(HasSubstr("Maximally"))));
}

TEST(Output, HasSpecializationConstantsAndImageFormats) {
  const KernelCase kernel = Kernel(R"(struct $Constants { on: bool constant_id 7 default_bits 1 }
      push_constants @constants: ptr<uniform, $Constants> transparent
      resource @image: rw_texture<line, f32x4> format "rgba8_snorm")",
                                   R"(%constants = load @constants
      %on = extract %constants, 0
      %texel = texel_ptr @image, i32(0)
      if %on { store %texel, 1 })");
  EXPECT_THAT(Assembly(kernel),
              AllOf(HasSubstr("%on SpecId 7"), HasSubstr("OpSpecConstant %uint 1"),
                    HasSubstr("Rgba8Snorm"), Not(HasSubstr("PushConstant"))));
  EXPECT_THAT(Assembly(kernel, "", {{"own-device", "true"}}),
              AllOf(HasSubstr("PushConstant"), HasSubstr("Rgba32f")));
}

TEST(Output, KeepsDeadEndsValid) {
  KernelCase kernel = Kernel("resource @out: rw_buffer<u32>", R"(
      %i = local_index
      %odd: bool = convert %i
      %p = buffer_element @out, 0
      loop.no_unroll (%n = 0) {
        if %odd { return }
      } continuing {
        %seen = atomic_add %p, %n
        %more: bool = convert %seen
        if %more { store %p, 1  unreachable }
        repeat true (%seen)
      })");
  kernel.options.optimization = 0;
  EXPECT_THAT(Assembly(kernel), HasSubstr("OpLoopMerge"));
}

TEST(Output, IsTheSameEachTime) {
  const KernelCase kernel = SharedCase("break_continue_and_return_in_nested_loops");
  EXPECT_THAT(Assembly(kernel), HasSubstr("OpEntryPoint"));
  EXPECT_EQ(Assembly(kernel), Assembly(kernel));
}

TEST(Errors, SayWhatIsLackingAndWhere) {
  EXPECT_THAT(
      Assembly(Increment("f16"), "vulkan1.1"),
      AllOf(ContainsRegex("k.ir:[0-9]+:"),
            HasSubstr(
                "shaderFloat16 is needed for 'half', and vulkan1.1 lacks it (vulkan1.2 has it)")));
  EXPECT_THAT(Assembly(Increment("f64"), "", {{"features", "-shaderFloat64"}}),
              HasSubstr("this device lacks it"));
  EXPECT_THAT(
      Assembly(SharedCase("typed_buffers_are_packed"), "vulkan1.1", {{"own-device", "true"}}),
      HasSubstr("scalarBlockLayout"));
  EXPECT_THAT(
      Assembly(SharedCase("narrow_indices_are_unsigned"), "", {{"max-group-memory-bytes", "512"}}),
      HasSubstr("'main' needs 1024 bytes of groupshared memory, and the device has 512"));
  EXPECT_THAT(Assembly(Kernel("resource @out: rw_buffer<u64>",
                              "%p = buffer_element @out, 0\n%a = to_address %p\nstore %p, %a")),
              AllOf(HasSubstr("k.ir:5:"), HasSubstr("no address for a bound buffer")));
  EXPECT_THAT(Assembly(Kernel("resource @t: rw_texture<line, u32> format \"rgba8\"",
                              "%p = texel_ptr @t, i32(0)\nstore %p, 1")),
              HasSubstr("'rgba8' does not hold the kind of number in 't'"));
}

TEST(Errors, NameABadOption) {
  const KernelCase kernel = Increment("u32");
  EXPECT_THAT(Assembly(kernel, "vulkan1.0"), HasSubstr("unknown architecture 'vulkan1.0'"));
  EXPECT_THAT(Assembly(kernel, "", {{"features", "shaderInt4"}}),
              HasSubstr("unknown feature 'shaderInt4'"));
  EXPECT_THAT(Assembly(kernel, "", {{"spirv-opt", "yes"}}), HasSubstr("takes true or false"));
  EXPECT_THAT(Assembly(kernel, "vulkan1.1", {{"profile", "spirv_1_5"}}),
              HasSubstr("does not take SPIR-V 1.5"));
}

TEST(Device, RunsVulkansLayouts) {
  for (const char* name : {"structs_are_copied_whole", "matrices_of_each_order", "thin_matrices",
                           "uniforms_and_push_constants", "large_arrays_are_copied"}) {
    EXPECT_EQ(RunAs(SharedCase(name), {"spirv"}), absl::OkStatus()) << name;
  }
}

TEST(Device, RunsFloatAtomicsWithoutTheirFeatures) {
  const compiler::Target target = {"spirv",
                                   "",
                                   "spirv",
                                   {{"features",
                                     "-shaderBufferFloat32Atomics,-shaderBufferFloat32AtomicAdd,-"
                                     "shaderBufferFloat32AtomicMinMax"}},
                                   /*for_runtime=*/true};
  for (const char* name : {"float_atomics", "pointers"}) {
    EXPECT_THAT(Assembly(SharedCase(name), "", target.settings),
                HasSubstr("OpAtomicCompareExchange"));
    EXPECT_EQ(RunAs(SharedCase(name), target), absl::OkStatus()) << name;
  }
}

TEST(Device, RunsTwoBlocksOfPushConstants) {
  KernelCase kernel = Kernel(R"(struct $A { a: u32 }
      struct $B { b: u32 }
      push_constants @z: ptr<uniform, $A> transparent
      push_constants @y: ptr<uniform, $B> transparent
      resource @out: rw_buffer<u32>)",
                             R"(%pa = field_ptr @z, 0
      %pb = field_ptr @y, 0
      %a = load %pa
      %b = load %pb
      %difference = sub %a, %b
      %p = buffer_element @out, 0
      store %p, %difference)");
  kernel.binds = {{"a", "10"}, {"b", "3"}, {"out", "zeros:1"}};
  kernel.expectations = {{"out", "[7]"}};
  EXPECT_THAT(Assembly(kernel), HasSubstr("a second block of push constants"));
  const auto buffers = tests::Run(kernel, "spirv");
  ASSERT_EQ(buffers.status(), absl::OkStatus());
  EXPECT_EQ(tests::CheckExpectations(kernel, *buffers), absl::OkStatus());
}

TEST(Device, RefusesWhatItCannotRun) {
  KernelCase wide = Increment("u32");
  wide.options.wave_size = 64;
  EXPECT_THAT(tests::Run(wide, "spirv").status().message(),
              HasSubstr("asks for waves of 64 lanes"));
  EXPECT_THAT(RunAs(SharedCase("large_push_constants"), {"spirv"}).message(),
              HasSubstr("needs 400 bytes of push constants"));
  EXPECT_THAT(RunAs(SharedCase("double_atomics"), {"spirv"}).message(),
              HasSubstr("which the device lacks"));
  EXPECT_THAT(RunAs(Increment("u32"), {"spirv", "", "spirv-asm"}).message(),
              HasSubstr("loads binary SPIR-V"));
  const KernelCase clash =
      Kernel("resource @a: buffer<u32>\nresource @b: rw_buffer<u32>",
             "%p = buffer_element @a, 0\n%q = buffer_element @b, 0\n%v = load %p\nstore %q, %v");
  EXPECT_THAT(tests::Run(clash, "spirv").status().message(),
              HasSubstr("'a' and 'b' both have binding 0 of set 0"));
}

}  // namespace
}  // namespace argot::spirv
