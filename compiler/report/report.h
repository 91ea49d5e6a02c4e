#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "argot/backend.h"
#include "backends/api/call.h"
#include "compiler/program.h"
#include "passes/lanes/kernel_analysis.h"
#include "support/phase_timer.h"
#include "support/source.h"
#include "support/work_counter.h"

// What a compilation did, for people and tools. docs/reports.md describes it.
namespace argot::compiler {

// For Options::report.
inline constexpr uint32_t kWantSummary = ARGOT_WANT_REMARKS | ARGOT_WANT_METRICS;
inline constexpr uint32_t kWantAll = kWantSummary | ARGOT_WANT_LISTINGS;

// What a run of the compiler cost.
struct Costs {
  std::chrono::nanoseconds elapsed{0};
  Phase phases = {};
  std::vector<WorkCount> counts = {};
  uint64_t peak_memory_bytes = 0;  // 0 if the system doesn't say.
};

// It owns all that it mentions, so it may outlive the compilation.
struct Report {
  struct Source {
    std::string path;
    std::vector<std::string> lines;
  };
  // In the file as it is, whatever `#line` says.
  struct Place {
    uint32_t source = 0;
    uint32_t line = 0;
    uint32_t column = 0;
  };
  // Something that is likely to cost time.
  struct Finding {
    SourceLoc loc;
    std::string topic, message;
    std::string advice = {};
  };
  struct EntryPoint {
    std::string name;
    std::array<uint32_t, 3> group_size;
    SourceLoc loc = {};
    backend::Report said = {};
    std::optional<passes::KernelAnalysis> analysis = {};
    std::vector<Finding> findings = {};  // The likeliest first.
  };
  struct Target {
    std::string name, architecture, format;
    uint64_t code_bytes;
    std::string phase;
    backend::Report said = {};  // Of the whole module.
    std::vector<EntryPoint> entry_points = {};
  };

  // Null unless `loc` is in the user's source.
  const Place* Find(SourceLoc loc) const {
    const auto found = places.find(loc.raw);
    return found == places.end() ? nullptr : &found->second;
  }
  // Null if phases were not timed.
  const Phase* PhasesOf(const Target& target) const;

  Costs costs = {};
  std::vector<Target> targets = {};
  std::vector<Source> sources = {};
  absl::flat_hash_map<uint32_t, Place> places = {};
};

// Targets that failed, and headers, are left out.
Report MakeReport(const SourceManager& sources, std::span<const std::optional<Program>> programs,
                  Costs costs = {});

std::string ReportText(const Report& report, bool with_listings = false);
// docs/json.md describes it. Bytes that are not UTF-8 become U+FFFD.
std::string ReportJson(const Report& report);
// One page that needs nothing else.
std::string ReportHtml(const Report& report);

// Chrome's trace event format.
std::string TraceJson(std::span<const TraceEvent> events);

}  // namespace argot::compiler
