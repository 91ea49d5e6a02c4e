#include "backends/amdgpu/link.h"

#include "backends/llvm/link.h"

ARGOT_OMIT_LLVM_TARGET(AArch64);
ARGOT_OMIT_LLVM_TARGET(X86);

namespace argot::amdgpu {

std::string LinkCodeObject(std::string_view object) {
  return llvmgen::LinkShared(object, {"--no-undefined"});
}

}  // namespace argot::amdgpu
