#include <memory>

#include "argot/backend.hpp"
#include "backends/api/builtin.h"
#include "backends/spirv/compile.h"
#include "backends/spirv/options.h"
#include "backends/spirv/tools.h"
#include "backends/spirv/vulkan/device.h"

namespace argot::spirv {
namespace {

class SpirvTarget final : public backend::BuiltinTarget {
 public:
  explicit SpirvTarget(const backend::TargetOptions& options)
      : options_(Options::Parse(options)), wave_size_(options.wave_size) {}

  // The host's bounds checks are exact. robustBufferAccess2 is not: an offset may wrap at 4 GB.
  backend::TargetInfo Info() const override {
    return {options_.architecture(),
            ARGOT_FEATURE_PRIVATE_GLOBALS | ARGOT_FEATURE_VULKAN_LAYOUT | ARGOT_FEATURE_TEXTURES,
            wave_size_, options_.optimize || options_.text ? ToolsVersion() : ""};
  }
  bool Handles(ir::Op op, ir::TypeKind scalar) const override {
    return spirv::Handles(op, scalar, options_);
  }
  void CompileModule(backend::Host& host, ir::Module& module) const override {
    spirv::Compile(module, options_, host);
  }

 private:
  Options options_;
  uint32_t wave_size_;
};

class SpirvBackend final : public backend::Backend {
 public:
  backend::BackendInfo Info() const override {
    return {.name = "spirv",
            .version = backend::kBuiltinVersion,
            .description = "SPIR-V for Vulkan",
            .architectures = {"vulkan1.2", "vulkan1.1", "vulkan1.3", "vulkan1.4"},
            .formats = {{kBinaryFormat, ".spv"},
                        {kTextFormat, ".spvasm", /*text=*/true},
                        {kTextFormat, ".spv-asm", /*text=*/true}},
            .options = DescribeOptions(),
            .has_devices = true};
  }
  std::unique_ptr<backend::Target> CreateTarget(
      const backend::TargetOptions& options) const override {
    return std::make_unique<SpirvTarget>(options);
  }
  uint32_t CountDevices() const override { return vulkan::CountDevices(); }
  std::unique_ptr<backend::Device> OpenDevice(
      const backend::DeviceOptions& options) const override {
    return vulkan::OpenDevice(options);
  }
};

}  // namespace
}  // namespace argot::spirv

ARGOT_EXPORT_BACKEND(argot::spirv::SpirvBackend)
