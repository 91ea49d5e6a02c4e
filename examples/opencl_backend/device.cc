#include "device.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "convention.h"
#include "opencl.h"
#include "spelling.h"

namespace opencl {
namespace {

namespace backend = argot::backend;
using backend::Error;
using cl::api;
using cl::Handle;

// A handle that is released when it goes.
using Owned = std::shared_ptr<void>;

Owned Own(Handle handle, const cl::Call<Handle>& release) {
  return {handle, [&release](Handle owned) { release.Try(owned); }};
}

template <typename Answer, typename Query, typename... Subject>
Answer Ask(const Query& query, Subject... subject) {
  Answer answer = {};
  query(subject..., sizeof(answer), &answer, nullptr);
  return answer;
}

template <typename Query, typename... Subject>
std::string AskText(const Query& query, Subject... subject) {
  size_t size = 0;
  query(subject..., 0, nullptr, &size);
  std::string text(size, '\0');
  query(subject..., size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

std::vector<Handle> FindDevices() {
  // Some loaders and drivers race when two threads first ask for their devices.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const auto list = [](const auto& get, auto... arguments) {
    uint32_t count = 0;
    get.Try(arguments..., 0, nullptr, &count);  // Having none is an error.
    std::vector<Handle> handles(count);
    if (count != 0) get(arguments..., count, handles.data(), nullptr);
    return handles;
  };
  std::vector<Handle> devices;
  for (Handle platform : list(api().get_platforms)) {
    for (Handle device : list(api().get_devices, platform, cl::kAllDevices)) {
      uint64_t svm = 0;
      api().device_info.Try(device, cl::kSvmCapabilities, sizeof(svm), &svm, nullptr);
      if (svm != 0) devices.push_back(device);
    }
  }
  if (devices.empty()) {
    throw Error(ARGOT_STATUS_UNAVAILABLE, "there is no OpenCL device with shared virtual memory");
  }
  return devices;
}

// What a device's memory and modules share. The host makes one call at a time on all of them.
struct Context {
  explicit Context(Handle id)
      : device(id),
        context(
            Own(api().context.Create(nullptr, 1, &id, nullptr, nullptr), api().release_context)) {
    const std::array<uint64_t, 3> properties = {cl::kQueueProperties, cl::kProfiling, 0};
    own_queue = Own(api().queue.Create(context.get(), id, properties.data()), api().release_queue);
  }

  Handle Queue(ArgotStream stream) const {
    return stream != 0 ? reinterpret_cast<Handle>(stream) : own_queue.get();
  }

  Handle device;
  Owned context;
  Owned own_queue;
  std::vector<void*> allocations;  // A kernel may reach any of them through a pointer.
};

class Memory final : public backend::Memory {
 public:
  Memory(Context& context, uint64_t size)
      : context_(context),
        bytes_(static_cast<std::byte*>(
            api().allocate.Try(context.context.get(), cl::kReadWrite, size, 0))) {
    if (bytes_ == nullptr) {
      throw Error(ARGOT_STATUS_OUT_OF_MEMORY,
                  Cat("cannot allocate ", size, " bytes on the device"));
    }
    context.allocations.push_back(bytes_);
  }
  ~Memory() override {
    std::erase(context_.allocations, bytes_);
    api().free.Try(context_.context.get(), bytes_);
  }

  void* data() const { return bytes_; }
  uint64_t Address() const override { return reinterpret_cast<uint64_t>(bytes_); }
  void Write(ArgotStream stream, uint64_t offset, std::span<const std::byte> data) override {
    Copy(stream, bytes_ + offset, data.data(), data.size());
  }
  void Read(ArgotStream stream, uint64_t offset, std::span<std::byte> data) override {
    Copy(stream, data.data(), bytes_ + offset, data.size());
  }

 private:
  void Copy(ArgotStream stream, void* to, const void* from, size_t size) const {
    if (size != 0)
      api().copy(context_.Queue(stream), /*blocking=*/1, to, from, size, 0, nullptr, nullptr);
  }

  Context& context_;
  std::byte* bytes_;
};

class Module final : public backend::Module {
 public:
  Module(Context& context, Handle program, std::vector<backend::Kernel> kernels)
      : context_(context), kernels_(std::move(kernels)) {
    const auto limit = Ask<uint64_t>(api().device_info, context.device, cl::kLocalMemory);
    for (const backend::Kernel& kernel : kernels_) {
      Handle handle = api().kernel.Create(program, KernelName(kernel.name).c_str());
      handles_.push_back(Own(handle, api().release_kernel));
      const auto bytes =
          Ask<uint64_t>(api().kernel_info, handle, context.device, cl::kKernelLocalMemory);
      if (bytes > limit) {
        throw Error(ARGOT_STATUS_UNSUPPORTED,
                    Cat("'", kernel.name, "' has ", bytes,
                        " bytes of groupshared memory, but the device allows ", limit));
      }
    }
  }

  void Run(backend::Host& /*host*/, const backend::Launch& launch) override {
    const backend::Kernel& kernel = kernels_[launch.kernel()];
    // The last launch, on whichever stream, may still be reading the block.
    if (last_queue_ != nullptr) api().finish(std::exchange(last_queue_, nullptr));
    const std::vector<std::byte> arguments = Pack(kernel, launch);
    if (block_size_ < arguments.size()) {
      block_ = std::make_unique<Memory>(context_, arguments.size());
      block_size_ = arguments.size();
    }
    block_->Write(launch.stream(), 0, arguments);

    Handle handle = handles_[launch.kernel()].get();
    api().set_argument(handle, 0, block_->data());
    const std::vector<void*>& reachable = context_.allocations;
    api().set_info(handle, cl::kKernelSvmPointers, reachable.size() * sizeof(void*),
                   reachable.data());
    std::array<size_t, 3> group = {}, grid = {};
    for (size_t axis = 0; axis < 3; ++axis) {
      group[axis] = kernel.group_size[axis];
      grid[axis] = group[axis] * launch.group_count()[axis];
    }
    last_queue_ = context_.Queue(launch.stream());
    api().launch(last_queue_, handle, 3, nullptr, grid.data(), group.data(), 0, nullptr, nullptr);
  }

 private:
  static std::vector<std::byte> Pack(const backend::Kernel& kernel, const backend::Launch& launch) {
    std::vector<std::byte> block;
    const auto append = [&](std::span<const std::byte> bytes) {
      block.insert(block.end(), bytes.begin(), bytes.end());
      block.resize(SlotSize(block.size()));
    };
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      append(launch.uniforms(i));
      for (const ArgotBufferRange& range : launch.buffers(i)) {
        const Buffer buffer = {backend::MemoryOf(range).Address() + range.offset, range.size};
        append(std::as_bytes(std::span(&buffer, 1)));
      }
    }
    if (block.empty()) block.resize(SlotSize(1));
    return block;
  }

  Context& context_;
  std::vector<backend::Kernel> kernels_;
  std::vector<Owned> handles_;
  std::unique_ptr<Memory> block_;
  size_t block_size_ = 0;
  Handle last_queue_ = nullptr;
};

class Device final : public backend::Device {
 public:
  explicit Device(const backend::DeviceOptions& options)
      : context_(FindDevices().at(options.index)) {
    if ((Property<uint64_t>(cl::kSingleConfig) & cl::kCorrectlyRoundedDivideSqrt) != 0) {
      build_options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    for (const auto& [name, value] : options.settings) {
      if (name == kBuildOption) extra_options_ = " " + value;
    }
  }

  backend::DeviceInfo Info() const override {
    backend::DeviceInfo info;
    info.name = AskText(api().device_info, context_.device, cl::kDeviceName);
    info.format = kFormat;
    info.timers = true;
    const auto sizes = Property<std::array<size_t, 8>>(cl::kMaxWorkItemSizes);
    std::copy_n(sizes.begin(), 3, info.max_group_size.begin());
    info.max_group_invocations = static_cast<uint32_t>(Property<size_t>(cl::kMaxWorkGroupSize));
    info.max_buffer_bytes = Property<uint64_t>(cl::kMaxAllocation);
    info.buffer_alignment = sizeof(uint64_t);
    return info;
  }

  std::unique_ptr<backend::Memory> Allocate(uint64_t size) override {
    return std::make_unique<Memory>(context_, size);
  }

  std::unique_ptr<backend::Module> Load(backend::Host& host, std::string_view /*format*/,
                                        std::span<const std::byte> artifact,
                                        std::vector<backend::Kernel> kernels) override {
    const backend::Phase phase(host, "build");
    const std::string source(reinterpret_cast<const char*>(artifact.data()), artifact.size());
    const char* text = source.c_str();
    const Owned program =
        Own(api().program.Create(context_.context.get(), 1, &text, nullptr), api().release_program);
    const std::string options = build_options_ + extra_options_;
    if (api().build.Try(program.get(), 1, &context_.device, options.c_str(), nullptr, nullptr) !=
        0) {
      throw Error(ARGOT_STATUS_UNSUPPORTED,
                  "the OpenCL compiler refused the program: " +
                      AskText(api().build_info, program.get(), context_.device, cl::kBuildLog));
    }
    return std::make_unique<Module>(context_, program.get(), std::move(kernels));
  }

  void Synchronize(backend::Host& /*host*/, ArgotStream stream) override {
    api().finish(context_.Queue(stream));
  }

  void StartTimer(ArgotStream stream) override { start_ = Mark(stream); }

  double StopTimer(ArgotStream stream) override {
    if (start_ == nullptr) throw Error(ARGOT_STATUS_INVALID, "the timer has not been started");
    const Owned stop = Mark(stream);
    api().finish(context_.Queue(stream));
    const auto nanoseconds = [](const Owned& event) {
      return Ask<uint64_t>(api().profiling_info, event.get(), cl::kCommandEnd);
    };
    return static_cast<double>(nanoseconds(stop) - nanoseconds(start_)) * 1e-9;
  }

 private:
  template <typename Answer>
  Answer Property(cl::Property property) const {
    return Ask<Answer>(api().device_info, context_.device, property);
  }

  Owned Mark(ArgotStream stream) const {
    Handle event = nullptr;
    api().mark(context_.Queue(stream), 0, nullptr, &event);
    return Own(event, api().release_event);
  }

  Context context_;
  std::string build_options_ = "-cl-std=CL3.0 -w";
  std::string extra_options_;
  Owned start_;
};

}  // namespace

uint32_t CountDevices() { return static_cast<uint32_t>(FindDevices().size()); }

std::unique_ptr<backend::Device> OpenDevice(const backend::DeviceOptions& options) {
  return std::make_unique<Device>(options);
}

}  // namespace opencl
