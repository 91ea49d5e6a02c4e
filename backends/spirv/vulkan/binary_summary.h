#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace argot::spirv::vulkan {

// What a device needs to know of a SPIR-V module before it hands it to the driver.
struct BinarySummary {
  // Throws if `bytes` is not SPIR-V.
  explicit BinarySummary(std::span<const std::byte> bytes);

  std::span<const uint32_t> words;
  uint32_t spirv_minor = 0;
  std::vector<uint32_t> capabilities;
  std::vector<std::string> entry_points;
  std::set<std::pair<uint32_t, uint32_t>>
      depth_bindings;  // The set and binding of each depth image.
  bool has_push_constants = false;
  bool has_byte_buffers = false;
};

}  // namespace argot::spirv::vulkan
