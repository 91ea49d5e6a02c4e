#pragma once

#include "ir/builder.h"

namespace argot::passes {

// An instruction that is about to be emitted.
struct Candidate {
  ir::Op op;
  ir::TypeId type;
  ir::Values operands;
  uint32_t imm = 0;
};

// The algebra that looks further than ir/fold.h does, and like it is exact under every
// floating-point mode. Gives an existing value that equals `candidate`, or else nothing, in which
// case it may have rewritten `candidate` to a simpler or canonical form. It emits nothing.
ir::Value Peephole(const ir::Builder& builder, Candidate& candidate);

}  // namespace argot::passes
