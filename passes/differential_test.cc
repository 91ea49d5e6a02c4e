// Holds every step of the pipeline to what the unoptimized interpreter does, on random kernels.
// The arguments are the first seed and the number of kernels.

#include <cstdint>
#include <iostream>
#include <string>

#include "ir/interpret/sample_run.h"
#include "ir/text/print.h"
#include "passes/pipeline.h"
#include "passes/random_kernel.h"
#include "support/check.h"

namespace argot::passes {
namespace {

enum class Verdict : uint8_t { kSame, kDifferent, kTooSlow };

Verdict Check(uint32_t seed) {
  ir::Module module = RandomKernel(seed);
  ir::Module before = module;
  try {
    const ir::BehaviorCheck behavior(module);
    if (behavior.faulted()) return Verdict::kTooSlow;
    Diagnostics diagnostics;
    PhaseTimer timer;
    Remarks remarks;
    const PipelineContext context{
        .diagnostics = diagnostics,
        .timer = timer,
        .remarks = remarks,
        .optimization = seed / 3 % 4,
        .specialize = {.min_gain = 0},
        .after_pass = [&](std::string_view pass, const ir::Module& after) {
          behavior.After(pass, after);
          before = after;
        }};
    ARGOT_CHECK(Optimize(module, context));
    ARGOT_CHECK(Legalize(module,
                         {.bounds_checks = seed % 5 == 0,
                          .resolve_resources = true,
                          .localize_globals = seed % 2 == 0,
                          .single_level_exits = true},
                         context));
    return Verdict::kSame;
  } catch (const InternalError& error) {
    std::cout << "FAILED seed " << seed << ": " << error.what() << "\n// Before that pass:\n"
              << ir::Print(before);
    return Verdict::kDifferent;
  }
}

}  // namespace
}  // namespace argot::passes

int main(int argc, char** argv) {
  using argot::passes::Verdict;
  const uint32_t first = argc > 1 ? std::stoul(argv[1]) : 0;
  const uint32_t count = argc > 2 ? std::stoul(argv[2]) : 300;
  uint32_t compared = 0;
  for (uint32_t seed = first; seed < first + count; ++seed) {
    const Verdict verdict = argot::passes::Check(seed);
    if (verdict == Verdict::kDifferent) return 1;
    if (verdict == Verdict::kSame) ++compared;
  }
  std::cout << compared << " of " << count << " kernels were compared\n";
  return compared * 10 >= count * 9 ? 0 : 1;
}
