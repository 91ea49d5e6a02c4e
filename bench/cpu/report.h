#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/cpu/cases.h"
#include "bench/cpu/measure.h"

namespace argot::bench::cpu {

// The contenders. Every ratio is to the first, since the peers check no bounds.
inline constexpr char kUnchecked[] = "Argot unchecked";
inline constexpr char kChecked[] = "Argot checked";
inline constexpr char kOneThread[] = "Argot 1 thread";
inline constexpr char kIspc[] = "ISPC";
inline constexpr char kOpenMp[] = "OpenMP";
inline constexpr char kPocl[] = "PoCL";
inline constexpr char kLavapipe[] = "lavapipe";
inline constexpr char kFloor[] = "floor";

struct Result {
  Case which;
  std::vector<Measurement> measurements;
};

// Every setting's times, and its ratio with an interval.
std::string Details(const Result& result);

// A Markdown table with a row for each case, geometric means, and the versions.
std::string Summary(std::span<const Result> results);

}  // namespace argot::bench::cpu
