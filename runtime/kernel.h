#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "argot/backend.h"
#include "compiler/program.h"
#include "runtime/device.h"
#include "runtime/slot.h"
#include "runtime/texture.h"
#include "support/phase_timer.h"

namespace argot::runtime {

// An entry point on a device, with its arguments. They stay bound from launch to launch. At first
// they are zeros, empty buffers, textures of one texel, samplers that take the nearest, and
// specialization constants with their defaults. One thread at a time may use a kernel.
class Kernel {
 public:
  // `program` was compiled for `device->target()`. An empty name stands for its only entry point.
  static absl::StatusOr<std::unique_ptr<Kernel>> Load(std::shared_ptr<Device> device,
                                                      const compiler::Program& program,
                                                      std::string_view entry_point = {},
                                                      PhaseTimer* timer = nullptr);
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  Device& device() const { return *device_; }
  const std::string& name() const { return entry_.name; }
  const ir::TypeTable& types() const { return reflection_.types; }
  const std::array<uint32_t, 3>& group_size() const { return entry_.group_size; }

  // Finds any parameter that is declared, whether or not the kernel uses it.
  absl::StatusOr<Slot> Find(std::string_view name) const;
  // For a buffer or a pointer. The buffer must hold whole elements.
  absl::Status Bind(const Slot& slot, std::shared_ptr<Buffer> buffer);
  // The same, for memory that the caller keeps alive. It allocates nothing.
  absl::Status Bind(const Slot& slot, const MemoryView& memory);
  // For a uniform. The bytes must be as many as it takes.
  absl::Status Bind(const Slot& slot, std::span<const std::byte> bytes);
  absl::Status Bind(const Slot& slot, std::shared_ptr<Texture> texture);
  absl::Status Bind(const Slot& slot, const ArgotSampler& sampler);
  // The names of the parameters that the kernel uses and that have not been bound.
  std::vector<std::string> Unbound() const;
  // Unbinds everything.
  void Reset() { std::ranges::copy(initial_arguments_, arguments_.begin()); }

  absl::Status CheckGroupCount(const std::array<uint32_t, 3>& group_count) const;
  // May return before the kernel ends. With no groups it does nothing. One that prints or asserts
  // is waited for, and fails as ReadOutput says.
  absl::Status Launch(const std::array<uint32_t, 3>& group_count,
                      ArgotStream stream = kDefaultStream);
  // What the last launch printed.
  std::string_view output() const { return output_; }

 private:
  // The value of one of the program's parameters.
  struct Argument {
    // It has one of these.
    std::vector<ArgotBufferRange> ranges;
    std::vector<std::byte> uniforms;
    std::vector<ArgotTexture*> textures;
    std::vector<ArgotSampler> samplers;

    std::vector<const ArgotSampler*> sampler_list;
    std::vector<bool> is_bound;  // For each handle or byte.
    // Keeps alive what is bound, by the position of its slot.
    std::map<uint64_t, std::shared_ptr<void>> owners;
    std::map<uint64_t, std::shared_ptr<Buffer>> blocks;  // Of an array of constant buffers.
  };

  Kernel(std::shared_ptr<Device> device, const compiler::Program& program,
         compiler::Reflection::EntryPoint entry, std::shared_ptr<Buffer> empty);

  ArgotParameter DescribeToDevice(const ir::Global& parameter) const;
  Argument EmptyArgument(const ir::Global& parameter) const;
  absl::Status FillTexturesAndSamplers();
  absl::Status CheckKind(const Slot& slot, bool matches, std::string_view given) const;
  void SetRange(const Slot& slot, std::shared_ptr<Buffer> buffer);
  absl::Status CheckLimits() const;
  absl::Status BindOutputBuffer();
  // Null unless the kernel prints or asserts, and into a buffer that it owns.
  Buffer* OutputBuffer() const;
  absl::Status LoadModule(const backend::Artifact& artifact, PhaseTimer* timer);
  absl::Status CheckGroupSize(const Slot& slot, std::span<const std::byte> bytes) const;
  absl::Status SetBlockElement(const Slot& slot, std::span<const std::byte> bytes);
  absl::Status SetUniforms(const Slot& slot, std::span<const std::byte> bytes);

  std::shared_ptr<Device> device_;
  compiler::Reflection reflection_;
  compiler::Reflection::EntryPoint entry_;
  std::shared_ptr<Buffer> empty_;
  ArgotModule* module_ = nullptr;
  std::vector<Argument> arguments_;
  std::vector<Argument> initial_arguments_;
  std::optional<uint32_t> output_parameter_;
  std::string output_;
  // These point into `arguments_`, so that a launch has nothing to build.
  std::vector<ArgotArgument> c_arguments_;
  std::vector<const ArgotArgument*> c_argument_list_;
};

}  // namespace argot::runtime
