#include "backends/spirv/vulkan/device_features.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace argot::spirv::vulkan {

DeviceFeatures::DeviceFeatures(const Instance& instance, VkPhysicalDevice device) {
  Structs offered;
  QueryProperties(instance, device, offered);
  LinkChains(instance, device, offered);
  instance.vkGetPhysicalDeviceFeatures2(device, &offered.head);

#define ARGOT_FEATURE(name, where, field, ...) \
  enabled_.where.field = offered.where.field;  \
  set_.Set(Feature::k##name, offered.where.field != 0);
#include "backends/spirv/features.def"
#undef ARGOT_FEATURE
  enabled_.v13.subgroupSizeControl = offered.v13.subgroupSizeControl;
  enabled_.v13.computeFullSubgroups = offered.v13.computeFullSubgroups;
  enabled_.robustness.nullDescriptor = offered.robustness.nullDescriptor;

  // Where widths are tied together, asking for one mode that is there could break the rule.
  constexpr auto kAll = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  for (const ir::TypeKind kind : {ir::TypeKind::kF16, ir::TypeKind::kF32, ir::TypeKind::kF64}) {
    if (offered.floats.denormBehaviorIndependence != kAll) {
      set_.Set(ForWidth(Feature::kKeepDenormals16, kind), false);
    }
    if (offered.floats.roundingModeIndependence != kAll) {
      set_.Set(ForWidth(Feature::kRoundToEven16, kind), false);
    }
  }
}

void DeviceFeatures::QueryProperties(const Instance& instance, VkPhysicalDevice device,
                                     Structs& offered) {
  instance.vkGetPhysicalDeviceProperties(device, &properties_.properties);
  vulkan_minor_ = std::min(VK_API_VERSION_MINOR(properties().apiVersion), 4U);
  properties_.pNext = &offered.floats;
  offered.floats.pNext = &properties11_;
  if (vulkan_minor_ >= 3) properties11_.pNext = &properties13_;
  instance.vkGetPhysicalDeviceProperties2(device, &properties_);
  properties_.pNext = nullptr;

  // Lavapipe gives every lane the first one's length, rounds the double 1.5 to 1, and reads through
  // a uniform pointer even in a branch that no lane takes.
  if (offered.floats.driverID == VK_DRIVER_ID_MESA_LLVMPIPE) offered.sound = {};

  const auto has = [&](VkSubgroupFeatureFlags operation) -> VkBool32 {
    return (properties11_.subgroupSupportedOperations & operation) != 0 ? VK_TRUE : VK_FALSE;
  };
  offered.waves = {has(VK_SUBGROUP_FEATURE_BASIC_BIT), has(VK_SUBGROUP_FEATURE_BALLOT_BIT),
                   has(VK_SUBGROUP_FEATURE_SHUFFLE_BIT), has(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)};
}

void DeviceFeatures::LinkChains(const Instance& instance, VkPhysicalDevice device,
                                Structs& offered) {
  uint32_t count = 0;
  Check(instance.vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr),
        "list the device's extensions");
  std::vector<VkExtensionProperties> known(count);
  Check(instance.vkEnumerateDeviceExtensionProperties(device, nullptr, &count, known.data()),
        "list the device's extensions");

  const auto link = [&](auto member) {
    for (Structs* structs : {&offered, &enabled_}) {
      (structs->*member).pNext = std::exchange(structs->head.pNext, &(structs->*member));
    }
  };
  const auto enable = [&](const char* name) {
    const auto matches = [&](const auto& e) { return std::string_view(name) == e.extensionName; };
    if (std::ranges::none_of(known, matches)) return false;
    extensions_.push_back(name);
    return true;
  };
  const auto link_extension = [&](const char* name, auto member) {
    if (enable(name)) link(member);
  };
  has_unrestricted_depths_ = enable(VK_EXT_DEPTH_RANGE_UNRESTRICTED_EXTENSION_NAME);
  link(&Structs::v11);
  link(&Structs::v12);
  if (vulkan_minor_ >= 3) link(&Structs::v13);
  if (vulkan_minor_ >= 4) {
    link(&Structs::float_controls2);
  } else {
    link_extension(VK_KHR_SHADER_FLOAT_CONTROLS_2_EXTENSION_NAME, &Structs::float_controls2);
  }
  link_extension(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, &Structs::atomic_float);
  link_extension(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME, &Structs::atomic_float2);
  link_extension(VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME, &Structs::reconvergence);
  link_extension(VK_KHR_SHADER_FMA_EXTENSION_NAME, &Structs::fma);
  link_extension(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME, &Structs::robustness);
}

bool DeviceFeatures::can_choose_wave_size() const {
  return enabled_.v13.subgroupSizeControl != 0 &&
         (properties13_.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0;
}

}  // namespace argot::spirv::vulkan
