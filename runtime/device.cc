#include "runtime/device.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/api/call.h"
#include "backends/api/widen.h"
#include "ir/types.h"
#include "support/status_macros.h"

namespace argot::runtime {
namespace {

constexpr uint64_t kAllocationUnit = 4;

std::string Copy(ArgotString text) { return std::string(std::string_view(text.data, text.size)); }

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> Device::Open(const backend::Plugin& plugin,
                                                     DeviceOptions options) {
  const ArgotDriver* driver = plugin.driver();
  if (driver == nullptr) {
    return absl::UnavailableError(
        absl::StrCat("target '", plugin.name(), "' only compiles; it can't run kernels"));
  }
  uint32_t count = 0;
  backend::Call counting(plugin.name());
  ARGOT_RETURN_IF_ERROR(counting.Finish(driver->count_devices(counting.host(), &count)));
  if (options.index >= count) {
    return absl::UnavailableError(absl::StrCat("target '", plugin.name(), "' has no device ",
                                               options.index, "; it has ", count, " devices"));
  }
  const ArgotDeviceOptions c_options{
      .struct_size = sizeof(c_options), .index = options.index, .threads = options.threads};
  ArgotDevice* handle = nullptr;
  backend::Call opening(plugin.name());
  ARGOT_RETURN_IF_ERROR(opening.Finish(driver->open_device(opening.host(), &c_options, &handle)));
  std::shared_ptr<Device> device(new Device(plugin, handle));
  if (device->has_textures() && !(driver->create_texture && driver->destroy_texture &&
                                  driver->write_texture && driver->read_texture)) {
    return absl::FailedPreconditionError(
        absl::StrCat("plugin '", plugin.name(), "' lacks one of its functions for textures"));
  }
  return device;
}

Device::Device(const backend::Plugin& plugin, ArgotDevice* handle)
    : plugin_(plugin),
      driver_(*plugin.driver()),
      handle_(handle),
      info_(backend::Widen(driver_.device_info(handle))) {}

Device::~Device() { driver_.close_device(handle_); }

compiler::Target Device::target() const {
  compiler::Target target{.name = std::string(plugin_.name()),
                          .architecture = Copy(info_.architecture),
                          .format = Copy(info_.format),
                          .for_runtime = true};
  for (const ArgotSetting& setting : std::span(info_.settings, info_.setting_count)) {
    target.settings.emplace_back(Copy(setting.name), Copy(setting.value));
  }
  return target;
}

absl::StatusOr<std::shared_ptr<Buffer>> Device::Upload(std::span<const std::byte> contents) {
  const uint64_t size = std::max(ir::AlignUp(contents.size(), kAllocationUnit), kAllocationUnit);
  ArgotMemory* memory = nullptr;
  uint64_t address = 0;
  ARGOT_RETURN_IF_ERROR(Call([&](const ArgotHost* host) {
    const ArgotStatus status = driver_.allocate(host, handle_, size, &memory);
    if (status == ARGOT_STATUS_OK) address = driver_.address(memory);
    return status;
  }));
  std::shared_ptr<Buffer> buffer(new Buffer(shared_from_this(), memory, contents.size(), address));
  ARGOT_RETURN_IF_ERROR(buffer->Write(0, contents));
  return buffer;
}

absl::Status Device::Synchronize() {
  return Call(
      [&](const ArgotHost* host) { return driver_.synchronize(host, handle_, kDefaultStream); });
}

absl::Status Device::Call(absl::FunctionRef<ArgotStatus(const ArgotHost*)> call,
                          PhaseTimer* timer) {
  const std::scoped_lock lock(mutex_);
  if (!unreported_fault_.ok()) return std::exchange(unreported_fault_, absl::OkStatus());
  backend::Call host(plugin_.name(), {.timer = timer});
  return host.Finish(call(host.host()));
}

void Device::DestroyWhenIdle(absl::FunctionRef<void()> destroy) {
  const std::scoped_lock lock(mutex_);
  backend::Call call(plugin_.name());
  // A destructor can't fail, so the device's next call does.
  unreported_fault_.Update(call.Finish(driver_.synchronize(call.host(), handle_, kDefaultStream)));
  destroy();
}

Buffer::~Buffer() {
  device_->DestroyWhenIdle([&] { device_->driver_.release(memory_); });
}

absl::Status Buffer::CheckRange(uint64_t offset, uint64_t size) const {
  if (offset <= size_ && size <= size_ - offset) return absl::OkStatus();
  return absl::OutOfRangeError(
      absl::StrCat(size, " bytes at offset ", offset, " don't fit a buffer of ", size_, " bytes"));
}

absl::Status Buffer::Write(uint64_t offset, std::span<const std::byte> bytes) {
  ARGOT_RETURN_IF_ERROR(CheckRange(offset, bytes.size()));
  if (bytes.empty()) return absl::OkStatus();
  return device_->Call([&](const ArgotHost* host) {
    return device_->driver_.write(host, memory_, kDefaultStream, offset, bytes.data(),
                                  bytes.size());
  });
}

absl::Status Buffer::Read(uint64_t offset, std::span<std::byte> bytes) const {
  ARGOT_RETURN_IF_ERROR(CheckRange(offset, bytes.size()));
  if (bytes.empty()) return absl::OkStatus();
  return device_->Call([&](const ArgotHost* host) {
    return device_->driver_.read(host, memory_, kDefaultStream, offset, bytes.data(), bytes.size());
  });
}

}  // namespace argot::runtime
