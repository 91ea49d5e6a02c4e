// Times the derived backward pass of mlp_backward.slang beside the one written by hand, on the CPU.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "backends/api/loader.h"
#include "bench/machine.h"
#include "bench/mlp_backward_kernel.h"
#include "bench/race.h"
#include "bench/statistics.h"
#include "compiler/compilation.h"
#include "runtime/device.h"
#include "runtime/kernel.h"
#include "support/status_macros.h"

namespace argot::bench {
namespace {

constexpr int kRounds = 41;
constexpr uint32_t kSamples = 1 << 15;
// As in the kernel.
constexpr uint32_t kIn = 8, kHidden = 32, kOut = 4, kLanes = 32;
constexpr uint32_t kWeights = kHidden * (kIn + 1) + (kHidden + kOut) * (kHidden + 1);

std::vector<float> RandomNumbers(size_t count, float limit) {
  std::mt19937 random(count);
  std::vector<float> numbers(count);
  std::ranges::generate(numbers,
                        [&] { return std::uniform_real_distribution(-limit, limit)(random); });
  return numbers;
}

struct Pass {
  absl::Status Run() const {
    ARGOT_RETURN_IF_ERROR(kernel->Launch({kSamples / kernel->group_size()[0], 1, 1}));
    return kernel->device().Synchronize();
  }

  std::shared_ptr<runtime::Kernel> kernel;
  std::vector<float> gradients = {};  // From a first run.
};

absl::StatusOr<Pass> Load(const std::string& entry, bool learns) {
  static backend::Loader loader;
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, loader.Load("cpu"));
  ARGOT_ASSIGN_OR_RETURN(const auto device, runtime::Device::Open(*plugin, {.threads = 1}));
  PhaseTimer timer;
  compiler::Options options;
  options.frontend.defines = {{"LEARNS", learns ? "1" : "0"}};
  options.frontend.entry_points = {entry};
  compiler::Compilation compilation(loader, options, timer);
  const compiler::Target target = device->target();
  compilation.CheckSource("mlp_backward.slang", std::string(MlpBackwardKernel()));
  const auto program = std::move(compilation.Build({&target, 1})[0]);
  if (!program)
    return absl::InternalError(Render(compilation.diagnostics(), compilation.sources()));

  Pass pass;
  ARGOT_ASSIGN_OR_RETURN(pass.kernel, runtime::Kernel::Load(device, *program));
  const std::pair<const char*, std::vector<float>> contents[] = {
      {"inputGradients", std::vector<float>(kIn * kSamples)},
      {"weightGradients", std::vector<float>(kSamples / kLanes * kWeights)},
      {"weights", RandomNumbers(kWeights, 0.4F)},
      {"samples", RandomNumbers((kIn + kOut) * kSamples, 1)}};
  std::vector<std::shared_ptr<runtime::Buffer>> buffers;
  for (const auto& [name, numbers] : contents) {
    ARGOT_ASSIGN_OR_RETURN(buffers.emplace_back(),
                           device->Upload(std::as_bytes(std::span(numbers))));
    ARGOT_ASSIGN_OR_RETURN(const runtime::Slot slot, pass.kernel->Find(name));
    ARGOT_RETURN_IF_ERROR(pass.kernel->Bind(slot, buffers.back()));
  }
  ARGOT_ASSIGN_OR_RETURN(const runtime::Slot count, pass.kernel->Find("count"));
  ARGOT_RETURN_IF_ERROR(pass.kernel->Bind(count, std::as_bytes(std::span(&kSamples, 1))));
  ARGOT_RETURN_IF_ERROR(pass.Run());
  for (const auto& buffer : std::span(buffers).first(learns ? 2 : 1)) {
    const size_t size = buffer->size() / sizeof(float);
    pass.gradients.resize(pass.gradients.size() + size);
    ARGOT_RETURN_IF_ERROR(
        buffer->Read(0, std::as_writable_bytes(std::span(pass.gradients).last(size))));
  }
  return pass;
}

Contender Prepare(const std::string& entry, const std::string& other, bool learns) {
  return {entry, [=]() -> absl::StatusOr<Contender::Work> {
            ARGOT_ASSIGN_OR_RETURN(const Pass pass, Load(entry, learns));
            ARGOT_ASSIGN_OR_RETURN(const Pass rival, Load(other, learns));
            const auto is_close = [](float a, float b) {
              return std::abs(a - b) <= 1e-3F * (1 + std::abs(b));
            };
            if (!std::ranges::equal(pass.gradients, rival.gradients, is_close) ||
                pass.gradients.back() == 0)
              return absl::DataLossError("the gradients differ, or are missing");
            return [pass] { return pass.Run(); };
          }};
}

absl::Status Run() {
  absl::PrintF("%s\n", MachineBanner());
  absl::PrintF("A %d-%d-%d-%d network on %d samples, float32, one thread, bounds checks on\n\n",
               kIn, kHidden, kHidden, kOut, kSamples);
  absl::PrintF("%-26s %8s %8s  %s\n", absl::StrFormat("Median ms of %d rounds", kRounds), "derived",
               "by hand", "ratio, with a 95% bootstrap interval");
  for (const bool learns : {false, true}) {
    const std::vector<Contender> contenders = {Prepare("derived", "byHand", learns),
                                               Prepare("byHand", "derived", learns)};
    ARGOT_ASSIGN_OR_RETURN(const std::vector<Timings> timings, Race(contenders, kRounds));
    const Estimate ratio = MedianRatio(timings[0].seconds, timings[1].seconds);
    absl::PrintF("%-26s %8.2f %8.2f  %.2f [%.2f, %.2f]\n", learns ? "inputs and weights" : "inputs",
                 1e3 * Quantile(timings[0].seconds, 0.5), 1e3 * Quantile(timings[1].seconds, 0.5),
                 ratio.median, ratio.low, ratio.high);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace argot::bench

int main() {
  const absl::Status status = argot::bench::Run();
  if (!status.ok()) absl::FPrintF(stderr, "error: %s\n", status.message());
  return status.ok() ? 0 : 1;
}
