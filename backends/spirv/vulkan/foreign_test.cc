// Runs what only another Vulkan program binds: texel buffers, and arrays with no length.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <vector>

#include "backends/spirv/shared_library.h"
#include "backends/spirv/vulkan/queue.h"
#include "tests/harness/harness.h"

namespace argot::spirv::vulkan {
namespace {

using testing::ElementsAre;
using Words = std::vector<uint32_t>;

// The descriptors of one binding of set 0, each with a buffer of its own.
struct Binding {
  VkDescriptorType type;
  std::vector<Words> contents;
  VkFormat format = VK_FORMAT_UNDEFINED;  // Of texels.
};

class ForeignProgram : public testing::Test {
 protected:
  // Launches one group, and gives what the last buffer then holds.
  Words Run(std::string source, const std::vector<Binding>& bindings) {
    const tests::KernelCase test = {.path = "k.slang", .source = std::move(source)};
    const auto program = tests::Compile(
        test, {"spirv", "vulkan1.2", "spirv", {{"features", "-soundNonUniformArrayLength"}}});
    EXPECT_EQ(program.status(), absl::OkStatus());
    const std::string& binary = program.value().artifact.bytes;

    std::vector<VkDescriptorSetLayoutBinding> shapes;
    std::vector<VkDescriptorPoolSize> sizes;
    for (const Binding& binding : bindings) {
      const auto count = static_cast<uint32_t>(binding.contents.size());
      shapes.push_back(
          {static_cast<uint32_t>(shapes.size()), binding.type, count, VK_SHADER_STAGE_COMPUTE_BIT});
      sizes.push_back({binding.type, count});
    }
    VkDescriptorSetLayout set_layout =
        Create(vk_.vkCreateDescriptorSetLayout, vk_.vkDestroyDescriptorSetLayout,
               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                .bindingCount = static_cast<uint32_t>(shapes.size()),
                .pBindings = shapes.data()});
    VkDescriptorPool pool = Create(vk_.vkCreateDescriptorPool, vk_.vkDestroyDescriptorPool,
                                   {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                    .maxSets = 1,
                                    .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                    .pPoolSizes = sizes.data()});
    const VkDescriptorSetAllocateInfo wanted = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                nullptr, pool, 1, &set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    Check(vk_.vkAllocateDescriptorSets(context_.device(), &wanted, &set), "make a set");
    const uint32_t* last = nullptr;
    for (uint32_t i = 0; i < bindings.size(); ++i) {
      for (uint32_t j = 0; j < bindings[i].contents.size(); ++j)
        last = Bind(set, i, bindings[i], j);
    }
    Launch(binary, set_layout, set);
    return {last, last + bindings.back().contents.back().size()};
  }

 private:
  template <typename Handle, typename Info>
  Handle Create(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info) {
    return context_.Create(create, destroy, info, cleanups_, "make an object");
  }

  // Gives the buffer's mapped memory.
  const uint32_t* Bind(VkDescriptorSet set, uint32_t number, const Binding& binding,
                       uint32_t element) {
    const Words& words = binding.contents[element];
    VkBuffer buffer = Create(
        vk_.vkCreateBuffer, vk_.vkDestroyBuffer,
        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
         .size = 4 * words.size(),
         .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                  VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT});
    VkMemoryRequirements needs;
    vk_.vkGetBufferMemoryRequirements(context_.device(), buffer, &needs);
    VkDeviceMemory memory = context_.Allocate(needs, MemoryUse::kHost, false, cleanups_).memory;
    Check(vk_.vkBindBufferMemory(context_.device(), buffer, memory, 0), "bind memory");
    void* mapped = nullptr;
    Check(vk_.vkMapMemory(context_.device(), memory, 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
    std::memcpy(mapped, words.data(), 4 * words.size());

    VkBufferView view = VK_NULL_HANDLE;
    if (binding.format != VK_FORMAT_UNDEFINED) {
      const SharedLibrary loader("libvulkan.so.1");
      view = Create(loader.Find<decltype(vkCreateBufferView)>("vkCreateBufferView"),
                    loader.Find<decltype(vkDestroyBufferView)>("vkDestroyBufferView"),
                    {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                     .buffer = buffer,
                     .format = binding.format,
                     .range = VK_WHOLE_SIZE});
    }
    const VkDescriptorBufferInfo range = {buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = set,
                                        .dstBinding = number,
                                        .dstArrayElement = element,
                                        .descriptorCount = 1,
                                        .descriptorType = binding.type,
                                        .pBufferInfo = &range,
                                        .pTexelBufferView = &view};
    vk_.vkUpdateDescriptorSets(context_.device(), 1, &write, 0, nullptr);
    return static_cast<const uint32_t*>(mapped);
  }

  void Launch(const std::string& binary, VkDescriptorSetLayout set_layout, VkDescriptorSet set) {
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = Create(vk_.vkCreateShaderModule, vk_.vkDestroyShaderModule,
                                   {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                    .codeSize = binary.size(),
                                    .pCode = reinterpret_cast<const uint32_t*>(binary.data())}),
                  .pName = "main"},
        .layout = Create(vk_.vkCreatePipelineLayout, vk_.vkDestroyPipelineLayout,
                         {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                          .setLayoutCount = 1,
                          .pSetLayouts = &set_layout})};
    VkPipeline pipeline = VK_NULL_HANDLE;
    Check(vk_.vkCreateComputePipelines(context_.device(), VK_NULL_HANDLE, 1, &info, nullptr,
                                       &pipeline),
          "make a pipeline");
    cleanups_.Add([=, this] { vk_.vkDestroyPipeline(context_.device(), pipeline, nullptr); });
    Queue queue(context_);
    Batch& batch = queue.Begin();
    vk_.vkCmdBindPipeline(batch.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vk_.vkCmdBindDescriptorSets(batch.commands(), VK_PIPELINE_BIND_POINT_COMPUTE, info.layout, 0, 1,
                                &set, 0, nullptr);
    vk_.vkCmdDispatch(batch.commands(), 1, 1, 1);
    queue.Submit(batch);
    queue.Finish();
  }

  Context context_{0};
  const Instance& vk_ = context_.vk();
  Cleanups cleanups_;
};

TEST_F(ForeignProgram, ReadsAndWritesTexelBuffers) {
  const Words out = Run(R"(Buffer<uint4> bytes;
      RWBuffer<uint2> out;
      [numthreads(4, 1, 1)] void main(uint i : SV_GroupIndex) {
        uint count;
        bytes.GetDimensions(count);
        out[i] += bytes[i].xw + count;
        if (i == 0) out[0].y *= 2;
      })",
                        {{VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                          {{0x04030201, 0x08070605}},
                          VK_FORMAT_R8G8B8A8_UINT},
                         {VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
                          {{10, 20, 30, 40, 50, 60}},
                          VK_FORMAT_R32G32_UINT}});
  EXPECT_THAT(out, ElementsAre(13, 52, 37, 50, 52, 62));
}

TEST_F(ForeignProgram, AddsAtomicallyToATexelBuffer) {
  const Words out =
      Run(R"(RWBuffer<uint> out;
      [numthreads(10, 1, 1)] void main(uint i : SV_GroupIndex) { InterlockedAdd(out[i % 3], i); })",
          {{VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER, {{100, 200}}, VK_FORMAT_R32_UINT}});
  EXPECT_THAT(out, ElementsAre(118, 212));
}

TEST_F(ForeignProgram, IndexesArraysWithNoLength) {
  const Words out =
      Run(R"([[vk::binding(0)]] StructuredBuffer<uint> tables[];
      [[vk::binding(1)]] Buffer<uint> texels[];
      [[vk::binding(2)]] RWStructuredBuffer<uint> out;
      [numthreads(3, 1, 1)] void main(uint i : SV_GroupIndex) {
        out[i] = tables[NonUniformResourceIndex(i)][1] + texels[NonUniformResourceIndex(i % 2)][0];
      })",
          {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {{1, 2}, {3}, {5, 6, 7}}},
           {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, {{10}, {20}}, VK_FORMAT_R32_UINT},
           {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, {{0, 0, 0}}}});
  EXPECT_THAT(out, ElementsAre(12, 20, 16));
}

}  // namespace
}  // namespace argot::spirv::vulkan
