#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "ir/opcode.h"
#include "ir/types.h"

namespace argot::cpu {

// How a scalar differs between the active lanes of a wave.
struct Shape {
  enum Kind : uint8_t {
    kUniform,
    // Lane i holds base + i * stride, wrapping. Only 32- and 64-bit integers are strided.
    kStrided,
    // Strided in all but a few waves, which a scalar test tells apart at run time: a clamped or
    // widened index, say. The stride may be 0.
    kGuarded,
    kVarying,
  };

  static Shape Uniform() { return {}; }
  static Shape Varying() { return {kVarying, 0}; }
  static Shape Strided(int64_t stride) { return {stride == 0 ? kUniform : kStrided, stride}; }
  static Shape Guarded(int64_t stride) { return {kGuarded, stride}; }

  bool is_uniform() const { return kind == kUniform; }
  bool is_varying() const { return kind == kVarying; }
  // Whether lane 0's value says what all the others are.
  bool is_exact() const { return kind == kUniform || kind == kStrided; }
  // What is left after passing through a construct's result, a parameter or a call.
  Shape Carried() const { return is_exact() ? *this : Varying(); }

  friend auto operator<=>(const Shape&, const Shape&) = default;

  Kind kind = kUniform;
  int64_t stride = 0;
};

// The shape of a value that is `a` or `b`, where all lanes make the same choice.
inline Shape Meet(Shape a, Shape b) { return a == b ? a.Carried() : Shape::Varying(); }

struct ShapedOperand {
  Shape shape;
  std::optional<int64_t> constant = {};
  uint8_t zeros = 0;  // If it is exact, lane 0's value is a multiple of 2 to this power.
};

// The shape of one component of an elementwise instruction, whose first operand has the type `from`
// and whose result has the type `to`, in a wave of `lanes`.
Shape ElementwiseShape(ir::Op op, ir::TypeKind from, ir::TypeKind to,
                       std::span<const ShapedOperand> operands, uint32_t lanes);

// ShapedOperand::zeros for the result of an elementwise instruction on integers.
uint8_t LowZeros(ir::Op op, std::span<const ShapedOperand> operands);

// Whether `op` keeps its result strided in every wave where its operands are.
bool IsLinear(ir::Op op, ir::TypeKind from, ir::TypeKind to);

// "uniform", "strided 4", "guarded 1" or "varying".
std::string ToString(Shape shape);

}  // namespace argot::cpu
