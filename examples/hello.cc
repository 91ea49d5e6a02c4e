// Compiles one kernel for every target, runs it on those that have a device, and prints a table.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"
#include "examples/example.h"

namespace argot::examples {
namespace {

using MaybeDevice = absl::StatusOr<std::shared_ptr<runtime::Device>>;

std::string RunIfPossible(const MaybeDevice& device, const compiler::Program& program) {
  if (!device.ok()) return "not run: no device";
  const std::vector<uint32_t> expected = {0, 1, 4, 9, 16, 25, 36, 49};
  Runner kernel(OrExit(runtime::Kernel::Load(*device, program)));
  const auto buffer = kernel.Bind("squares", std::vector<uint32_t>(expected.size()));
  kernel.Launch(expected.size());
  const std::vector<uint32_t> squares = Download<uint32_t>(*buffer);
  const std::string result = absl::StrCat(absl::StrJoin(squares, " "), " on ", (*device)->name());
  if (squares != expected) OrExit(absl::DataLossError("wrong result: " + result));
  return result;
}

int Main() {
  backend::Loader loader;
  std::vector<MaybeDevice> devices;
  std::vector<compiler::Target> targets;
  for (const char* name : {"cpu", "spirv", "ptx", "amdgpu"}) {
    const MaybeDevice& device =
        devices.emplace_back(runtime::Device::Open(*OrExit(loader.Load(name))));
    targets.push_back(device.ok() ? (*device)->target() : compiler::Target{name});
  }

  PhaseTimer timer;
  compiler::Compilation compilation(loader, {}, timer);
  compilation.CheckFile("examples/hello.slang");
  const std::vector<std::optional<compiler::Program>> programs = compilation.Build(targets);
  std::fputs(Render(compilation.diagnostics(), compilation.sources()).c_str(), stderr);
  if (compilation.diagnostics().has_errors()) return EXIT_FAILURE;
  const Phase times = std::move(timer).Finish();

  std::printf("%-8s%-14s%8s%12s  %s\n", "target", "architecture", "bytes", "compile ms", "result");
  for (size_t i = 0; i < targets.size(); ++i) {
    const compiler::Program& program = programs[i].value();
    const std::chrono::duration<double, std::milli> time =
        std::ranges::find(times.children, program.target, &Phase::name)->time;
    std::printf("%-8s%-14s%8zu%12.1f  %s\n", program.target.c_str(), program.architecture.c_str(),
                program.artifact.bytes.size(), time.count(),
                RunIfPossible(devices[i], program).c_str());
  }
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace argot::examples

int main() { return argot::examples::Main(); }
