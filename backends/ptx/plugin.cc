#include <array>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "argot/backend.hpp"
#include "backends/llvm/simt/choose_architecture.h"
#include "backends/llvm/simt/target.h"
#include "backends/ptx/architectures.h"
#include "backends/ptx/device.h"
#include "backends/ptx/dialect.h"
#include "backends/ptx/report.h"
#include "backends/ptx/toolkit.h"
#include "llvm-c/Support.h"
#include "llvm-c/Target.h"

namespace argot::ptx {
namespace {

constexpr char kCubinFormat[] = "cubin";

simt::Reporter ReporterFor(Architecture architecture) {
  return {"ptx", [=](const simt::Compiled& compiled) { Report(compiled, architecture); }};
}

// Only NVIDIA's assembler knows the machine code.
class CubinTarget final : public simt::Target {
 public:
  CubinTarget(const Architecture& architecture, const backend::TargetOptions& options)
      : Target(MakeDialect(architecture), options, ReporterFor(architecture)),
        has_lines_(options.debug_lines) {
    std::optional<std::string> found = FindTool("ptxas");
    if (!found) {
      throw backend::Error(ARGOT_STATUS_UNAVAILABLE,
                           "a cubin needs the CUDA toolkit's ptxas, which is not on PATH");
    }
    ptxas_ = *std::move(found);
  }

  backend::TargetInfo Info() const override {
    backend::TargetInfo info = Target::Info();
    info.fingerprint = Fingerprint(ptxas_);
    return info;
  }

  void CompileModule(backend::Host& host, ir::Module& module) const override {
    const std::string text = Generate(host, module, llvmgen::FileType::kAssembly);
    if (host.has_errors()) return;
    const backend::Phase phase(host, "ptxas");
    std::vector<std::string> flags;
    if (has_lines_) flags.emplace_back("--generate-line-info");
    host.AddArtifact(format(), Assemble(ptxas_, text, Info().architecture, flags).cubin);
  }

 private:
  bool has_lines_;
  std::string ptxas_;
};

class PtxBackend final : public backend::Backend {
 public:
  PtxBackend() {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // These are globals of the plugin's own copy of LLVM. Groupshared and local addresses take 32
    // bits. LLVM's strength reduction gives each address in a loop a counter of its own, while that
    // of ptxas knows how many registers are left.
    constexpr std::array kOptions = {"argot", "-nvptx-short-ptr", "-disable-lsr"};
    LLVMParseCommandLineOptions(kOptions.size(), kOptions.data(), nullptr);
  }

  backend::BackendInfo Info() const override {
    backend::BackendInfo info = {
        .name = "ptx",
        .version = backend::kBuiltinVersion,
        .description = "PTX for NVIDIA GPUs, run through the CUDA driver",
        .formats = {{"ptx", ".ptx", true},
                    {kCubinFormat, ".cubin"},
                    {std::string(simt::kLlvmFormat), ".ll", true}},
        .has_devices = true,
    };
    for (const Architecture& known : kArchitectures) info.architectures.push_back(known.name());
    return info;
  }

  std::unique_ptr<backend::Target> CreateTarget(
      const backend::TargetOptions& options) const override {
    const size_t chosen = simt::ChooseArchitecture(Info().architectures, options.architecture);
    if (options.format == kCubinFormat) {
      return std::make_unique<CubinTarget>(kArchitectures[chosen], options);
    }
    return std::make_unique<simt::Target>(MakeDialect(kArchitectures[chosen]), options,
                                          ReporterFor(kArchitectures[chosen]));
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
