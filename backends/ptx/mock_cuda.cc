// A libcuda.so.1 for tests. It is built against cuda.h, which checks each signature and gives each
// function its versioned symbol.

#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <bit>
#include <cstdio>

#include "backends/llvm/simt/testing/mock_gpu.h"

namespace {

argot::simt::testing::MockGpu gpu;

CUresult Result(int code) { return static_cast<CUresult>(code); }

}  // namespace

argot::simt::testing::MockGpu* argot_mock_gpu() { return &gpu; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuInit(unsigned flags) {
  return flags != 0 ? CUDA_ERROR_INVALID_VALUE : Result(gpu.start_result);
}
CUresult cuDriverGetVersion(int* version) {
  *version = gpu.driver_version;
  return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access" : nullptr;
  return *text != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuDeviceGetCount(int* count) {
  *count = gpu.device_count;
  return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int index) {
  *device = index;
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char* name, int size, CUdevice /*device*/) {
  std::snprintf(name, size, "Mock GPU");
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) *value = gpu.capability / 10;
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR) *value = gpu.capability % 10;
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  *context = std::bit_cast<CUcontext>(static_cast<intptr_t>(device));
  ++gpu.contexts;
  return CUDA_SUCCESS;
}
CUresult cuDevicePrimaryCtxRelease(CUdevice /*device*/) {
  --gpu.contexts;
  return CUDA_SUCCESS;
}
CUresult cuCtxPushCurrent(CUcontext context) {
  gpu.current = gpu.current * 10 + static_cast<int>(std::bit_cast<intptr_t>(context));
  return CUDA_SUCCESS;
}
CUresult cuCtxPopCurrent(CUcontext* /*context*/) {
  gpu.current /= 10;
  return CUDA_SUCCESS;
}
CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  uint64_t allocated = 0;
  const int result = gpu.Allocate(allocated, size);
  *address = allocated;
  return Result(result);
}
CUresult cuMemFree(CUdeviceptr address) { return Result(gpu.Free(address)); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream /*stream*/) {
  return Result(gpu.Copy(std::bit_cast<void*>(to), from, size));
}
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream /*stream*/) {
  return Result(gpu.Copy(to, std::bit_cast<void*>(from), size));
}
CUresult cuStreamSynchronize(CUstream /*stream*/) { return Result(gpu.Guard()); }
CUresult cuModuleLoadDataEx(CUmodule* /*module*/, const void* image, unsigned count,
                            CUjit_option* options, void** values) {
  if (gpu.load_result != 0 && count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
      options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES) {
    std::snprintf(static_cast<char*>(values[0]), std::bit_cast<size_t>(values[1]),
                  "line 5: refused\n");
  }
  return Result(gpu.Load(image));
}
CUresult cuModuleUnload(CUmodule /*module*/) {
  --gpu.modules;
  return CUDA_SUCCESS;
}
CUresult cuModuleGetFunction(CUfunction* kernel, CUmodule /*module*/, const char* name) {
  void* handle = nullptr;
  const int result = gpu.FindKernel(handle, name);
  *kernel = static_cast<CUfunction>(handle);
  return Result(result);
}
CUresult cuEventCreate(CUevent* event, unsigned flags) {
  if (flags != CU_EVENT_DEFAULT) return CUDA_ERROR_INVALID_VALUE;
  void* handle = nullptr;
  const int result = gpu.CreateEvent(handle);
  *event = static_cast<CUevent>(handle);
  return Result(result);
}
CUresult cuEventDestroy(CUevent event) { return Result(gpu.DestroyEvent(event)); }
CUresult cuEventRecord(CUevent event, CUstream /*stream*/) {
  return Result(gpu.RecordEvent(event));
}
CUresult cuEventSynchronize(CUevent /*event*/) { return Result(gpu.Guard()); }
#undef cuEventElapsedTime  // Every driver has the first version.
extern "C" [[gnu::visibility("default")]] decltype(cuEventElapsedTime_v2)
    cuEventElapsedTime;  // NOLINT(readability-identifier-naming)
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return Result(gpu.Elapsed(*milliseconds, start, stop));
}
CUresult cuLaunchKernel(CUfunction kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                        unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  if (shared_bytes != 0 || (parameters != nullptr && extra != nullptr))
    return CUDA_ERROR_INVALID_VALUE;
  return Result(gpu.Record(
      kernel,
      {"",
       {groups_x, groups_y, groups_z},
       {size_x, size_y, size_z},
       std::bit_cast<uintptr_t>(stream),
       {}},
      extra, {CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE, CU_LAUNCH_PARAM_END}));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
