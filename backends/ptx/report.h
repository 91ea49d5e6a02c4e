#pragma once

#include "backends/llvm/simt/kernel_report.h"
#include "backends/ptx/architectures.h"

namespace argot::ptx {

// PTX has no real registers or instructions, so all that is known of those comes from ptxas, and
// the machine code's listing from nvdisasm. Without them, a remark says what is absent.
void Report(const simt::Compiled& compiled, const Architecture& architecture);

}  // namespace argot::ptx
