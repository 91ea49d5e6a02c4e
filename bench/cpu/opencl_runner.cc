// Building needs no OpenCL, so the few calls and constants that this uses are spelled out.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/cpu/pages.h"
#include "bench/cpu/library.h"
#include "bench/cpu/runners.h"
#include "support/files.h"
#include "support/status_macros.h"

namespace argot::bench::cpu {
namespace {

using Handle = void*;

constexpr uint64_t kDeviceTypeCpu = 1 << 1;
constexpr uint64_t kMemUseHostPtr = 1 << 3;
constexpr uint32_t kPlatformVersion = 0x901;
constexpr size_t kZero = 0;

class OpenCl {
 public:
  explicit OpenCl(Library library) : library_(library) {}

  // The arguments must have the types of the function's parameters.
  template <typename... Arguments>
  absl::Status Call(const char* name, Arguments... arguments) const {
    return StatusOf(name, library_.Find<int32_t(Arguments...)>(name)(arguments...));
  }

  // For a function that gives its error through a last parameter.
  template <typename... Arguments>
  absl::StatusOr<Handle> Create(const char* name, Arguments... arguments) const {
    int32_t error = 0;
    Handle made = library_.Find<Handle(Arguments..., int32_t*)>(name)(arguments..., &error);
    ARGOT_RETURN_IF_ERROR(StatusOf(name, error));
    return made;
  }

 private:
  static absl::Status StatusOf(const char* name, int32_t error) {
    return error == 0 ? absl::OkStatus() : absl::UnknownError(absl::StrCat(name, " gave ", error));
  }

  Library library_;
};

absl::StatusOr<Handle> BuildProgram(const OpenCl& cl, Handle context, Handle device) {
  ARGOT_ASSIGN_OR_RETURN(const std::string source, ReadFile("bench/cpu/twins/kernels.cl"));
  const char* text = source.c_str();
  ARGOT_ASSIGN_OR_RETURN(Handle program,
                         cl.Create("clCreateProgramWithSource", context, 1U, &text, nullptr));
  ARGOT_RETURN_IF_ERROR(
      cl.Call("clBuildProgram", program, 1U, &device, "-cl-std=CL3.0 -w", nullptr, nullptr));
  return program;
}

}  // namespace

absl::StatusOr<Runner> WithPocl(const Problem& problem, uint32_t threads, const std::string& prefix,
                                const char* method) {
  setenv("OCL_ICD_VENDORS", (prefix + "/etc/OpenCL/vendors").c_str(), 1);
  setenv("POCL_CACHE_DIR", (prefix + "/var/pocl").c_str(), 1);
  setenv("POCL_CPU_MAX_CU_COUNT", absl::StrCat(threads).c_str(), 1);
  setenv("POCL_WORK_GROUP_METHOD", method, 1);
  ARGOT_ASSIGN_OR_RETURN(const Library library, Library::Open(prefix + "/lib/libOpenCL.so.1"));
  const OpenCl cl(library);

  Handle platform = nullptr;
  Handle device = nullptr;
  std::array<char, 256> version = {};
  ARGOT_RETURN_IF_ERROR(cl.Call("clGetPlatformIDs", 1U, &platform, nullptr));
  ARGOT_RETURN_IF_ERROR(cl.Call("clGetPlatformInfo", platform, kPlatformVersion, version.size() - 1,
                                version.data(), nullptr));
  ARGOT_RETURN_IF_ERROR(cl.Call("clGetDeviceIDs", platform, kDeviceTypeCpu, 1U, &device, nullptr));
  ARGOT_ASSIGN_OR_RETURN(Handle context,
                         cl.Create("clCreateContext", nullptr, 1U, &device, nullptr, nullptr));
  ARGOT_ASSIGN_OR_RETURN(Handle queue,
                         cl.Create("clCreateCommandQueueWithProperties", context, device, nullptr));
  ARGOT_ASSIGN_OR_RETURN(Handle program, BuildProgram(cl, context, device));

  std::vector<Handle> buffers;
  std::vector<std::shared_ptr<std::byte>> pages;
  for (const Problem::Buffer& buffer : problem.buffers) {
    const std::span contents(buffer.contents);
    std::byte* memory = pages.emplace_back(argot::cpu::AllocatePages(contents.size_bytes())).get();
    std::ranges::copy(std::as_bytes(contents), memory);
    ARGOT_ASSIGN_OR_RETURN(
        buffers.emplace_back(),
        cl.Create("clCreateBuffer", context, kMemUseHostPtr, contents.size_bytes(), memory));
  }
  std::vector<Handle> kernels;
  for (const Step& step : problem.steps) {
    ARGOT_ASSIGN_OR_RETURN(Handle kernel, cl.Create("clCreateKernel", program, step.name.c_str()));
    uint32_t index = 0;
    for (Handle& buffer : buffers) {
      ARGOT_RETURN_IF_ERROR(cl.Call("clSetKernelArg", kernel, index++, sizeof(Handle), &buffer));
    }
    ARGOT_RETURN_IF_ERROR(cl.Call("clSetKernelArg", kernel, index, sizeof(problem.n), &problem.n));
    kernels.push_back(kernel);
  }

  const auto run = [=, &problem, pages = std::move(pages)]() -> absl::Status {
    for (size_t i = 0; i < kernels.size(); ++i) {
      std::array<size_t, 3> global = {}, local = {};
      for (size_t axis = 0; axis < 3; ++axis) {
        local[axis] = problem.steps[i].group_size[axis];
        global[axis] = local[axis] * problem.steps[i].groups[axis];
      }
      ARGOT_RETURN_IF_ERROR(cl.Call("clEnqueueNDRangeKernel", queue, kernels[i], 3U, nullptr,
                                    global.data(), local.data(), 0U, nullptr, nullptr));
    }
    return cl.Call("clFinish", queue);
  };
  const auto result = [=, &problem]() -> absl::StatusOr<Words> {
    Words words(problem.buffers.back().contents.size());
    ARGOT_RETURN_IF_ERROR(cl.Call("clEnqueueReadBuffer", queue, buffers.back(), 1U, kZero,
                                  std::span(words).size_bytes(), words.data(), 0U, nullptr,
                                  nullptr));
    return words;
  };
  return Runner{run, result, version.data()};
}

}  // namespace argot::bench::cpu
