// A mask such as `id.x < n` has all lanes on if its last lane is, which takes no vector to find
// out.
#pragma once

#include "llvm/IR/Function.h"

namespace argot::cpu {

// Makes each branch that has kFullWaveTag test scalars, if its mask comes only of comparisons of
// uniform and strided values. A few full waves may then take the side for partial ones.
void TestFullWavesByEnds(llvm::Function& function);

}  // namespace argot::cpu
