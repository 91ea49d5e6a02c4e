#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "compiler/compilation.h"
#include "runtime/device.h"
#include "runtime/interpreter_backend.h"
#include "runtime/kernel.h"
#include "runtime/record.h"

namespace argot::runtime {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// Stores count + *pointer + scene.lights[1].power + scene.maps[1][0] in out[0].
constexpr const char* kProgram = R"(
struct $Light { color: f32x3, power: u32 }
struct $Scene { ambient: f32, lights: array<$Light, 2>, view: matrix<f32x3, 2> column_major }
struct $Loose { count: u32, spare: u32, pointer: u64 address }
struct $Own { spare: f64 }
struct $Others { hidden: u32 }
uniforms @Loose: ptr<uniform, $Loose> transparent
uniforms @scene: ptr<uniform, $Scene> binding 1
resource @scene.maps: array<buffer<u32>, 2> binding 2
resource @out: rw_buffer<u32> binding 3
resource @ignored: buffer<$Light> binding 4
push_constants @"": ptr<uniform, $Own> transparent of "main"
push_constants @""#1: ptr<uniform, $Others> transparent of "other"
entry @main group_size(4, 2)
func @main() {
  %0 = field_ptr @Loose, 0
  %count = load %0
  %1 = field_ptr @Loose, 2
  %address = load %1
  %pointer: ptr<device, u32> = from_address %address
  %pointee = load %pointer
  %2 = field_ptr @scene, 1
  %3 = element_ptr %2, 1
  %4 = field_ptr %3, 1
  %power = load %4
  %map = extract @scene.maps, 1
  %5 = buffer_element %map, 0
  %texel = load %5
  %6 = add %count, %pointee
  %7 = add %power, %texel
  %sum = add %6, %7
  %to = buffer_element @out, 0
  store %to, %sum
}
)";

template <typename T>
std::span<const std::byte> BytesOf(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

class RuntimeTest : public testing::Test {
 protected:
  RuntimeTest() {
    EXPECT_TRUE(loader_.Add(InterpreterBackend()).ok());
    device_ = Device::Open(*loader_.Load("interpreter").value()).value();
    PhaseTimer timer;
    compiler::Compilation compilation(loader_, {.verify = true}, timer);
    compilation.CheckIr("k.ir", kProgram);
    const compiler::Target target = device_->target();
    const auto programs = compilation.Build({&target, 1});
    EXPECT_EQ(Render(compilation.diagnostics(), compilation.sources()), "");
    program_ = programs[0].value();
    kernel_ = Kernel::Load(device_, program_).value();
  }

  Slot Find(std::string_view name) const { return kernel_->Find(name).value(); }
  std::string Refusal(std::string_view name) const {
    return std::string(kernel_->Find(name).status().message());
  }
  std::shared_ptr<Buffer> Holding(uint32_t number) const {
    return device_->Upload(BytesOf(number)).value();
  }

  // The interpreter's device, but with small limits.
  std::shared_ptr<Device> OpenSmallDevice() {
    static ArgotDeviceInfo info;
    info = {.struct_size = sizeof(info),
            .name = ARGOT_STRING("a small device"),
            .max_group_count = {4, 4, 4},
            .max_group_invocations = max_invocations_,
            .max_buffer_bytes = 8};
    ArgotDriver driver = *InterpreterBackend()->driver;
    driver.device_info = [](ArgotDevice*) -> const ArgotDeviceInfo* { return &info; };
    ArgotBackend table = *InterpreterBackend();
    table.driver = &driver;
    return Device::Open(small_.emplace(backend::Plugin::FromTable(&table, "").value())).value();
  }

  backend::Loader loader_;
  std::optional<backend::Plugin> small_;
  uint32_t max_invocations_ = 8;
  std::shared_ptr<Device> device_;
  compiler::Program program_;
  std::unique_ptr<Kernel> kernel_;
};

TEST_F(RuntimeTest, BindsEachKindOfParameterAndKeepsItAlive) {
  const std::shared_ptr<Buffer> out = Holding(0);
  ASSERT_TRUE(kernel_->Bind(Find("out"), out).ok());
  ASSERT_TRUE(kernel_->Bind(Find("count"), BytesOf(1)).ok());
  ASSERT_TRUE(kernel_->Bind(Find("pointer"), Holding(20)).ok());
  ASSERT_TRUE(kernel_->Bind(Find("scene.lights[1].power"), BytesOf(300)).ok());
  ASSERT_TRUE(kernel_->Bind(Find("scene.maps[1]"), Holding(4000)).ok());
  ASSERT_TRUE(kernel_->Launch({1, 1, 1}).ok());
  uint32_t sum = 0;
  ASSERT_TRUE(out->Read(0, std::as_writable_bytes(std::span(&sum, 1))).ok());
  EXPECT_EQ(sum, 4321u);
}

TEST_F(RuntimeTest, NamesWhatIsUsedAndUnbound) {
  EXPECT_THAT(kernel_->Unbound(), ElementsAre("count", "pointer", "scene.lights", "scene.maps[0]",
                                              "scene.maps[1]", "out"));
  ASSERT_TRUE(kernel_->Bind(Find("Loose"), BytesOf(std::array<uint64_t, 2>())).ok());
  ASSERT_TRUE(kernel_->Bind(Find("scene.maps[0]"), Holding(0)).ok());
  EXPECT_THAT(kernel_->Unbound(), ElementsAre("scene.lights", "scene.maps[1]", "out"));
}

TEST_F(RuntimeTest, ResolvesNames) {
  EXPECT_TRUE(Find("Loose.count").SamePlace(Find("count")));
  EXPECT_EQ(Find("scene.lights[1].color[2]").position, 4u + 16 + 8);
  EXPECT_EQ(Find("spare").type, ir::kF64) << "the entry point's own comes first";
  EXPECT_EQ(Find("ignored").stride, 16u);
  EXPECT_EQ(TypeName(kernel_->types(), Find("scene.view").type), "float2x3");
  EXPECT_EQ(TypeName(kernel_->types(), Find("scene.lights").type), "Light[2]");
}

TEST_F(RuntimeTest, ExplainsAWrongName) {
  EXPECT_THAT(Refusal("hidden"), HasSubstr("the parameters are: Loose, count, ignored, out,"));
  EXPECT_THAT(Refusal("scene.light"), HasSubstr("the fields there are: ambient, lights, view"));
  EXPECT_THAT(Refusal("scene.lights[2]"), HasSubstr("out of range; there are 2"));
  EXPECT_THAT(Refusal("scene.maps[2]"), HasSubstr("out of range; there are 2"));
  EXPECT_THAT(Refusal("scene.maps"), HasSubstr("name one, as in 'scene.maps[0]'"));
  EXPECT_THAT(Refusal("out[0]"), HasSubstr("bound whole"));
  EXPECT_THAT(Refusal("count[0]"), HasSubstr("indexes a value of type uint"));
  for (const char* name : {"", "a..b", "[0]", "a[", "a[-1]", "a[0]b", "a."}) {
    EXPECT_THAT(Refusal(name), HasSubstr("is not a parameter's name")) << name;
  }
}

TEST_F(RuntimeTest, ChecksKindsAndSizes) {
  EXPECT_THAT(kernel_->Bind(Find("count"), BytesOf(1.0)).message(), HasSubstr("4 bytes, not 8"));
  EXPECT_THAT(kernel_->Bind(Find("count"), Holding(1)).message(),
              HasSubstr("is a uniform uint, and is given a buffer"));
  EXPECT_THAT(kernel_->Bind(Find("out"), BytesOf(1)).message(), HasSubstr("is given a uniform"));
  EXPECT_THAT(kernel_->Bind(Find("ignored"), Holding(1)).message(),
              HasSubstr("Light elements of 16 bytes, and 4 bytes are not a whole number"));
  EXPECT_THAT(kernel_->Bind(Find("out"), OpenSmallDevice()->Upload({}).value()).message(),
              HasSubstr("another device"));
  EXPECT_THAT(Holding(1)->Write(1, BytesOf(1)).message(), HasSubstr("don't fit"));
}

TEST_F(RuntimeTest, ReportsAFaultAndSkipsAnEmptyDispatch) {
  EXPECT_TRUE(kernel_->Launch({1, 0, 1}).ok());
  EXPECT_TRUE(absl::IsAborted(kernel_->Launch({1, 1, 1}))) << "the pointer is null";
}

TEST_F(RuntimeTest, KeepsToTheDevicesLimits) {
  kernel_ = Kernel::Load(OpenSmallDevice(), program_).value();
  EXPECT_EQ(kernel_->Launch({1, 5, 1}).message(),
            "the dispatch has 5 groups along y, but a small device allows 4");
  const auto large = kernel_->device().Upload(BytesOf(std::array<uint32_t, 3>())).value();
  EXPECT_THAT(kernel_->Bind(Find("out"), large).message(), HasSubstr("allows 8 in a buffer"));
}

TEST_F(RuntimeTest, RefusesAGroupThatIsTooLarge) {
  max_invocations_ = 7;
  EXPECT_EQ(Kernel::Load(OpenSmallDevice(), program_).status().message(),
            "'main' has 8 invocations in a group, but a small device allows 7");
}

TEST_F(RuntimeTest, ListsAColumnMajorMatrixByRows) {
  const Slot view = Find("scene.view");
  std::vector<uint64_t> offsets;
  for (const auto scalar : RecordOf(kernel_->types(), view.type, view.stride).scalars) {
    offsets.push_back(scalar.offset);
  }
  EXPECT_THAT(offsets, ElementsAre(0, 8, 16, 4, 12, 20));
}

absl::StatusOr<std::string> Parse(std::string_view word, ir::TypeId type) {
  const ir::TypeTable types;
  return ParseScalars({&word, 1}, RecordOf(types, type, types[type].size));
}

TEST(Record, ParsesNumbersThatFit) {
  EXPECT_EQ(Parse("-128", ir::kI8).value(), "\x80");
  EXPECT_EQ(Parse("0xffff", ir::kU16).value(), "\xff\xff");
  EXPECT_EQ(Parse("18446744073709551615", ir::kU64).value(), std::string(8, '\xff'));
  EXPECT_EQ(Parse("true", ir::kU32).value(), std::string("\1\0\0\0", 4));
  EXPECT_EQ(Parse("-inf", ir::kF16).value(), std::string("\0\xfc", 2));
  EXPECT_EQ(Parse("0.1", ir::kF32).value(), "\xcd\xcc\xcc\x3d");
  EXPECT_EQ(Parse("1.5", ir::kI32).status().message(), "'1.5' is not a value of type int");
  EXPECT_FALSE(Parse("128", ir::kI8).ok());
  EXPECT_FALSE(Parse("-1", ir::kU32).ok());
  EXPECT_FALSE(Parse("--1", ir::kI32).ok());
  EXPECT_FALSE(Parse("70000", ir::kF16).ok());
  EXPECT_FALSE(Parse("1e39", ir::kF32).ok());
  EXPECT_FALSE(Parse("", ir::kF64).ok());
}

}  // namespace
}  // namespace argot::runtime
