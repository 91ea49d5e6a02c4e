// Times a hit in the disk cache beside a compile, and a warm launch, through argot/argot.h. Each is
// the work of one thread, so it gives processor time, which a busy machine disturbs less.
// usage: embed ARGOTC KERNEL...

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "argot/argot.hpp"
#include "bench/machine.h"
#include "bench/process.h"
#include "bench/race.h"
#include "bench/statistics.h"
#include "support/status_macros.h"

namespace argot::bench {
namespace {

constexpr int kRounds = 7;
constexpr int kLaunches = 100'000;
constexpr char kSaxpy[] = R"(
  StructuredBuffer<float> x; RWStructuredBuffer<float> y; uniform float a;
  [numthreads(64, 1, 1)] void saxpy(uint3 id : SV_DispatchThreadID) { y[id.x] += a * x[id.x]; })";

absl::Status StatusOf(const Result<>& result) {
  return result.ok() ? absl::OkStatus() : absl::UnknownError(result.error().what());
}

Contender Timing(const std::string& name, const Contender::Work& work) {
  return {name, [work]() -> absl::StatusOr<Contender::Work> {
            ARGOT_RETURN_IF_ERROR(work());  // It loads the plugin and fills the cache.
            return work;
          }};
}

absl::Status CompareCache(const std::string& argotc, const std::string& kernel,
                          const std::string& target, const std::string& output) {
  const auto in_process = [&](uint32_t flags) {
    return Timing("a call", [=, is_first = true]() mutable {
      Result<Program> program =
          Program::Compile({.source = {kernel}, .targets = {{target}}, .build_flags = flags});
      ARGOT_RETURN_IF_ERROR(StatusOf(program));
      const bool may_compile = std::exchange(is_first, false) || flags != 0;
      return may_compile || program.value().info().is_from_cache ? absl::OkStatus()
                                                                 : absl::UnknownError("a miss");
    });
  };
  const auto as_process = [&](Words words) {
    words.insert(words.begin(), {argotc, kernel, "-target", target, "-o", output});
    return Timing("argotc", [words] { return RunProgram(words).status(); });
  };
  const Contender contenders[] = {in_process(ARGOT_BUILD_UNCACHED), in_process(0), as_process({}),
                                  as_process({"-cache"})};
  ARGOT_ASSIGN_OR_RETURN(const std::vector<Timings> timings, Race(contenders, kRounds));
  absl::PrintF("| %s | %s ", std::filesystem::path(kernel).stem().string(), target);
  for (size_t cold = 0; cold < timings.size(); cold += 2) {
    const double compile = Quantile(timings[cold].processor_seconds, 0.5);
    const double hit = Quantile(timings[cold + 1].processor_seconds, 0.5);
    absl::PrintF("| %.2f | %.3f | %.0f× ", compile * 1e3, hit * 1e3, compile / hit);
  }
  absl::PrintF("|\n");
  std::fflush(stdout);
  return absl::OkStatus();
}

// Saxpy over one group, in the caller's memory.
class Launcher {
 public:
  Launcher() {
    sequence_.Record(saxpy_, {}, {Bind(a_, 1.0F), Bind(x_, memory_), Bind(y_, memory_)}).value();
  }

  absl::Status ByName() const { return Repeat("a", "x", "y"); }
  absl::Status BySlot() const { return Repeat(a_, x_, y_); }
  absl::Status Replayed() const { return StatusOf(sequence_.Replay(kLaunches)); }

 private:
  absl::Status Repeat(Slot a, Slot x, Slot y) const {
    for (int i = 0; i < kLaunches; ++i) {
      ARGOT_RETURN_IF_ERROR(
          StatusOf(saxpy_.Launch({}, {Bind(a, 1.0F), Bind(x, memory_), Bind(y, memory_)})));
    }
    return absl::OkStatus();
  }

  Context context_ = Context::Open().value();
  Function saxpy_ =
      context_.Load(Program::Compile({{"saxpy.slang", kSaxpy}, {context_.target()}}).value())
          .value();
  Slot a_ = saxpy_.Find("a").value(), x_ = saxpy_.Find("x").value(), y_ = saxpy_.Find("y").value();
  Sequence sequence_ = context_.CreateSequence().value();
  std::vector<float> numbers_ = std::vector<float>(64);
  std::span<float> memory_ = numbers_;
};

absl::Status CompareLaunches() {
  const auto launching = [](const char* name, absl::Status (Launcher::*method)() const) {
    return Contender{name, [method]() -> absl::StatusOr<Contender::Work> {
                       return std::bind_front(method, std::make_shared<Launcher>());
                     }};
  };
  const Contender contenders[] = {launching("By name", &Launcher::ByName),
                                  launching("By slot", &Launcher::BySlot),
                                  launching("Replayed", &Launcher::Replayed)};
  ARGOT_ASSIGN_OR_RETURN(const std::vector<Timings> timings, Race(contenders, kRounds));
  absl::PrintF("| A launch of 64 invocations, with three arguments | ns |\n|---|--:|\n");
  for (size_t i = 0; i < timings.size(); ++i) {
    absl::PrintF("| %s | %.0f |\n", contenders[i].name,
                 Quantile(timings[i].processor_seconds, 0.5) / kLaunches * 1e9);
  }
  return absl::OkStatus();
}

absl::Status Run(const std::string& argotc, const std::vector<std::string>& kernels) {
  ScratchFolder scratch;
  ARGOT_RETURN_IF_ERROR(scratch.Create());
  setenv("ARGOT_CACHE_DIR", (scratch / "cache").c_str(), 1);
  unsetenv("ARGOT_CACHE_SIZE");
  absl::PrintF("%s\n", MachineBanner());
  std::fflush(stdout);
  ARGOT_RETURN_IF_ERROR(CompareLaunches());
  absl::PrintF(
      "\n| Kernel | Target | Call, compile (ms) | Hit (ms) | Gain | argotc, compile (ms) "
      "| Hit (ms) | Gain |\n|---|---|--:|--:|--:|--:|--:|--:|\n");
  std::fflush(stdout);
  for (const std::string& kernel : kernels) {
    for (const char* target : {"cpu", "ptx", "amdgpu", "spirv"}) {
      ARGOT_RETURN_IF_ERROR(CompareCache(argotc, kernel, target, scratch / "output"));
    }
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace argot::bench

int main(int argc, char** argv) {
  const absl::Status status = argc < 2 ? absl::InvalidArgumentError("usage: embed ARGOTC KERNEL...")
                                       : argot::bench::Run(argv[1], {argv + 2, argv + argc});
  if (!status.ok()) absl::FPrintF(stderr, "error: %s\n", status.message());
  return status.ok() ? 0 : 1;
}
