#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

// Counts of work, which unlike times are the same in every run. They go into -report-json, and a
// test checks that each grows linearly with the program. Count the steps of whatever loop could
// become quadratic:
//
//   CountWork<"overload candidates">(candidates.size());
//
// A name needs no declaration, and may be used in several places. Counting is one addition.
namespace argot {
namespace work_internal {

inline constexpr size_t kMaxCounters = 128;

template <size_t kSize>
struct Name {
  // NOLINTNEXTLINE(google-explicit-constructor): a literal must convert, as a template argument.
  constexpr Name(const char (&literal)[kSize]) { std::copy_n(literal, kSize, text); }
  char text[kSize] = {};
};

size_t Register(std::string_view name) noexcept;

template <Name kName>
inline const size_t kSlot = Register(kName.text);

inline constinit thread_local std::array<uint64_t, kMaxCounters> counts = {};

}  // namespace work_internal

template <work_internal::Name kName>
void CountWork(uint64_t amount = 1) {
  work_internal::counts[work_internal::kSlot<kName>] += amount;
}

struct WorkCount {
  std::string_view name;
  uint64_t count = 0;
};

// What this thread has counted since the last call, sorted by name and without the zeros.
std::vector<WorkCount> TakeWorkCounts();

}  // namespace argot
