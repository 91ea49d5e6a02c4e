#include "backends/spirv/vulkan/binary_summary.h"

#include <cstring>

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
    }
    rest = rest.subspan(count);
  }
}

}  // namespace argot::spirv::vulkan
