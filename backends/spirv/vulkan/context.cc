#include "backends/spirv/vulkan/context.h"

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "argot/backend.hpp"

namespace argot::spirv::vulkan {
namespace {

constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags kCached = kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;

VkPhysicalDevice Pick(const Instance& instance, uint32_t index) {
  const std::vector<VkPhysicalDevice> devices = instance.Devices();
  if (index < devices.size()) return devices[index];
  throw backend::Error(ARGOT_STATUS_UNAVAILABLE, "there is no Vulkan device " +
                                                     std::to_string(index) + "; there are " +
                                                     std::to_string(devices.size()));
}

std::vector<VkQueueFamilyProperties> Families(const Instance& instance, VkPhysicalDevice device) {
  uint32_t count = 0;
  instance.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  instance.vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families.data());
  return families;
}

uint32_t FindComputeFamily(const Instance& instance, VkPhysicalDevice device) {
  const std::vector<VkQueueFamilyProperties> families = Families(instance, device);
  for (uint32_t i = 0; i < families.size(); ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0) return i;
  }
  throw backend::Error(ARGOT_STATUS_UNAVAILABLE, "the Vulkan device has no compute queue");
}

uint32_t FindMemoryType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                        MemoryUse use) {
  constexpr VkMemoryPropertyFlags kForKernels[] = {kLocal | kCached, kLocal};
  constexpr VkMemoryPropertyFlags kForHost[] = {kCached, kMappable};
  for (const VkMemoryPropertyFlags wanted : use == MemoryUse::kKernel ? kForKernels : kForHost) {
    for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
      const bool is_allowed = (allowed >> i & 1) != 0;
      if (is_allowed && (memory.memoryTypes[i].propertyFlags & wanted) == wanted) return i;
    }
  }
  throw backend::Error(ARGOT_STATUS_UNSUPPORTED, "the device has no memory for buffers");
}

}  // namespace

Context::Context(uint32_t index)
    : physical_(Pick(instance_, index)),
      features_(instance_, physical_),
      queue_family_(FindComputeFamily(instance_, physical_)) {
  instance_.vkGetPhysicalDeviceMemoryProperties(physical_, &memory_);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                         .queueFamilyIndex = queue_family_,
                                         .queueCount = 1,
                                         .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = features_.chain(),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queue,
      .enabledExtensionCount = static_cast<uint32_t>(features_.extensions().size()),
      .ppEnabledExtensionNames = features_.extensions().data()};
  Check(instance_.vkCreateDevice(physical_, &info, nullptr, &device_), "open the Vulkan device");
  cleanups_.Add([this] { instance_.vkDestroyDevice(device_, nullptr); });
  instance_.vkGetDeviceQueue(device_, queue_family_, 0, &queue_);
}

uint32_t Context::timestamp_bits() const {
  return Families(instance_, physical_)[queue_family_].timestampValidBits;
}

Context::Allocation Context::Allocate(const VkMemoryRequirements& needs, MemoryUse use,
                                      bool has_address, Cleanups& cleanups) const {
  const std::string what = "allocate " + std::to_string(needs.size) + " bytes";
  const VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info = {
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
      .pNext = has_address ? &flags : nullptr,
      .allocationSize = needs.size,
      .memoryTypeIndex = FindMemoryType(memory_, needs.memoryTypeBits, use)};
  const VkMemoryType& type = memory_.memoryTypes[info.memoryTypeIndex];
  if (needs.size >
      std::min(memory_.memoryHeaps[type.heapIndex].size, features_.max_allocation_bytes())) {
    Check(VK_ERROR_OUT_OF_DEVICE_MEMORY, what);
  }
  return {Create(instance_.vkAllocateMemory, instance_.vkFreeMemory, info, cleanups, what),
          use == MemoryUse::kHost || (type.propertyFlags & kCached) == kCached};
}

Buffer::Buffer(const Context& context, uint64_t size, MemoryUse use) : size_(size) {
  const Instance& vk = context.vk();
  const std::string what = "allocate " + std::to_string(size) + " bytes";
  if (size > context.features().max_allocation_bytes()) {
    throw backend::Error(ARGOT_STATUS_OUT_OF_MEMORY,
                         "cannot " + what + ": the device's largest allocation is " +
                             std::to_string(context.features().max_allocation_bytes()));
  }
  const bool has_address =
      use == MemoryUse::kKernel && context.features().set().Has(Feature::kDeviceAddress);
  VkBufferCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size,
      .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  info.usage |= use == MemoryUse::kKernel ? VK_BUFFER_USAGE_STORAGE_BUFFER_BIT
                                          : VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;
  if (has_address) info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  handle_ = context.Create(vk.vkCreateBuffer, vk.vkDestroyBuffer, info, cleanups_, what);

  VkMemoryRequirements needs;
  vk.vkGetBufferMemoryRequirements(context.device(), handle_, &needs);
  const auto [memory, should_map] = context.Allocate(needs, use, has_address, cleanups_);
  Check(vk.vkBindBufferMemory(context.device(), handle_, memory, 0), what);
  if (should_map)
    Check(vk.vkMapMemory(context.device(), memory, 0, VK_WHOLE_SIZE, 0, &mapped_), what);
  if (has_address) {
    const VkBufferDeviceAddressInfo query = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                             .buffer = handle_};
    address_ = vk.vkGetBufferDeviceAddress(context.device(), &query);
  }
}

}  // namespace argot::spirv::vulkan
