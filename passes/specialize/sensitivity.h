#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"

namespace argot::passes {

// A loop is taken to run this many times, and a nest of them no more than kMaxWeight.
inline constexpr int64_t kLoopWeight = 8;
inline constexpr int64_t kMaxWeight = 512;

// The weight of the blocks of an instruction of this weight.
constexpr int64_t WeightInside(ir::Op op, int64_t weight) {
  return op == ir::Op::kLoop ? std::min(weight * kLoopWeight, kMaxWeight) : weight;
}

// What a function would decide at compile time if it were passed constants.
//
// Its inputs are its parameters and the parts that it extracts from them. So the tag of an
// interface-typed value counts as a constant argument even if the data beside it is not one.
class Sensitivity {
 public:
  using Inputs = uint64_t;                    // A bit for each position in inputs().
  using Known = std::vector<ir::ConstantId>;  // For each input, its constant or none.

  Sensitivity() = default;
  // `others` is by function, and has this one's callees.
  Sensitivity(const ir::Function& function, std::span<const Sensitivity> others);

  static constexpr uint32_t kNone = UINT32_MAX;
  struct Input {
    ir::InstId inst;
    uint32_t index = 0;      // Of the parameter, or of the part.
    uint32_t whole = kNone;  // The earlier input that it is a part of.
  };
  const std::vector<Input>& inputs() const { return inputs_; }

  Known KnownAt(ir::Module& module, const ir::Function& caller, ir::InstId call) const;

  // Leaves only the constants that decide something: a branch, a trip count, an index, a divisor, a
  // costly function's value, or one of those in a callee.
  Known Deciding(Known known) const;
  // The instructions, weighted by loop depth, in the branches that `known` rules out. It is a guess
  // that needs no copy of the function.
  int64_t Saving(const Known& known) const { return Saving(InputsOf(known)); }

 private:
  class Finder;

  struct Decision {
    Inputs needs;
    int64_t saving;
  };

  static Inputs InputsOf(const Known& known);
  int64_t Saving(Inputs known) const;

  std::vector<Input> inputs_;
  std::vector<Decision> decisions_;
};

}  // namespace argot::passes
