#pragma once

#include <memory>

#include "backends/llvm/simt/dialect.h"
#include "backends/ptx/architectures.h"

namespace argot::ptx {

std::unique_ptr<simt::Dialect> MakeDialect(const Architecture& architecture);

}  // namespace argot::ptx
