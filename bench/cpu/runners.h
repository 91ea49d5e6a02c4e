// The ways to run a problem. Each takes over the threads and the environment of its process.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "bench/cpu/cases.h"
#include "compiler/program.h"

namespace argot::bench::cpu {

struct Runner {
  std::function<absl::Status()> run;
  // The last buffer. Null for a floor, which has no result.
  std::function<absl::StatusOr<Words>()> result = {};
  std::string version = {};
  // If set, `run` only starts the work, and this waits for all that has been started.
  std::function<absl::Status()> finish = {};
};

struct ArgotSetup {
  std::string target = "cpu";
  uint32_t threads = 0;
  bool unchecked = false;
  std::string lanes = {};  // For the plugin's option of that name.
  bool waits = true;       // After each run, or else only in Runner::finish.
};

absl::StatusOr<compiler::Program> CompileCase(const Case& which, compiler::Target target,
                                              const ArgotSetup& setup);

// Those that lack a library, a driver or a device fail with kUnavailable.
absl::StatusOr<Runner> WithArgot(const Case& which, const Problem& problem,
                                 const ArgotSetup& setup);
absl::StatusOr<Runner> WithLavapipe(const Case& which, const Problem& problem, uint32_t threads,
                                    int vector_bits);
// `library` is twins/kernels.ispc, compiled. Its items are shared out by oneTBB, as Argot's are.
absl::StatusOr<Runner> WithIspc(const Problem& problem, uint32_t threads,
                                const std::string& library);
// `library` is twins/kernels.cc, compiled.
absl::StatusOr<Runner> WithOpenMp(const Problem& problem, uint32_t threads,
                                  const std::string& library);
// `prefix` is where PoCL is installed, and `method` its way of looping over a group.
absl::StatusOr<Runner> WithPocl(const Problem& problem, uint32_t threads, const std::string& prefix,
                                const char* method);

enum class Copy : uint8_t { kMemcpy, kLoop, kStreaming };

// Reads and writes `bytes` in all.
Runner CopyFloor(double bytes, uint32_t threads, Copy copy);
Runner ArithmeticFloor(double operations, uint32_t threads);

}  // namespace argot::bench::cpu
