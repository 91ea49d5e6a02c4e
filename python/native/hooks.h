#pragma once

#include <nanobind/nanobind.h>

namespace argot::python {

namespace nb = nanobind;

// The Python code that this module calls. argot/_native.pyi says what each one does.
struct Hooks {
  nb::object classify;
  nb::object export_dlpack;
  nb::object make_error;
  nb::object print;
  nb::object pack_half;

  // PyTorch's, set when its first tensor is classified.
  nb::object to_dlpack;
  nb::object is_grad_enabled;
  nb::object increment_version;
  nb::object forward_ad;
};

// Never destroyed, since the interpreter is gone by then.
inline Hooks& hooks() {
  static auto* const all = new Hooks;
  return *all;
}

}  // namespace argot::python
