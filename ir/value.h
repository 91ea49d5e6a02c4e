#pragma once

#include <compare>
#include <cstdint>
#include <utility>

#include "support/id.h"

namespace argot::ir {

// Local to a function.
using InstId = Id<struct InstTag>;
using BlockId = Id<struct BlockTag>;
// Local to a module.
using ConstantId = Id<struct ConstantTag>;
using GlobalId = Id<struct GlobalTag>;
using FunctionId = Id<struct FunctionTag>;

// An operand, in 32 bits: an instruction of the current function, a constant, a global, or nothing.
class Value {
 public:
  constexpr Value() = default;
  // NOLINTBEGIN(google-explicit-constructor): each of these ids is a value.
  constexpr Value(InstId id) : bits_(id.index << 2 | kInst) {}
  constexpr Value(ConstantId id) : bits_(id.index << 2 | kConstant) {}
  constexpr Value(GlobalId id) : bits_(id.index << 2 | kGlobal) {}
  // NOLINTEND(google-explicit-constructor)

  constexpr explicit operator bool() const { return bits_ != 0; }
  constexpr bool is_inst() const { return (bits_ & 3) == kInst; }
  constexpr bool is_constant() const { return (bits_ & 3) == kConstant; }
  constexpr bool is_global() const { return (bits_ & 3) == kGlobal; }
  constexpr InstId inst() const { return InstId(bits_ >> 2); }
  constexpr ConstantId constant() const { return ConstantId(bits_ >> 2); }
  constexpr GlobalId global() const { return GlobalId(bits_ >> 2); }

  friend constexpr auto operator<=>(Value, Value) = default;
  template <typename H>
  friend H AbslHashValue(H state, Value value) {
    return H::combine(std::move(state), value.bits_);
  }

 private:
  static constexpr uint32_t kInst = 1, kConstant = 2, kGlobal = 3;

  uint32_t bits_ = 0;
};

}  // namespace argot::ir
