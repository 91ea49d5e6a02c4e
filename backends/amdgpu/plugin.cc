#include <memory>
#include <mutex>
#include <shared_mutex>

#include "argot/backend.hpp"
#include "backends/amdgpu/architectures.h"
#include "backends/amdgpu/device.h"
#include "backends/amdgpu/dialect.h"
#include "backends/amdgpu/link.h"
#include "backends/amdgpu/report.h"
#include "backends/llvm/simt/choose_architecture.h"
#include "backends/llvm/simt/target.h"
#include "llvm-c/Target.h"

namespace argot::amdgpu {
namespace {

class AmdgpuTarget final : public simt::Target {
 public:
  using Target::Target;

  void CompileModule(backend::Host& host, ir::Module& module) const override {
    // lld keeps its state in globals, and resets LLVM's options, which any compile may be reading.
    static std::shared_mutex llvm_options;
    const bool links = format() == "hsaco";
    std::string artifact;
    {
      const std::shared_lock lock(llvm_options);
      artifact =
          Generate(host, module, links ? llvmgen::FileType::kObject : llvmgen::FileType::kAssembly);
    }
    if (host.has_errors()) return;
    if (links) {
      const backend::Phase phase(host, "link");
      const std::scoped_lock lock(llvm_options);
      artifact = LinkCodeObject(artifact);
    }
    host.AddArtifact(format(), artifact);
  }
};

class AmdgpuBackend final : public backend::Backend {
 public:
  AmdgpuBackend() {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
  }

  backend::BackendInfo Info() const override {
    backend::BackendInfo info = {
        .name = "amdgpu",
        .version = backend::kBuiltinVersion,
        .description = "Code objects for AMD GPUs, run through HIP",
        .formats = {{"hsaco", ".hsaco"},
                    {"assembly", ".s", true},
                    {std::string(simt::kLlvmFormat), ".ll", true}},
        .has_devices = true,
    };
    for (const Architecture& known : kArchitectures) info.architectures.emplace_back(known.name);
    return info;
  }

  std::unique_ptr<backend::Target> CreateTarget(
      const backend::TargetOptions& options) const override {
    const size_t chosen = simt::ChooseArchitecture(Info().architectures, options.architecture);
    const auto report = [chosen](const simt::Compiled& compiled) {
      Report(compiled, kArchitectures[chosen]);
    };
    return std::make_unique<AmdgpuTarget>(MakeDialect(kArchitectures[chosen], options.wave_size),
                                          options, simt::Reporter{.report = report});
  }

  uint32_t CountDevices() const override { return amdgpu::CountDevices(); }
  std::unique_ptr<backend::Device> OpenDevice(
      const backend::DeviceOptions& options) const override {
    return amdgpu::OpenDevice(options.index);
  }
};

}  // namespace
}  // namespace argot::amdgpu

ARGOT_EXPORT_BACKEND(argot::amdgpu::AmdgpuBackend)
