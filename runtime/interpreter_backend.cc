#include "runtime/interpreter_backend.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "argot/backend.hpp"
#include "backends/api/builtin.h"
#include "ir/interpret/interpret.h"
#include "ir/module.h"
#include "support/large_stack.h"

namespace argot::runtime {
namespace {

constexpr const char* kArchitecture = "reference";
constexpr const char* kFormat = "portable-ir";
constexpr uint32_t kDefaultWaveSize = 32;

thread_local Diagnostics* current_findings = nullptr;

class InterpreterTarget : public backend::Target {
 public:
  backend::TargetInfo Info() const override {
    return {.architecture = kArchitecture,
            .features = ARGOT_FEATURE_BOUNDS_CHECKS | ARGOT_FEATURE_MULTI_LEVEL_EXITS |
                        ARGOT_FEATURE_BUFFER_VALUES | ARGOT_FEATURE_PRIVATE_GLOBALS,
            .wave_size = kDefaultWaveSize};
  }
  bool Handles(uint32_t /*opcode*/, uint32_t /*scalar_type*/) const override { return true; }
  void Compile(backend::Host& host, std::span<const uint32_t> ir) const override {
    host.AddArtifact(kFormat, std::as_bytes(ir));
  }
};

// The size of each live allocation, by its address, so that a stray pointer is an error.
using AddressMap = std::map<uint64_t, uint64_t>;

bool IsMapped(const AddressMap& allocations, uint64_t address, uint64_t size) {
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return false;
  const auto [start, length] = *std::prev(after);
  return size <= length && address - start <= length - size;
}

class HostMemory final : public backend::Memory {
 public:
  HostMemory(uint64_t size, AddressMap& allocations) : bytes_(size), allocations_(allocations) {
    allocations_[Address()] = size;
  }
  ~HostMemory() override { allocations_.erase(Address()); }

  std::span<std::byte> bytes() { return bytes_; }
  uint64_t Address() const override { return reinterpret_cast<uintptr_t>(bytes_.data()); }
  void Write(ArgotStream /*stream*/, uint64_t offset, std::span<const std::byte> data) override {
    std::memcpy(&bytes_[offset], data.data(), data.size());
  }
  void Read(ArgotStream /*stream*/, uint64_t offset, std::span<std::byte> data) override {
    std::memcpy(data.data(), &bytes_[offset], data.size());
  }

 private:
  std::vector<std::byte> bytes_;
  AddressMap& allocations_;
};

class InterpretedModule : public backend::Module {
 public:
  InterpretedModule(ir::Module module, std::vector<backend::Kernel> kernels,
                    const AddressMap& allocations)
      : module_(std::move(module)), kernels_(std::move(kernels)), allocations_(allocations) {}

  void Run(backend::Host& /*host*/, const backend::Launch& launch) override {
    const backend::Kernel& kernel = kernels_[launch.kernel()];
    const auto entry = std::ranges::find(module_.entry_points, kernel.name, &ir::EntryPoint::name);
    if (entry == module_.entry_points.end()) {
      throw backend::Error(ARGOT_STATUS_INVALID, "no entry point '" + kernel.name + "'");
    }
    ir::Launch request{
        .group_count = launch.group_count(),
        .wave_size = kernel.wave_size != 0 ? kernel.wave_size : kDefaultWaveSize,
        .is_mapped = [this](uint64_t address,
                            uint64_t size) { return IsMapped(allocations_, address, size); },
        .findings = current_findings};
    std::vector<std::vector<std::byte>> uniforms(kernel.parameters.size());
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      std::vector<std::span<std::byte>>& argument = request.arguments.emplace_back();
      if (kernel.parameters[i].kind == backend::ParameterKind::kUniforms) {
        uniforms[i].assign(launch.uniforms(i).begin(), launch.uniforms(i).end());
        argument.emplace_back(uniforms[i]);
      }
      for (const ArgotBufferRange& range : launch.buffers(i)) {
        argument.push_back(
            backend::MemoryOf<HostMemory>(range).bytes().subspan(range.offset, range.size));
      }
    }
    if (const auto fault = OnLargeStack([&] { return ir::Interpret(module_, *entry, request); })) {
      if (current_findings != nullptr) current_findings->Error(fault->loc, "$0", fault->message);
      throw backend::Error(ARGOT_STATUS_DEVICE_FAULT, fault->message, fault->loc.raw);
    }
  }

 private:
  ir::Module module_;
  std::vector<backend::Kernel> kernels_;
  const AddressMap& allocations_;
};

class InterpreterDevice : public backend::Device {
 public:
  backend::DeviceInfo Info() const override {
    return {.name = "the interpreter",
            .architecture = kArchitecture,
            .format = kFormat,
            .host_memory = true};
  }
  std::unique_ptr<backend::Memory> Allocate(uint64_t size) override {
    return std::make_unique<HostMemory>(size, allocations_);
  }
  std::unique_ptr<backend::Module> Load(backend::Host& /*host*/, std::string_view /*format*/,
                                        std::span<const std::byte> artifact,
                                        std::vector<backend::Kernel> kernels) override {
    const std::span words(reinterpret_cast<const uint32_t*>(artifact.data()),
                          artifact.size() / sizeof(uint32_t));
    return std::make_unique<InterpretedModule>(
        OnLargeStack([&] { return backend::DecodeModule(words); }), std::move(kernels),
        allocations_);
  }
  void Synchronize(backend::Host& /*host*/, ArgotStream /*stream*/) override {}

 private:
  AddressMap allocations_;
};

class Interpreter : public backend::Backend {
 public:
  backend::BackendInfo Info() const override {
    return {.name = "interpreter",
            .version = backend::kBuiltinVersion,
            .description = "The reference interpreter",
            .architectures = {kArchitecture},
            .formats = {{kFormat, ".air"}},
            .has_devices = true};
  }
  std::unique_ptr<backend::Target> CreateTarget(const backend::TargetOptions&) const override {
    return std::make_unique<InterpreterTarget>();
  }
  uint32_t CountDevices() const override { return 1; }
  std::unique_ptr<backend::Device> OpenDevice(const backend::DeviceOptions&) const override {
    return std::make_unique<InterpreterDevice>();
  }
};

}  // namespace

const ArgotBackend* InterpreterBackend() {
  return backend::internal::Export<Interpreter>::Describe();
}

CheckedLaunches::CheckedLaunches() : outer_(std::exchange(current_findings, &findings_)) {}
CheckedLaunches::~CheckedLaunches() { current_findings = outer_; }

}  // namespace argot::runtime
