#pragma once

#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace argot::tests {

// One way to compile and run a program.
struct Setup {
  // A backend's name, or one of these.
  static constexpr char kPasses[] = "passes";  // Runs the IR after each pass.
  // The interpreter behind a code generator with a fault, to show that one would be found.
  static constexpr char kPlanted[] = "planted";

  std::string target;
  uint32_t level = 0;
  uint32_t variant = 0;  // Picks the size of a wave, the architecture and the like.
};

// Compares `source` under `setup` with the unoptimized interpreter, in a process of its own, so
// that a crash or a hang is a verdict too.
//
// DataLoss: the results differ. Internal: the compiler failed. FailedPrecondition: the program is
// not well defined, which is the generator's fault. Any other: the target refused it or can't run.
absl::Status Judge(const std::string& source, const Setup& setup);

}  // namespace argot::tests
