#include "backends/spirv/vulkan/binary_summary.h"

#include <cstring>
#include <map>

#include "argot/backend.hpp"
#include "spirv/unified1/spirv.hpp"

namespace argot::spirv::vulkan {
namespace {

constexpr size_t kHeaderWords = 5;

void Expect(bool condition) {
  if (!condition) throw backend::Error(ARGOT_STATUS_INVALID, "the artifact is not SPIR-V");
}

}  // namespace

BinarySummary::BinarySummary(std::span<const std::byte> bytes)
    : words(reinterpret_cast<const uint32_t*>(bytes.data()), bytes.size() / 4) {
  Expect(bytes.size() % 4 == 0 && words.size() >= kHeaderWords && words[0] == spv::MagicNumber);
  spirv_minor = words[1] >> 8 & 0xff;
  std::map<uint32_t, std::pair<uint32_t, uint32_t>> places;
  std::set<uint32_t> depth_types;  // Images, and arrays of and pointers to those.
  for (std::span<const uint32_t> rest = words.subspan(kHeaderWords); !rest.empty();) {
    const uint32_t count = rest[0] >> spv::WordCountShift;
    const uint32_t op = rest[0] & spv::OpCodeMask;
    Expect(count != 0 && count <= rest.size());
    if (op == spv::OpCapability && count == 2) {
      capabilities.push_back(rest[1]);
      has_byte_buffers |= rest[1] == spv::CapabilityStorageBuffer8BitAccess;
    } else if (op == spv::OpEntryPoint && count > 3) {
      const auto* name = reinterpret_cast<const char*>(&rest[3]);
      entry_points.emplace_back(name, strnlen(name, size_t{count - 3} * 4));
    } else if (op == spv::OpVariable && count > 3) {
      has_push_constants |= rest[3] == spv::StorageClassPushConstant;
      if (depth_types.contains(rest[1])) depth_bindings.insert(places[rest[2]]);
    } else if (op == spv::OpDecorate && count == 4) {
      if (rest[2] == spv::DecorationDescriptorSet) places[rest[1]].first = rest[3];
      if (rest[2] == spv::DecorationBinding) places[rest[1]].second = rest[3];
    } else if (op == spv::OpTypeImage && count > 4) {
      if (rest[4] == 1) depth_types.insert(rest[1]);
    } else if ((op == spv::OpTypeArray || op == spv::OpTypePointer) && count == 4) {
      if (depth_types.contains(rest[op == spv::OpTypeArray ? 2 : 3])) depth_types.insert(rest[1]);
    }
    rest = rest.subspan(count);
  }
}

}  // namespace argot::spirv::vulkan
