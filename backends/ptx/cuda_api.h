#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "backends/llvm/simt/driver.h"

namespace argot::ptx {

// The part of the CUDA driver API that the plugin calls. A test holds it to cuda.h.
struct CudaApi {
  static constexpr int kCapabilityMajor = 75;
  static constexpr int kCapabilityMinor = 76;
  static constexpr int kErrorLog = 5;
  static constexpr int kErrorLogSize = 6;

  // Loads the driver on first use.
  static const CudaApi& Get();
  static std::string Describe(int result);

  template <typename Signature>
  using Entry = simt::EntryPoint<Signature>;

  simt::DriverLibrary library{"the NVIDIA driver", {"libcuda.so.1"}};
  Entry<int(unsigned flags)> init{library, "cuInit"};
  Entry<int(int* version)> version{library, "cuDriverGetVersion"};
  Entry<int(int result, const char** text)> error_text{library, "cuGetErrorString"};
  Entry<int(int* count)> device_count{library, "cuDeviceGetCount"};
  Entry<int(int* device, int index)> device{library, "cuDeviceGet"};
  Entry<int(char* name, int size, int device)> device_name{library, "cuDeviceGetName"};
  Entry<int(int* value, int attribute, int device)> attribute{library, "cuDeviceGetAttribute"};
  Entry<int(void** context, int device)> retain_context{library, "cuDevicePrimaryCtxRetain"};
  Entry<int(int device)> release_context{library, "cuDevicePrimaryCtxRelease_v2"};
  Entry<int(void* context)> push_context{library, "cuCtxPushCurrent_v2"};
  Entry<int(void** context)> pop_context{library, "cuCtxPopCurrent_v2"};
  Entry<int(void** module, const void* image, unsigned count, int* options, void** values)>
      load_module{library, "cuModuleLoadDataEx"};
  simt::CommonCalls common{
      .allocate = {library, "cuMemAlloc_v2"},
      .free = {library, "cuMemFree_v2"},
      .copy_to_device = {library, "cuMemcpyHtoDAsync_v2"},
      .copy_to_host = {library, "cuMemcpyDtoHAsync_v2"},
      .synchronize = {library, "cuStreamSynchronize"},
      .find_kernel = {library, "cuModuleGetFunction"},
      .unload_module = {library, "cuModuleUnload"},
      .launch = {library, "cuLaunchKernel"},
      // The second version of cuEventElapsedTime came only with CUDA 12.8.
      .events = simt::EventCalls{.create = {library, "cuEventCreate"},
                                 .destroy = {library, "cuEventDestroy_v2"},
                                 .record = {library, "cuEventRecord"},
                                 .wait = {library, "cuEventSynchronize"},
                                 .elapsed = {library, "cuEventElapsedTime"}},
      .end_key = 0,
      .max_extent = std::numeric_limits<uint64_t>::max(),
      .describe = Describe,
  };
};

}  // namespace argot::ptx
