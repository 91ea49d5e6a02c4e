#include "backends/spirv/options.h"

#include <algorithm>
#include <charconv>

namespace argot::spirv {
namespace {

[[noreturn]] void RefuseValue(const backend::Setting& setting, const std::string& expected) {
  throw backend::Error(ARGOT_STATUS_INVALID, "the option '" + setting.name + "' takes " + expected +
                                                 ", not '" + setting.value + "'");
}

uint64_t ParseCount(const backend::Setting& setting) {
  uint64_t count = 0;
  const char* end = setting.value.data() + setting.value.size();
  const auto [rest, error] = std::from_chars(setting.value.data(), end, count);
  if (error != std::errc() || rest != end) RefuseValue(setting, "a number of bytes");
  return count;
}

uint32_t ParseArchitecture(const std::string& name) {
  if (name.empty()) return Options().vulkan_minor;
  for (uint32_t minor = 1; minor <= 4; ++minor) {
    if (name == Options::ArchitectureName(minor)) return minor;
  }
  throw backend::Error(
      ARGOT_STATUS_INVALID,
      "unknown architecture '" + name +
          "'; the architectures are vulkan1.1, vulkan1.2, vulkan1.3 and vulkan1.4");
}

// The x of a profile that names SPIR-V 1.x, or else 0. Other profiles, such as cs_6_6, say nothing
// to Vulkan.
uint32_t ProfileVersion(const backend::TargetOptions& options) {
  const auto profile = std::ranges::find(options.settings, "profile", &backend::Setting::name);
  if (profile == options.settings.end()) return 0;
  for (uint32_t minor = 0; minor <= 6; ++minor) {
    if (profile->value.find("spirv_1_" + std::to_string(minor)) == std::string::npos) continue;
    return std::max(minor, Options::SpirvMinor(1));
  }
  return 0;
}

}  // namespace

bool ParseBool(const backend::Setting& setting) {
  if (setting.value != "true" && setting.value != "false") RefuseValue(setting, "true or false");
  return setting.value == "true";
}

std::vector<backend::Option> DescribeOptions() {
  return {
      {kFeaturesSetting, "Vulkan features to add or take away: shaderFloat16,-shaderInt64"},
      {"profile", "the version of SPIR-V to write: spirv_1_3 to spirv_1_6"},
      {"validate", "true: check the output with SPIRV-Tools' validator"},
      {"spirv-opt", "true: run SPIRV-Tools' optimizer on the output"},
      {"keep-entry-name", "true: don't rename a lone entry point to 'main'"},
      {kOwnDeviceSetting,
       "private: no image formats or specialization constants, as Argot launches it"},
      {kPushLimitSetting, "private: if push constants take more, they become uniform buffers"},
      {kGroupLimitSetting, "private: refuse a kernel with more groupshared memory"},
      {kStagingSetting,
       "private: a device copies through a staging buffer, as a discrete GPU does"},
  };
}

Options Options::Parse(const backend::TargetOptions& options) {
  Options result;
  result.vulkan_minor = ParseArchitecture(options.architecture);
  const uint32_t profile = ProfileVersion(options);
  if (options.architecture.empty() && profile == SpirvMinor(3)) result.vulkan_minor = 3;
  result.spirv_minor = profile == 0 ? SpirvMinor(result.vulkan_minor) : profile;
  if (result.spirv_minor > SpirvMinor(result.vulkan_minor)) {
    throw backend::Error(ARGOT_STATUS_INVALID, result.architecture() + " does not take SPIR-V 1." +
                                                   std::to_string(profile));
  }
  result.features = FeatureSet::OfArchitecture(result.vulkan_minor);
  result.fp_mode = options.fp_mode;
  result.checked = !options.unchecked;
  result.debug_lines = options.debug_lines;
  result.text = options.format == kTextFormat;
  for (const backend::Setting& setting : options.settings) {
    if (setting.name == kFeaturesSetting) {
      result.features.Apply(setting.value);
    } else if (setting.name == "validate") {
      result.validate = ParseBool(setting);
    } else if (setting.name == "spirv-opt") {
      result.optimize = ParseBool(setting);
    } else if (setting.name == "keep-entry-name") {
      result.keep_entry_name = ParseBool(setting);
    } else if (setting.name == kOwnDeviceSetting) {
      result.for_own_device = ParseBool(setting);
    } else if (setting.name == kPushLimitSetting) {
      result.max_push_constant_bytes = ParseCount(setting);
    } else if (setting.name == kGroupLimitSetting) {
      result.max_group_memory_bytes = ParseCount(setting);
    } else if (setting.name != kStagingSetting && setting.name != "profile") {
      throw backend::Error(ARGOT_STATUS_INVALID, "unknown option '" + setting.name + "'");
    }
  }
  return result;
}

}  // namespace argot::spirv
