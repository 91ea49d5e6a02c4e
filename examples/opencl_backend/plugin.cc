// An Argot backend that writes OpenCL C and runs it. It uses only the installed SDK.

#include <memory>
#include <span>
#include <string>

#include "argot/backend.hpp"
#include "argot/ir.hpp"
#include "arithmetic.h"
#include "convention.h"
#include "device.h"
#include "writer.h"

namespace opencl {
namespace {

namespace backend = argot::backend;

constexpr char kArchitecture[] = "cl3.0";
constexpr char kMathsOption[] = "maths";

class Target final : public backend::Target {
 public:
  explicit Target(const backend::TargetOptions& options) : line_directives_(options.debug_lines) {
    if (!options.architecture.empty() && options.architecture != kArchitecture) {
      throw backend::Error(ARGOT_STATUS_INVALID, Cat("unknown architecture '", options.architecture,
                                                     "'; there is only ", kArchitecture));
    }
    for (const auto& [name, value] : options.settings) {
      if (name != kMathsOption) continue;
      if (value != "opencl" && value != "argot") {
        throw backend::Error(ARGOT_STATUS_INVALID,
                             Cat("'maths' is opencl or argot, not '", value, "'"));
      }
      own_maths_ = value == "opencl";
    }
  }

  // Without the other features, the host adds the bounds checks, turns textures into buffers, and
  // turns `static` globals into variables of the entry point.
  backend::TargetInfo Info() const override {
    return {.architecture = kArchitecture,
            .features = ARGOT_FEATURE_MULTI_LEVEL_EXITS | ARGOT_FEATURE_BUFFER_VALUES};
  }

  bool Handles(uint32_t opcode, uint32_t scalar_type) const override {
    return CanWrite(opcode, scalar_type) && (own_maths_ || !IsMaths(opcode));
  }

  void Compile(backend::Host& host, std::span<const uint32_t> words) const override {
    const ir::Module module = [&] {
      const backend::Phase phase(host, "read");
      return ir::Module(words);
    }();
    const backend::Phase phase(host, "write");
    host.AddArtifact(kFormat, WriteModule(host, module, line_directives_));
  }

 private:
  bool line_directives_;
  bool own_maths_ = true;
};

class Backend final : public backend::Backend {
 public:
  backend::BackendInfo Info() const override {
    return {.name = "opencl",
            .version = "1.0",
            .description = "OpenCL C, run on a device with shared virtual memory",
            .architectures = {kArchitecture},
            .formats = {{kFormat, ".cl", /*text=*/true}},
            .options = {{kMathsOption,
                         "Whose exp, sin and so on to use: opencl (the default) or argot"},
                        {kBuildOption, "More options for the device's OpenCL compiler"}},
            .has_devices = true};
  }

  std::unique_ptr<backend::Target> CreateTarget(
      const backend::TargetOptions& options) const override {
    return std::make_unique<Target>(options);
  }

  uint32_t CountDevices() const override { return opencl::CountDevices(); }

  std::unique_ptr<backend::Device> OpenDevice(
      const backend::DeviceOptions& options) const override {
    return opencl::OpenDevice(options);
  }
};

}  // namespace
}  // namespace opencl

ARGOT_EXPORT_BACKEND(opencl::Backend)
