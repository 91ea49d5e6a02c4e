#include "examples/example.h"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <random>

#include "absl/strings/str_cat.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"

namespace argot::examples {

void OrExit(const absl::Status& status) {
  if (status.ok()) return;
  std::fprintf(stderr, "error: %s\n", std::string(status.message()).c_str());
  std::exit(EXIT_FAILURE);
}

void Runner::Launch(uint32_t width, uint32_t height) {
  const auto [x, y, z] = kernel_->group_size();
  OrExit(kernel_->Launch({(width + x - 1) / x, (height + y - 1) / y, 1}));
  OrExit(kernel_->device().Synchronize());
}

std::vector<float> RandomFloats(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<float> numbers(count);
  for (float& number : numbers) number = std::ldexp(static_cast<float>(random() >> 8), -24);
  return numbers;
}

absl::Status CheckClose(std::span<const float> actual, std::span<const double> expected,
                        double tolerance) {
  for (size_t i = 0; i < expected.size(); ++i) {
    if (std::abs(actual[i] - expected[i]) <= tolerance * std::abs(expected[i])) continue;
    return absl::DataLossError(
        absl::StrCat("element ", i, " is ", actual[i], ", not ", expected[i]));
  }
  return absl::OkStatus();
}

int RunOnTargets(int argc, char** argv, const std::string& path,
                 absl::FunctionRef<absl::StatusOr<std::string>(Runner&)> run) {
  std::vector<std::string> names(argv + 1, argv + argc);
  if (names.empty()) names = {"cpu", "spirv"};

  backend::Loader loader;
  std::vector<std::shared_ptr<runtime::Device>> devices;
  std::vector<compiler::Target> targets;
  for (const std::string& name : names) {
    devices.push_back(OrExit(runtime::Device::Open(*OrExit(loader.Load(name)))));
    targets.push_back(devices.back()->target());
  }

  PhaseTimer timer;
  compiler::Compilation compilation(loader, {}, timer);
  compilation.CheckFile(path);
  const std::vector<std::optional<compiler::Program>> programs = compilation.Build(targets);
  std::fputs(Render(compilation.diagnostics(), compilation.sources()).c_str(), stderr);
  if (compilation.diagnostics().has_errors()) return EXIT_FAILURE;

  for (size_t i = 0; i < names.size(); ++i) {
    Runner runner(OrExit(runtime::Kernel::Load(devices[i], programs[i].value())));
    std::printf("%s: %s\n", names[i].c_str(), OrExit(run(runner)).c_str());
  }
  return EXIT_SUCCESS;
}

}  // namespace argot::examples
