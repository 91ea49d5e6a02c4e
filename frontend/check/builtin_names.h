#pragma once

#include <optional>
#include <string_view>

#include "ir/types.h"

namespace argot::frontend {

// A name such as `float`, `uint2` or `half3x3`. A dimension that it doesn't give is 0.
struct NumericName {
  ir::TypeKind scalar;
  int rows = 0;
  int columns = 0;
};

std::optional<NumericName> ReadNumericName(std::string_view name);

// The name of the core library's declaration of a scalar, or of void.
std::string_view ScalarName(ir::TypeKind kind);

}  // namespace argot::frontend
