#include "compiler/compilation.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

namespace argot::compiler {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kTwoKernels = R"(
struct $Params { first: u32, second: u32 }
resource @unused: buffer<f32>
uniforms @params: ptr<uniform, $Params> binding 1
resource @a: rw_buffer<u32> binding 2
resource @b: rw_buffer<u32> binding 3
entry @fill_b group_size(4, 2)
entry @fill_a group_size(1) wave_size 16
func @fill_b() {
  %from = field_ptr @params, 1
  %value = load %from
  %to = buffer_element @b, 0
  store %to, %value
}
func @fill_a() {
  %to = buffer_element @a, 0
  store %to, 1
}
)";

class CompilationTest : public testing::Test {
 protected:
  std::vector<std::optional<Program>> Build(const std::vector<Target>& targets) {
    EXPECT_TRUE(compilation_.CheckIr("k.ir", kTwoKernels)) << Messages();
    return compilation_.Build(targets);
  }
  std::string Messages() const {
    return Render(compilation_.diagnostics(), compilation_.sources());
  }

  backend::Loader loader_{{"backends/api/testing"}};
  PhaseTimer timer_;
  Compilation compilation_{loader_, {.wave_size = 8, .verify = true}, timer_};
};

TEST_F(CompilationTest, ReflectsEveryParameterAndWhatEachEntryPointUses) {
  const Reflection reflection = Build({{"echo"}})[0].value().reflection;
  ASSERT_EQ(reflection.parameters.size(), 4u);
  const Reflection::EntryPoint& fill_b = *reflection.FindEntryPoint("fill_b").value();
  EXPECT_THAT(fill_b.group_size, ElementsAre(4, 2, 1));
  EXPECT_EQ(fill_b.wave_size, 8u);
  ASSERT_EQ(fill_b.uses.size(), 2u);
  EXPECT_EQ(reflection.parameters[fill_b.uses[0].parameter].name, "params");
  EXPECT_THAT(fill_b.uses[0].fields, ElementsAre(false, true));
  EXPECT_EQ(reflection.parameters[fill_b.uses[1].parameter].name, "b");

  const Reflection::EntryPoint& fill_a = *reflection.FindEntryPoint("fill_a").value();
  EXPECT_EQ(fill_a.wave_size, 16u);
  ASSERT_EQ(fill_a.uses.size(), 1u);
  EXPECT_EQ(reflection.parameters[fill_a.uses[0].parameter].name, "a");
  EXPECT_THAT(reflection.FindEntryPoint("").status().message(), HasSubstr("fill_b, fill_a"));
}

TEST_F(CompilationTest, OneTargetFailingStopsNoOther) {
  const auto programs = Build({{"echo"},
                               {"echo", "refuses"},
                               {"missing"},
                               {"echo", "silent"},
                               {"echo", "z80"},
                               {"echo", "", "elf"},
                               {"echo"}});
  EXPECT_EQ(std::ranges::count(programs, true, &std::optional<Program>::has_value), 2);
  EXPECT_EQ(programs.front().value().artifact.bytes, programs.back().value().artifact.bytes);
  EXPECT_EQ(programs.back().value().architecture, "plain");
  EXPECT_THAT(Messages(), AllOf(HasSubstr("error: [echo] not this kernel"),
                                HasSubstr("no plugin for target 'missing'"),
                                HasSubstr("gave no reason"), HasSubstr("unknown architecture"),
                                HasSubstr("has no format 'elf'; it has: words")));
  EXPECT_FALSE(compilation_.has_internal_error());
}

TEST_F(CompilationTest, APluginsBugIsAnInternalError) {
  const auto programs = Build({{"echo", "broken"}, {"echo", "forgets"}, {"echo"}});
  EXPECT_TRUE(!programs[0] && !programs[1] && programs[2]);
  EXPECT_THAT(Messages(), AllOf(HasSubstr("[echo] internal error: a bug"),
                                HasSubstr("[echo] internal error: the plugin gave no artifact")));
  EXPECT_TRUE(compilation_.has_internal_error());
}

TEST_F(CompilationTest, APluginsPhasesJoinTheTree) {
  Build({{"echo"}});
  EXPECT_EQ(timer_.depth(), 0u);
  const Phase root = std::move(timer_).Finish();
  const Phase& target = root.children.back();
  EXPECT_EQ(target.name, "echo");
  EXPECT_EQ(target.children.back().children.at(0).name, "copy");
}

}  // namespace
}  // namespace argot::compiler
