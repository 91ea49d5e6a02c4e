#pragma once

namespace argot::frontend {

// Moves the Vulkan bindings that `register(...)` gives to one class of registers.
struct BindingShift {
  char register_class;  // b, s, t or u.
  int shift;
  int space;  // -1 for all.
};

}  // namespace argot::frontend
