#pragma once

#include <cstdint>
#include <span>

#include "ir/module.h"
#include "passes/effects.h"
#include "passes/specialize/sensitivity.h"

namespace argot::passes {

// A function optimized for some constant inputs, which is not in the module yet.
struct Clone {
  ir::Function function;  // Without the parameters that are constants.
  int64_t size = 0;
  int64_t saving = 0;  // For each call: the instructions that fold, weighted by loop depth.
};

// Makes clones of one function, and finds what each saves by comparing it with the original.
class Cloner {
 public:
  // `sensitivities` is by function.
  Cloner(ir::Module& module, ir::FunctionId original, std::span<const Sensitivity> sensitivities,
         const Effects& effects, uint32_t optimization);

  int64_t original_size() const { return before_.size; }
  Clone Make(const Sensitivity::Known& known) const;

 private:
  struct Measure {
    int64_t size = 0;
    // The rest are weighted.
    int64_t time = 0;
    int64_t passed_on = 0;  // What callees would save by the constants that they are passed.
    int64_t counted = 0;    // The tests and branches of loops with a constant trip count.
  };

  Measure MeasureOf(const ir::Function& function) const;

  ir::Module& module_;
  const ir::FunctionId original_;
  std::span<const Sensitivity> sensitivities_;
  const Effects& effects_;
  const uint32_t optimization_;
  const Measure before_;
};

// Calls `visit(InstId, weight)` for each instruction in and under `block`.
template <typename Visit>
void WalkWeighted(const ir::Function& function, ir::BlockId block, int64_t weight, Visit&& visit) {
  for (const ir::InstId id : function[block].insts) {
    visit(id, weight);
    for (const ir::BlockId child : function.blocks(id)) {
      WalkWeighted(function, child, WeightInside(function[id].op, weight), visit);
    }
  }
}

}  // namespace argot::passes
