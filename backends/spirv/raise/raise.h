#pragma once

#include "argot/backend.hpp"
#include "backends/spirv/options.h"
#include "ir/module.h"

namespace argot::spirv {

// Rewrites a legalized module into the dialect of the IR that the writer only has to print. It is
// no longer the IR that the verifier knows:
//  - An elementwise opcode means what its SPIR-V instruction does, and is never given operands for
//    which that is undefined. Bit counts take only 32 bits.
//  - An index is a 32-bit integer.
//  - A handle is a global, or one `extract_at` of a global with its arrays flattened.
//  - `buffer_element` may view any buffer as an array of some scalar, and `buffer_at` is gone.
//    `buffer_length` is a u32 that counts elements of the type whose id is its immediate.
//  - A device pointer is a `from_address` of a scalar or a vector.
//  - A pointer argument is a whole variable.
//  - Texture operations are as raise/textures.h says.
//  - `group_size` is gone, unless it is a specialization constant.
void Raise(ir::Module& module, const Options& options, backend::Host& host);

}  // namespace argot::spirv
