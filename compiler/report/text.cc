#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "compiler/report/findings.h"
#include "compiler/report/report.h"

namespace argot::compiler {
namespace {

using absl::StrAppend;
using absl::StrCat;

constexpr size_t kWidth = 100;
constexpr size_t kPhaseLevels = 2;

// Names of files and lines of source must not command the terminal.
std::string Harmless(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return absl::ascii_iscntrl(c) && c != '\n' && c != '\t'; }, '?');
  return text;
}

void AppendWrapped(std::string& out, std::string_view lead, std::string_view text) {
  std::string line(lead);
  for (const std::string_view word : absl::StrSplit(text, ' ')) {
    if (line.size() > lead.size() && line.size() + 1 + word.size() > kWidth) {
      StrAppend(&out, std::exchange(line, std::string(lead.size(), ' ')), "\n");
    }
    StrAppend(&line, line.size() > lead.size() ? " " : "", word);
  }
  StrAppend(&out, line, "\n");
}

std::string Milliseconds(std::chrono::nanoseconds time) {
  return absl::StrFormat("%.2f", std::chrono::duration<double, std::milli>(time).count());
}

std::string Label(const Report::Target& target) {
  return StrCat(target.name, " ", target.architecture);
}

// Rows by name, with a column for each target.
class Table {
 public:
  explicit Table(const Report& report) : columns_(report.targets.size()) {
    for (size_t i = 0; i < columns_; ++i) {
      Set("target", i, report.targets[i].name);
      Set("architecture", i, report.targets[i].architecture);
    }
  }

  void Set(std::string_view name, size_t column, std::string value) {
    auto row = std::ranges::find(rows_, name, [](const Row& r) { return std::string_view(r[0]); });
    if (row == rows_.end()) row = rows_.insert(row, Row(columns_ + 1, "-"));
    (*row)[0] = name;
    (*row)[column + 1] = std::move(value);
  }

  void SetMetrics(size_t column, const backend::Report& said) {
    for (const backend::Report::Metric& metric : said.metrics) {
      const double* number = std::get_if<double>(&metric.value);
      Set(metric.name, column,
          number == nullptr            ? std::get<std::string>(metric.value)
          : metric.name == "occupancy" ? absl::StrFormat("%.0f%%", 100 * *number)
                                       : absl::StrFormat("%.12g", *number));
    }
  }

  void AppendTo(std::string& out) const {
    std::vector<int> widths(columns_ + 1);
    for (const Row& row : rows_) {
      for (size_t i = 0; i <= columns_; ++i)
        widths[i] = std::max<int>(widths[i], std::ssize(row[i]));
    }
    for (const Row& row : rows_) {
      absl::StrAppendFormat(&out, "  %-*s", widths[0], row[0]);
      for (size_t i = 1; i <= columns_; ++i)
        absl::StrAppendFormat(&out, "  %*s", widths[i], row[i]);
      out += '\n';
    }
  }

 private:
  using Row = std::vector<std::string>;

  size_t columns_;
  std::vector<Row> rows_;
};

// Messages at places. One that several targets share is written once.
class Notes {
 public:
  explicit Notes(const Report& report) : report_(report) {}

  void Add(size_t target, SourceLoc loc, std::string message, std::string advice = {}) {
    const Report::Place* found = report_.Find(loc);
    const Report::Place place = found != nullptr ? *found : Report::Place();
    const auto [at, is_new] =
        index_.try_emplace({place.source, place.line, place.column, message}, notes_.size());
    if (is_new) notes_.push_back({place, std::move(message), std::move(advice)});
    std::vector<size_t>& targets = notes_[at->second].targets;
    if (targets.empty() || targets.back() != target) targets.push_back(target);
  }

  bool empty() const { return notes_.empty(); }

  // In the order of the source.
  void AppendBriefly(std::string_view title, std::string& out) const {
    if (!empty()) StrAppend(&out, "\n", title, "\n");
    for (const auto& [key, index] : index_) {
      const Note& note = notes_[index];
      const std::string place = PlaceOf(note, note.place.source != 0);
      AppendWrapped(out, absl::StrFormat("  %-7s ", place), StrCat(note.message, TargetsOf(note)));
    }
  }

  // In the order of adding, with the source's line and the advice.
  void AppendFully(std::string& out) const {
    for (const Note& note : notes_) {
      StrAppend(&out, "  ", PlaceOf(note, true));
      if (note.place.line != 0) {
        const std::string& line = report_.sources[note.place.source].lines[note.place.line - 1];
        StrAppend(&out, ": ", absl::StripAsciiWhitespace(line).substr(0, 2 * kWidth));
      }
      out += '\n';
      AppendWrapped(out, "      ", StrCat(note.message, TargetsOf(note)));
      if (!note.advice.empty()) AppendWrapped(out, "      ", note.advice);
    }
  }

 private:
  struct Note {
    Report::Place place;
    std::string message, advice;
    std::vector<size_t> targets = {};
  };

  std::string PlaceOf(const Note& note, bool with_file) const {
    if (note.place.line == 0) return "-";
    return StrCat(with_file ? report_.sources[note.place.source].path + ":" : "", note.place.line,
                  ":", note.place.column);
  }

  std::string TargetsOf(const Note& note) const {
    if (note.targets.size() == report_.targets.size()) return "";
    const auto name = [&](std::string* out, size_t index) {
      const Report::Target& target = report_.targets[index];
      const bool is_alone =
          std::ranges::count(report_.targets, target.name, &Report::Target::name) == 1;
      *out += is_alone ? target.name : Label(target);
    };
    return StrCat(" [", absl::StrJoin(note.targets, ", ", name), "]");
  }

  const Report& report_;
  std::vector<Note> notes_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t, std::string>, size_t> index_;
};

void AddRemarks(size_t target, const backend::Report& said, Notes& notes) {
  for (const backend::Report::Remark& remark : said.remarks) {
    notes.Add(target, remark.loc, StrCat(remark.topic, ": ", remark.message));
  }
}

// Every target has the same entry points.
void AppendEntryPoint(const Report& report, size_t index, std::string& out) {
  Table metrics(report);
  std::vector<uint32_t> lanes;
  Notes findings(report), accesses(report), branches(report), loops(report), remarks(report);
  for (size_t t = 0; t < report.targets.size(); ++t) {
    const Report::EntryPoint& entry = report.targets[t].entry_points[index];
    metrics.SetMetrics(t, entry.said);
    AddRemarks(t, entry.said, remarks);
    for (const Report::Finding& f : entry.findings) findings.Add(t, f.loc, f.message, f.advice);
    if (!entry.analysis) continue;
    lanes.push_back(entry.analysis->wave.lanes);
    for (const auto& access : entry.analysis->accesses)
      accesses.Add(t, access.loc, Describe(access));
    for (const auto& branch : entry.analysis->branches)
      branches.Add(t, branch.loc, Describe(branch));
    for (const auto& loop : entry.analysis->loops) loops.Add(t, loop.loc, Describe(loop));
  }
  const Report::EntryPoint& first = report.targets[0].entry_points[index];
  if (!first.analysis && remarks.empty()) return;
  StrAppend(&out, "== ", first.name, ", in groups of ", absl::StrJoin(first.group_size, " x "));
  if (!report.sources.empty()) StrAppend(&out, " (lines of ", report.sources[0].path, ")");
  StrAppend(&out, "\n\nWhat may make it slow (modelled, not measured)\n",
            findings.empty() ? "  Nothing stands out.\n" : "");
  findings.AppendFully(out);
  out += "\nMetrics\n";
  metrics.AppendTo(out);
  accesses.AppendBriefly(StrCat("Memory (for waves of ", absl::StrJoin(lanes, ", "), " lanes)"),
                         out);
  branches.AppendBriefly("Branches", out);
  loops.AppendBriefly("Innermost loops", out);
  remarks.AppendBriefly("Optimizations", out);
  out += '\n';
}

void AppendTargets(const Report& report, std::string& out) {
  Table table(report);
  Notes remarks(report);
  for (size_t t = 0; t < report.targets.size(); ++t) {
    const Report::Target& target = report.targets[t];
    table.Set("format", t, target.format);
    table.Set("code_bytes", t, StrCat(target.code_bytes));
    table.SetMetrics(t, target.said);
    AddRemarks(t, target.said, remarks);
  }
  out += "== The whole module\n\n";
  table.AppendTo(out);
  remarks.AppendBriefly("Remarks", out);
  out += '\n';
}

void AppendPhases(const Phase& parent, size_t level, std::string& out) {
  for (const Phase& phase : parent.children) {
    absl::StrAppendFormat(&out, "%-32s %9s\n", std::string(2 * level + 2, ' ') + phase.name,
                          Milliseconds(phase.time));
    // A plugin's phases are the ones to see; the passes' are too many.
    if (level + 1 < kPhaseLevels || phase.name == "backend") AppendPhases(phase, level + 1, out);
  }
}

void AppendListings(const Report& report, std::string_view owner, const backend::Report& said,
                    std::string& out) {
  for (const backend::Report::Listing& listing : said.listings) {
    StrAppend(&out, "\n== ", owner, ": ", listing.name, "\n\n");
    std::string_view text = listing.text;
    if (text.ends_with('\n')) text.remove_suffix(1);
    size_t index = 0;
    for (const std::string_view line : absl::StrSplit(text, '\n')) {
      const SourceLoc loc = index < listing.lines.size() ? listing.lines[index++] : SourceLoc();
      std::string margin;
      if (const Report::Place* place = report.Find(loc)) {
        if (place->source != 0) margin = report.sources[place->source].path + ":";
        StrAppend(&margin, place->line);
      }
      absl::StrAppendFormat(&out, "%6s | %s\n", margin, line);
    }
  }
}

}  // namespace

std::string ReportText(const Report& report, bool with_listings) {
  std::string out;
  if (!report.targets.empty()) {
    for (size_t i = 0; i < report.targets[0].entry_points.size(); ++i) {
      AppendEntryPoint(report, i, out);
    }
    AppendTargets(report, out);
  }
  StrAppend(&out, "== Compile time: ", Milliseconds(report.costs.elapsed), " ms\n\n");
  AppendPhases(report.costs.phases, 0, out);
  if (!with_listings) return Harmless(std::move(out));
  for (const Report::Target& target : report.targets) {
    AppendListings(report, Label(target), target.said, out);
    for (const Report::EntryPoint& entry : target.entry_points) {
      AppendListings(report, StrCat(Label(target), ", ", entry.name), entry.said, out);
    }
  }
  return Harmless(std::move(out));
}

}  // namespace argot::compiler
