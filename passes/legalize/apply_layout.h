#pragma once

#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::passes {

struct LayoutOptions {
  // Of the memory for which the source states none. kStd430 stands for Vulkan's defaults, with
  // std140 in uniform blocks; kDxUniform applies only to those. Under either, and in raw buffers
  // under all but kPlainC, the rest has the scalar layout. Typed buffers are always packed.
  ir::Layout layout = ir::Layout::kPlainC;
  // Of the matrices for which neither a field nor a buffer states an order.
  ir::MatrixOrder matrix_order = ir::MatrixOrder::kRowMajor;
  // Unless set, the parts of a value in a raw buffer don't wrap around to its start.
  bool unchecked = false;
};

// Gives uniform, storage and device memory its final form. Afterwards the types of that memory,
// and of every parameter, used or not, state their offsets and strides and hold no bool; it is
// loaded and stored only as scalars and vectors, which are all that a `buffer_at` in use points to;
// and no `buffer_stride` is left. Values and all other memory keep their types. It is an error to
// take the address of something that is not laid out as a pointer to it would expect, such as a row
// of a column-major matrix.
void ApplyLayout(ir::Module& module, const LayoutOptions& options, Diagnostics& diagnostics);

}  // namespace argot::passes
