// The kernels of tests/kernels, with the interpreter as the oracle.

#include <cstring>
#include <optional>
#include <utility>

#include "absl/strings/str_split.h"
#include "runtime/device.h"
#include "tests/harness/harness.h"
#include "tests/kit/check.h"
#include "tests/kit/files.h"
#include "tests/kit/subject.h"

namespace argot::kit {
namespace {

using tests::KernelCase;

// What to compile for to run on the first device; or nothing, if there is no device.
const std::optional<compiler::Target>& DeviceTarget() {
  static const auto target = []() -> std::optional<compiler::Target> {
    const auto device = runtime::Device::Open(Subject());
    if (absl::IsUnavailable(device.status())) return std::nullopt;
    return RequireOk(device)->target();
  }();
  return target;
}

// The interpreter must use the same. It is 0 for a target with no waves.
uint32_t DeviceWaveSize() {
  static const uint32_t size = [] {
    const auto buffers = tests::Run(
        {.path = "lanes.slang",
         .source = "RWStructuredBuffer<uint> lanes;\n"
                   "[numthreads(64, 1, 1)] void main() { lanes[0] = WaveGetLaneCount(); }",
         .binds = {{"lanes", "zeros:1"}}},
        Subject().name());
    uint32_t lanes = 0;
    if (buffers.ok()) std::memcpy(&lanes, buffers->at("lanes").bytes.data(), sizeof(lanes));
    return lanes;
  }();
  return size;
}

// A plugin may decline a kernel, if it says so with an error.
[[noreturn]] void Decline(std::string_view message) {
  std::string_view line = *absl::StrSplit(message, '\n').begin();
  if (const size_t at = line.find("error: "); at != std::string_view::npos)
    line.remove_prefix(at + 7);
  throw Skipped(std::string(line));
}

std::string RunKernel(const KernelCase& test) {
  const std::optional<compiler::Target>& target = DeviceTarget();
  const auto program =
      tests::Compile(test, target.value_or(compiler::Target{std::string(Subject().name())}));
  if (absl::IsInvalidArgument(program.status())) Decline(program.status().message());
  RequireOk(program.status());
  if (!target) return "only compiled";

  const auto actual = tests::Run(test, *program);
  if (absl::IsUnimplemented(actual.status()) || absl::IsOutOfRange(actual.status())) {
    Decline(actual.status().message());
  }
  RequireOk(actual.status());
  KernelCase oracle = test;
  oracle.options.optimization = 0;
  if (oracle.options.wave_size == 0) oracle.options.wave_size = DeviceWaveSize();
  RequireOk(tests::Compare(test, *actual, RequireOk(tests::Run(oracle, "interpreter"))));
  return {};
}

}  // namespace

Checks KernelChecks(uint32_t optimization) {
  const std::pair<std::string, std::string_view> files[] = {
      {"scalars.ir", ScalarsSource()},
      {"maths.ir", MathsSource()},
      {"control_flow.slang", ControlFlowSource()},
      {"calls.slang", CallsSource()},
      {"memory.ir", MemorySource()},
      {"layouts.ir", LayoutsSource()},
      {"parameters.slang", ParametersSource()},
      {"atomics.ir", AtomicsSource()},
      {"barriers.slang", BarriersSource()},
      {"waves.slang", WavesSource()},
      {"textures.ir", TexturesSource()},
      {"texture_filtering.ir", FilteringSource()}};
  Checks checks;
  for (const auto& [path, text] : files) {
    for (KernelCase& test : RequireOk(tests::ParseKernelCases(path, text))) {
      // What a built-in backend is let off, any other is too.
      if (!test.skips.empty()) continue;
      test.options.optimization = optimization;
      checks.push_back({.name = "kernels/" + test.name,
                        .run = [test] { return RunKernel(test); },
                        .may_print = true});
    }
  }
  return checks;
}

}  // namespace argot::kit
