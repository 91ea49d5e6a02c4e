// A Vulkan driver for tests. It is $SOUND_DRIVER, but for the fault that $FAULT names at the time.

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <cstdlib>
#include <string_view>

namespace {

bool Has(std::string_view fault) {
  const char* chosen = std::getenv("FAULT");
  return chosen != nullptr && fault == chosen;
}

template <typename Function>
Function Sound(const char* name) {
  static void* const kDriver = dlopen(std::getenv("SOUND_DRIVER"), RTLD_NOW);
  return reinterpret_cast<Function>(dlsym(kDriver, name));
}

// The sound driver's function that `kReplacement` stands in for.
template <auto kReplacement>
decltype(kReplacement) original = nullptr;

VkResult EnumerateDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  if (!Has("no device")) return original<EnumerateDevices>(instance, count, devices);
  *count = 0;
  return VK_SUCCESS;
}

void GetProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  original<GetProperties>(device, properties);
  if (Has("old")) properties->apiVersion = VK_API_VERSION_1_1;
}

VkResult Allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  if (Has("full")) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return original<Allocate>(device, info, allocator, memory);
}

VkResult Wait(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 for_all,
              uint64_t timeout) {
  const VkResult result = original<Wait>(device, count, fences, for_all, timeout);
  return Has("lost") ? VK_ERROR_DEVICE_LOST : result;
}

template <auto kReplacement>
PFN_vkVoidFunction Replace(PFN_vkVoidFunction sound) {
  if (sound == nullptr) return nullptr;
  original<kReplacement> = reinterpret_cast<decltype(kReplacement)>(sound);
  return reinterpret_cast<PFN_vkVoidFunction>(kReplacement);
}

PFN_vkVoidFunction FindForDevice(VkDevice device, const char* symbol) {
  const std::string_view name = symbol;
  const PFN_vkVoidFunction sound = original<FindForDevice>(device, symbol);
  if (name == "vkAllocateMemory") return Replace<Allocate>(sound);
  return name == "vkWaitForFences" ? Replace<Wait>(sound) : sound;
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* version) {
  return Sound<decltype(&vk_icdNegotiateLoaderICDInterfaceVersion)>(__func__)(version);
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char* symbol) {
  const std::string_view name = symbol;
  const PFN_vkVoidFunction sound = Sound<PFN_vkGetInstanceProcAddr>(__func__)(instance, symbol);
  if (name == "vkEnumeratePhysicalDevices") return Replace<EnumerateDevices>(sound);
  if (name == "vkGetPhysicalDeviceProperties") return Replace<GetProperties>(sound);
  return name == "vkGetDeviceProcAddr" ? Replace<FindForDevice>(sound) : sound;
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
