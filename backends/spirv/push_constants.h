#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <string>

namespace argot::spirv {

// When a module's push constants don't fit a device, they all become uniform buffers in set 0,
// after its other bindings and in order of name. The compiler and the device each work that out
// with this class, from the parameters that the module's entry points use.
class SpilledPushConstants {
 public:
  void AddBinding(uint32_t set, uint32_t binding) {
    if (set == 0) first_ = std::max(first_, binding + 1);
  }
  void AddBlock(const std::string& name) { names_.insert(name); }

  uint32_t BindingOf(const std::string& name) const {
    return first_ + std::distance(names_.begin(), names_.find(name));
  }

 private:
  uint32_t first_ = 0;
  std::set<std::string> names_;
};

}  // namespace argot::spirv
