#pragma once

#include "frontend/lex/token.h"
#include "ir/opcode.h"
#include "support/check.h"

namespace argot::frontend {

struct Opcode {
  ir::Op op;
  bool swaps_operands = false;
};

// What a binary operator does to numbers. `&&` and `||` lose their short circuit.
inline Opcode BinaryOpcode(Tok kind) {
  switch (kind) {
    case Tok::kPlus:
      return {ir::Op::kAdd};
    case Tok::kMinus:
      return {ir::Op::kSub};
    case Tok::kStar:
      return {ir::Op::kMul};
    case Tok::kSlash:
      return {ir::Op::kDiv};
    case Tok::kPercent:
      return {ir::Op::kRem};
    case Tok::kAmp:
    case Tok::kAndAnd:
      return {ir::Op::kAnd};
    case Tok::kPipe:
    case Tok::kOrOr:
      return {ir::Op::kOr};
    case Tok::kCaret:
      return {ir::Op::kXor};
    case Tok::kShiftLeft:
      return {ir::Op::kShl};
    case Tok::kShiftRight:
      return {ir::Op::kShr};
    case Tok::kEqual:
      return {ir::Op::kEq};
    case Tok::kNotEqual:
      return {ir::Op::kNe};
    case Tok::kLess:
      return {ir::Op::kLt};
    case Tok::kLessEqual:
      return {ir::Op::kLe};
    case Tok::kGreater:
      return {ir::Op::kLt, true};
    case Tok::kGreaterEqual:
      return {ir::Op::kLe, true};
    default:
      ARGOT_UNREACHABLE(Spelling(kind));
  }
}

}  // namespace argot::frontend
