// A libamdhip64.so.7 for tests, with the signatures of HIP 6.3's hip_runtime_api.h.

#include <bit>
#include <cstdio>

#include "backends/llvm/simt/testing/mock_gpu.h"

namespace {

argot::simt::testing::MockGpu gpu;

}  // namespace

argot::simt::testing::MockGpu* argot_mock_gpu() { return &gpu; }

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

const char* hipGetErrorString(int error) {
  return error == 700 ? "an illegal memory access" : "unknown error";
}
int hipGetDeviceCount(int* count) {
  *count = gpu.device_count;
  return gpu.start_result;
}
int hipGetDevicePropertiesR0600(char* properties, int /*device*/) {
  std::memset(properties, 0xff, 1472);
  std::snprintf(properties, 256, "Mock GPU");
  std::snprintf(properties + 1160, 256, "%s", gpu.architecture.c_str());
  return 0;
}
int hipGetDevice(int* device) {
  *device = gpu.current;
  return 0;
}
int hipSetDevice(int device) {
  gpu.current = device;
  return 0;
}
int hipMalloc(void** address, size_t size) {
  uint64_t allocated = 0;
  const int result = gpu.Allocate(allocated, size);
  *address = std::bit_cast<void*>(allocated);
  return result;
}
int hipFree(void* address) { return gpu.Free(std::bit_cast<uint64_t>(address)); }
int hipMemcpyHtoDAsync(void* to, void* from, size_t size, void* /*stream*/) {
  return gpu.Copy(to, from, size);
}
int hipMemcpyDtoHAsync(void* to, void* from, size_t size, void* /*stream*/) {
  return gpu.Copy(to, from, size);
}
int hipStreamSynchronize(void* /*stream*/) { return gpu.Guard(); }
int hipModuleLoadData(void** /*module*/, const void* image) { return gpu.Load(image); }
int hipModuleUnload(void* /*module*/) {
  --gpu.modules;
  return 0;
}
int hipModuleGetFunction(void** kernel, void* /*module*/, const char* name) {
  return gpu.FindKernel(*kernel, name);
}
int hipEventCreateWithFlags(void** event, unsigned flags) {
  return flags != 0 ? 1 : gpu.CreateEvent(*event);
}
int hipEventDestroy(void* event) { return gpu.DestroyEvent(event); }
int hipEventRecord(void* event, void* /*stream*/) { return gpu.RecordEvent(event); }
int hipEventSynchronize(void* /*event*/) { return gpu.Guard(); }
int hipEventElapsedTime(float* milliseconds, void* start, void* stop) {
  return gpu.Elapsed(*milliseconds, start, stop);
}
int hipModuleLaunchKernel(void* kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z,
                          unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes,
                          void* stream, void** parameters, void** extra) {
  if (shared_bytes != 0 || parameters != nullptr) return 1;
  const auto key = [](uintptr_t number) { return std::bit_cast<void*>(number); };
  return gpu.Record(kernel,
                    {"",
                     {groups_x, groups_y, groups_z},
                     {size_x, size_y, size_z},
                     std::bit_cast<uintptr_t>(stream),
                     {}},
                    extra, {key(1), key(2), key(3)});
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
