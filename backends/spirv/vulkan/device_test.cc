#include "backends/spirv/vulkan/device.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <numeric>
#include <vector>

#include "argot/ir.h"

namespace argot::spirv::vulkan {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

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

TEST(Device, SaysWhenThereIsNoDriver) {
  const char* drivers = std::getenv("VK_DRIVER_FILES");
  const std::string saved = drivers == nullptr ? "" : drivers;
  setenv("VK_DRIVER_FILES", "no-such-driver.json", 1);
  EXPECT_THAT([] { CountDevices(); },
              ThrowsMessage<backend::Error>(HasSubstr("no Vulkan driver is installed")));
  setenv("VK_DRIVER_FILES", saved.c_str(), 1);
  EXPECT_EQ(CountDevices(), 1);
}

}  // namespace
}  // namespace argot::spirv::vulkan
