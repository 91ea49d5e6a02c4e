#include "runtime/device.h"

#include <algorithm>
#include <limits>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/api/call.h"
#include "backends/api/text.h"
#include "backends/api/widen.h"
#include "ir/types.h"
#include "support/status_macros.h"

namespace argot::runtime {
namespace {

constexpr uint64_t kAllocationUnit = 4;
constexpr uint64_t kZerosAtOnce = 1 << 20;
// No memory lies outside these, and the lowest is aligned as well as any device asks.
constexpr uint64_t kLowestAddress = 4096;
constexpr uint64_t kAddressLimit = std::numeric_limits<int64_t>::max();

absl::Status CheckAddress(uint64_t address, uint64_t size) {
  if (address >= kLowestAddress && address <= kAddressLimit && size <= kAddressLimit - address) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrCat("there can't be ", size, " bytes at the address 0x", absl::Hex(address)));
}

std::string Copy(ArgotString text) { return std::string(std::string_view(text.data, text.size)); }

bool IsWellFormed(const ArgotDeviceInfo& info) {
  const auto is_text = [](const ArgotSetting& setting) {
    return backend::IsText(setting.name) && backend::IsText(setting.value);
  };
  return info.struct_size != 0 && backend::IsList(info.name.data, info.name.size) &&
         backend::IsText(info.architecture) && backend::IsText(info.format) &&
         backend::IsList(info.settings, info.setting_count) &&
         std::ranges::all_of(std::span(info.settings, info.setting_count), is_text);
}

absl::Status GaveNo(const backend::Plugin& plugin, std::string_view what) {
  return absl::InternalError(absl::StrCat("[", plugin.name(), "] the plugin gave no ", what));
}

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> Device::Open(const backend::Plugin& plugin,
                                                     const DeviceOptions& options) {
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
  std::vector<ArgotSetting> settings;
  for (const auto& [name, value] : options.settings) {
    settings.push_back({{name.data(), name.size()}, {value.data(), value.size()}});
  }
  const ArgotDeviceOptions c_options{.struct_size = sizeof(c_options),
                                     .index = options.index,
                                     .threads = options.threads,
                                     .setting_count = static_cast<uint32_t>(settings.size()),
                                     .settings = settings.data()};
  ArgotDevice* handle = nullptr;
  backend::Call opening(plugin.name());
  ARGOT_RETURN_IF_ERROR(opening.Finish(driver->open_device(opening.host(), &c_options, &handle)));
  if (handle == nullptr || !IsWellFormed(backend::Widen(driver->device_info(handle)))) {
    return GaveNo(plugin, "device, or no description of it");
  }
  std::shared_ptr<Device> device(new Device(plugin, handle));
  if (device->has_textures() && !(driver->create_texture && driver->destroy_texture &&
                                  driver->write_texture && driver->read_texture)) {
    return absl::FailedPreconditionError(
        absl::StrCat("plugin '", plugin.name(), "' lacks one of its functions for textures"));
  }
  if ((device->info_.flags & ARGOT_DEVICE_FLAT_MEMORY) != 0 && driver->borrow != nullptr) {
    ARGOT_RETURN_IF_ERROR(device->Call([&](const ArgotHost* host) {
      return driver->borrow(host, handle, kLowestAddress, kAddressLimit - kLowestAddress,
                            &device->address_space_);
    }));
  }
  return device;
}

Device::Device(const backend::Plugin& plugin, ArgotDevice* handle)
    : plugin_(plugin),
      driver_(*plugin.driver()),
      handle_(handle),
      info_(backend::Widen(driver_.device_info(handle))) {}

Device::~Device() {
  if (is_lost_to_fork()) return;
  if (address_space_ != nullptr) driver_.release(address_space_);
  driver_.close_device(handle_);
}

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

absl::StatusOr<std::shared_ptr<Buffer>> Device::Allocate(uint64_t size) {
  if (size > kAddressLimit) {
    return absl::ResourceExhaustedError(absl::StrCat("no device holds ", size, " bytes"));
  }
  const uint64_t padded = std::max(ir::AlignUp(size, kAllocationUnit), kAllocationUnit);
  ArgotMemory* memory = nullptr;
  uint64_t address = 0;
  ARGOT_RETURN_IF_ERROR(Call([&](const ArgotHost* host) {
    const ArgotStatus status = driver_.allocate(host, handle_, padded, &memory);
    if (status == ARGOT_STATUS_OK && memory != nullptr) address = driver_.address(memory);
    return status;
  }));
  if (memory == nullptr) return GaveNo(plugin_, "memory");
  return std::shared_ptr<Buffer>(new Buffer(shared_from_this(), memory, size, address));
}

absl::StatusOr<std::shared_ptr<Buffer>> Device::Upload(std::span<const std::byte> contents) {
  ARGOT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer, Allocate(contents.size()));
  ARGOT_RETURN_IF_ERROR(buffer->Write(0, contents));
  return buffer;
}

absl::StatusOr<std::shared_ptr<Buffer>> Device::Zeros(uint64_t size) {
  ARGOT_ASSIGN_OR_RETURN(std::shared_ptr<Buffer> buffer, Allocate(size));
  const std::vector<std::byte> zeros(std::min(size, kZerosAtOnce));
  for (uint64_t offset = 0; offset < size; offset += zeros.size()) {
    const std::span part(zeros.data(), std::min<uint64_t>(zeros.size(), size - offset));
    ARGOT_RETURN_IF_ERROR(buffer->Write(offset, part));
  }
  return buffer;
}

absl::StatusOr<std::shared_ptr<Buffer>> Device::Borrow(uint64_t address, uint64_t size) {
  if (size == 0) return Allocate(0);
  ARGOT_RETURN_IF_ERROR(CheckAddress(address, size));
  if (driver_.borrow == nullptr) {
    return absl::UnimplementedError(absl::StrCat(name(), " can't borrow memory"));
  }
  if (info_.buffer_alignment != 0 && address % info_.buffer_alignment != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        name(), " borrows only memory that is aligned to ", info_.buffer_alignment, " bytes"));
  }
  ArgotMemory* memory = nullptr;
  ARGOT_RETURN_IF_ERROR(Call([&](const ArgotHost* host) {
    const ArgotStatus status = driver_.borrow(host, handle_, address, size, &memory);
    if (status == ARGOT_STATUS_OK && memory != nullptr) address = driver_.address(memory);
    return status;
  }));
  if (memory == nullptr) return GaveNo(plugin_, "memory");
  return std::shared_ptr<Buffer>(new Buffer(shared_from_this(), memory, size, address));
}

absl::StatusOr<MemoryView> Device::View(uint64_t address, uint64_t size) const {
  if (address_space_ == nullptr) {
    return absl::UnimplementedError(
        absl::StrCat(name(), " takes memory only in a buffer, not by its address"));
  }
  // An empty array's address is often null.
  if (size == 0) address = kLowestAddress;
  ARGOT_RETURN_IF_ERROR(CheckAddress(address, size));
  return MemoryView{this, {address_space_, address - kLowestAddress, size}, address};
}

absl::Status Device::Synchronize(ArgotStream stream) {
  return Call([&](const ArgotHost* host) { return driver_.synchronize(host, handle_, stream); });
}

absl::Status Device::Call(absl::FunctionRef<ArgotStatus(const ArgotHost*)> call,
                          PhaseTimer* timer) {
  if (is_lost_to_fork()) {
    return absl::UnavailableError(
        absl::StrCat(name(), " was opened before a fork, and only the parent can use it"));
  }
  const std::scoped_lock lock(mutex_);
  if (!unreported_fault_.ok()) return std::exchange(unreported_fault_, absl::OkStatus());
  backend::Call host(plugin_.name(), {.timer = timer});
  return host.Finish(call(host.host()));
}

void Device::DestroyWhenIdle(absl::FunctionRef<void()> destroy) {
  if (is_lost_to_fork()) return;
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

absl::StatusOr<MemoryView> Buffer::View(uint64_t offset, uint64_t size) const {
  ARGOT_RETURN_IF_ERROR(CheckRange(offset, size));
  return MemoryView{device_.get(), {memory_, offset, size}, address_ == 0 ? 0 : address_ + offset};
}

absl::Status Buffer::Write(uint64_t offset, std::span<const std::byte> bytes, ArgotStream stream) {
  ARGOT_RETURN_IF_ERROR(CheckRange(offset, bytes.size()));
  if (bytes.empty()) return absl::OkStatus();
  return device_->Call([&](const ArgotHost* host) {
    return device_->driver_.write(host, memory_, stream, offset, bytes.data(), bytes.size());
  });
}

absl::Status Buffer::Read(uint64_t offset, std::span<std::byte> bytes, ArgotStream stream) const {
  ARGOT_RETURN_IF_ERROR(CheckRange(offset, bytes.size()));
  if (bytes.empty()) return absl::OkStatus();
  return device_->Call([&](const ArgotHost* host) {
    return device_->driver_.read(host, memory_, stream, offset, bytes.data(), bytes.size());
  });
}

}  // namespace argot::runtime
