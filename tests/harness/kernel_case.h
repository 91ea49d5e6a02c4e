#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/options.h"

namespace argot::tests {

// A kernel with its inputs, from a test file in Slang, HLSL or (if it ends in .ir) IR text. Lines
// that begin with `//!` describe it:
//
//   //! case NAME            Starts another program. What precedes the first is shared by all.
//   //! entry NAME           If the program has several.
//   //! dispatch X,Y,Z
//   //! bind NAME=VALUE      As for argot-run; also iota:N, and random:N:LOW:HIGH, whose numbers
//                            are integers unless a bound has a point. N may be a shape, as in 4x8.
//   //! expect NAME=[...]    What the buffer must begin with afterwards, on every target.
//   //! ignore NAME          Its contents may differ between targets.
//   //! tolerance X          For floats: relative, or absolute below 1. By default they are exact.
//   //! wave-size N
//   //! fp-mode default|fast In place of precise.
//   //! conformance TYPE:INTERFACE=ID
//   //! unchecked
//   //! column-major
//   //! skip TARGET REASON
//   //! error TARGET TEXT    The target, or * for each, must refuse it with a message holding TEXT.
struct KernelCase {
  using Pairs = std::vector<std::pair<std::string, std::string>>;

  std::string name;
  std::string path;
  std::string source;
  std::string entry;
  std::array<uint32_t, 3> dispatch = {1, 1, 1};
  compiler::Options options = {.fp_mode = ARGOT_FP_PRECISE, .verify = true};
  Pairs binds, expectations, skips, errors;
  std::vector<std::string> ignored;
  double tolerance = 0;
};

// Each case's source keeps the file's line numbers.
absl::StatusOr<std::vector<KernelCase>> ParseKernelCases(const std::string& path,
                                                         std::string_view text);

}  // namespace argot::tests
