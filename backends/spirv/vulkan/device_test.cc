#include "backends/spirv/vulkan/device.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <numeric>
#include <vector>

#include "argot/ir.h"

namespace argot::spirv::vulkan {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

auto Fails(ArgotStatus status, const char* part) {
  return testing::AllOf(
      ThrowsMessage<backend::Error>(HasSubstr(part)),
      testing::Throws<backend::Error>(testing::Property(&backend::Error::status, status)));
}

TEST(Device, CopiesThroughStagingInSeveralPieces) {
  const auto device = OpenDevice({.settings = {{"stage-transfers", "true"}}});
  std::vector<uint32_t> written(5 << 20);
  std::iota(written.begin(), written.end(), 0);
  const auto memory = device->Allocate(written.size() * 4 + 8);
  EXPECT_NE(memory->Address(), 0);
  memory->Write(0, 8, std::as_bytes(std::span(written)));
  std::vector<uint32_t> read(written.size() - 1);
  memory->Read(0, 12, std::as_writable_bytes(std::span(read)));
  EXPECT_TRUE(std::equal(read.begin(), read.end(), written.begin() + 1));
}

TEST(Device, KeepsTexelsOfThreeComponents) {
  const auto device = OpenDevice({});
  const auto texture = device->CreateTexture({sizeof(ArgotTextureInfo),
                                              ARGOT_TEXTURE_ARRAYED,
                                              ARGOT_IR_TEXTURE_2D,
                                              ARGOT_IR_TYPE_U16,
                                              3,
                                              {4, 2, 1},
                                              2,
                                              2});
  const std::vector<uint16_t> written = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  texture->Write(0, 1, std::as_bytes(std::span(written)));
  std::vector<uint16_t> read(written.size());
  texture->Read(0, 1, std::as_writable_bytes(std::span(read)));
  EXPECT_EQ(read, written);
}

TEST(Device, NamesTheLimitThatIsPassed) {
  const auto device = OpenDevice({});
  EXPECT_THAT([&] { device->Allocate(uint64_t{1} << 50); },
              ThrowsMessage<backend::Error>(HasSubstr("largest allocation")));
  const ArgotTextureInfo wide = {sizeof(ArgotTextureInfo),
                                 0,
                                 ARGOT_IR_TEXTURE_1D,
                                 ARGOT_IR_TYPE_F32,
                                 1,
                                 {1 << 20, 1, 1},
                                 1,
                                 1};
  EXPECT_THAT([&] { device->CreateTexture(wide); },
              ThrowsMessage<backend::Error>(HasSubstr("width is 1048576")));
  EXPECT_THAT([] { OpenDevice({.index = 9}); },
              ThrowsMessage<backend::Error>(HasSubstr("no Vulkan device 9; there are 1")));
}

TEST(Device, TimesItsWork) {
  const auto device = OpenDevice({.settings = {{"stage-transfers", "true"}}});
  ASSERT_TRUE(device->Info().timers);
  EXPECT_THAT([&] { device->StopTimer(0); }, Fails(ARGOT_STATUS_INVALID, "not started"));
  const std::vector<std::byte> bytes(1 << 20);
  const auto memory = device->Allocate(bytes.size());
  device->StartTimer(0);
  device->StartTimer(0);
  memory->Write(0, 0, bytes);
  const double first = device->StopTimer(0);
  EXPECT_GT(first, 0);
  EXPECT_GE(device->StopTimer(0), first);
}

// The only driver is that of faulty_driver.cc. The validation layer would object to its lies.
class FaultyDevice : public testing::Test {
 protected:
  FaultyDevice() {
    const std::string manifest = testing::TempDir() + "faulty.json";
    std::ofstream(manifest)
        << R"({"file_format_version": "1.0.1", "ICD": {"api_version": "1.4.0", "library_path": )"
        << std::filesystem::absolute(Get("FAULTY_DRIVER")) << "}}";
    Set("VK_DRIVER_FILES", manifest);
    Set("VK_INSTANCE_LAYERS", "");
  }
  ~FaultyDevice() override {
    for (const auto& [name, value] : saved_) setenv(name.c_str(), value.c_str(), 1);
  }

  static std::string Get(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    return value == nullptr ? "" : value;
  }
  void Set(const std::string& name, const std::string& value) {
    saved_.try_emplace(name, Get(name));
    setenv(name.c_str(), value.c_str(), 1);
  }

 private:
  std::map<std::string, std::string> saved_;
};

TEST_F(FaultyDevice, SaysWhyThereIsNoDevice) {
  EXPECT_EQ(CountDevices(), 1);
  Set("FAULT", "no device");
  EXPECT_THAT(CountDevices, Fails(ARGOT_STATUS_UNAVAILABLE, "the Vulkan drivers have no device"));
  Set("FAULT", "old");
  EXPECT_THAT(CountDevices, Fails(ARGOT_STATUS_UNAVAILABLE, "no device has Vulkan 1.2"));
  Set("VK_DRIVER_FILES", "no-such-driver.json");
  EXPECT_THAT(CountDevices, Fails(ARGOT_STATUS_UNAVAILABLE, "no Vulkan driver is installed"));
}

TEST_F(FaultyDevice, GoesOnAfterRunningOutOfMemory) {
  const auto device = OpenDevice({});
  Set("FAULT", "full");
  EXPECT_THAT(
      [&] { device->Allocate(4096); },
      Fails(ARGOT_STATUS_OUT_OF_MEMORY, "allocate 4096 bytes: the device is out of memory"));
  Set("FAULT", "");
  EXPECT_NE(device->Allocate(4096)->Address(), 0);
}

TEST_F(FaultyDevice, ReportsALostDeviceToAllThatWaitForIt) {
  const auto device = OpenDevice({});
  const auto memory = device->Allocate(4);
  const ArgotHost callbacks = {};
  backend::Host host(callbacks);
  device->StartTimer(0);  // Any work that is left in flight.
  Set("FAULT", "lost");
  const auto is_lost = Fails(ARGOT_STATUS_DEVICE_FAULT, "a kernel faulted or ran too long");
  EXPECT_THAT([&] { device->Synchronize(host, 0); }, is_lost);
  std::array<std::byte, 4> bytes = {};
  EXPECT_THAT([&] { memory->Read(0, 0, bytes); }, is_lost);
}

}  // namespace
}  // namespace argot::spirv::vulkan
