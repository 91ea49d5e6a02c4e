#pragma once

#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "bench/cpu/cases.h"

namespace argot::bench::gpu {

// A Markdown table of the machine code of each kernel of `cases`, beside that of its twin in
// `twins`, which is nvcc's PTX, or empty if there is none. It needs no GPU.
absl::StatusOr<std::string> CodeTable(std::span<const cpu::Case> cases,
                                      const std::string& architecture, const std::string& twins);

}  // namespace argot::bench::gpu
