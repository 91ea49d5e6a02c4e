// The part of OpenCL's API that the device uses. The library is opened on first use, so the plugin
// builds, loads and compiles on a machine that has no OpenCL.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include "argot/backend.hpp"

namespace opencl::cl {

using argot::backend::Error;
using Handle = void*;

inline constexpr int32_t kAllocationFailure = -4, kOutOfHostMemory = -6;
inline constexpr uint64_t kAllDevices = 0xFFFFFFFF, kReadWrite = 1, kProfiling = 2;
inline constexpr uint64_t kCorrectlyRoundedDivideSqrt = 1 << 7;

// What can be asked or set.
enum Property : uint32_t {
  kMaxWorkGroupSize = 0x1004,
  kMaxWorkItemSizes = 0x1005,
  kMaxAllocation = 0x1010,
  kSingleConfig = 0x101B,
  kLocalMemory = 0x1023,
  kDeviceName = 0x102B,
  kSvmCapabilities = 0x1053,
  kQueueProperties = 0x1093,
  kBuildLog = 0x1183,
  kKernelLocalMemory = 0x11B2,
  kKernelSvmPointers = 0x11B6,
  kCommandEnd = 0x1283,
};

inline void* Symbol(const char* name) {
  static void* const library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw Error(ARGOT_STATUS_UNAVAILABLE, "cannot load libOpenCL.so.1");
  if (void* symbol = dlsym(library, name)) return symbol;
  throw Error(ARGOT_STATUS_UNAVAILABLE, std::string("libOpenCL.so.1 has no ") + name);
}

inline void Check(const char* name, int32_t code) {
  if (code == 0) return;
  const bool is_memory = code == kAllocationFailure || code == kOutOfHostMemory;
  throw Error(is_memory ? ARGOT_STATUS_OUT_OF_MEMORY : ARGOT_STATUS_DEVICE_FAULT,
              std::string(name) + " failed with error " + std::to_string(code));
}

// A function of the library.
template <typename Result, typename... Parameters>
class Function {
 public:
  explicit Function(const char* name)
      : name_(name), function_(reinterpret_cast<Result (*)(Parameters...)>(Symbol(name))) {}

  Result Try(Parameters... arguments) const { return function_(arguments...); }
  // For one that returns its error.
  void operator()(Parameters... arguments) const { Check(name_, function_(arguments...)); }
  // For one that returns a handle, and gives its error through a last parameter.
  template <typename... Arguments>
  Handle Create(Arguments... arguments) const {
    int32_t code = 0;
    Handle made = function_(arguments..., &code);
    Check(name_, code);
    return made;
  }

 private:
  const char* name_;
  Result (*function_)(Parameters...);
};

template <typename... Parameters>
using Call = Function<int32_t, Parameters...>;
template <typename... Parameters>
using Maker = Function<Handle, Parameters..., int32_t*>;
template <typename... Handles>
using Query = Call<Handles..., uint32_t, size_t, void*, size_t*>;
// The last three are the events to wait for, and the event to make.
template <typename... Parameters>
using Command = Call<Handle, Parameters..., uint32_t, const Handle*, Handle*>;

struct Api {
  Call<uint32_t, Handle*, uint32_t*> get_platforms{"clGetPlatformIDs"};
  Call<Handle, uint64_t, uint32_t, Handle*, uint32_t*> get_devices{"clGetDeviceIDs"};
  Query<Handle> device_info{"clGetDeviceInfo"};
  Maker<const intptr_t*, uint32_t, const Handle*, void*, void*> context{"clCreateContext"};
  Maker<Handle, Handle, const uint64_t*> queue{"clCreateCommandQueueWithProperties"};
  Function<void*, Handle, uint64_t, size_t, uint32_t> allocate{"clSVMAlloc"};
  Function<void, Handle, void*> free{"clSVMFree"};
  Command<uint32_t, void*, const void*, size_t> copy{"clEnqueueSVMMemcpy"};
  Maker<Handle, uint32_t, const char**, const size_t*> program{"clCreateProgramWithSource"};
  Call<Handle, uint32_t, const Handle*, const char*, void*, void*> build{"clBuildProgram"};
  Query<Handle, Handle> build_info{"clGetProgramBuildInfo"};
  Maker<Handle, const char*> kernel{"clCreateKernel"};
  Query<Handle, Handle> kernel_info{"clGetKernelWorkGroupInfo"};
  Call<Handle, uint32_t, const void*> set_argument{"clSetKernelArgSVMPointer"};
  Call<Handle, uint32_t, size_t, const void*> set_info{"clSetKernelExecInfo"};
  Command<Handle, uint32_t, const size_t*, const size_t*, const size_t*> launch{
      "clEnqueueNDRangeKernel"};
  Command<> mark{"clEnqueueMarkerWithWaitList"};
  Query<Handle> profiling_info{"clGetEventProfilingInfo"};
  Call<Handle> finish{"clFinish"};
  Call<Handle> release_context{"clReleaseContext"};
  Call<Handle> release_queue{"clReleaseCommandQueue"};
  Call<Handle> release_program{"clReleaseProgram"};
  Call<Handle> release_kernel{"clReleaseKernel"};
  Call<Handle> release_event{"clReleaseEvent"};
};

// Throws Error if there is no library, or it is too old.
inline const Api& api() {
  static const Api instance;
  return instance;
}

}  // namespace opencl::cl
