#include "bench/statistics.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>
#include <vector>

namespace argot::bench {

double Quantile(std::span<const double> samples, double fraction) {
  std::vector<double> sorted(samples.begin(), samples.end());
  std::ranges::sort(sorted);
  const double place = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<size_t>(place);
  const size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], place - std::floor(place));
}

Estimate MedianRatio(std::span<const double> a, std::span<const double> b) {
  constexpr size_t kResamples = 2000;
  std::vector<double> ratios(a.size());
  std::ranges::transform(a, b, ratios.begin(), std::divides());

  std::mt19937 random;  // The same samples always give the same interval.
  std::uniform_int_distribution<size_t> index(0, ratios.size() - 1);
  std::vector<double> resample(ratios.size());
  std::vector<double> medians(kResamples);
  for (double& median : medians) {
    std::ranges::generate(resample, [&] { return ratios[index(random)]; });
    median = Quantile(resample, 0.5);
  }
  return {Quantile(ratios, 0.5), Quantile(medians, 0.025), Quantile(medians, 0.975)};
}

}  // namespace argot::bench
