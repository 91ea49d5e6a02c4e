#include "backends/spirv/vulkan/api.h"

#include <algorithm>
#include <string>
#include <type_traits>

#include "argot/backend.hpp"
#include "backends/spirv/shared_library.h"

namespace argot::spirv::vulkan {
namespace {

std::pair<ArgotStatus, std::string> Explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return {ARGOT_STATUS_OUT_OF_MEMORY, "the host is out of memory"};
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return {ARGOT_STATUS_OUT_OF_MEMORY, "the device is out of memory"};
    case VK_ERROR_TOO_MANY_OBJECTS:
      return {ARGOT_STATUS_OUT_OF_MEMORY, "the device has too many allocations"};
    case VK_ERROR_DEVICE_LOST:
      return {ARGOT_STATUS_DEVICE_FAULT, "the device was lost; a kernel faulted or ran too long"};
    case VK_ERROR_INCOMPATIBLE_DRIVER:
      return {ARGOT_STATUS_UNAVAILABLE, "no Vulkan driver is installed"};
    case VK_ERROR_INITIALIZATION_FAILED:
      return {ARGOT_STATUS_UNAVAILABLE, "the Vulkan driver failed to start"};
    case VK_ERROR_LAYER_NOT_PRESENT:
      return {ARGOT_STATUS_UNAVAILABLE, "a Vulkan layer that the environment asks for is missing"};
    default:
      return {ARGOT_STATUS_DEVICE_FAULT, "the Vulkan driver gave error " + std::to_string(result)};
  }
}

int Rank(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU) return 0;
  return type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 2 : 1;
}

}  // namespace

void Check(VkResult result, std::string_view what) {
  if (result >= VK_SUCCESS) return;
  const auto [status, reason] = Explain(result);
  throw backend::Error(status, "cannot " + std::string(what) + ": " + reason);
}

void Refuse(const std::string& message) { throw backend::Error(ARGOT_STATUS_UNSUPPORTED, message); }

Instance::Instance() {
  static const SharedLibrary loader("libvulkan.so.1");
#define ARGOT_LOAD(name) name = loader.Find<std::remove_pointer_t<PFN_##name>>(#name);
  ARGOT_VULKAN_FUNCTIONS(ARGOT_LOAD)
  PFN_vkCreateInstance ARGOT_LOAD(vkCreateInstance)
#undef ARGOT_LOAD
      const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                             .pEngineName = "Argot",
                                             .apiVersion = VK_API_VERSION_1_4};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
  Check(vkCreateInstance(&info, nullptr, &handle_), "start Vulkan");
}

std::vector<VkPhysicalDevice> Instance::Devices() const {
  uint32_t count = 0;
  // The loader takes drivers with no device among them for a failure to start.
  const VkResult result = vkEnumeratePhysicalDevices(handle_, &count, nullptr);
  if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && count == 0)) {
    throw backend::Error(ARGOT_STATUS_UNAVAILABLE, "the Vulkan drivers have no device");
  }
  Check(result, "find a Vulkan device");
  std::vector<VkPhysicalDevice> devices(count);
  Check(vkEnumeratePhysicalDevices(handle_, &count, devices.data()), "find a Vulkan device");
  devices.resize(count);
  const auto describe = [&](VkPhysicalDevice device) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device, &properties);
    return properties;
  };
  std::erase_if(devices, [&](auto d) { return describe(d).apiVersion < VK_API_VERSION_1_2; });
  if (devices.empty()) {
    throw backend::Error(ARGOT_STATUS_UNAVAILABLE,
                         "no device has Vulkan 1.2, which running kernels needs");
  }
  std::ranges::stable_sort(devices, {}, [&](auto d) { return Rank(describe(d).deviceType); });
  return devices;
}

}  // namespace argot::spirv::vulkan
