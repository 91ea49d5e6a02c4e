#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "argot/backend.h"
#include "backends/api/loader.h"
#include "compiler/program.h"
#include "runtime/fork.h"
#include "support/phase_timer.h"

namespace argot::runtime {

class Buffer;
class Device;

inline constexpr ArgotStream kDefaultStream = 0;

struct DeviceOptions {
  uint32_t index = 0;
  uint32_t threads = 0;  // For a device that runs on the host's threads; 0 for all of them.
  std::vector<std::pair<std::string, std::string>> settings = {};  // The plugin's own options.
};

// Bytes on a device, which this does not keep alive.
struct MemoryView {
  const Device* device = nullptr;
  ArgotBufferRange range = {};
  uint64_t address = 0;  // Of the range's first byte; 0 if the device has no pointers.
};

// An open device of any target. Thread-safe. Its buffers and kernels keep it alive, and the loader
// of its plugin must outlive them all. The child of a fork may go on using one that works in the
// host's memory, and gets errors from any other.
class Device : public std::enable_shared_from_this<Device> {
 public:
  static absl::StatusOr<std::shared_ptr<Device>> Open(const backend::Plugin& plugin,
                                                      const DeviceOptions& options = {});
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  std::string_view name() const { return {info_.name.data, info_.name.size}; }
  const ArgotDeviceInfo& info() const { return info_; }
  // What to compile for, to get code that runs here.
  compiler::Target target() const;

  // A buffer that starts as a copy of `contents`, which may be empty.
  absl::StatusOr<std::shared_ptr<Buffer>> Upload(std::span<const std::byte> contents);
  absl::StatusOr<std::shared_ptr<Buffer>> Zeros(uint64_t size);
  // Its contents are undefined.
  absl::StatusOr<std::shared_ptr<Buffer>> Allocate(uint64_t size);
  // A buffer in memory that the caller owns.
  absl::StatusOr<std::shared_ptr<Buffer>> Borrow(uint64_t address, uint64_t size);
  // The same with no buffer and no call into the driver, where the device allows that.
  absl::StatusOr<MemoryView> View(uint64_t address, uint64_t size) const;
  // Waits for every launch on the stream.
  absl::Status Synchronize(ArgotStream stream = kDefaultStream);

 private:
  friend class Buffer;
  friend class Kernel;
  friend class Texture;

  Device(const backend::Plugin& plugin, ArgotDevice* handle);

  bool has_textures() const { return (info_.flags & ARGOT_DEVICE_TEXTURES) != 0; }
  bool is_lost_to_fork() const {
    return generation_ != ForkGeneration() && (info_.flags & ARGOT_DEVICE_HOST_MEMORY) == 0;
  }
  // Makes one call into the driver, which takes one at a time.
  absl::Status Call(absl::FunctionRef<ArgotStatus(const ArgotHost*)> call,
                    PhaseTimer* timer = nullptr);
  // Waits for the launches, which may be using what `destroy` frees, and then calls it.
  void DestroyWhenIdle(absl::FunctionRef<void()> destroy);

  const backend::Plugin& plugin_;
  const ArgotDriver& driver_;
  ArgotDevice* handle_;
  ArgotDeviceInfo info_;
  ArgotMemory* address_space_ = nullptr;  // All of it, borrowed, if the memory is flat.
  uint32_t generation_ = ForkGeneration();
  ForkSafeMutex mutex_;
  absl::Status unreported_fault_;
};

// Bytes on a device.
class Buffer {
 public:
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  uint64_t size() const { return size_; }
  // What a pointer to the first byte holds in a kernel; 0 if the device has no pointers.
  uint64_t address() const { return address_; }

  absl::StatusOr<MemoryView> View(uint64_t offset, uint64_t size) const;

  // Both wait for the stream's earlier launches.
  absl::Status Write(uint64_t offset, std::span<const std::byte> bytes,
                     ArgotStream stream = kDefaultStream);
  absl::Status Read(uint64_t offset, std::span<std::byte> bytes,
                    ArgotStream stream = kDefaultStream) const;

 private:
  friend class Device;
  friend class Kernel;

  Buffer(std::shared_ptr<Device> device, ArgotMemory* memory, uint64_t size, uint64_t address)
      : device_(std::move(device)), memory_(memory), size_(size), address_(address) {}

  absl::Status CheckRange(uint64_t offset, uint64_t size) const;

  std::shared_ptr<Device> device_;
  ArgotMemory* memory_;
  uint64_t size_;
  uint64_t address_;
};

}  // namespace argot::runtime
