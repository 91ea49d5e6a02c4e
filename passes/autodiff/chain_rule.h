#pragma once

#include <span>

#include "ir/builder.h"
#include "passes/autodiff/context.h"

namespace argot::passes::autodiff {

// Whether it is an elementwise opcode that passes derivatives on, from float to float.
bool HasSlope(ir::Op op);

// `derivative` times the slope of an elementwise `op` in one of its `operands`, as a `type`. It is
// a term of the result's tangent, or of that operand's adjoint.
ir::Value TimesSlope(Context& context, ir::Builder& b, ir::Op op, uint32_t operand,
                     std::span<const ir::Value> operands, ir::Value result, ir::Value derivative,
                     ir::TypeId type);

}  // namespace argot::passes::autodiff
