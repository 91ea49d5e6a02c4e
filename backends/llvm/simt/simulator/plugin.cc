#include "backends/llvm/simt/simulator/plugin.h"

#include <dlfcn.h>

#include <bit>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <filesystem>
#include <new>

#include "argot/backend.hpp"
#include "backends/llvm/simt/device.h"
#include "backends/llvm/simt/simulator/retarget.h"
#include "llvm-c/Core.h"
#include "llvm-c/LLJIT.h"
#include "llvm-c/Target.h"

namespace argot::simt::simulator {
namespace {

constexpr int kFailed = 719;
constexpr std::align_val_t kAllocationAlignment{256};

std::string simulated_architecture;
thread_local std::string last_failure;

int ResultOf(LLVMErrorRef error) {
  if (error == nullptr) return kSuccess;
  char* message = LLVMGetErrorMessage(error);
  last_failure = message;
  LLVMDisposeErrorMessage(message);
  return kFailed;
}

struct LoadedModule {
  ~LoadedModule() { ResultOf(LLVMOrcDisposeLLJIT(jit)); }

  HostCode code;
  LLVMOrcLLJITRef jit = nullptr;
  std::deque<Dispatch> kernels = {};  // Each lacks only what a launch gives.
};

int Allocate(uint64_t* address, size_t size) {
  void* memory = operator new(size, kAllocationAlignment, std::nothrow);
  *address = std::bit_cast<uint64_t>(memory);
  return memory != nullptr ? kSuccess : kOutOfMemory;
}

int Free(uint64_t address) {
  operator delete(std::bit_cast<void*>(address), kAllocationAlignment);
  return kSuccess;
}

int CopyToDevice(uint64_t to, const void* from, size_t size, ArgotStream /*stream*/) {
  std::memcpy(std::bit_cast<void*>(to), from, size);
  return kSuccess;
}

int CopyToHost(void* to, uint64_t from, size_t size, ArgotStream /*stream*/) {
  std::memcpy(to, std::bit_cast<void*>(from), size);
  return kSuccess;
}

int Synchronize(ArgotStream /*stream*/) { return kSuccess; }

int FindKernel(void** kernel, void* handle, const char* name) {
  auto& module = *static_cast<LoadedModule*>(handle);
  LLVMOrcExecutorAddress address = 0;
  const int result = ResultOf(
      LLVMOrcLLJITLookup(module.jit, &address, (std::string(kKernelPrefix) + name).c_str()));
  *kernel =
      &module.kernels.emplace_back(Dispatch{.kernel = std::bit_cast<void (*)(const void*)>(address),
                                            .wave_size = module.code.wave_size,
                                            .scheduling = module.code.scheduling});
  return result;
}

int UnloadModule(void* handle) {
  delete static_cast<LoadedModule*>(handle);
  return kSuccess;
}

int Launch(void* kernel, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned size_x,
           unsigned size_y, unsigned size_z, unsigned /*shared_bytes*/, ArgotStream /*stream*/,
           void** /*parameters*/, void** extra) {
  Dispatch dispatch = *static_cast<Dispatch*>(kernel);
  dispatch.arguments = extra != nullptr ? extra[1] : nullptr;
  dispatch.group_count = {groups_x, groups_y, groups_z};
  dispatch.group_size = {size_x, size_y, size_z};
  last_failure = Run(dispatch);
  return last_failure.empty() ? kSuccess : kFailed;
}

// It sits under the same device code as the real drivers, so that their packing is simulated too.
class SimulatedGpu final : public Gpu {
 public:
  const CommonCalls& calls() const override {
    static const CommonCalls kCalls = {
        .allocate = {"allocation", Allocate},
        .free = {"freeing", Free},
        .copy_to_device = {"copying", CopyToDevice},
        .copy_to_host = {"copying", CopyToHost},
        .synchronize = {"waiting", Synchronize},
        .find_kernel = {"linking", FindKernel},
        .unload_module = {"unloading", UnloadModule},
        .launch = {"the simulation", Launch},
        .end_key = 0,
        .max_extent = ~uint64_t{0},
        .describe = [](int /*result*/) { return last_failure; },
    };
    return kCalls;
  }

  backend::DeviceInfo Info() const override {
    return {.name = "simulated " + simulated_architecture,
            .architecture = simulated_architecture,
            .format = "llvm"};
  }
  bool Enter() override { return true; }
  void Leave() override {}

  void* LoadModule(std::span<const std::byte> artifact) override {
    std::unique_ptr<LoadedModule> module(new LoadedModule{
        Retarget({reinterpret_cast<const char*>(artifact.data()), artifact.size()})});
    const std::string& object = module->code.object;
    Check(calls(), "linking", ResultOf(LLVMOrcCreateLLJIT(&module->jit, nullptr)));
    Check(calls(), "linking",
          ResultOf(LLVMOrcLLJITAddObjectFile(
              module->jit, LLVMOrcLLJITGetMainJITDylib(module->jit),
              LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "kernel"))));
    return module.release();
  }
};

// Only its driver is used.
class Simulator final : public backend::Backend {
 public:
  Simulator() {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
  }

  backend::BackendInfo Info() const override { return {.has_devices = true}; }
  std::unique_ptr<backend::Target> CreateTarget(
      const backend::TargetOptions& /*options*/) const override {
    return nullptr;
  }
  uint32_t CountDevices() const override { return 1; }
  std::unique_ptr<backend::Device> OpenDevice(
      const backend::DeviceOptions& /*options*/) const override {
    return MakeDevice(std::make_unique<SimulatedGpu>());
  }
};

}  // namespace

const ArgotBackend* Impersonate(const char* target, const char* architecture,
                                uint32_t host_version) {
  const char* chosen = std::getenv("SIMULATED_ARCH");
  simulated_architecture = chosen != nullptr ? chosen : architecture;
  Dl_info self = {};
  dladdr(&simulated_architecture, &self);
  const auto backends = std::filesystem::path(self.dli_fname).parent_path() / "../../..";
  void* real =
      dlopen((backends / target / ("argot-" + std::string(target) + ".so")).c_str(), RTLD_NOW);
  if (real == nullptr) return nullptr;
  static ArgotBackend table =
      *reinterpret_cast<decltype(&argot_backend)>(dlsym(real, "argot_backend"))(host_version);
  table.driver = backend::internal::Export<Simulator>::Describe()->driver;
  return &table;
}

}  // namespace argot::simt::simulator
