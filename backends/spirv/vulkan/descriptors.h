#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "argot/backend.hpp"
#include "backends/spirv/vulkan/binary_summary.h"
#include "backends/spirv/vulkan/context.h"
#include "backends/spirv/vulkan/queue.h"
#include "backends/spirv/vulkan/texture.h"

namespace argot::spirv::vulkan {

// Throws, naming the kernel and both numbers, if `count` of `what` is over `limit`.
void CheckLimit(const backend::Kernel& kernel, uint64_t count, uint64_t limit,
                const std::string& what);

// How one kernel's parameters reach it: descriptor sets and push constants.
class Descriptors {
 public:
  Descriptors(const Context& context, backend::Kernel kernel, const BinarySummary& binary);

  const backend::Kernel& kernel() const { return kernel_; }
  VkPipelineLayout layout() const { return layout_; }

  // Makes what the arguments of `launch` still lack. No batch may be open.
  void Prepare(const backend::Launch& launch) const;
  // Records the commands that hand over the arguments of `launch`.
  void Bind(const backend::Launch& launch, Batch& batch, Samplers& samplers) const;

 private:
  struct Binding {
    size_t parameter;
    VkDescriptorType type;
    uint32_t count;
    bool is_depth;
    std::optional<size_t> sampler = {};  // The parameter that is combined with a texture.
  };

  void AssignBindings(const BinarySummary& binary);
  void CheckLimits() const;
  void CreateLayout();
  uint64_t SlotBytes(const backend::Parameter& block) const;
  VkDescriptorBufferInfo Describe(const backend::Parameter& parameter,
                                  const ArgotBufferRange& range) const;
  void BindSets(const backend::Launch& launch, Batch& batch, Samplers& samplers) const;

  const Context& context_;
  backend::Kernel kernel_;
  bool has_byte_buffers_;  // The code may read a buffer one byte at a time.
  std::vector<Binding> bindings_;
  std::optional<size_t> pushed_;
  uint32_t descriptor_count_ = 0;
  uint64_t uniform_bytes_ = 0;
  Cleanups cleanups_;
  std::vector<VkDescriptorSetLayout> set_layouts_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
};

}  // namespace argot::spirv::vulkan
