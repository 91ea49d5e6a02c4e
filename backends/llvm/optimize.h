#pragma once

#include <cstdint>
#include <string_view>

#include "backends/llvm/unit.h"

namespace llvm {
class Loop;
class ScalarEvolution;
}  // namespace llvm

namespace argot::llvmgen {

using LoopVisitor = void (*)(llvm::Loop& loop, llvm::ScalarEvolution& evolution);

struct OptimizeOptions {
  uint32_t level = 2;  // 0 to 3. Even 0 inlines what is marked `alwaysinline`.
  bool unroll_loops = true;
  bool vectorize_straight_lines = false;  // LLVM's loop vectorizer never runs.
  // In the syntax of `opt -passes`, to run in place of the level's standard pipeline.
  std::string_view pipeline = {};
  // These see each loop, innermost first, just before LLVM decides, and may change its metadata.
  LoopVisitor before_full_unrolling = nullptr;
  LoopVisitor before_partial_unrolling = nullptr;
};

// Verifies and optimizes the module. The optimizer assumes no C library, and so adds no call to one
// beyond LLVM's own memory intrinsics.
void Optimize(Unit& unit, const OptimizeOptions& options);

}  // namespace argot::llvmgen
