#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/bench/sweep.h"

namespace argot::tools {
namespace {

using bench::Series;

// Below this share of the time, a phase's exponent is mostly noise.
constexpr double kLargeShare = 0.05;
constexpr double kListedShare = 0.01;

std::string Figure(std::optional<double> value) {
  return value ? absl::StrFormat("%.2f", *value) : "-";
}

std::string Exponent(const Series& series) {
  return series.fit ? Figure(series.fit->exponent) : "-";
}

std::string Percent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

std::string SteepestPhase(const bench::Growth& growth) {
  const Series* steepest = nullptr;
  for (const Series& phase : growth.phases) {
    if (!phase.fit || phase.share_of_time <= kLargeShare) continue;
    if (steepest == nullptr || phase.fit->exponent > steepest->fit->exponent) steepest = &phase;
  }
  return steepest != nullptr ? absl::StrCat(steepest->name, " ", Exponent(*steepest)) : "-";
}

}  // namespace

Table SummaryTable(std::span<const Sweep> sweeps) {
  Table table = {{"Workload", "N", "ms at the largest", "k", "R²", "Last doubling",
                  "Steepest phase over 5%, and its k"}};
  for (const Sweep& sweep : sweeps) {
    if (!sweep.growth) {
      table.push_back({sweep.name, "refused"});
      continue;
    }
    const bench::Growth& growth = *sweep.growth;
    const Series& total = growth.total;
    table.push_back({sweep.name,
                     absl::StrFormat("%.0f to %.0f", growth.sizes.front(), growth.sizes.back()),
                     Figure(total.ms.back()), Exponent(total),
                     total.fit ? absl::StrFormat("%.3f", total.fit->r_squared) : "-",
                     Figure(growth.last_doubling), SteepestPhase(growth)});
  }
  return table;
}

Table SizeTable(const bench::Growth& growth) {
  Table table = {{"N"}, {absl::StrFormat("ms over the floor of %.2f", growth.floor_ms)}};
  for (size_t i = 0; i < growth.sizes.size(); ++i) {
    table[0].push_back(absl::StrFormat("%.0f", growth.sizes[i]));
    table[1].push_back(Figure(growth.total.ms[i]));
  }
  return table;
}

Table PhaseTable(const bench::Growth& growth) {
  Table table = {{"Exclusive phase", "Δms", "Share of growth", "Share of time", "× linear", "k"}};
  const auto add = [&](const Series& series) {
    table.push_back({series.name, Figure(series.growth_ms), Percent(series.share_of_growth),
                     Percent(series.share_of_time), Figure(series.over_linear), Exponent(series)});
  };
  Series others{"(others)", {}};
  for (const Series& phase : growth.phases) {
    if (std::abs(phase.share_of_growth) >= kListedShare || phase.share_of_time >= kListedShare) {
      add(phase);
    } else {
      others.growth_ms += phase.growth_ms;
      others.share_of_growth += phase.share_of_growth;
      others.share_of_time += phase.share_of_time;
    }
  }
  add(others);
  add(growth.total);
  return table;
}

}  // namespace argot::tools
