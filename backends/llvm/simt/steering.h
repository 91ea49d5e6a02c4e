#pragma once

namespace llvm {
class Module;
}  // namespace llvm

// Steers LLVM away from choices that cost a GPU time or registers.
namespace argot::simt {

// Before optimizing. A correctly rounded square root is a subroutine, and a slower one for the very
// operands that a kernel branches around. LLVM prices it as one instruction, and would remove the
// branch.
void KeepSquareRootsBehindBranches(llvm::Module& module);

// After optimizing. The code generators fuse a product into a sum even if something else needs the
// product, which saves no instruction and keeps both factors alive.
void FuseOnlyProductsThatVanish(llvm::Module& module);

}  // namespace argot::simt
