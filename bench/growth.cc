#include "bench/growth.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace argot::bench {
namespace {

double Sum(const PhaseTimes& times) {
  double sum = 0;
  for (const auto& [name, ms] : times) sum += ms;
  return sum;
}

double Share(double part, double whole) { return whole > 0 ? part / whole : 0; }

void Describe(std::span<const double> sizes, const Series& total, Series& series) {
  const std::vector<double>& ms = series.ms;
  series.fit = FitPowerLaw(sizes, ms);
  series.growth_ms = ms.back() - ms.front();
  series.share_of_growth = Share(series.growth_ms, total.growth_ms);
  series.share_of_time = Share(ms.back(), total.ms.back());
  double products = 0, squares = 0;
  for (size_t i = 0; i < (sizes.size() + 1) / 2; ++i) {
    products += sizes[i] * ms[i];
    squares += sizes[i] * sizes[i];
  }
  series.low_slope = products / squares;
  if (series.low_slope > 0) series.over_linear = ms.back() / (series.low_slope * sizes.back());
}

}  // namespace

PhaseTimes MeanOfFasterHalf(std::vector<PhaseTimes> runs) {
  std::ranges::sort(runs, {}, Sum);
  runs.resize((runs.size() + 1) / 2);
  PhaseTimes mean;
  for (const PhaseTimes& run : runs) {
    for (const auto& [name, ms] : run) mean[name] += ms / static_cast<double>(runs.size());
  }
  return mean;
}

std::optional<PowerLaw> FitPowerLaw(std::span<const double> sizes, std::span<const double> times) {
  if (std::ranges::min(times) <= 0) return std::nullopt;
  const auto count = static_cast<double>(sizes.size());
  double mean_x = 0, mean_y = 0;
  for (size_t i = 0; i < sizes.size(); ++i) {
    mean_x += std::log(sizes[i]) / count;
    mean_y += std::log(times[i]) / count;
  }
  double xx = 0, xy = 0, yy = 0;
  for (size_t i = 0; i < sizes.size(); ++i) {
    const double x = std::log(sizes[i]) - mean_x;
    const double y = std::log(times[i]) - mean_y;
    xx += x * x;
    xy += x * y;
    yy += y * y;
  }
  const double exponent = xy / xx;
  return PowerLaw{std::exp(mean_y - exponent * mean_x), exponent, yy > 0 ? xy * exponent / yy : 1};
}

Growth AnalyzeGrowth(std::vector<double> sizes, std::span<const PhaseTimes> times,
                     const PhaseTimes& floor) {
  const size_t count = sizes.size();
  Growth growth{.sizes = std::move(sizes), .floor_ms = Sum(floor)};
  growth.total = {"total", std::vector<double>(count)};
  std::map<std::string, std::vector<double>> by_phase;
  for (size_t i = 0; i < count; ++i) {
    const auto add = [&](const std::string& name, double ms) {
      by_phase.try_emplace(name, count).first->second[i] += ms;
      growth.total.ms[i] += ms;
    };
    for (const auto& [name, ms] : times[i]) add(name, ms);
    for (const auto& [name, ms] : floor) add(name, -ms);
  }

  Describe(growth.sizes, growth.total, growth.total);
  for (auto& [name, ms] : by_phase) {
    Describe(growth.sizes, growth.total, growth.phases.emplace_back(name, std::move(ms)));
  }
  std::ranges::stable_sort(growth.phases, std::greater(), &Series::growth_ms);
  const std::optional<PowerLaw> last =
      FitPowerLaw(std::span(growth.sizes).last(2), std::span(growth.total.ms).last(2));
  if (last) growth.last_doubling = std::exp2(last->exponent);
  return growth;
}

}  // namespace argot::bench
