#include <cstdlib>
#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/api/loader.h"
#include "bench/cpu/runners.h"
#include "compiler/compilation.h"
#include "runtime/device.h"
#include "runtime/kernel.h"
#include "support/status_macros.h"

namespace argot::bench::cpu {
namespace {

backend::Loader& Plugins() {
  static backend::Loader loader;
  return loader;
}

}  // namespace

absl::StatusOr<compiler::Program> CompileCase(const Case& which, compiler::Target target,
                                              const ArgotSetup& setup) {
  if (!setup.lanes.empty()) target.settings.emplace_back("lanes", setup.lanes);
  PhaseTimer timer;
  compiler::Compilation compilation(Plugins(), {.unchecked = setup.unchecked}, timer);
  if (compilation.CheckFile(absl::StrCat("bench/cpu/kernels/", which.name, ".slang"))) {
    if (auto program = std::move(compilation.Build({&target, 1})[0])) return *std::move(program);
  }
  return absl::InternalError(Render(compilation.diagnostics(), compilation.sources()));
}

absl::StatusOr<Runner> WithArgot(const Case& which, const Problem& problem,
                                 const ArgotSetup& setup) {
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, Plugins().Load(setup.target));
  ARGOT_ASSIGN_OR_RETURN(const auto device,
                         runtime::Device::Open(*plugin, {.threads = setup.threads}));
  ARGOT_ASSIGN_OR_RETURN(const auto program, CompileCase(which, device->target(), setup));

  std::vector<std::shared_ptr<runtime::Buffer>> buffers;
  for (const Problem::Buffer& buffer : problem.buffers) {
    ARGOT_ASSIGN_OR_RETURN(buffers.emplace_back(),
                           device->Upload(std::as_bytes(std::span(buffer.contents))));
  }
  std::vector<std::shared_ptr<runtime::Kernel>> kernels;
  for (const Step& step : problem.steps) {
    ARGOT_ASSIGN_OR_RETURN(kernels.emplace_back(),
                           runtime::Kernel::Load(device, program, step.name));
    runtime::Kernel& kernel = *kernels.back();
    for (size_t i = 0; i < buffers.size(); ++i) {
      ARGOT_ASSIGN_OR_RETURN(const runtime::Slot slot, kernel.Find(problem.buffers[i].name));
      ARGOT_RETURN_IF_ERROR(kernel.Bind(slot, buffers[i]));
    }
    if (const auto slot = kernel.Find("n"); slot.ok()) {
      ARGOT_RETURN_IF_ERROR(kernel.Bind(*slot, std::as_bytes(std::span(&problem.n, 1))));
    }
  }

  const auto run = [=, &problem]() -> absl::Status {
    for (size_t i = 0; i < kernels.size(); ++i) {
      ARGOT_RETURN_IF_ERROR(kernels[i]->Launch(problem.steps[i].groups));
    }
    return setup.waits ? device->Synchronize() : absl::OkStatus();
  };
  const auto result = [last = buffers.back()]() -> absl::StatusOr<Words> {
    Words words(last->size() / sizeof(uint32_t));
    ARGOT_RETURN_IF_ERROR(last->Read(0, std::as_writable_bytes(std::span(words))));
    return words;
  };
  Runner runner = {run, result, std::string(device->name())};
  if (!setup.waits) runner.finish = [=] { return device->Synchronize(); };
  return runner;
}

absl::StatusOr<Runner> WithLavapipe(const Case& which, const Problem& problem, uint32_t threads,
                                    int vector_bits) {
  setenv("LP_NUM_THREADS", absl::StrCat(threads).c_str(), 1);
  setenv("LP_NATIVE_VECTOR_WIDTH", absl::StrCat(vector_bits).c_str(), 1);
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  return WithArgot(which, problem, {.target = "spirv", .unchecked = true});
}

}  // namespace argot::bench::cpu
