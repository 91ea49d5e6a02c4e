#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "bench/process.h"
#include "bench/race.h"

// A build of a kernel is a source file with argot-run's flags.
namespace argot::tools {

bool IsKernelBuild(const bench::Words& words);

// Times a launch to its end. Each launch starts from the values that were bound. Throws UsageError.
bench::Contender Launching(const std::string& name, const bench::Words& words);

struct KernelEvidence {
  std::string output_check;  // A line for each buffer.
  std::string assembly_diff;
};

// Launches each build once, in a process of its own. It fails unless they leave the same in each
// buffer that both bind: floats within `tolerance` of the buffer's largest, and the rest exactly.
absl::StatusOr<KernelEvidence> CheckKernels(const bench::Words& a, const bench::Words& b,
                                            double tolerance);

}  // namespace argot::tools
