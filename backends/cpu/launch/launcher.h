#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>

#include "backends/cpu/launch/abi.h"
#include "backends/cpu/launch/openmp.h"

namespace argot::cpu {

// Runs compiled kernels on the host's threads. It needs no LLVM.
//
// The threads are a oneTBB arena that the first launch worth sharing creates, and that then stays;
// or else those of an OpenMP runtime that is given.
// A forked child has lost those threads, and runs every launch on the calling one.
class Launcher {
 public:
  // At most `threads` run a launch, the caller among them; 0 means one for each processor.
  explicit Launcher(uint32_t threads = 0, std::optional<OpenMpTeam> team = {});
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  // Returns when every group has run. Several threads may call it at once.
  void Run(const ArgotCpuKernel& kernel, const ArgotCpuArgument* arguments,
           std::array<uint32_t, 3> group_count);

  bool has_pool() const;

 private:
  struct Pool;

  uint32_t threads_;
  std::optional<OpenMpTeam> team_;
  std::unique_ptr<Pool> pool_;
};

}  // namespace argot::cpu
