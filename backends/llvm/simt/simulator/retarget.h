#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "backends/llvm/simt/simulator/scheduler.h"

namespace argot::simt::simulator {

// Goes before a kernel's symbol to name its function in the object, which a Dispatch takes.
inline constexpr std::string_view kKernelPrefix = "kernel.";

struct HostCode {
  std::string object;
  uint32_t wave_size = 0;
  Scheduling scheduling = Scheduling::kIndependent;
};

// Compiles a GPU plugin's `llvm` artifact for this process, with the machine's own instructions as
// calls to Ask. It optimizes nothing, so the control flow is what the GPU's code generator gets.
// Throws backend::Error for an instruction that it doesn't know.
HostCode Retarget(const std::string& ir);

}  // namespace argot::simt::simulator
