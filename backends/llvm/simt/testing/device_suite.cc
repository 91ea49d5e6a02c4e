#include "backends/llvm/simt/testing/device_suite.h"

#include <dlfcn.h>

#include <cstdlib>
#include <numeric>

#include "backends/llvm/simt/driver.h"
#include "gmock/gmock.h"

namespace argot::simt::testing {
namespace {

using backend::Parameter;
using backend::ParameterKind;
using ::testing::ElementsAre;

// The mock has the driver's soname, so once it is loaded the plugin finds it and no real driver.
MockGpu& LoadMock() {
  void* library = dlopen(std::getenv("MOCK_DRIVER"), RTLD_NOW);  // NOLINT(concurrency-mt-unsafe)
  if (library == nullptr) throw std::runtime_error("cannot load the mock driver");
  return *reinterpret_cast<decltype(&argot_mock_gpu)>(dlsym(library, "argot_mock_gpu"))();
}

Parameter Buffer(uint64_t stride, uint32_t array_length = 0) {
  return {.name = "data", .array_length = array_length, .byte_size = stride};
}
Parameter Uniforms(uint64_t size) { return {.kind = ParameterKind::kUniforms, .byte_size = size}; }

ArgotBufferRange Range(backend::Memory& memory, uint64_t offset, uint64_t size) {
  return {reinterpret_cast<ArgotMemory*>(&memory), offset, size};
}
ArgotArgument Pass(std::span<const ArgotBufferRange> ranges) {
  return {sizeof(ArgotArgument), static_cast<uint32_t>(ranges.size()), ranges.data(), {}};
}
ArgotArgument Pass(const std::vector<uint32_t>& words) {
  return {sizeof(ArgotArgument), 0, nullptr, {words.data(), words.size() * 4}};
}

std::vector<uint64_t> Words(const std::vector<std::byte>& bytes) {
  std::vector<uint64_t> words(bytes.size() / 8);
  std::memcpy(words.data(), bytes.data(), words.size() * 8);
  return words;
}

}  // namespace

DeviceTest::DeviceTest() : mock_(LoadMock() = {}) {}

void DeviceTest::TearDown() {
  EXPECT_EQ(mock_.current, 0) << "the thread's device was not restored";
  EXPECT_TRUE(mock_.allocations.empty());
  EXPECT_TRUE(mock_.events.empty());
  EXPECT_EQ(mock_.modules, 0);
  EXPECT_EQ(mock_.contexts, 0);
}

void DeviceTest::ExpectError(ArgotStatus status, const std::string& part,
                             const std::function<void()>& action) {
  try {
    action();
    ADD_FAILURE() << "no error about " << part;
  } catch (const backend::Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    EXPECT_THAT(error.what(), ::testing::HasSubstr(part));
  }
}

std::unique_ptr<backend::Module> DeviceTest::Load(backend::Device& device, backend::Kernel kernel) {
  static constexpr char kImage[] = "main scale$3cint$3e";
  return device.Load(host_, device.Info().format, std::as_bytes(std::span(kImage)),
                     {std::move(kernel)});
}

void DeviceTest::Launch(backend::Module& module, std::array<uint32_t, 3> groups,
                        const std::vector<ArgotArgument>& arguments, ArgotStream stream) {
  std::vector<const ArgotArgument*> list;
  list.reserve(arguments.size());
  for (const ArgotArgument& argument : arguments) list.push_back(&argument);
  const ArgotLaunch launch = {sizeof(ArgotLaunch),
                              0,
                              {groups[0], groups[1], groups[2]},
                              static_cast<uint32_t>(list.size()),
                              list.data(),
                              stream};
  module.Run(host_, backend::Launch(launch));
}

namespace {

TEST_F(DeviceTest, SaysWhyThereIsNoDevice) {
  EXPECT_EQ(CountDevices(), 2U);
  mock_.device_count = 0;
  ExpectError(ARGOT_STATUS_UNAVAILABLE, "finds no device", CountDevices);
  mock_.start_result = kNoDevice;
  ExpectError(ARGOT_STATUS_UNAVAILABLE, "(error 100)", CountDevices);
  mock_.start_result = kInsufficientDriver;
  ExpectError(ARGOT_STATUS_UNAVAILABLE, "(error 35)", CountDevices);
}

TEST_F(DeviceTest, NamesAMissingLibraryOrEntryPoint) {
  ExpectError(ARGOT_STATUS_UNAVAILABLE, "cannot load the driver: libargot-absent.so",
              [] { DriverLibrary("the driver", {"libargot-absent.so"}); });
  ExpectError(ARGOT_STATUS_UNAVAILABLE, "the driver is too old: it lacks launchWarp", [] {
    DriverLibrary("the driver", {"libargot-absent.so", "libm.so.6"}).Find("launchWarp");
  });
}

TEST_F(DeviceTest, CopiesToAndFromMemory) {
  const auto device = OpenDevice(1);
  EXPECT_EQ(device->Info().name, "Mock GPU");
  const auto memory = device->Allocate(12);
  const std::array<uint32_t, 2> written = {5, 6};
  memory->Write(0, 4, std::as_bytes(std::span(written)));
  std::array<uint32_t, 1> read = {};
  device->Borrow(memory->Address(), 12)->Read(0, 8, std::as_writable_bytes(std::span(read)));
  EXPECT_EQ(read[0], 6U);
  EXPECT_EQ(mock_.allocations.size(), 1U) << "borrowed memory was freed";
}

TEST_F(DeviceTest, PacksArguments) {
  const auto device = OpenDevice(1);
  const auto memory = device->Allocate(256);
  const auto module = Load(
      *device, {"scale<int>", {8, 4, 2}, 0, {Buffer(4), Uniforms(4), Buffer(16, 2), Uniforms(20)}});
  const std::array ranges = {Range(*memory, 4, 40), Range(*memory, 64, 32), Range(*memory, 0, 0)};
  Launch(*module, {7, 6, 5},
         {Pass(std::span(ranges).first(1)), Pass(std::vector{9U}), Pass(std::span(ranges).last(2)),
          Pass(std::vector{1U, 0U, 2U, 0U, 3U})},
         0x1234);
  const MockGpu::Launch& launch = mock_.launches.at(0);
  EXPECT_EQ(launch.kernel, "scale$3cint$3e");
  EXPECT_THAT(launch.groups, ElementsAre(7, 6, 5));
  EXPECT_THAT(launch.group_size, ElementsAre(8, 4, 2));
  EXPECT_EQ(launch.stream, 0x1234U);
  const uint64_t base = memory->Address();
  EXPECT_THAT(Words(launch.arguments),
              ElementsAre(base + 4, 40, 9, 0, base + 64, 32, base, 0, 1, 2, 3, 0));
}

TEST_F(DeviceTest, ALargeBlockGoesThroughMemoryThatEachStreamHasItsOwnOf) {
  const auto device = OpenDevice(1);
  const auto module = Load(*device, {"main", {1, 1, 1}, 0, {Uniforms(8000), Uniforms(4)}});
  std::vector<uint32_t> large(2000);
  for (const ArgotStream stream : {0, 0, 16}) {
    std::iota(large.begin(), large.end(), mock_.launches.size());
    Launch(*module, {1, 1, 1}, {Pass(large), Pass(std::vector{9U})}, stream);
    const std::vector<uint64_t> arguments = Words(mock_.launches.back().arguments);
    ASSERT_THAT(arguments, ElementsAre(9, ::testing::_));
    EXPECT_EQ(std::memcmp(mock_.allocations.at(arguments[1]).data(), large.data(), 8000), 0);
  }
  EXPECT_EQ(mock_.allocations.size(), 2U);
}

TEST_F(DeviceTest, RefusesAMisalignedBufferBeforeItCanFault) {
  const auto device = OpenDevice(1);
  const auto memory = device->Allocate(64);
  const auto module = Load(*device, {"main", {1, 1, 1}, 0, {Buffer(16)}});
  const std::array range = {Range(*memory, 4, 32)};
  ExpectError(ARGOT_STATUS_INVALID, "'data' must be aligned to 16 bytes",
              [&] { Launch(*module, {1, 1, 1}, {Pass(range)}); });
  EXPECT_TRUE(mock_.launches.empty());
}

TEST_F(DeviceTest, ReportsExhaustion) {
  const auto device = OpenDevice(1);
  ExpectError(ARGOT_STATUS_OUT_OF_MEMORY, "2097152 bytes", [&] { device->Allocate(2 << 20); });
  const auto module = Load(*device, {.name = "main"});
  mock_.launch_result = kLaunchOutOfResources;
  ExpectError(ARGOT_STATUS_UNSUPPORTED, "LaunchKernel failed", [&] { Launch(*module, {1, 1, 1}); });
}

TEST_F(DeviceTest, ReportsAModuleThatDoesNotLoad) {
  const auto device = OpenDevice(1);
  ExpectError(ARGOT_STATUS_INVALID, "not 'llvm'", [&] { device->Load(host_, "llvm", {}, {}); });
  ExpectError(ARGOT_STATUS_INVALID, "absent", [&] { Load(*device, {.name = "absent"}); });
  mock_.load_result = kNoBinaryForGpu;
  ExpectError(ARGOT_STATUS_UNSUPPORTED, "ModuleLoadData", [&] { Load(*device, {.name = "main"}); });
}

TEST_F(DeviceTest, TimesTheLaunchesSinceTheLastStart) {
  const auto device = OpenDevice(1);
  const auto module = Load(*device, {.name = "main"});
  EXPECT_TRUE(device->Info().timers);
  ExpectError(ARGOT_STATUS_INVALID, "not started", [&] { device->StopTimer(0); });
  for (int i = 0; i < 2; ++i) {
    device->StartTimer(0);
    for (int j = 0; j < 3; ++j) Launch(*module, {1, 1, 1});
  }
  EXPECT_DOUBLE_EQ(device->StopTimer(0), 0.006);
  mock_.fault = 700;
  ExpectError(ARGOT_STATUS_DEVICE_FAULT, "illegal memory access", [&] { device->StopTimer(0); });
}

TEST_F(DeviceTest, AFaultShowsWhenTheStreamIsWaitedFor) {
  const auto device = OpenDevice(1);
  const auto memory = device->Allocate(4);
  const auto module = Load(*device, {.name = "main"});
  Launch(*module, {1, 1, 1});
  mock_.fault = 700;
  ExpectError(ARGOT_STATUS_DEVICE_FAULT,
              "StreamSynchronize failed: an illegal memory access (error 700)",
              [&] { device->Synchronize(host_, 0); });
  std::array<std::byte, 4> bytes = {};
  ExpectError(ARGOT_STATUS_DEVICE_FAULT, "illegal memory access",
              [&] { memory->Read(0, 0, bytes); });
}

}  // namespace
}  // namespace argot::simt::testing
