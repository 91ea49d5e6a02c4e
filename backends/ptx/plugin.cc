#include <memory>

#include "argot/backend.hpp"
#include "backends/llvm/simt/choose_architecture.h"
#include "backends/llvm/simt/target.h"
#include "backends/ptx/architectures.h"
#include "backends/ptx/device.h"
#include "backends/ptx/dialect.h"
#include "llvm-c/Target.h"

namespace argot::ptx {
namespace {

class PtxBackend final : public backend::Backend {
 public:
  PtxBackend() {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
  }

  backend::BackendInfo Info() const override {
    backend::BackendInfo info = {
        .name = "ptx",
        .version = backend::kBuiltinVersion,
        .description = "PTX for NVIDIA GPUs, run through the CUDA driver",
        .formats = {{"ptx", ".ptx", true}, {std::string(simt::kLlvmFormat), ".ll", true}},
        .has_devices = true,
    };
    for (const Architecture& known : kArchitectures) info.architectures.push_back(known.name());
    return info;
  }

  std::unique_ptr<backend::Target> CreateTarget(
      const backend::TargetOptions& options) const override {
    const size_t chosen = simt::ChooseArchitecture(Info().architectures, options.architecture);
    return std::make_unique<simt::Target>(MakeDialect(kArchitectures[chosen]), options);
  }

  uint32_t CountDevices() const override { return ptx::CountDevices(); }
  std::unique_ptr<backend::Device> OpenDevice(
      const backend::DeviceOptions& options) const override {
    return ptx::OpenDevice(options.index);
  }
};

}  // namespace
}  // namespace argot::ptx

ARGOT_EXPORT_BACKEND(argot::ptx::PtxBackend)
