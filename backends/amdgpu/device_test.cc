#include "backends/amdgpu/device.h"

#include "backends/amdgpu/hip_api.h"
#include "backends/llvm/simt/testing/device_suite.h"

namespace argot::simt::testing {

uint32_t CountDevices() { return amdgpu::CountDevices(); }
std::unique_ptr<backend::Device> OpenDevice(uint32_t index) { return amdgpu::OpenDevice(index); }

namespace {

TEST_F(DeviceTest, CompilesForTheProcessorWithoutItsFeatures) {
  EXPECT_EQ(OpenDevice(1)->Info().architecture, "gfx90a");
  mock_.architecture = "gfx1201";
  EXPECT_EQ(OpenDevice(1)->Info().architecture, "gfx1201");
}

TEST_F(DeviceTest, RefusesADispatchWhoseExtentWouldWrap) {
  const auto device = OpenDevice(1);
  const auto module = Load(*device, {.name = "main", .group_size = {1024, 1, 1}});
  Launch(*module, {(1 << 22) - 1, 1, 1});
  ExpectError(ARGOT_STATUS_UNSUPPORTED, "4294967296 invocations along x",
              [&] { Launch(*module, {1 << 22, 1, 1}); });
  EXPECT_EQ(mock_.launches.size(), 1U);
}

// Declaring an entry point looks it up, and throws if it isn't there.
TEST_F(DeviceTest, TheRealRuntimeHasEveryEntryPoint) {
  const amdgpu::HipApi real{.library = {"HIP", {"libamdhip64.so.6"}}};
  EXPECT_STREQ(real.error_text.call(kInvalidValue), "invalid argument");
  EXPECT_STREQ(real.error_text.call(kInvalidImage), "device kernel image is invalid");
  EXPECT_STREQ(real.error_text.call(kInvalidHandle), "invalid resource handle");
  EXPECT_STREQ(real.error_text.call(kNotFound), "named symbol not found");
  EXPECT_STREQ(real.error_text.call(kInsufficientDriver),
               "driver version is insufficient for runtime version");
  EXPECT_STREQ(real.error_text.call(kOutOfMemory), "out of memory");
  EXPECT_STREQ(real.error_text.call(kNoDevice), "no ROCm-capable device is detected");
  EXPECT_STREQ(real.error_text.call(kNoBinaryForGpu),
               "no kernel image is available for execution on the device");
  EXPECT_STREQ(real.error_text.call(kLaunchOutOfResources),
               "too many resources requested for launch");
}

}  // namespace
}  // namespace argot::simt::testing
