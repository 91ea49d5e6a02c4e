#pragma once

namespace llvm {
class Function;
}

namespace argot::cpu {

// Keeps masks as vectors of i32, all ones or all zeros, which is what comparisons give and what
// blends and masked loads take on a processor with no mask registers. Left alone, LLVM packs a
// vector of i1 into bytes wherever it crosses from one block to another, and unpacks it again.
//
// The optimizer would undo this, so it runs last.
void WidenMasks(llvm::Function& function, unsigned vector_bits);

}  // namespace argot::cpu
