#pragma once

#include <cstdint>
#include <vector>

#include "backends/spirv/features.h"
#include "backends/spirv/vulkan/api.h"

namespace argot::spirv::vulkan {

// What a physical device offers, cut down to what Argot uses, as the chain that turns it on.
class DeviceFeatures {
 public:
  DeviceFeatures(const Instance& instance, VkPhysicalDevice device);
  DeviceFeatures(const DeviceFeatures&) = delete;
  DeviceFeatures& operator=(const DeviceFeatures&) = delete;
  ~DeviceFeatures() = default;

  const void* chain() const { return &enabled_.head; }
  const std::vector<const char*>& extensions() const { return extensions_; }

  const FeatureSet& set() const { return set_; }
  uint32_t vulkan_minor() const { return vulkan_minor_; }
  const VkPhysicalDeviceProperties& properties() const { return properties_.properties; }
  const VkPhysicalDeviceLimits& limits() const { return properties_.properties.limits; }
  uint64_t max_allocation_bytes() const { return properties11_.maxMemoryAllocationSize; }
  bool has_unrestricted_depths() const { return has_unrestricted_depths_; }
  bool has_null_descriptors() const { return enabled_.robustness.nullDescriptor != 0; }

  uint32_t default_wave_size() const { return properties11_.subgroupSize; }
  // Whether a pipeline may ask for a wave size, within these limits.
  bool can_choose_wave_size() const;
  const VkPhysicalDeviceVulkan13Properties& wave_limits() const { return properties13_; }

 private:
  // Its members are those that features.def names.
  struct Structs {
    struct Waves {
      VkBool32 subgroupBasic, subgroupBallot, subgroupShuffle, subgroupArithmetic;
    };

    struct Sound {
      VkBool32 soundNonUniformArrayLength, soundRoundEvenFloat64, soundGuardedPointerLoads;
    };

    VkPhysicalDeviceFeatures2 head = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    VkPhysicalDeviceFeatures& v10 = head.features;
    VkPhysicalDeviceVulkan11Features v11 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES};
    VkPhysicalDeviceVulkan12Features v12 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceVulkan13Features v13 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
    VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT};
    VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR reconvergence = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR};
    VkPhysicalDeviceShaderFloatControls2Features float_controls2 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT_CONTROLS_2_FEATURES};
    VkPhysicalDeviceShaderFmaFeaturesKHR fma = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FMA_FEATURES_KHR};
    VkPhysicalDeviceRobustness2FeaturesEXT robustness = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT};
    // Properties, which need no turning on.
    VkPhysicalDeviceVulkan12Properties floats = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
    Waves waves = {};
    Sound sound = {VK_TRUE, VK_TRUE, VK_TRUE};
  };

  void QueryProperties(const Instance& instance, VkPhysicalDevice device, Structs& offered);
  void LinkChains(const Instance& instance, VkPhysicalDevice device, Structs& offered);

  VkPhysicalDeviceProperties2 properties_ = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceVulkan11Properties properties11_ = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties properties13_ = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
  uint32_t vulkan_minor_ = 0;
  Structs enabled_;
  std::vector<const char*> extensions_;
  FeatureSet set_;
  bool has_unrestricted_depths_ = false;
};

}  // namespace argot::spirv::vulkan
