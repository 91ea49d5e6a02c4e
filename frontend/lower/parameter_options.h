#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace argot::frontend {

// Adds to the binding of each resource of a class (b, s, t or u), as slangc's -fvk-b-shift does.
struct BindingShift {
  char register_class = 'b';
  int shift = 0;
  int space = -1;  // -1 for every space.
};

struct Binding {
  uint32_t set = 0;
  uint32_t binding = 0;
};

// What the source leaves open about its shader parameters.
struct ParameterOptions {
  static constexpr uint32_t kMaxArrayLength = 1 << 20;

  std::vector<BindingShift> shifts = {};
  std::optional<Binding> loose_uniforms = {};
  bool guess_image_formats = true;
  uint32_t array_length = 1024;  // Of an array of resources that states none.
  // By name, as text. A specialization constant that is a group's size takes its value from here.
  std::vector<std::pair<std::string, std::string>> values = {};
};

}  // namespace argot::frontend
