#include <memory>
#include <string>
#include <vector>

#include "argot/backend.hpp"
#include "backends/api/builtin.h"
#include "backends/cpu/architecture.h"
#include "backends/cpu/compile.h"
#include "backends/cpu/device.h"
#include "backends/cpu/header.h"
#include "backends/llvm/elementwise.h"

namespace argot::cpu {
namespace {

constexpr char kLanesOption[] = "lanes";
constexpr char kModuleNameOption[] = "module-name";

uint32_t ParseLanes(const std::string& text) {
  for (const uint32_t lanes : {8, 16, 32, 64}) {
    if (text == std::to_string(lanes)) return lanes;
  }
  throw backend::Error(ARGOT_STATUS_INVALID, "'lanes' is 8, 16, 32 or 64, not '" + text + "'");
}

class CpuTarget final : public backend::BuiltinTarget {
 public:
  explicit CpuTarget(const backend::TargetOptions& options)
      : options_(options),
        versions_(FindArchitectures(options.architecture.empty() ? kDefaultArchitecture
                                                                 : options.architecture)),
        waves_{.wave_size = options.wave_size != 0 ? options.wave_size : kDefaultWaveSize} {
    for (const backend::Setting& setting : options.settings) {
      if (setting.name == kLanesOption) waves_.lanes = ParseLanes(setting.value);
      if (setting.name == kModuleNameOption) module_name_ = setting.value;
    }
  }

  backend::TargetInfo Info() const override {
    std::string names = versions_[0].name;
    for (size_t i = 1; i < versions_.size(); ++i) {
      if (versions_[i].name != versions_[i - 1].name) names += "," + versions_[i].name;
    }
    // One processor's name may stand for fewer features in a virtual machine.
    std::string features;
    for (const Architecture& version : versions_) features += version.features + ";";
    return {.architecture = names,
            .features = ARGOT_FEATURE_BOUNDS_CHECKS | ARGOT_FEATURE_MULTI_LEVEL_EXITS |
                        ARGOT_FEATURE_BUFFER_VALUES,
            .wave_size = waves_.wave_size,
            .fingerprint = features};
  }

  // The host expands these from its own library, which then vectorizes like any other code.
  bool Handles(ir::Op op, ir::TypeKind scalar) const override {
    return !llvmgen::NeedsMathsLibrary(op, scalar);
  }

  void CompileModule(backend::Host& host, ir::Module& module) const override {
    host.AddArtifact(options_.format,
                     options_.format == kHeaderFormat
                         ? WriteHeader(module, module_name_)
                         : cpu::Compile(host, module, versions_, options_, waves_, module_name_));
  }

 private:
  backend::TargetOptions options_;
  std::vector<Architecture> versions_;
  WaveOptions waves_;
  std::string module_name_;
};

class CpuBackend final : public backend::Backend {
 public:
  backend::BackendInfo Info() const override {
    return {.name = "cpu",
            .version = backend::kBuiltinVersion,
            .description = "Vectorized code for x86-64 and AArch64, run on oneTBB",
            .architectures = {std::string(kDefaultArchitecture), "x86-64-v2", "x86-64-v4", "neon",
                              "sve", std::string(kNativeArchitecture)},
            .formats = {{kObjectFormat, ".o"},
                        {kSharedFormat, ".so"},
                        {kAssemblyFormat, ".s", true},
                        {kLlvmFormat, ".ll", true},
                        {kMcaFormat, ".mca", true},
                        {kHeaderFormat, ".h", true}},
            .options = {{kLanesOption,
                         "How many invocations run at a time in a kernel with no wave operation: "
                         "8, 16, 32 or 64"},
                        {kModuleNameOption, "What the names in the header start with"},
                        {kOpenMpOption, "A loaded library, on whose OpenMP threads kernels run"}},
            .has_devices = true};
  }
  std::unique_ptr<backend::Target> CreateTarget(
      const backend::TargetOptions& options) const override {
    return std::make_unique<CpuTarget>(options);
  }
  uint32_t CountDevices() const override { return 1; }
  std::unique_ptr<backend::Device> OpenDevice(
      const backend::DeviceOptions& options) const override {
    return cpu::OpenDevice(options);
  }
};

}  // namespace
}  // namespace argot::cpu

ARGOT_EXPORT_BACKEND(argot::cpu::CpuBackend)
