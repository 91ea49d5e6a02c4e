#include "backends/ptx/device.h"

#include <cuda.h>

#include <type_traits>

#include "backends/llvm/simt/testing/device_suite.h"
#include "backends/ptx/cuda_api.h"

namespace argot::simt::testing {

uint32_t CountDevices() { return ptx::CountDevices(); }
std::unique_ptr<backend::Device> OpenDevice(uint32_t index) { return ptx::OpenDevice(index); }

namespace {

using ptx::CudaApi;

// Whether a value that is declared as `Ours` is passed, and written through, as a `Theirs` is.
template <typename Ours, typename Theirs>
constexpr bool Alike() {
  using A = std::remove_pointer_t<Ours>;
  using B = std::remove_pointer_t<Theirs>;
  if constexpr (std::is_pointer_v<Ours> && std::is_scalar_v<A>) {
    return std::is_pointer_v<Theirs> && Alike<std::remove_cv_t<A>, std::remove_cv_t<B>>();
  }
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  return sizeof(Ours) == sizeof(Theirs) &&
         std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
}

template <typename R, typename... Ours, typename S, typename... Theirs>
bool Declares(const EntryPoint<R(Ours...)>& entry, std::type_identity<S(Theirs...)>,
              std::string_view symbol) {
  static_assert(Alike<R, S>() && (Alike<Ours, Theirs>() && ...));
  return entry.name == symbol;
}

#define SYMBOL(function) #function
#define EXPECT_DECLARES(entry, function) \
  EXPECT_TRUE(                           \
      Declares(CudaApi::Get().entry, std::type_identity<decltype(function)>(), SYMBOL(function)))

TEST_F(DeviceTest, DeclarationsMatchTheHeader) {
  EXPECT_DECLARES(init, cuInit);
  EXPECT_DECLARES(version, cuDriverGetVersion);
  EXPECT_DECLARES(error_text, cuGetErrorString);
  EXPECT_DECLARES(device_count, cuDeviceGetCount);
  EXPECT_DECLARES(device, cuDeviceGet);
  EXPECT_DECLARES(device_name, cuDeviceGetName);
  EXPECT_DECLARES(attribute, cuDeviceGetAttribute);
  EXPECT_DECLARES(retain_context, cuDevicePrimaryCtxRetain);
  EXPECT_DECLARES(release_context, cuDevicePrimaryCtxRelease);
  EXPECT_DECLARES(push_context, cuCtxPushCurrent);
  EXPECT_DECLARES(pop_context, cuCtxPopCurrent);
  EXPECT_DECLARES(load_module, cuModuleLoadDataEx);
  EXPECT_DECLARES(common.allocate, cuMemAlloc);
  EXPECT_DECLARES(common.free, cuMemFree);
  EXPECT_DECLARES(common.copy_to_device, cuMemcpyHtoDAsync);
  EXPECT_DECLARES(common.copy_to_host, cuMemcpyDtoHAsync);
  EXPECT_DECLARES(common.synchronize, cuStreamSynchronize);
  EXPECT_DECLARES(common.find_kernel, cuModuleGetFunction);
  EXPECT_DECLARES(common.unload_module, cuModuleUnload);
  EXPECT_DECLARES(common.launch, cuLaunchKernel);
  EXPECT_DECLARES(common.events->create, cuEventCreate);
  EXPECT_DECLARES(common.events->destroy, cuEventDestroy);
  EXPECT_DECLARES(common.events->record, cuEventRecord);
  EXPECT_DECLARES(common.events->wait, cuEventSynchronize);
  EXPECT_TRUE(Declares(CudaApi::Get().common.events->elapsed,
                       std::type_identity<decltype(cuEventElapsedTime)>(), "cuEventElapsedTime"));
  static_assert(
      +kInvalidValue == +CUDA_ERROR_INVALID_VALUE && +kInvalidImage == +CUDA_ERROR_INVALID_IMAGE &&
      +kInvalidCode == +CUDA_ERROR_INVALID_PTX && +kInvalidHandle == +CUDA_ERROR_INVALID_HANDLE &&
      +kNotFound == +CUDA_ERROR_NOT_FOUND);
  static_assert(+kOutOfMemory == +CUDA_ERROR_OUT_OF_MEMORY &&
                +kStubLibrary == +CUDA_ERROR_STUB_LIBRARY && +kNoDevice == +CUDA_ERROR_NO_DEVICE &&
                +kNoBinaryForGpu == +CUDA_ERROR_NO_BINARY_FOR_GPU &&
                +kUnsupportedPtxVersion == +CUDA_ERROR_UNSUPPORTED_PTX_VERSION &&
                +kLaunchOutOfResources == +CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
}

TEST_F(DeviceTest, RefusesAnOldDriverOrGpu) {
  mock_.capability = 61;
  ExpectError(ARGOT_STATUS_UNSUPPORTED, "Mock GPU is sm_61, and the oldest supported is sm_75",
              [] { OpenDevice(1); });
  mock_.driver_version = 11040;
  ExpectError(ARGOT_STATUS_UNAVAILABLE, "it supports CUDA 11.4, and 11.8 is needed", CountDevices);
}

TEST_F(DeviceTest, CompilesForTheNewestArchitectureThatTheGpuRuns) {
  for (const auto& [capability, name] :
       {std::pair(75, "sm_75"), {88, "sm_87"}, {120, "sm_120"}, {140, "sm_121"}}) {
    mock_.capability = capability;
    EXPECT_EQ(OpenDevice(1)->Info().architecture, name);
  }
}

TEST_F(DeviceTest, PassesOnTheAssemblersLog) {
  const auto device = OpenDevice(1);
  mock_.load_result = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  ExpectError(ARGOT_STATUS_UNAVAILABLE, "(error 222): line 5: refused",
              [&] { Load(*device, {.name = "main"}); });
}

}  // namespace
}  // namespace argot::simt::testing
