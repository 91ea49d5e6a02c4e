#include "tools/cli/cost_flags.h"

#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "support/files.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

// Not from getrusage, whose peak includes that of the process that started this one.
uint64_t PeakMemoryBytes() {
  constexpr std::string_view kKey = "VmHWM:";
  const std::string status = ReadFile("/proc/self/status").value_or("");
  const size_t key = status.find(kKey);
  if (key == std::string::npos) return 0;
  return 1024 * std::strtoull(&status[key + kKey.size()], nullptr, 10);
}

}  // namespace

void CostFlags::AddTo(CommandLine& command_line) {
  command_line.Switch("-report", "Print what each target made of the code, and what may slow it.",
                      prints_report);
  command_line.Value("-report-json", "FILE", "Write the report as JSON.", json_path);
  command_line.Value("-report-html", "FILE", "Write the report as one web page.", html_path);
  command_line.Value("-report-detail", "LEVEL",
                     "costs, summary (the default for text) or full, which adds the listings.",
                     [this](const std::string& level) {
                       if (level != "costs" && level != "summary" && level != "full") {
                         return absl::InvalidArgumentError("expected costs, summary or full");
                       }
                       detail = level == "costs"     ? 0
                                : level == "summary" ? compiler::kWantSummary
                                                     : compiler::kWantAll;
                       return absl::OkStatus();
                     });
  command_line.Switch("-report-perf-benchmark", "Print the time that each phase took.",
                      prints_phases);
  command_line.Value("-ftime-trace", "FILE",
                     "Write a Chrome trace of phases, functions and instantiations.", trace_path);
}

uint32_t CostFlags::Start(PhaseTimer& timer) const {
  if (detail && !wants_report()) {
    throw UsageError("-report-detail needs -report, -report-json or -report-html");
  }
  using enum PhaseTimer::Level;
  timer.SetLevel(!trace_path.empty()               ? kTrace
                 : prints_phases || wants_report() ? kPhases
                                                   : kTotalOnly);
  if (!wants_report()) return 0;
  const bool only_text = json_path.empty() && html_path.empty();
  return detail.value_or(only_text ? compiler::kWantSummary : compiler::kWantAll);
}

void CostFlags::Keep(const SourceManager& sources,
                     std::span<const std::optional<compiler::Program>> programs) {
  if (wants_report()) kept = compiler::MakeReport(sources, programs);
}

absl::Status CostFlags::Finish(PhaseTimer& timer) {
  std::vector<TraceEvent> trace;
  kept.costs = {.elapsed = timer.Elapsed(), .phases = std::move(timer).Finish(&trace)};
  if (prints_phases) PrintToStderr(Render(kept.costs.phases));
  absl::Status status;
  if (!json_path.empty()) {
    kept.costs.counts = TakeWorkCounts();
    kept.costs.peak_memory_bytes = PeakMemoryBytes();
    status.Update(WriteFile(json_path, compiler::ReportJson(kept)));
  }
  if (!html_path.empty()) status.Update(WriteFile(html_path, compiler::ReportHtml(kept)));
  if (!trace_path.empty()) status.Update(WriteFile(trace_path, compiler::TraceJson(trace)));
  if (prints_report) {
    status.Update(PrintToStdout(compiler::ReportText(kept, detail == compiler::kWantAll)));
  }
  return status;
}

}  // namespace argot::tools
