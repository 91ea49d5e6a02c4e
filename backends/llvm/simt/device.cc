#include "backends/llvm/simt/device.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "backends/llvm/simt/arguments.h"

namespace argot::simt {
namespace {

using backend::Error;

// The embedding program may be using another GPU on this thread.
class Entered {
 public:
  explicit Entered(Gpu& gpu) : gpu_(gpu), succeeded_(gpu.Enter()) {}
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;
  ~Entered() {
    if (succeeded_) gpu_.Leave();
  }

 private:
  Gpu& gpu_;
  bool succeeded_;
};

class GpuMemory final : public backend::Memory {
 public:
  static std::unique_ptr<GpuMemory> Allocate(Gpu& gpu, uint64_t size) {
    auto memory = std::make_unique<GpuMemory>(gpu, 0);
    const Entered entered(gpu);
    const auto& allocate = gpu.calls().allocate;
    Check(gpu.calls(), allocate.name, allocate.call(&memory->address_, size),
          absl::StrCat(size, " bytes were asked for"));
    memory->is_owned_ = true;
    return memory;
  }

  GpuMemory(Gpu& gpu, uint64_t address) : gpu_(gpu), calls_(gpu.calls()), address_(address) {}
  GpuMemory(const GpuMemory&) = delete;
  GpuMemory& operator=(const GpuMemory&) = delete;
  ~GpuMemory() override {
    if (!is_owned_) return;
    const Entered entered(gpu_);
    calls_.free.call(address_);  // It fails only after a fault, which has been reported.
  }

  uint64_t Address() const override { return address_; }

  void Write(ArgotStream stream, uint64_t offset, std::span<const std::byte> data) override {
    const Entered entered(gpu_);
    Call(calls_, calls_.copy_to_device, address_ + offset, data.data(), data.size(), stream);
    Call(calls_, calls_.synchronize, stream);
  }

  void Read(ArgotStream stream, uint64_t offset, std::span<std::byte> data) override {
    const Entered entered(gpu_);
    Call(calls_, calls_.copy_to_host, data.data(), address_ + offset, data.size(), stream);
    Call(calls_, calls_.synchronize, stream);
  }

 private:
  Gpu& gpu_;
  const CommonCalls& calls_;
  uint64_t address_;
  bool is_owned_ = false;
};

// A point in a stream, which the device stamps with its clock.
class Event {
 public:
  explicit Event(Gpu& gpu) : gpu_(gpu), calls_(gpu.calls().events.value()) {
    const Entered entered(gpu_);
    Call(gpu_.calls(), calls_.create, &handle_, 0U);
  }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() {
    const Entered entered(gpu_);
    calls_.destroy.call(handle_);
  }

  void Record(ArgotStream stream) {
    const Entered entered(gpu_);
    Call(gpu_.calls(), calls_.record, handle_, stream);
  }

  double SecondsSince(const Event& start) const {
    const Entered entered(gpu_);
    float milliseconds = 0;
    Call(gpu_.calls(), calls_.wait, handle_);
    Call(gpu_.calls(), calls_.elapsed, &milliseconds, start.handle_, handle_);
    return milliseconds / 1e3;
  }

 private:
  Gpu& gpu_;
  const EventCalls& calls_;
  void* handle_ = nullptr;
};

Slot SlotFor(const backend::Parameter& parameter) {
  if (parameter.kind == backend::ParameterKind::kUniforms) return Slot::Block(parameter.byte_size);
  return parameter.array_length == 0 ? Slot::Buffer()
                                     : Slot::Block(parameter.array_length * kHandleBytes);
}

void PackBuffers(const backend::Parameter& parameter, std::span<const ArgotBufferRange> ranges,
                 std::span<std::byte> slot) {
  const uint32_t alignment = BufferAlignment(parameter.byte_size);
  for (const ArgotBufferRange& range : ranges) {
    const std::array<uint64_t, 2> handle = {backend::MemoryOf(range).Address() + range.offset,
                                            range.size};
    if (handle[0] % alignment != 0 && range.size != 0) {
      throw Error(
          ARGOT_STATUS_INVALID,
          absl::Substitute(
              "the memory bound to '$0' must be aligned to $1 bytes, as its elements take $2",
              parameter.name, alignment, parameter.byte_size));
    }
    std::memcpy(slot.data(), handle.data(), kHandleBytes);
    slot = slot.subspan(kHandleBytes);
  }
}

class GpuModule final : public backend::Module {
 public:
  GpuModule(Gpu& gpu, std::span<const std::byte> artifact)
      : gpu_(gpu), calls_(gpu.calls()), image_(artifact.begin(), artifact.end()) {
    const Entered entered(gpu_);
    handle_ = gpu.LoadModule(image_);
  }
  GpuModule(const GpuModule&) = delete;
  GpuModule& operator=(const GpuModule&) = delete;
  ~GpuModule() override {
    const Entered entered(gpu_);
    calls_.unload_module.call(handle_);
  }

  void AddKernel(backend::Kernel description) {
    const Entered entered(gpu_);
    void* handle = nullptr;
    const std::string symbol = SymbolName(description.name);
    Check(calls_, calls_.find_kernel.name,
          calls_.find_kernel.call(&handle, handle_, symbol.c_str()), description.name);
    std::vector<Slot> slots(description.parameters.size());
    std::ranges::transform(description.parameters, slots.begin(), SlotFor);
    kernels_.push_back({std::move(description), handle, LayOutArguments(std::move(slots)), {}});
  }

  void Run(backend::Host& /*host*/, const backend::Launch& launch) override {
    Kernel& kernel = kernels_.at(launch.kernel());
    const std::array<uint32_t, 3> groups = launch.group_count();
    const std::array<uint32_t, 3> size = kernel.description.group_size;
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t extent = uint64_t{groups[axis]} * size[axis];
      if (extent <= calls_.max_extent) continue;
      throw Error(
          ARGOT_STATUS_UNSUPPORTED,
          absl::Substitute("the dispatch has $0 invocations along $1, but the device allows $2",
                           extent, "xyz"[axis], calls_.max_extent));
    }

    alignas(16) std::array<std::byte, kMaxArgumentBytes> storage;
    size_t byte_count = kernel.layout.size;
    const std::span<std::byte> arguments(storage.data(), byte_count);
    Pack(kernel, launch, arguments);
    std::array<void*, 5> extra = {std::bit_cast<void*>(CommonCalls::kArgumentsKey),
                                  arguments.data(),
                                  std::bit_cast<void*>(CommonCalls::kArgumentsSizeKey), &byte_count,
                                  std::bit_cast<void*>(calls_.end_key)};
    const Entered entered(gpu_);
    Call(calls_, calls_.launch, kernel.handle, groups[0], groups[1], groups[2], size[0], size[1],
         size[2], 0U, launch.stream(), nullptr, arguments.empty() ? nullptr : extra.data());
  }

 private:
  struct Kernel {
    backend::Kernel description;
    void* handle;
    ArgumentLayout layout;
    // A stream's order keeps one launch from overwriting what another is reading.
    std::map<ArgotStream, std::unique_ptr<GpuMemory>> overflow_blocks;
  };

  void Pack(Kernel& kernel, const backend::Launch& launch, std::span<std::byte> arguments) {
    const ArgumentLayout& layout = kernel.layout;
    std::ranges::fill(arguments, std::byte{0});
    std::vector<std::byte> overflow(layout.overflow_size);
    for (size_t i = 0; i < layout.slots.size(); ++i) {
      const Slot& slot = layout.slots[i];
      const std::span<std::byte> bytes =
          (slot.overflows ? std::span(overflow) : arguments).subspan(slot.offset, slot.size);
      std::ranges::copy(launch.uniforms(i), bytes.begin());
      PackBuffers(kernel.description.parameters[i], launch.buffers(i), bytes);
    }
    if (overflow.empty()) return;
    std::unique_ptr<GpuMemory>& block = kernel.overflow_blocks[launch.stream()];
    if (block == nullptr) block = GpuMemory::Allocate(gpu_, overflow.size());
    block->Write(launch.stream(), 0, overflow);
    const uint64_t address = block->Address();
    std::memcpy(&arguments[layout.overflow_address_offset], &address, sizeof(address));
  }

  Gpu& gpu_;
  const CommonCalls& calls_;
  std::vector<std::byte> image_;  // HIP does not promise to copy it.
  void* handle_ = nullptr;
  std::vector<Kernel> kernels_;
};

class GpuDevice final : public backend::Device {
 public:
  explicit GpuDevice(std::unique_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  backend::DeviceInfo Info() const override {
    backend::DeviceInfo info = gpu_->Info();
    info.timers = gpu_->calls().events.has_value();
    info.flat_memory = true;
    return info;
  }

  std::unique_ptr<backend::Memory> Allocate(uint64_t size) override {
    return GpuMemory::Allocate(*gpu_, size);
  }

  std::unique_ptr<backend::Memory> Borrow(uint64_t address, uint64_t /*size*/) override {
    return std::make_unique<GpuMemory>(*gpu_, address);
  }

  std::unique_ptr<backend::Module> Load(backend::Host& /*host*/, std::string_view format,
                                        std::span<const std::byte> artifact,
                                        std::vector<backend::Kernel> kernels) override {
    if (const std::string loadable = Info().format; format != loadable) {
      throw Error(ARGOT_STATUS_INVALID,
                  absl::Substitute("this device loads '$0', not '$1'", loadable, format));
    }
    auto module = std::make_unique<GpuModule>(*gpu_, artifact);
    for (backend::Kernel& kernel : kernels) module->AddKernel(std::move(kernel));
    return module;
  }

  void Synchronize(backend::Host& /*host*/, ArgotStream stream) override {
    const Entered entered(*gpu_);
    Call(gpu_->calls(), gpu_->calls().synchronize, stream);
  }

  void StartTimer(ArgotStream stream) override {
    if (!gpu_->calls().events) return Device::StartTimer(stream);
    if (!start_) start_.emplace(*gpu_);
    if (!stop_) stop_.emplace(*gpu_);
    start_->Record(stream);
  }

  double StopTimer(ArgotStream stream) override {
    if (!start_ || !stop_) throw Error(ARGOT_STATUS_INVALID, "the timer was not started");
    stop_->Record(stream);
    return stop_->SecondsSince(*start_);
  }

 private:
  std::unique_ptr<Gpu> gpu_;
  std::optional<Event> start_, stop_;
};

}  // namespace

std::unique_ptr<backend::Device> MakeDevice(std::unique_ptr<Gpu> gpu) {
  return std::make_unique<GpuDevice>(std::move(gpu));
}

}  // namespace argot::simt
