#pragma once

#include <dlfcn.h>

#include <string>

#include "absl/status/statusor.h"

namespace argot::bench::cpu {

// A shared library, which stays loaded.
class Library {
 public:
  static absl::StatusOr<Library> Open(const std::string& path) {
    void* handle = dlopen(path.c_str(), RTLD_NOW);
    if (handle == nullptr) return absl::UnavailableError(dlerror());
    return Library(handle);
  }

  // Null if there is none.
  template <typename Function>
  Function* Find(const std::string& name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name.c_str()));
  }

 private:
  explicit Library(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace argot::bench::cpu
