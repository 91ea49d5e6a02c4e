#include "runtime/kernel.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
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
    const uint32_t inner = FlattenBuffers(types, id).count;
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
  ARGOT_RETURN_IF_ERROR(kernel->LoadModule(program.artifact, timer));
  return kernel;
}

Kernel::Kernel(std::shared_ptr<Device> device, const compiler::Program& program,
               compiler::Reflection::EntryPoint entry, std::shared_ptr<Buffer> empty)
    : device_(std::move(device)),
      reflection_(program.reflection),
      entry_(std::move(entry)),
      empty_(std::move(empty)) {
  for (const ir::Global& parameter : reflection_.parameters) {
    Argument& argument = arguments_.emplace_back();
    if (parameter.kind == ir::GlobalKind::kResource) {
      argument.ranges.assign(FlattenBuffers(types(), parameter.type).count,
                             {empty_->memory_, 0, 0});
    } else {
      argument.uniforms.resize(Describe(parameter).byte_size);
    }
    argument.is_bound.resize(argument.ranges.size() + argument.uniforms.size());
  }
  for (const compiler::Reflection::Use& use : entry_.uses) {
    const Argument& argument = arguments_[use.parameter];
    c_arguments_.push_back({.struct_size = sizeof(ArgotArgument),
                            .buffer_count = static_cast<uint32_t>(argument.ranges.size()),
                            .buffers = argument.ranges.data(),
                            .uniforms = {argument.uniforms.data(), argument.uniforms.size()}});
  }
  for (const ArgotArgument& argument : c_arguments_) c_argument_list_.push_back(&argument);
}

Kernel::~Kernel() {
  if (module_ == nullptr) return;
  device_->DestroyWhenIdle([&] { device_->driver_.unload_module(module_); });
}

ArgotParameter Kernel::Describe(const ir::Global& parameter) const {
  ArgotParameter description{.struct_size = sizeof(ArgotParameter),
                             .name = ToC(parameter.name),
                             .set = parameter.set,
                             .binding = parameter.binding};
  if (parameter.kind == ir::GlobalKind::kResource) {
    const BufferArray array = FlattenBuffers(types(), parameter.type);
    const ir::Type& buffer = types()[array.buffer];
    description.kind = ARGOT_PARAMETER_BUFFER;
    if (buffer.writable) description.flags = ARGOT_PARAMETER_WRITABLE;
    if (array.buffer != parameter.type) description.array_length = array.count;
    description.byte_size = buffer.stride;
  } else {
    description.kind = ARGOT_PARAMETER_UNIFORMS;
    if (parameter.kind == ir::GlobalKind::kPushConstants) {
      description.flags = ARGOT_PARAMETER_PUSH_CONSTANTS;
    }
    description.byte_size = types()[types()[parameter.type].element].size;
  }
  return description;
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
        &parameters.emplace_back(Describe(reflection_.parameters[use.parameter])));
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
  const auto refuse = [&](const auto&... reason) {
    return absl::InvalidArgumentError(absl::StrCat("'", slot.name, "' ", reason...));
  };
  if (slot.kind == Slot::Kind::kUniform) {
    return refuse("is a uniform ", TypeName(types(), slot.type), ", not a buffer");
  }
  if (buffer->device_ != device_) return refuse("is given a buffer of another device");
  if (slot.stride != 0 && buffer->size() % slot.stride != 0) {
    return refuse("holds ", TypeName(types(), slot.type), " elements of ", slot.stride,
                  " bytes, and ", buffer->size(), " bytes are not a whole number of them");
  }

  Argument& argument = arguments_[slot.parameter];
  if (slot.kind == Slot::Kind::kPointer) {
    const uint64_t address = buffer->address();
    if (address == 0) return refuse("is a pointer, and ", device_->name(), " has none");
    SetUniforms(slot, std::as_bytes(std::span(&address, 1)));
  } else {
    if (Exceeds(buffer->size(), device_->info_.max_buffer_bytes)) {
      return refuse("is given ", buffer->size(), " bytes, but ", device_->name(), " allows ",
                    device_->info_.max_buffer_bytes, " in a buffer");
    }
    argument.ranges[slot.position] = {buffer->memory_, 0, buffer->size()};
    argument.is_bound[slot.position] = true;
  }
  argument.buffers[slot.position] = std::move(buffer);
  return absl::OkStatus();
}

absl::Status Kernel::Bind(const Slot& slot, std::span<const std::byte> bytes) {
  if (slot.kind != Slot::Kind::kUniform) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", slot.name, "' takes a buffer, not the bytes of a uniform"));
  }
  if (bytes.size() != slot.stride) {
    return absl::InvalidArgumentError(absl::StrCat("'", slot.name, "' is a ",
                                                   TypeName(types(), slot.type), " of ",
                                                   slot.stride, " bytes, not ", bytes.size()));
  }
  SetUniforms(slot, bytes);
  return absl::OkStatus();
}

void Kernel::SetUniforms(const Slot& slot, std::span<const std::byte> bytes) {
  Argument& argument = arguments_[slot.parameter];
  const auto offset = static_cast<ptrdiff_t>(slot.position);
  std::ranges::copy(bytes, argument.uniforms.begin() + offset);
  std::fill_n(argument.is_bound.begin() + offset, bytes.size(), true);
}

std::vector<std::string> Kernel::Unbound() const {
  std::vector<std::string> names;
  for (const compiler::Reflection::Use& use : entry_.uses) {
    const ir::Global& parameter = reflection_.parameters[use.parameter];
    const Argument& argument = arguments_[use.parameter];
    for (uint32_t i = 0; i < argument.ranges.size(); ++i) {
      if (!argument.is_bound[i]) names.push_back(ElementName(types(), parameter, i));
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

absl::Status Kernel::Launch(const std::array<uint32_t, 3>& group_count) {
  for (size_t axis = 0; axis < 3; ++axis) {
    const uint32_t limit = device_->info_.max_group_count[axis];
    if (Exceeds(group_count[axis], limit)) {
      return absl::OutOfRangeError(absl::StrCat("the dispatch has ", group_count[axis],
                                                " groups along ", kAxes[axis], ", but ",
                                                device_->name(), " allows ", limit));
    }
  }
  const auto [x, y, z] = group_count;
  if (x == 0 || y == 0 || z == 0) return absl::OkStatus();
  const ArgotLaunch launch{.struct_size = sizeof(ArgotLaunch),
                           .kernel = 0,
                           .group_count = {x, y, z},
                           .argument_count = static_cast<uint32_t>(c_argument_list_.size()),
                           .arguments = c_argument_list_.data()};
  return device_->Call(
      [&](const ArgotHost* host) { return device_->driver_.launch(host, module_, &launch); });
}

}  // namespace argot::runtime
