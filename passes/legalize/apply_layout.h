#pragma once

#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::passes {

struct LayoutOptions {
  // std140 for uniform blocks and std430 for structured buffers and push constants, in place of
  // C's layout. Typed buffers are packed, and device memory has C's layout, either way.
  bool vulkan = false;
  // Of the matrices for which neither a field nor a buffer states an order.
  ir::MatrixOrder matrix_order = ir::MatrixOrder::kRowMajor;
};

// Gives uniform, storage and device memory its final form. Afterwards the types of that memory,
// and of every parameter, used or not, state their offsets and strides and hold no bool; it is
// loaded and stored only as scalars and vectors; and no `buffer_stride` is left. Values and all
// other memory keep their types. It is an error to take the address of something that is not laid
// out as a pointer to it would expect, such as a row of a column-major matrix.
void ApplyLayout(ir::Module& module, const LayoutOptions& options, Diagnostics& diagnostics);

}  // namespace argot::passes
