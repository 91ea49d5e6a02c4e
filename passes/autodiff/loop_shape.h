#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "passes/autodiff/activity.h"
#include "passes/autodiff/positions.h"
#include "passes/structure.h"

namespace argot::passes::autodiff {

// A prepared function, with what is known of it.
struct Primal {
  const ir::Function& function;
  const Activity& activity;
  Structure structure;
  Positions positions;
};

// How a loop counts and ends.
struct LoopShape {
  // An integer parameter to which each trip adds, or from which it takes, the same `step`.
  struct Induction {
    ir::Value step;  // None if the parameter is no such thing.
    ir::Op op = ir::Op::kAdd;
  };

  std::vector<Induction> inductions;  // For each parameter.
  // The `if` at the top that is its only way out, if so. The trip that ends there doesn't count.
  ir::InstId test;
  ir::InstId exit;                    // In `test`.
  std::optional<uint32_t> max_trips;  // With a `test`, they are exact.
  // With a `test`: it runs while this parameter, which rises by one, is below `limit`.
  uint32_t counter = 0;
  ir::Value limit;
  // Each active parameter is a sum that the loop only adds to.
  bool only_sums = false;
};

LoopShape FindLoopShape(const ir::Module& module, const Primal& primal, ir::InstId loop);

}  // namespace argot::passes::autodiff
