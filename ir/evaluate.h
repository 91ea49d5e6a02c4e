#pragma once

#include <cstdint>

#include "ir/opcode.h"
#include "ir/types.h"

// What the elementwise opcodes mean, on the zero-extended bits of scalars. Constant folding, the
// interpreter and the frontend's constant expressions all compute with these, so they agree.
namespace argot::ir {

constexpr uint64_t Truncate(TypeKind kind, uint64_t bits) {
  return bits & (~uint64_t{0} >> (64 - BitWidth(kind)));
}

// Sign-extends a signed kind.
constexpr int64_t Extend(TypeKind kind, uint64_t bits) {
  const uint32_t spare = IsSigned(kind) ? 64 - BitWidth(kind) : 0;
  return static_cast<int64_t>(bits << spare) >> spare;
}

double ToDouble(TypeKind float_kind, uint64_t bits);
uint64_t FromDouble(TypeKind float_kind, double value);

uint64_t Convert(TypeKind from, TypeKind to, uint64_t bits);

// `kind` is that of the first operand. For `convert`, see Convert.
uint64_t Evaluate(Op op, TypeKind kind, uint64_t a, uint64_t b = 0, uint64_t c = 0);

// The value that leaves any other unchanged under `reduction`.
uint64_t Identity(Reduction reduction, TypeKind kind);

}  // namespace argot::ir
