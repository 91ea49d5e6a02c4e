#include "bench/cpu/report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <optional>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/statistics.h"

namespace argot::bench::cpu {
namespace {

using Names = std::vector<std::string_view>;

double Median(const Measurement& m) { return Quantile(m.seconds, 0.5); }

// Null if none of `contenders` ran.
const Measurement* Fastest(const Result& result, const Names& contenders) {
  const Measurement* best = nullptr;
  for (const Measurement& m : result.measurements) {
    if (!m.status.ok() || std::ranges::count(contenders, m.contender) == 0) continue;
    if (best == nullptr || Median(m) < Median(*best)) best = &m;
  }
  return best;
}

std::optional<Estimate> Ratio(const Result& result, const Measurement* other) {
  const Measurement* argot = Fastest(result, {kUnchecked});
  if (argot == nullptr || other == nullptr) return std::nullopt;
  return MedianRatio(other->seconds, argot->seconds);
}

struct Column {
  std::string_view title;
  Names contenders = {title};
  double log_sum = 0;
  size_t count = 0;
};

}  // namespace

std::string Details(const Result& result) {
  std::string text =
      absl::StrFormat("%-28s %9s %9s %9s %9s  time over Argot's, 95%% interval\n",
                      absl::StrCat(result.which.name, ", ms"), "first", "min", "p50", "p99");
  for (const Measurement& m : result.measurements) {
    absl::StrAppendFormat(&text, "  %-26s ", absl::StrCat(m.contender, " ", m.setting));
    if (!m.status.ok()) {
      absl::StrAppend(&text,
                      absl::IsUnavailable(m.status) ? "missing: " : "FAILED: ", m.status.message(),
                      "\n");
      continue;
    }
    absl::StrAppendFormat(&text, "%9.0f %9.4g %9.4g %9.4g", 1e3 * m.first_seconds,
                          1e3 * Quantile(m.seconds, 0), 1e3 * Median(m),
                          1e3 * Quantile(m.seconds, 0.99));
    if (const std::optional<Estimate> ratio = Ratio(result, &m)) {
      absl::StrAppendFormat(&text, "  %6.2f [%.2f, %.2f]", ratio->median, ratio->low, ratio->high);
    }
    text += "\n";
  }
  return text;
}

std::string Summary(std::span<const Result> results) {
  std::array<Column, 8> columns = {{{kIspc},
                                    {kOpenMp},
                                    {kPocl},
                                    {kLavapipe},
                                    {"fastest peer", {kIspc, kOpenMp, kPocl, kLavapipe}},
                                    {"checked", {kChecked}},
                                    {"1 thread", {kOneThread}},
                                    {kFloor}}};
  std::string text =
      "Each one's time over that of Argot with -unchecked. * marks barriers or waves.\n\n"
      "| kernel | Argot, ms |";
  for (const Column& column : columns) absl::StrAppend(&text, " ", column.title, " |");
  text += "\n|---|---:|";
  for (size_t i = 0; i < columns.size(); ++i) text += "---:|";

  std::map<std::string, std::string> versions;
  for (const Result& result : results) {
    const Measurement* argot = Fastest(result, {kUnchecked});
    absl::StrAppend(&text, "\n| ", result.which.name, result.which.cooperates ? " *" : "", " | ",
                    argot == nullptr ? "missing" : absl::StrFormat("%.2f", 1e3 * Median(*argot)),
                    " |");
    for (Column& column : columns) {
      const Measurement* best = Fastest(result, column.contenders);
      const std::optional<Estimate> ratio = Ratio(result, best);
      text += ratio ? absl::StrFormat(" %.2f |", ratio->median) : " missing |";
      if (!ratio) continue;
      column.log_sum += std::log(ratio->median);
      ++column.count;
      if (!best->version.empty()) versions[best->contender] = best->version;
    }
  }
  // A mean over some of the cases would flatter whoever lacks the hard ones.
  text += "\n| geometric mean | |";
  for (const Column& column : columns) {
    text += column.count != results.size()
                ? " missing |"
                : absl::StrFormat(" %.2f |",
                                  std::exp(column.log_sum / static_cast<double>(column.count)));
  }
  text += "\n\n";
  for (const auto& [contender, version] : versions)
    absl::StrAppend(&text, contender, ": ", version, "\n");
  return text;
}

}  // namespace argot::bench::cpu
