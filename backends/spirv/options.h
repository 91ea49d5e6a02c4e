#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "argot/backend.hpp"
#include "backends/spirv/features.h"
#include "ir/types.h"

namespace argot::spirv {

inline constexpr char kBinaryFormat[] = "spirv";
inline constexpr char kTextFormat[] = "spirv-asm";

// The settings through which a device describes itself to the compiler.
inline constexpr char kFeaturesSetting[] = "features";
inline constexpr char kPushLimitSetting[] = "max-push-constant-bytes";
inline constexpr char kGroupLimitSetting[] = "max-group-memory-bytes";
inline constexpr char kOwnDeviceSetting[] = "own-device";
inline constexpr char kStagingSetting[] = "stage-transfers";

struct Options {
  // Throws if the architecture or a setting is wrong.
  static Options Parse(const backend::TargetOptions& options);

  // Argot's own device binds as many as an array's type says, and all buffers as storage.
  bool IsUnbounded(const ir::Type& array) const { return array.unbounded && !for_own_device; }
  bool IsUniformBuffer(const ir::Type& handle) const {
    return handle.buffer_kind == ir::BufferKind::kConstant && !for_own_device;
  }

  std::string architecture() const { return ArchitectureName(vulkan_minor); }
  static std::string ArchitectureName(uint32_t minor) { return "vulkan1." + std::to_string(minor); }
  // The newest SPIR-V 1.x that Vulkan 1.`minor` takes.
  static uint32_t SpirvMinor(uint32_t minor) { return minor == 1 ? 3 : minor == 2 ? 5 : 6; }

  uint32_t vulkan_minor = 2;
  uint32_t spirv_minor = SpirvMinor(2);
  FeatureSet features = FeatureSet::OfArchitecture(2);
  backend::FpMode fp_mode = backend::FpMode::kDefault;
  bool checked = true;
  bool debug_lines = false;
  bool text = false;
  bool validate = false;
  bool optimize = false;
  bool keep_entry_name = false;
  bool for_own_device = false;
  uint64_t max_push_constant_bytes = 0;  // Zero is no limit.
  uint64_t max_group_memory_bytes = 0;
};

std::vector<backend::Option> DescribeOptions();
bool ParseBool(const backend::Setting& setting);

}  // namespace argot::spirv
