#pragma once

#include <cstdint>
#include <span>

#include "ir/builder.h"

namespace argot::ir {

// A simpler value for the instruction described, or nothing. It looks at a bounded number of
// definitions, may emit through `builder`, and is exact under every floating-point mode.
Value Fold(Builder& builder, Op op, TypeId type, std::span<const Value> operands, uint32_t imm);

}  // namespace argot::ir
