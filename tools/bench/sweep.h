#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bench/growth.h"
#include "tools/bench/table.h"

// The result of `argot-bench scaling`, as text, a page or a chart.
namespace argot::tools {

struct Sweep {
  std::string name;
  std::string description;
  std::optional<bench::Growth> growth = {};
  std::string failure = {};  // Why there is no growth.
};

Table SummaryTable(std::span<const Sweep> sweeps);
Table SizeTable(const bench::Growth& growth);
Table PhaseTable(const bench::Growth& growth);

// An SVG image of the stacked phases, of a sweep that has a growth.
std::string Chart(const Sweep& sweep);
// An HTML page that needs no other file and has no script.
std::string Page(std::span<const Sweep> sweeps, std::string_view preamble);

}  // namespace argot::tools
