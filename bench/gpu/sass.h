#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace argot::bench::gpu {

struct MachineCode {
  uint32_t instructions = 0;  // With its subroutines, and without the padding.
  uint32_t registers = 0;
  uint32_t spilled_bytes = 0;
  uint32_t stack_bytes = 0;  // Those, and the arrays that stay in memory.
};

// Assembles PTX with the ptxas and nvdisasm on PATH, and describes each kernel by its name.
// NotFound means that one of them is missing.
absl::StatusOr<std::map<std::string, MachineCode>> Assemble(std::string_view ptx,
                                                            const std::string& architecture);

}  // namespace argot::bench::gpu
