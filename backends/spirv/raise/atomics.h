#pragma once

#include <span>

#include "backends/spirv/features.h"
#include "ir/builder.h"

namespace argot::spirv {

// Emits an atomic whose first operand is a raised pointer. Where `features` lacks it for floats in
// a buffer or at an address, it works on the same bits as an integer, in a loop if need be.
ir::Value RaiseAtomic(ir::Builder& builder, ir::Op op, ir::TypeId type,
                      std::span<const ir::Value> operands, uint32_t order,
                      const FeatureSet& features);

}  // namespace argot::spirv
