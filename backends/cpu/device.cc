#include "backends/cpu/device.h"

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "backends/cpu/architecture.h"
#include "backends/cpu/compile.h"
#include "backends/cpu/header.h"
#include "backends/cpu/launch/choose.h"
#include "backends/cpu/launch/launcher.h"
#include "backends/cpu/loaded_object.h"
#include "backends/cpu/pages.h"

namespace argot::cpu {
namespace {

class HostMemory final : public backend::Memory {
 public:
  explicit HostMemory(uint64_t size) : owned_(AllocatePages(size)), data_(owned_.get()) {}
  explicit HostMemory(std::byte* borrowed) : data_(borrowed) {}

  std::byte* data() const { return data_; }
  uint64_t Address() const override { return std::bit_cast<uint64_t>(data_); }
  void Write(ArgotStream /*stream*/, uint64_t offset, std::span<const std::byte> data) override {
    std::ranges::copy(data, data_ + offset);
  }
  void Read(ArgotStream /*stream*/, uint64_t offset, std::span<std::byte> data) override {
    std::copy_n(data_ + offset, data.size(), data.data());
  }

 private:
  std::shared_ptr<std::byte> owned_;
  std::byte* data_;
};

class HostModule final : public backend::Module {
 public:
  HostModule(Launcher& launcher, std::span<const std::byte> object,
             std::vector<backend::Kernel> kernels)
      : launcher_(launcher), object_(object), kernels_(std::move(kernels)) {
    for (const backend::Kernel& kernel : kernels_) {
      try {
        code_.push_back(&ChooseVersion(
            *static_cast<const ArgotCpuKernel*>(object_.Find(KernelSymbol("", kernel.name)))));
      } catch (const NoVersionError& error) {
        throw backend::Error(ARGOT_STATUS_UNSUPPORTED, error.what());
      }
    }
  }

  void Run(backend::Host& /*host*/, const backend::Launch& launch) override {
    const std::vector<backend::Parameter>& parameters = kernels_[launch.kernel()].parameters;
    arguments_.clear();
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].kind == backend::ParameterKind::kUniforms) {
        const std::span<const std::byte> block = launch.uniforms(i);
        arguments_.push_back({const_cast<std::byte*>(block.data()), block.size()});
      }
      for (const ArgotBufferRange& range : launch.buffers(i)) {
        arguments_.push_back(
            {backend::MemoryOf<HostMemory>(range).data() + range.offset, range.size});
      }
    }

    launcher_.Run(*code_[launch.kernel()], arguments_.data(), launch.group_count());
  }

 private:
  Launcher& launcher_;
  LoadedObject object_;
  std::vector<backend::Kernel> kernels_;
  std::vector<const ArgotCpuKernel*> code_;
  std::vector<ArgotCpuArgument> arguments_;  // Kept, so that a launch allocates nothing.
};

std::optional<OpenMpTeam> TeamFor(const backend::DeviceOptions& options) {
  std::optional<OpenMpTeam> team;
  try {
    for (const backend::Setting& setting : options.settings) {
      if (setting.name == kOpenMpOption) team.emplace(setting.value);
    }
  } catch (const std::invalid_argument& error) {
    throw backend::Error(ARGOT_STATUS_UNAVAILABLE, error.what());
  }
  return team;
}

class HostDevice final : public backend::Device {
 public:
  explicit HostDevice(const backend::DeviceOptions& options)
      : name_(FindArchitectures(kNativeArchitecture)[0].name),
        launcher_(options.threads, TeamFor(options)) {}

  backend::DeviceInfo Info() const override {
    return {.name = name_,
            .architecture = ForcedArchitecture() != nullptr ? ForcedArchitecture()
                                                            : std::string(kNativeArchitecture),
            .format = kObjectFormat,
            .host_memory = true,
            .timers = true,
            .flat_memory = true,
            .max_group_count = {ARGOT_CPU_MAX_GROUPS_X, ARGOT_CPU_MAX_GROUPS_YZ,
                                ARGOT_CPU_MAX_GROUPS_YZ}};
  }
  std::unique_ptr<backend::Memory> Allocate(uint64_t size) override {
    return std::make_unique<HostMemory>(size);
  }
  std::unique_ptr<backend::Memory> Borrow(uint64_t address, uint64_t /*size*/) override {
    return std::make_unique<HostMemory>(std::bit_cast<std::byte*>(address));
  }
  std::unique_ptr<backend::Module> Load(backend::Host& /*host*/, std::string_view format,
                                        std::span<const std::byte> artifact,
                                        std::vector<backend::Kernel> kernels) override {
    if (format != kObjectFormat) {
      throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                           "the CPU runs an object file, not '" + std::string(format) + "'");
    }
    return std::make_unique<HostModule>(launcher_, artifact, std::move(kernels));
  }
  void Synchronize(backend::Host& /*host*/, ArgotStream /*stream*/) override {}
  // A launch returns when it is done.
  void StartTimer(ArgotStream /*stream*/) override { started_ = std::chrono::steady_clock::now(); }
  double StopTimer(ArgotStream /*stream*/) override {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  }

 private:
  std::string name_;
  Launcher launcher_;
  std::chrono::steady_clock::time_point started_;
};

}  // namespace

std::unique_ptr<backend::Device> OpenDevice(const backend::DeviceOptions& options) {
  return std::make_unique<HostDevice>(options);
}

}  // namespace argot::cpu
