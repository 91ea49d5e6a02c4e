#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "ir/opcode.h"
#include "ir/types.h"

namespace argot::passes {

inline constexpr uint32_t kMaxLanes = 128;
using LaneMask = std::bitset<kMaxLanes>;

// A number for each lane of a wave. One that all share is stored once.
class Row {
 public:
  explicit Row(int64_t shared = 0) : numbers_{shared} {}
  Row(size_t lanes, absl::FunctionRef<int64_t(size_t lane)> number);

  int64_t operator[](size_t lane) const { return numbers_[is_uniform() ? 0 : lane]; }
  bool is_uniform() const { return numbers_.size() == 1; }
  // The distinct places in the row: the wave's lanes, or one.
  size_t size() const { return numbers_.size(); }
  friend bool operator==(const Row&, const Row&) = default;

 private:
  absl::InlinedVector<int64_t, 1> numbers_;
};

// What is known of a value across one wave. Lane i holds
//
//   unknown[classes[i]] + factor * multiples[i] + offsets[i]
//
// where `unknown` and `factor` are only known at run time. So `row * width + column` in a group of
// 16 by 16 is two runs of 16, and what is loaded from two addresses falls into two classes.
// Arithmetic is taken not to overflow: this is for advice, and no transform may rely on it.
struct LaneValue {
  static LaneValue Known(Row numbers);
  static LaneValue Varying(size_t lanes);

  bool is_uniform() const { return is_affine() && offsets.is_uniform() && parts.empty(); }
  bool is_affine() const { return classes.is_uniform() && multiples.is_uniform(); }
  bool IsSameIn(size_t lane, size_t other) const;
  bool IsUniformIn(const LaneMask& mask, size_t lanes) const;
  LaneValue Part(uint32_t index) const;
  friend bool operator==(const LaneValue&, const LaneValue&) = default;

  Row classes{};  // The first lane of each lane's class.
  Row multiples{};
  Row offsets{};
  bool is_known = false;  // It is just the offsets: a scalar's bits, sign-extended.
  uint8_t zeros = 0;      // The unknown part is a multiple of 2 to this power.
  // All this fails in a wave that straddles a bound, or in which an index wraps round.
  bool but_for_edges = false;
  bool from_data = false;        // The lanes differ because memory does.
  std::string_view name = {};    // Of a uniform parameter.
  std::string_view factor = {};  // The factor's name.
  // If a composite has these, they say all.
  std::vector<LaneValue> parts = {};
};

// Any function of `values`: the same in the lanes that agree in all of them.
LaneValue Opaque(std::span<const LaneValue> values);
LaneValue Opaque(const LaneValue& a, const LaneValue& b);

// A value that is `a` or `b`, where the lanes choose alike, or with `at_edges` nearly always do.
// It is `a` itself if that already says no more than `b` does.
LaneValue Meet(const LaneValue& a, const LaneValue& b, bool at_edges = false);
// What is left of a Meet if lanes only choose alike where they agree in `control`.
LaneValue ChosenBy(LaneValue value, const LaneValue& control);

// `base + scale * index`, of 64 bits.
LaneValue AddScaled(const LaneValue& base, const LaneValue& index, int64_t scale);

// An elementwise instruction on scalars, whose first operand has the kind `from`.
LaneValue Elementwise(ir::Op op, ir::TypeKind from, ir::TypeKind to,
                      std::span<const LaneValue> operands);

// `bits` as a known value of this kind holds them.
int64_t SignExtend(ir::TypeKind kind, uint64_t bits);

}  // namespace argot::passes
