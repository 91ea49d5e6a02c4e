#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace argot::bench::cpu {

// The bits of floats or of integers.
using Words = std::vector<uint32_t>;

// One launch. Its kernel has the same name in every language.
struct Step {
  std::string name;
  std::array<uint32_t, 3> groups;
  std::array<uint32_t, 3> group_size;
  int items;  // The rows or blocks that the twins in ISPC and C++ share among threads.
};

struct Problem {
  struct Buffer {
    std::string name;
    Words contents;
  };

  // Compares the last buffer, after one run, with `expected`.
  absl::Status Check(std::span<const uint32_t> result) const;

  uint32_t n = 0;
  std::vector<Buffer> buffers;
  std::vector<Step> steps;

  std::vector<double> expected = {};  // Computed in float64.
  double tolerance = 0;               // Relative, or absolute below 1. 0 if they are integers.
  // Where a rounding decides a branch, float32 can't match float64 everywhere.
  double least_agreement = 1;

  // One of these sets the floor: what the algorithm must read and write, or must compute.
  double bytes = 0;
  double operations = 0;
};

struct Case {
  const char* name;  // Of its file in kernels/.
  Problem (*make)();
  bool cooperates = false;  // It has barriers or wave operations.
};

std::span<const Case> Cases();

// One group of a kernel that does nothing.
Case EmptyCase();

}  // namespace argot::bench::cpu
