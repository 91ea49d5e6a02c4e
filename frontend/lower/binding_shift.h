#pragma once

namespace argot::frontend {

// Adds to the binding of each `register` of a class (b, s, t or u), as slangc's -fvk-b-shift does.
struct BindingShift {
  char register_class = 'b';
  int shift = 0;
  int space = -1;  // -1 for every space.
};

}  // namespace argot::frontend
