#pragma once

#include <dlfcn.h>

#include <string>

#include "argot/backend.hpp"

namespace argot::spirv {

// A library that is opened at run time and stays loaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(const char* file) : handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) Fail(file);
  }

  template <typename Function>
  Function* Find(const char* name) const {
    void* symbol = dlsym(handle_, name);
    if (symbol == nullptr) Fail(name);
    return reinterpret_cast<Function*>(symbol);
  }

 private:
  [[noreturn]] static void Fail(const std::string& what) {
    throw backend::Error(ARGOT_STATUS_UNAVAILABLE, "cannot load " + what + ": " + dlerror());
  }

  void* handle_;
};

}  // namespace argot::spirv
