#pragma once

#include <cstdint>
#include <string_view>

#include "backends/llvm/unit.h"

namespace argot::llvmgen {

struct OptimizeOptions {
  uint32_t level = 2;  // 0 to 3. Even 0 inlines what is marked `alwaysinline`.
  bool unroll_loops = true;
  bool vectorize_straight_lines = false;  // LLVM's loop vectorizer never runs.
  // In the syntax of `opt -passes`, to run in place of the level's standard pipeline.
  std::string_view pipeline = {};
};

// Verifies and optimizes the module. The optimizer assumes no C library, and so adds no call to one
// beyond LLVM's own memory intrinsics.
void Optimize(Unit& unit, const OptimizeOptions& options);

}  // namespace argot::llvmgen
