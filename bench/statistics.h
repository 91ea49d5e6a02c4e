#pragma once

#include <cstdint>
#include <span>

namespace argot::bench {

// The value that `fraction` of the samples, of which there are some, are below. It interpolates.
double Quantile(std::span<const double> samples, double fraction);

// With fewer samples, no interval holds their median with 95% confidence.
inline constexpr uint32_t kLeastSamplesForInterval = 6;

struct Estimate {
  double median = 0;
  // A 95% bootstrap interval.
  double low = 0;
  double high = 0;
};

// Of a[i] / b[i]. Samples with one index were taken together, so that drift cancels.
Estimate MedianRatio(std::span<const double> a, std::span<const double> b);

}  // namespace argot::bench
