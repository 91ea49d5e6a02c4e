#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/bench/sweep.h"

namespace argot::tools {
namespace {

// The last is for all the other phases together.
constexpr std::array kColors = {"#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#76b7b2",
                                "#edc948", "#b07aa1", "#9c755f", "#bab0ac"};

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Compile time against size</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; color: #222; max-width: 1040px; margin: 2em auto; padding: 0 1em }
h2 { margin: 2em 0 0; border-top: 1px solid #ccc; padding-top: 1em; overflow-wrap: anywhere }
pre { white-space: pre-wrap; background: #f4f4f4; padding: .8em }
svg { max-width: 100%; height: auto }
table { border-collapse: collapse; margin: 1em 0; font-variant-numeric: tabular-nums }
th, td { padding: .2em .8em; text-align: right; border-bottom: 1px solid #e4e4e4 }
th:first-child, td:first-child { text-align: left; padding-left: 0 }
</style>
<h1>Compile time against size</h1>
<p>Times are of the whole process, less the floor: the minimal kernel's. k and R² are those of the
fit t = a·N<sup>k</sup>. Δms is from the smallest size to the largest. “× linear” is the time at the
largest size over a line fitted on the low half of the sizes.</p>
)";

std::string Escape(std::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

std::string Html(const Table& table) {
  std::string html = "<table>\n";
  for (const std::vector<std::string>& row : table) {
    const char* tag = &row == table.data() ? "th" : "td";
    html += "<tr>";
    for (const std::string& cell : row) {
      absl::StrAppend(&html, "<", tag, ">", Escape(cell), "</", tag, ">");
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

// A band of the stack, with its edges in ms at each size.
struct Layer {
  std::string name;
  const char* color;
  std::vector<double> bottom, top;
};

std::vector<Layer> Stack(const bench::Growth& growth) {
  std::vector<Layer> layers;
  std::vector<double> level(growth.sizes.size());
  const auto add = [&](const std::string& name, const char* color, const std::vector<double>& ms) {
    Layer& layer = layers.emplace_back(name, color, level);
    // Noise can put a phase below its floor.
    for (size_t i = 0; i < level.size(); ++i) level[i] += std::max(ms[i], 0.0);
    layer.top = level;
  };
  std::vector<double> others(level.size());
  for (const bench::Series& phase : growth.phases) {
    if (layers.size() + 1 < kColors.size() && phase.share_of_time >= 0.02) {
      add(phase.name, kColors[layers.size()], phase.ms);
    } else {
      for (size_t i = 0; i < others.size(); ++i) others[i] += phase.ms[i];
    }
  }
  add("(others)", kColors.back(), others);
  return layers;
}

// One plot of the chart, whose vertical axis runs from 0 to a round number.
class Panel {
 public:
  static constexpr double kWidth = 300, kTop = 56, kBottom = 296;

  Panel(std::string& svg, double left, std::string_view title, double highest)
      : svg_(svg), left_(left) {
    highest = std::max(highest, 1e-6);
    double step = std::pow(10, std::floor(std::log10(highest / 5)));
    step *= highest <= 10 * step ? 2 : highest <= 25 * step ? 5 : 10;
    const int steps = static_cast<int>(std::ceil(highest / step));
    scale_ = (kBottom - kTop) / (steps * step);
    absl::StrAppendFormat(&svg_, "<text x='%.0f' y='44'>%s</text>\n", left, title);
    for (int i = 0; i <= steps; ++i) {
      absl::StrAppendFormat(&svg_,
                            "<path d='M%.0f %.1fh%.0f' stroke='#ddd'/>"
                            "<text x='%.0f' y='%.1f' text-anchor='end'>%g</text>\n",
                            left, Y(i * step), kWidth, left - 6, Y(i * step) + 4, i * step);
    }
  }

  // `across` runs from 0 to 1.
  std::string Point(double across, double value) const {
    return absl::StrFormat("%.1f,%.1f ", left_ + across * kWidth, Y(value));
  }
  void Fill(const Layer& layer, std::string_view points) const {
    absl::StrAppendFormat(&svg_, "<polygon fill='%s' points='%s'><title>%s</title></polygon>\n",
                          layer.color, points, Escape(layer.name));
  }
  void Dash(std::string_view points) const {
    absl::StrAppend(&svg_, "<polyline stroke='#222' stroke-dasharray='5 4' points='", points,
                    "'/>\n");
  }
  void Label(double across, double size) const {
    absl::StrAppendFormat(&svg_, "<text x='%.1f' y='%.0f' text-anchor='middle'>%.0f</text>\n",
                          left_ + across * kWidth, kBottom + 17, size);
  }

 private:
  double Y(double value) const { return kBottom - value * scale_; }

  std::string& svg_;
  double left_;
  double scale_ = 1;
};

void PlotTime(const bench::Growth& growth, const std::vector<Layer>& layers, std::string& svg) {
  const std::vector<double>& sizes = growth.sizes;
  const double expected = std::max(growth.total.low_slope, 0.0) * sizes.back();
  const Panel panel(svg, 50, "ms over the floor, against N",
                    std::max(std::ranges::max(layers.back().top), expected));
  const auto across = [&](size_t i) { return sizes[i] / sizes.back(); };
  for (const Layer& layer : layers) {
    std::string points;
    for (size_t i = 0; i < sizes.size(); ++i) points += panel.Point(across(i), layer.top[i]);
    for (size_t i = sizes.size(); i-- > 0;) points += panel.Point(across(i), layer.bottom[i]);
    panel.Fill(layer, points);
  }
  panel.Dash(panel.Point(0, 0) + panel.Point(1, expected));
  double last_label = 2;
  for (size_t i = sizes.size(); i-- > 0;) {
    if (last_label - across(i) < 0.12) continue;
    panel.Label(across(i), sizes[i]);
    last_label = across(i);
  }
}

void PlotTimePerUnit(const bench::Growth& growth, const std::vector<Layer>& layers,
                     std::string& svg) {
  const std::vector<double>& sizes = growth.sizes;
  const double expected = std::max(growth.total.low_slope, 0.0) * 1000;
  double highest = expected;
  for (size_t i = 0; i < sizes.size(); ++i) {
    highest = std::max(highest, layers.back().top[i] * 1000 / sizes[i]);
  }
  const Panel panel(svg, 420, "µs for each unit of N: level is linear", highest);
  const double slot = 1 / static_cast<double>(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    const double middle = (static_cast<double>(i) + 0.5) * slot;
    const double left = middle - 0.4 * slot, right = middle + 0.4 * slot;
    for (const Layer& layer : layers) {
      const double low = layer.bottom[i] * 1000 / sizes[i], high = layer.top[i] * 1000 / sizes[i];
      panel.Fill(layer, panel.Point(left, low) + panel.Point(left, high) +
                            panel.Point(right, high) + panel.Point(right, low));
    }
    if ((sizes.size() - 1 - i) % ((sizes.size() + 7) / 8) == 0) panel.Label(middle, sizes[i]);
  }
  panel.Dash(panel.Point(0, expected) + panel.Point(1, expected));
}

void AddLegend(const std::vector<Layer>& layers, std::string& svg) {
  int y = Panel::kTop;
  for (auto layer = layers.rbegin(); layer != layers.rend(); ++layer, y += 22) {
    absl::StrAppendFormat(
        &svg,
        "<rect x='745' y='%d' width='14' height='14' fill='%s'/><text x='766' y='%d'>%s</text>\n",
        y, layer->color, y + 11, Escape(layer->name));
  }
  absl::StrAppendFormat(&svg,
                        "<path d='M745 %dh14' stroke='#222' stroke-dasharray='5 4'/>"
                        "<text x='766' y='%d'>linear, from the low half</text>\n",
                        y + 7, y + 11);
}

}  // namespace

std::string Chart(const Sweep& sweep) {
  const bench::Growth& growth = *sweep.growth;
  const std::optional<bench::PowerLaw>& fit = growth.total.fit;
  std::string svg = absl::StrCat(
      "<svg xmlns='http://www.w3.org/2000/svg' width='1040' height='324' viewBox='0 0 1040 324' "
      "role='img' font-family='sans-serif' font-size='12' fill='#222'>\n"
      "<rect width='1040' height='324' fill='#fff'/>\n"
      "<text x='50' y='20' font-size='14' font-weight='bold'>",
      Escape(sweep.name), ": ",
      fit ? absl::StrFormat("t = %.3g ms · N^%.2f, R² = %.3f", fit->coefficient, fit->exponent,
                            fit->r_squared)
          : "too near the floor to fit",
      "</text>\n");
  const std::vector<Layer> layers = Stack(growth);
  PlotTime(growth, layers, svg);
  PlotTimePerUnit(growth, layers, svg);
  AddLegend(layers, svg);
  return svg + "</svg>\n";
}

std::string Page(std::span<const Sweep> sweeps, std::string_view preamble) {
  std::string html =
      absl::StrCat(kHead, "<pre>", Escape(preamble), "</pre>\n", Html(SummaryTable(sweeps)));
  for (const Sweep& sweep : sweeps) {
    absl::StrAppend(&html, "<h2>", Escape(sweep.name), "</h2>\n<p>", Escape(sweep.description),
                    "</p>\n");
    if (sweep.growth) {
      absl::StrAppend(&html, Chart(sweep), Html(SizeTable(*sweep.growth)),
                      Html(PhaseTable(*sweep.growth)));
    } else {
      absl::StrAppend(&html, "<pre>", Escape(sweep.failure), "</pre>\n");
    }
  }
  return html + "</html>\n";
}

}  // namespace argot::tools
