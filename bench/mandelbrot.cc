// Times mandelbrot.slang on the CPU backend, on one thread and on two, beside the same loop in C++.
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "absl/strings/str_format.h"
#include "backends/api/loader.h"
#include "bench/machine.h"
#include "bench/mandelbrot_kernel.h"
#include "bench/mandelbrot_scalar.h"
#include "bench/race.h"
#include "bench/statistics.h"
#include "compiler/compilation.h"
#include "runtime/device.h"
#include "runtime/kernel.h"
#include "support/status_macros.h"

namespace argot::bench {
namespace {

using Work = Contender::Work;

constexpr int kRounds = 41;
constexpr double kOperationsPerStep = 8;  // As written, with the two squares shared.
// Near the set's edge any rounding changes a count, so float32 can't match float64 everywhere.
constexpr double kLeastAgreement = 0.99;

struct Problem {
  View view;
  std::vector<uint32_t> reference;
};

// The usual picture of the whole set, moved by a random part of a pixel.
Problem MakeProblem() {
  std::random_device entropy;
  std::uniform_real_distribution<float> fraction;
  constexpr float kStep = 1.0F / 512;
  const View view = {
      -2 + fraction(entropy) * kStep, -1 + fraction(entropy) * kStep, kStep, 1536, 1024, 256};
  std::vector<uint32_t> reference(size_t{view.width} * view.height);
  ReferenceMandelbrot(view, reference);
  return {view, std::move(reference)};
}

absl::Status Check(std::string_view name, const Problem& problem,
                   std::span<const uint32_t> counts) {
  const double equal = std::transform_reduce(
      counts.begin(), counts.end(), problem.reference.begin(), 0.0, std::plus(), std::equal_to());
  const double agreement = equal / static_cast<double>(counts.size());
  absl::PrintF("%s: %.2f%% of the counts equal float64's\n", name, 100 * agreement);
  return agreement >= kLeastAgreement ? absl::OkStatus() : absl::DataLossError("wrong output");
}

Contender Scalar(const Problem& problem) {
  constexpr char kName[] = "scalar C++ -O3";
  return {kName, [&, kName]() -> absl::StatusOr<Work> {
            auto counts = std::make_shared<std::vector<uint32_t>>(problem.reference.size());
            ScalarMandelbrot(problem.view, *counts);
            ARGOT_RETURN_IF_ERROR(Check(kName, problem, *counts));
            return [&problem, counts] {
              ScalarMandelbrot(problem.view, *counts);
              return absl::OkStatus();
            };
          }};
}

absl::StatusOr<std::shared_ptr<runtime::Kernel>> LoadKernel(uint32_t threads) {
  static backend::Loader loader;
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, loader.Load("cpu"));
  ARGOT_ASSIGN_OR_RETURN(const auto device, runtime::Device::Open(*plugin, {.threads = threads}));
  PhaseTimer timer;
  compiler::Compilation compilation(loader, {}, timer);
  const compiler::Target target = device->target();
  if (compilation.CheckSource("mandelbrot.slang", std::string(MandelbrotKernel()))) {
    if (const auto program = std::move(compilation.Build({&target, 1})[0])) {
      return runtime::Kernel::Load(device, *program);
    }
  }
  return absl::InternalError(Render(compilation.diagnostics(), compilation.sources()));
}

absl::StatusOr<Work> PrepareArgot(std::string_view name, const Problem& problem, uint32_t threads) {
  const auto start = std::chrono::steady_clock::now();
  ARGOT_ASSIGN_OR_RETURN(const auto kernel, LoadKernel(threads));
  const std::chrono::duration<double, std::milli> cold = std::chrono::steady_clock::now() - start;
  absl::PrintF("%s: %.0f ms to load the plugin, compile and link, once\n", name, cold.count());

  std::vector<uint32_t> counts(problem.reference.size());
  const std::span<std::byte> bytes = std::as_writable_bytes(std::span(counts));
  ARGOT_ASSIGN_OR_RETURN(const auto buffer, kernel->device().Upload(bytes));
  ARGOT_ASSIGN_OR_RETURN(const runtime::Slot counts_slot, kernel->Find("counts"));
  ARGOT_ASSIGN_OR_RETURN(const runtime::Slot view_slot, kernel->Find("view"));
  ARGOT_RETURN_IF_ERROR(kernel->Bind(counts_slot, buffer));
  ARGOT_RETURN_IF_ERROR(kernel->Bind(view_slot, std::as_bytes(std::span(&problem.view, 1))));

  Work work = [kernel, view = problem.view]() -> absl::Status {
    const uint32_t group = kernel->group_size()[0];
    ARGOT_RETURN_IF_ERROR(kernel->Launch({(view.width + group - 1) / group, view.height, 1}));
    return kernel->device().Synchronize();
  };
  ARGOT_RETURN_IF_ERROR(work());
  ARGOT_RETURN_IF_ERROR(buffer->Read(0, bytes));
  ARGOT_RETURN_IF_ERROR(Check(name, problem, counts));
  return work;
}

Contender Argot(const char* name, const Problem& problem, uint32_t threads) {
  return {name, [=, &problem] { return PrepareArgot(name, problem, threads); }};
}

Contender Floor(const Problem& problem) {
  const double steps = std::accumulate(problem.reference.begin(), problem.reference.end(), 0.0);
  Work work = [=] {
    DoArithmetic(steps * kOperationsPerStep);
    return absl::OkStatus();
  };
  return {"floor, 1 thread", [=] { return work; }};
}

void PrintRatio(std::string_view what, const Timings& slower, const Timings& faster) {
  const Estimate ratio = MedianRatio(slower.seconds, faster.seconds);
  absl::PrintF("%-34s %6.2fx  [%.2f, %.2f]\n", what, ratio.median, ratio.low, ratio.high);
}

absl::Status Run() {
  absl::PrintF("%s\n", MachineBanner());
  const Problem problem = MakeProblem();
  const View& view = problem.view;
  absl::PrintF("Mandelbrot, %d x %d from (%.9g, %.9g), up to %d steps, float32, bounds checks on\n",
               view.width, view.height, view.left, view.top, view.limit);
  const std::vector<Contender> contenders = {Scalar(problem), Argot("Argot, 1 thread", problem, 1),
                                             Argot("Argot, 2 threads", problem, 2), Floor(problem)};
  ARGOT_ASSIGN_OR_RETURN(const std::vector<Timings> timings, Race(contenders, kRounds));

  absl::PrintF("\n%-24s %8s %8s %8s %14s\n", absl::StrFormat("ms, %d rounds", kRounds), "min",
               "p50", "p99", "processor p50");
  for (size_t i = 0; i < contenders.size(); ++i) {
    const std::vector<double>& seconds = timings[i].seconds;
    absl::PrintF("%-24s %8.2f %8.2f %8.2f %14.2f\n", contenders[i].name, 1e3 * Quantile(seconds, 0),
                 1e3 * Quantile(seconds, 0.5), 1e3 * Quantile(seconds, 0.99),
                 1e3 * Quantile(timings[i].processor_seconds, 0.5));
  }
  absl::PrintF("The floor is the picture's operations done as nothing but multiply-adds.\n");
  absl::PrintF("\nMedian speed-up, with a 95%% bootstrap interval\n");
  PrintRatio("Argot on 1 thread over scalar C++", timings[0], timings[1]);
  PrintRatio("Argot on 2 threads over 1", timings[1], timings[2]);
  return absl::OkStatus();
}

}  // namespace
}  // namespace argot::bench

int main() {
  const absl::Status status = argot::bench::Run();
  if (!status.ok()) absl::FPrintF(stderr, "error: %s\n", status.message());
  return status.ok() ? 0 : 1;
}
