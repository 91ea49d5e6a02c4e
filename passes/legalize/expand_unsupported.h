#pragma once

#include "absl/functional/function_ref.h"
#include "ir/library.h"
#include "ir/module.h"
#include "support/diagnostics.h"

namespace argot::passes {

// Whether the target takes an opcode on a scalar type and on vectors of it. The type is the one
// that the opcode works on: that of the operands for a comparison, of the value for a store, of
// both sides in turn for a conversion, and void if there is none or it is not a scalar or vector.
using Handles = absl::FunctionRef<bool(ir::Op, ir::TypeKind)>;

// Replaces what the target doesn't handle: by simpler operations (see expansions.h), or else by a
// call, for each component, to the library's `__expand_OPCODE`. Reports the first use of anything
// that has neither. `library` may be null; its functions are added to the module unoptimized.
// Returns whether anything changed.
bool ExpandUnsupported(ir::Module& module, Handles handles, ir::Library* library,
                       Diagnostics& diagnostics);

}  // namespace argot::passes
