#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

// How a time grows with a size, and which phases are to blame.
namespace argot::bench {

// The milliseconds of each exclusive phase of a run. They add up to the run's.
using PhaseTimes = std::map<std::string, double>;

// Noise only adds time, so the slower runs are dropped. Unlike medians, the means still add up.
PhaseTimes MeanOfFasterHalf(std::vector<PhaseTimes> runs);

// t = coefficient * N^exponent, by least squares on the logarithms.
struct PowerLaw {
  double coefficient = 0;
  double exponent = 0;
  double r_squared = 0;
};

// There is none unless every time is positive. The sizes are at least two, and differ.
std::optional<PowerLaw> FitPowerLaw(std::span<const double> sizes, std::span<const double> times);

// The time over the floor, of one phase or of all.
struct Series {
  std::string name;
  std::vector<double> ms;  // For each size.
  std::optional<PowerLaw> fit = {};
  double growth_ms = 0;  // From the smallest size to the largest.
  double share_of_growth = 0;
  double share_of_time = 0;  // At the largest size.
  // Of the line through the origin that best fits the low half of the sizes, in ms for a unit.
  double low_slope = 0;
  // The time at the largest size, over what that line expects.
  std::optional<double> over_linear = {};
};

struct Growth {
  std::vector<double> sizes;
  double floor_ms = 0;
  Series total = {};
  // The ratio of the last two times, scaled to a doubling of the size if it was not one.
  std::optional<double> last_doubling = {};
  std::vector<Series> phases = {};  // Those that grew most come first.
};

// `times` has an item for each size. The sizes are at least two, and ascend.
Growth AnalyzeGrowth(std::vector<double> sizes, std::span<const PhaseTimes> times,
                     const PhaseTimes& floor);

}  // namespace argot::bench
