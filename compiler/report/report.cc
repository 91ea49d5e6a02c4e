#include "compiler/report/report.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "compiler/report/findings.h"

namespace argot::compiler {
namespace {

// Copies each file that the report mentions, and notes where each location is in it.
class Places {
 public:
  Places(const SourceManager& sources, Report& report) : sources_(sources), report_(report) {}

  void Add(SourceLoc loc) {
    if (!loc || report_.places.contains(loc.raw)) return;
    const Position position = sources_.Resolve(loc);
    if (position.file == nullptr || position.file->is_builtin) return;
    const File& file = Split(*position.file);
    const size_t start = position.line_text.data() - position.file->text.data();
    const auto line = std::ranges::upper_bound(file.starts, start) - file.starts.begin();
    report_.places[loc.raw] = {file.index, static_cast<uint32_t>(line), position.column};
  }

  void Add(const backend::Report& said) {
    for (const backend::Report::Remark& remark : said.remarks) Add(remark.loc);
    for (const backend::Report::Listing& listing : said.listings) {
      for (const SourceLoc loc : listing.lines) Add(loc);
    }
  }

  void Add(const passes::KernelAnalysis& analysis) {
    for (const passes::Access& access : analysis.accesses) Add(access.loc);
    for (const passes::Branch& branch : analysis.branches) Add(branch.loc);
    for (const passes::LoopWork& loop : analysis.loops) Add(loop.loc);
  }

 private:
  struct File {
    uint32_t index = 0;
    std::vector<size_t> starts;
  };

  // Lines end where the source manager has them end.
  const File& Split(const SourceFile& source) {
    const auto [found, is_new] = files_.try_emplace(source.path);
    File& file = found->second;
    if (!is_new) return file;
    file.index = report_.sources.size();
    std::vector<std::string>& lines = report_.sources.emplace_back(source.path).lines;
    const std::string_view text = source.text;
    for (size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; start <= text.size();) {
      const size_t end = std::min(text.size(), text.find_first_of("\r\n", start));
      file.starts.push_back(start);
      lines.emplace_back(text.substr(start, end - start));
      start = end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
    }
    return file;
  }

  const SourceManager& sources_;
  Report& report_;
  std::map<std::string_view, File> files_;
};

// What names no entry point that there is counts for the whole module.
template <typename Item>
void Distribute(const backend::Report& said, std::vector<Item> backend::Report::* items,
                Report::Target& target) {
  absl::flat_hash_map<std::string_view, backend::Report*> owners;
  for (Report::EntryPoint& entry : target.entry_points) owners[entry.name] = &entry.said;
  for (const Item& item : said.*items) {
    backend::Report* owner = owners.try_emplace(item.entry_point, &target.said).first->second;
    (owner->*items).push_back(item);
  }
}

Report::Target Describe(const Program& program) {
  Report::Target target{program.target, program.architecture, program.artifact.format,
                        program.artifact.bytes.size(), program.observed.phase};
  for (const Reflection::EntryPoint& entry : program.reflection.entry_points) {
    target.entry_points.push_back({entry.name, entry.group_size});
  }
  Distribute(program.report, &backend::Report::remarks, target);
  Distribute(program.report, &backend::Report::metrics, target);
  Distribute(program.report, &backend::Report::listings, target);
  for (size_t i = 0; i < program.observed.kernels.size(); ++i) {
    target.entry_points[i].loc = program.observed.kernels[i].loc;
    target.entry_points[i].analysis = *program.observed.kernels[i].analysis;
  }
  for (Report::EntryPoint& entry : target.entry_points) entry.findings = FindCosts(entry);
  return target;
}

}  // namespace

const Phase* Report::PhasesOf(const Target& target) const {
  const auto found = std::ranges::find(costs.phases.children, target.phase, &Phase::name);
  return found == costs.phases.children.end() ? nullptr : &*found;
}

Report MakeReport(const SourceManager& sources, std::span<const std::optional<Program>> programs,
                  Costs costs) {
  Report report{std::move(costs)};
  Places places(sources, report);
  for (const std::optional<Program>& program : programs) {
    if (!program || program->artifact.format == kHeaderFormat) continue;
    report.targets.push_back(Describe(*program));
    for (const Report::EntryPoint& entry : report.targets.back().entry_points) {
      places.Add(entry.loc);
      if (entry.analysis) places.Add(*entry.analysis);
    }
    places.Add(program->report);
  }
  return report;
}

}  // namespace argot::compiler
