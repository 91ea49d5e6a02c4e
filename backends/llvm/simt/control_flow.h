#pragma once

#include "backends/llvm/simt/context.h"
#include "backends/llvm/simt/operations.h"

namespace argot::simt {

// Emits a function's body at the builder, whose `lanes` enter it. A bulky result is stored through
// `result`.
//
// The IR says by its structure which lanes are active at a wave operation. A control-flow graph
// doesn't, so that is made explicit here, and only where lanes can really part:
//  - Where wave operations name their lanes, the mask is an ordinary value, narrowed by a vote at
//    each branch. Lanes that leave early stop at the landings that they would skip, so that those
//    that stay can learn who is left.
//  - Where lanes run in step, the code generator runs each block once for all the lanes that reach
//    it in one iteration of its natural loop. So lanes that leave a loop do so through the end of
//    the iteration, which keeps the blocks on their way inside the loop.
void EmitBody(Context& context, ir::FunctionId function, Operations& operations, Lanes lanes,
              llvm::Value* result);

}  // namespace argot::simt
