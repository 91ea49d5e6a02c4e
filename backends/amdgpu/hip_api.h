#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>

#include "backends/llvm/simt/driver.h"

namespace argot::amdgpu {

// hipDeviceProp_tR0600, whose layout that suffix fixes.
struct alignas(8) HipProperties {
  std::array<char, 256> name;
  std::array<std::byte, 904> before;
  std::array<char, 256> architecture;  // Such as "gfx90a:sramecc+:xnack-".
  std::array<std::byte, 56> after;
};
static_assert(offsetof(HipProperties, architecture) == 1160 && sizeof(HipProperties) == 1472);

// The part of HIP, from ROCm 6 on, that the plugin calls.
struct HipApi {
  static constexpr std::array kFiles = {"libamdhip64.so.7", "libamdhip64.so.6"};

  // Loads the runtime on first use.
  static const HipApi& Get();
  static std::string Describe(int result);

  template <typename Signature>
  using Entry = simt::EntryPoint<Signature>;

  simt::DriverLibrary library{"the HIP runtime of ROCm 6 or 7", {kFiles[0], kFiles[1]}};
  Entry<const char*(int result)> error_text{library, "hipGetErrorString"};
  Entry<int(int* count)> device_count{library, "hipGetDeviceCount"};
  Entry<int(HipProperties* properties, int device)> properties{library,
                                                               "hipGetDevicePropertiesR0600"};
  Entry<int(int* device)> get_device{library, "hipGetDevice"};
  Entry<int(int device)> set_device{library, "hipSetDevice"};
  Entry<int(void** module, const void* image)> load_module{library, "hipModuleLoadData"};
  simt::CommonCalls common{
      .allocate = {library, "hipMalloc"},
      .free = {library, "hipFree"},
      .copy_to_device = {library, "hipMemcpyHtoDAsync"},
      .copy_to_host = {library, "hipMemcpyDtoHAsync"},
      .synchronize = {library, "hipStreamSynchronize"},
      .find_kernel = {library, "hipModuleGetFunction"},
      .unload_module = {library, "hipModuleUnload"},
      .launch = {library, "hipModuleLaunchKernel"},
      .events = simt::EventCalls{.create = {library, "hipEventCreateWithFlags"},
                                 .destroy = {library, "hipEventDestroy"},
                                 .record = {library, "hipEventRecord"},
                                 .wait = {library, "hipEventSynchronize"},
                                 .elapsed = {library, "hipEventElapsedTime"}},
      .end_key = 3,
      .max_extent = std::numeric_limits<uint32_t>::max(),
      .describe = Describe,
  };
};

}  // namespace argot::amdgpu
