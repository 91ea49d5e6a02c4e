#include "backends/llvm/simt/driver.h"

#include <dlfcn.h>

#include "absl/strings/str_cat.h"

namespace argot::simt {
namespace {

ArgotStatus StatusOf(int result) {
  switch (result) {
    case kInvalidValue:
    case kInvalidImage:
    case kInvalidCode:
    case kInvalidHandle:
    case kNotFound:
      return ARGOT_STATUS_INVALID;
    case kOutOfMemory:
      return ARGOT_STATUS_OUT_OF_MEMORY;
    case kStubLibrary:
    case kInsufficientDriver:
    case kNoDevice:
    case kUnsupportedPtxVersion:
      return ARGOT_STATUS_UNAVAILABLE;
    case kNoBinaryForGpu:
    case kLaunchOutOfResources:
      return ARGOT_STATUS_UNSUPPORTED;
    default:
      return ARGOT_STATUS_DEVICE_FAULT;
  }
}

}  // namespace

DriverLibrary::DriverLibrary(std::string_view title, std::initializer_list<const char*> files)
    : title_(title) {
  std::string reason;
  for (const char* file : files) {
    handle_ = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    reason = dlerror();  // NOLINT(concurrency-mt-unsafe): each thread has its own.
  }
  throw backend::Error(ARGOT_STATUS_UNAVAILABLE, absl::StrCat("cannot load ", title, ": ", reason));
}

void* DriverLibrary::Find(const char* symbol) const {
  if (void* address = dlsym(handle_, symbol)) return address;
  throw backend::Error(ARGOT_STATUS_UNAVAILABLE,
                       absl::StrCat(title_, " is too old: it lacks ", symbol));
}

void Check(const CommonCalls& calls, std::string_view name, int result, std::string_view detail) {
  if (result == kSuccess) return;
  throw backend::Error(StatusOf(result),
                       absl::StrCat(name, " failed: ", calls.describe(result), " (error ", result,
                                    ")", detail.empty() ? "" : ": ", detail));
}

}  // namespace argot::simt
