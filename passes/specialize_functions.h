#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "ir/module.h"
#include "passes/remarks.h"

namespace argot::passes {

// docs/specialization.md has the measurements behind the defaults.
struct SpecializeOptions {
  uint32_t min_gain = 500;
  uint32_t max_clones = 4;  // Of each function.
};

// What a clone would save and add, in instructions.
struct CloneEstimate {
  int64_t gain() const { return bonus - cost; }

  int64_t bonus = 0;
  int64_t cost = 0;
};

// The positions of the clones of one function that are worth making, best first. Of equals, the
// earlier wins.
std::vector<size_t> SelectClones(std::span<const CloneEstimate> estimates,
                                 const SpecializeOptions& options);

// Clones optimized functions for the calls that pass them constants; calls that agree on the
// constants that decide something share a clone. The bonus is the code that folds away, weighted by
// the loops around it and around each call, and the cost is the clone's size. Callers go first, so
// constants pass down through clones. Explains each decision, and returns whether it made any
// clone.
bool SpecializeFunctions(ir::Module& module, const SpecializeOptions& options,
                         uint32_t optimization, Remarks& remarks);

}  // namespace argot::passes
