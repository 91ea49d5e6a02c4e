#pragma once

#include <span>

#include "ir/opcode.h"
#include "ir/types.h"

namespace argot::ir {

// What an instruction other than a construct, a terminator or a call needs of its types and does
// not get; null if they fit. The types are valid, and there are as many operands as it takes.
const char* UnmetTypeRule(const TypeTable& types, Op op, uint32_t imm, TypeId result,
                          std::span<const TypeId> operands);

}  // namespace argot::ir
