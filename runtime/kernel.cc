#include "runtime/kernel.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "ir/kernel_output.h"
#include "runtime/kernel_output.h"
#include "support/status_macros.h"

namespace argot::runtime {
namespace {

constexpr std::string_view kAxes[] = {"x", "y", "z"};

ArgotString ToC(std::string_view text) { return {text.data(), text.size()}; }

bool Exceeds(uint64_t amount, uint64_t limit) { return limit != 0 && amount > limit; }

// The name of element `index` of a resource, with one subscript for each level of arrays.
std::string ElementName(const ir::TypeTable& types, const ir::Global& resource, uint32_t index) {
  std::string name = resource.name;
  for (ir::TypeId id = resource.type; types.kind(id) == ir::TypeKind::kArray;) {
    id = types[id].element;
    const uint32_t inner = FlattenHandles(types, id).count;
    absl::StrAppend(&name, "[", index / inner, "]");
    index %= inner;
  }
  return name;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Kernel>> Kernel::Load(std::shared_ptr<Device> device,
                                                     const compiler::Program& program,
                                                     std::string_view entry_point,
                                                     PhaseTimer* timer) {
  if (program.target != device->plugin_.name()) {
    return absl::InvalidArgumentError(absl::StrCat("code for target '", program.target,
                                                   "' can't run on a device of target '",
                                                   device->plugin_.name(), "'"));
  }
  ARGOT_ASSIGN_OR_RETURN(const auto* entry, program.reflection.FindEntryPoint(entry_point));
  ARGOT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> empty, device->Upload({}));
  std::unique_ptr<Kernel> kernel(new Kernel(std::move(device), program, *entry, std::move(empty)));
  ARGOT_RETURN_IF_ERROR(kernel->CheckLimits());
  ARGOT_RETURN_IF_ERROR(kernel->FillTexturesAndSamplers());
  ARGOT_RETURN_IF_ERROR(kernel->LoadModule(program.artifact, timer));
  ARGOT_RETURN_IF_ERROR(kernel->BindOutputBuffer());
  kernel->initial_arguments_ = kernel->arguments_;
  return kernel;
}

Kernel::Kernel(std::shared_ptr<Device> device, const compiler::Program& program,
               compiler::Reflection::EntryPoint entry, std::shared_ptr<Buffer> empty)
    : device_(std::move(device)),
      reflection_(program.reflection),
      entry_(std::move(entry)),
      empty_(std::move(empty)) {
  for (const ir::Global& parameter : reflection_.parameters) {
    arguments_.push_back(EmptyArgument(parameter));
  }
  for (const compiler::Reflection::Use& use : entry_.uses) {
    Argument& argument = arguments_[use.parameter];
    for (const ArgotSampler& sampler : argument.samplers) argument.sampler_list.push_back(&sampler);
    c_arguments_.push_back({.struct_size = sizeof(ArgotArgument),
                            .buffer_count = static_cast<uint32_t>(argument.ranges.size()),
                            .buffers = argument.ranges.data(),
                            .uniforms = {argument.uniforms.data(), argument.uniforms.size()},
                            .texture_count = static_cast<uint32_t>(argument.textures.size()),
                            .sampler_count = static_cast<uint32_t>(argument.samplers.size()),
                            .textures = argument.textures.data(),
                            .samplers = argument.sampler_list.data()});
  }
  for (const ArgotArgument& argument : c_arguments_) c_argument_list_.push_back(&argument);
}

Kernel::~Kernel() {
  if (module_ == nullptr) return;
  device_->DestroyWhenIdle([&] { device_->driver_.unload_module(module_); });
}

ArgotParameter Kernel::DescribeToDevice(const ir::Global& parameter) const {
  ArgotParameter description{.struct_size = sizeof(ArgotParameter),
                             .name = ToC(parameter.name),
                             .set = parameter.set,
                             .binding = parameter.binding};
  if (parameter.kind == ir::GlobalKind::kResource) {
    const HandleArray array = FlattenHandles(types(), parameter.type);
    const ir::Type& handle = types()[array.handle];
    const bool is_buffer = handle.kind == ir::TypeKind::kBuffer;
    description.kind = is_buffer || !device_->has_textures()   ? ARGOT_PARAMETER_BUFFER
                       : handle.kind == ir::TypeKind::kTexture ? ARGOT_PARAMETER_TEXTURE
                                                               : ARGOT_PARAMETER_SAMPLER;
    if (handle.writable) description.flags = ARGOT_PARAMETER_WRITABLE;
    if (array.handle != parameter.type) description.array_length = array.count;
    if (description.kind == ARGOT_PARAMETER_BUFFER) {
      description.byte_size = is_buffer ? handle.stride : sizeof(uint32_t);
    }
  } else {
    description.kind = ARGOT_PARAMETER_UNIFORMS;
    if (parameter.kind == ir::GlobalKind::kPushConstants) {
      description.flags = ARGOT_PARAMETER_PUSH_CONSTANTS;
    }
    description.byte_size = types()[types()[parameter.type].element].size;
  }
  return description;
}

Kernel::Argument Kernel::EmptyArgument(const ir::Global& parameter) const {
  const ArgotParameter description = DescribeToDevice(parameter);
  Argument argument;
  if (description.kind != ARGOT_PARAMETER_UNIFORMS) {
    const uint32_t count = std::max(1U, description.array_length);
    argument.is_bound.resize(count);
    if (description.kind == ARGOT_PARAMETER_TEXTURE) argument.textures.resize(count);
    if (description.kind == ARGOT_PARAMETER_SAMPLER) argument.samplers.resize(count);
    if (description.kind == ARGOT_PARAMETER_BUFFER) {
      argument.ranges.assign(count, {empty_->memory_, 0, 0});
    }
    return argument;
  }
  argument.uniforms.resize(description.byte_size);
  argument.is_bound.resize(description.byte_size);
  for (const ir::Field& field : types()[types()[parameter.type].element].fields) {
    if (!field.specialization) continue;
    const uint64_t size = types()[field.type].size;
    std::memcpy(&argument.uniforms[field.offset], &field.specialization->default_bits, size);
    std::fill_n(argument.is_bound.begin() + field.offset, size, true);
  }
  return argument;
}

// Unlike a buffer, neither can be empty.
absl::Status Kernel::FillTexturesAndSamplers() {
  for (const compiler::Reflection::Use& use : entry_.uses) {
    const auto [count, handle] =
        FlattenHandles(types(), reflection_.parameters[use.parameter].type);
    Slot slot{.parameter = use.parameter, .handle = handle};
    if (types().kind(handle) == ir::TypeKind::kTexture) {
      slot.kind = Slot::Kind::kTexture;
      const TextureType type = TextureType::Of(types(), handle);
      const std::string zeros[] = {std::string(LevelBytes(type, {}), '\0')};
      ARGOT_ASSIGN_OR_RETURN(const auto texture, Texture::Create(*device_, type, {}, zeros));
      for (; slot.position < count; ++slot.position) ARGOT_RETURN_IF_ERROR(Bind(slot, texture));
    } else if (types().kind(handle) == ir::TypeKind::kSampler) {
      slot.kind = Slot::Kind::kSampler;
      const ArgotSampler nearest{.struct_size = sizeof(ArgotSampler),
                                 .compares = types()[handle].compares};
      for (; slot.position < count; ++slot.position) ARGOT_RETURN_IF_ERROR(Bind(slot, nearest));
    } else {
      continue;
    }
    arguments_[use.parameter].is_bound.assign(count, false);
  }
  return absl::OkStatus();
}

absl::Status Kernel::BindOutputBuffer() {
  for (const compiler::Reflection::Use& use : entry_.uses) {
    if (reflection_.strings.empty() ||
        reflection_.parameters[use.parameter].name != ir::output::kParameter) {
      continue;
    }
    ARGOT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer, device_->Zeros(kDefaultOutputBytes));
    SetRange({.parameter = use.parameter}, std::move(buffer));
    output_parameter_ = use.parameter;
  }
  return absl::OkStatus();
}

Buffer* Kernel::OutputBuffer() const {
  if (!output_parameter_) return nullptr;
  const Argument& argument = arguments_[*output_parameter_];
  auto* const buffer = static_cast<Buffer*>(argument.owners.at(0).get());
  return buffer->memory_ == argument.ranges[0].memory ? buffer : nullptr;
}

absl::Status Kernel::CheckLimits() const {
  const ArgotDeviceInfo& limits = device_->info_;
  const auto too_many = [&](uint64_t amount, std::string_view what, uint64_t limit) {
    return absl::OutOfRangeError(absl::StrCat("'", entry_.name, "' has ", amount, " ", what,
                                              ", but ", device_->name(), " allows ", limit));
  };
  uint64_t invocations = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    invocations *= entry_.group_size[axis];
    if (Exceeds(entry_.group_size[axis], limits.max_group_size[axis])) {
      return too_many(entry_.group_size[axis],
                      absl::StrCat("invocations along ", kAxes[axis], " in a group"),
                      limits.max_group_size[axis]);
    }
  }
  if (Exceeds(invocations, limits.max_group_invocations)) {
    return too_many(invocations, "invocations in a group", limits.max_group_invocations);
  }
  for (const ArgotArgument& argument : c_arguments_) {
    if (Exceeds(argument.uniforms.size, limits.max_uniform_bytes)) {
      return too_many(argument.uniforms.size, "bytes in a block of uniforms",
                      limits.max_uniform_bytes);
    }
  }
  return absl::OkStatus();
}

absl::Status Kernel::LoadModule(const backend::Artifact& artifact, PhaseTimer* timer) {
  std::vector<ArgotParameter> parameters;
  std::vector<const ArgotParameter*> parameter_list;
  parameters.reserve(entry_.uses.size());
  for (const compiler::Reflection::Use& use : entry_.uses) {
    parameter_list.push_back(
        &parameters.emplace_back(DescribeToDevice(reflection_.parameters[use.parameter])));
  }
  const auto [x, y, z] = entry_.group_size;
  const ArgotKernel kernel{.struct_size = sizeof(ArgotKernel),
                           .wave_size = entry_.wave_size,
                           .name = ToC(entry_.name),
                           .group_size = {x, y, z},
                           .parameter_count = static_cast<uint32_t>(parameter_list.size()),
                           .parameters = parameter_list.data()};
  const ArgotKernel* const kernels[] = {&kernel};
  const ArgotArtifact c_artifact{.struct_size = sizeof(ArgotArtifact),
                                 .format = ToC(artifact.format),
                                 .bytes = {artifact.bytes.data(), artifact.bytes.size()}};
  const ArgotModuleSource source{sizeof(ArgotModuleSource), 1, kernels, &c_artifact};
  return device_->Call(
      [&](const ArgotHost* host) {
        return device_->driver_.load_module(host, device_->handle_, &source, &module_);
      },
      timer);
}

absl::StatusOr<Slot> Kernel::Find(std::string_view name) const {
  return FindSlot(reflection_, entry_.name, name);
}

absl::Status Kernel::Bind(const Slot& slot, std::shared_ptr<Buffer> buffer) {
  ARGOT_RETURN_IF_ERROR(Bind(slot, *buffer->View(0, buffer->size())));
  arguments_[slot.parameter].owners[slot.position] = std::move(buffer);
  return absl::OkStatus();
}

absl::Status Kernel::Bind(const Slot& slot, const MemoryView& memory) {
  const auto refuse = [&](const auto&... reason) {
    return absl::InvalidArgumentError(absl::StrCat("'", slot.name, "' ", reason...));
  };
  const bool is_pointer = slot.kind == Slot::Kind::kPointer;
  ARGOT_RETURN_IF_ERROR(
      CheckKind(slot, is_pointer || slot.kind == Slot::Kind::kBuffer, "a buffer"));
  if (memory.device != device_.get()) return refuse("is given a buffer of another device");
  const uint64_t size = memory.range.size;
  if (slot.stride != 0 && size % slot.stride != 0) {
    return refuse("holds ", TypeName(types(), slot.type), " elements of ", slot.stride,
                  " bytes, and ", size, " bytes are not a whole number of them");
  }
  const ArgotDeviceInfo& limits = device_->info_;
  const uint64_t element = slot.type ? types()[slot.type].align : is_pointer ? 1 : sizeof(uint32_t);
  const uint64_t alignment = is_pointer ? element : std::max(element, limits.buffer_alignment);
  if (memory.range.offset % alignment != 0 || memory.address % element != 0) {
    return refuse("needs memory that is aligned to ", alignment, " bytes");
  }

  if (is_pointer) {
    if (memory.address == 0) return refuse("is a pointer, and ", device_->name(), " has none");
    return SetUniforms(slot, std::as_bytes(std::span(&memory.address, 1)));
  }
  if (Exceeds(size, limits.max_buffer_bytes)) {
    return refuse("is given ", size, " bytes, but ", device_->name(), " allows ",
                  limits.max_buffer_bytes, " in a buffer");
  }
  arguments_[slot.parameter].ranges[slot.position] = memory.range;
  arguments_[slot.parameter].is_bound[slot.position] = true;
  return absl::OkStatus();
}

absl::Status Kernel::Bind(const Slot& slot, std::shared_ptr<Texture> texture) {
  ARGOT_RETURN_IF_ERROR(CheckKind(slot, slot.kind == Slot::Kind::kTexture, "a texture"));
  const bool fits =
      texture->device_ == device_ && texture->type() == TextureType::Of(types(), slot.handle);
  ARGOT_RETURN_IF_ERROR(CheckKind(slot, fits, "a texture of another type or device"));
  if (!device_->has_textures()) {
    SetRange(slot, texture->buffer_);
    return absl::OkStatus();
  }
  Argument& argument = arguments_[slot.parameter];
  argument.textures[slot.position] = texture->native_;
  argument.is_bound[slot.position] = true;
  argument.owners[slot.position] = std::move(texture);
  return absl::OkStatus();
}

absl::Status Kernel::Bind(const Slot& slot, const ArgotSampler& sampler) {
  ARGOT_RETURN_IF_ERROR(CheckKind(slot, slot.kind == Slot::Kind::kSampler, "a sampler"));
  const bool compares = sampler.compares != 0;
  ARGOT_RETURN_IF_ERROR(
      CheckKind(slot, compares == types()[slot.handle].compares,
                compares ? "a sampler with a comparison" : "a sampler with no comparison"));
  if (!device_->has_textures()) {
    ARGOT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer, SamplerInBuffer(*device_, sampler));
    SetRange(slot, std::move(buffer));
    return absl::OkStatus();
  }
  arguments_[slot.parameter].samplers[slot.position] = sampler;
  arguments_[slot.parameter].is_bound[slot.position] = true;
  return absl::OkStatus();
}

absl::Status Kernel::Bind(const Slot& slot, std::span<const std::byte> bytes) {
  ARGOT_RETURN_IF_ERROR(CheckKind(slot, slot.kind == Slot::Kind::kUniform, "a uniform"));
  if (bytes.size() != slot.stride) {
    return absl::InvalidArgumentError(absl::StrCat("'", slot.name, "' is a ",
                                                   TypeName(types(), slot.type), " of ",
                                                   slot.stride, " bytes, not ", bytes.size()));
  }
  ARGOT_RETURN_IF_ERROR(CheckGroupSize(slot, bytes));
  return SetUniforms(slot, bytes);
}

// A specialization constant that is a group's size is part of the code.
absl::Status Kernel::CheckGroupSize(const Slot& slot, std::span<const std::byte> bytes) const {
  const ir::Global& parameter = reflection_.parameters[slot.parameter];
  if (parameter.kind != ir::GlobalKind::kPushConstants) return absl::OkStatus();
  for (const ir::Field& field : types()[types()[parameter.type].element].fields) {
    if (!field.specialization || field.offset != slot.position) continue;
    uint64_t value = 0;
    std::memcpy(&value, bytes.data(), std::min(bytes.size(), types()[field.type].size));
    for (size_t axis = 0; axis < 3; ++axis) {
      if (entry_.group_size_ids[axis] != field.specialization->id ||
          value == entry_.group_size[axis])
        continue;
      return absl::InvalidArgumentError(
          absl::StrCat("'", slot.name, "' is the group's size along ", kAxes[axis],
                       ", and the kernel was compiled for ", entry_.group_size[axis]));
    }
  }
  return absl::OkStatus();
}

absl::Status Kernel::CheckKind(const Slot& slot, bool matches, std::string_view given) const {
  if (matches) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("'", slot.name, "' is ", Describe(types(), slot), ", and is given ", given));
}

void Kernel::SetRange(const Slot& slot, std::shared_ptr<Buffer> buffer) {
  Argument& argument = arguments_[slot.parameter];
  argument.ranges[slot.position] = {buffer->memory_, 0, buffer->size()};
  argument.is_bound[slot.position] = true;
  argument.owners[slot.position] = std::move(buffer);
}

// The block is made anew, so that earlier launches keep the one that they were given.
absl::Status Kernel::SetBlockElement(const Slot& slot, std::span<const std::byte> bytes) {
  Argument& argument = arguments_[slot.parameter];
  const uint64_t size = DescribeToDevice(reflection_.parameters[slot.parameter]).byte_size;
  const uint64_t index = slot.position / size;
  std::shared_ptr<Buffer>& block = argument.blocks[index];
  std::vector<std::byte> contents(size);
  if (block != nullptr) ARGOT_RETURN_IF_ERROR(block->Read(0, contents));
  std::ranges::copy(bytes, std::span(contents).subspan(slot.position % size).begin());
  ARGOT_ASSIGN_OR_RETURN(block, device_->Upload(contents));
  argument.ranges[index] = {block->memory_, 0, size};
  argument.is_bound[index] = true;
  return absl::OkStatus();
}

absl::Status Kernel::SetUniforms(const Slot& slot, std::span<const std::byte> bytes) {
  Argument& argument = arguments_[slot.parameter];
  if (!argument.ranges.empty()) return SetBlockElement(slot, bytes);
  const auto offset = static_cast<ptrdiff_t>(slot.position);
  std::ranges::copy(bytes, argument.uniforms.begin() + offset);
  std::fill_n(argument.is_bound.begin() + offset, bytes.size(), true);
  return absl::OkStatus();
}

std::vector<std::string> Kernel::Unbound() const {
  std::vector<std::string> names;
  for (const compiler::Reflection::Use& use : entry_.uses) {
    const ir::Global& parameter = reflection_.parameters[use.parameter];
    const Argument& argument = arguments_[use.parameter];
    if (types()[parameter.type].unbounded) {
      if (std::ranges::count(argument.is_bound, true) == 0) names.push_back(parameter.name);
    } else if (parameter.kind == ir::GlobalKind::kResource) {
      for (uint32_t i = 0; i < argument.is_bound.size(); ++i) {
        if (!argument.is_bound[i]) names.push_back(ElementName(types(), parameter, i));
      }
    }
    for (size_t i = 0; i < use.fields.size(); ++i) {
      const ir::Field& field = types()[types()[parameter.type].element].fields[i];
      const auto first = argument.is_bound.begin() + field.offset;
      const auto last = first + static_cast<ptrdiff_t>(types()[field.type].size);
      if (!use.fields[i] || first == last || std::find(first, last, true) != last) continue;
      names.push_back(parameter.is_transparent ? field.name
                                               : absl::StrCat(parameter.name, ".", field.name));
    }
  }
  return names;
}

absl::Status Kernel::CheckGroupCount(const std::array<uint32_t, 3>& group_count) const {
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t limit = device_->info_.max_group_count[axis];
    if (Exceeds(group_count[axis], limit)) {
      return absl::OutOfRangeError(absl::StrCat("the dispatch has ", group_count[axis],
                                                " groups along ", kAxes[axis], ", but ",
                                                device_->name(), " allows ", limit));
    }
  }
  return absl::OkStatus();
}

absl::Status Kernel::Launch(const std::array<uint32_t, 3>& group_count, ArgotStream stream) {
  output_.clear();
  ARGOT_RETURN_IF_ERROR(CheckGroupCount(group_count));
  const auto [x, y, z] = group_count;
  if (x == 0 || y == 0 || z == 0) return absl::OkStatus();
  const ArgotLaunch launch{.struct_size = sizeof(ArgotLaunch),
                           .kernel = 0,
                           .group_count = {x, y, z},
                           .argument_count = static_cast<uint32_t>(c_argument_list_.size()),
                           .arguments = c_argument_list_.data(),
                           .stream = stream};
  Buffer* const output = OutputBuffer();
  if (output != nullptr) ARGOT_RETURN_IF_ERROR(ClearOutput(*output, stream));
  ARGOT_RETURN_IF_ERROR(device_->Call(
      [&](const ArgotHost* host) { return device_->driver_.launch(host, module_, &launch); }));
  if (output == nullptr) return absl::OkStatus();
  return ReadOutput(*output, stream, reflection_.strings, output_);
}

}  // namespace argot::runtime
