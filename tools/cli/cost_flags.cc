#include "tools/cli/cost_flags.h"

#include <cstdlib>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/report_json.h"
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
  command_line.Switch("-report-perf-benchmark", "Print the time that each phase took.", print);
  command_line.Value("-report-json", "FILE", "Write the phases' times, counts and peak memory.",
                     report_path);
  command_line.Value("-ftime-trace", "FILE",
                     "Write a Chrome trace of phases, functions and instantiations.", trace_path);
}

void CostFlags::Start(PhaseTimer& timer) const {
  using enum PhaseTimer::Level;
  timer.SetLevel(!trace_path.empty()             ? kTrace
                 : print || !report_path.empty() ? kPhases
                                                 : kTotalOnly);
}

absl::Status CostFlags::Finish(PhaseTimer& timer) const {
  std::vector<TraceEvent> trace;
  compiler::Costs costs{.elapsed = timer.Elapsed(), .phases = std::move(timer).Finish(&trace)};
  if (print) PrintToStderr(Render(costs.phases));
  absl::Status status;
  if (!report_path.empty()) {
    costs.counts = TakeWorkCounts();
    costs.peak_memory_bytes = PeakMemoryBytes();
    status.Update(WriteFile(report_path, compiler::ReportJson(costs)));
  }
  if (!trace_path.empty()) status.Update(WriteFile(trace_path, compiler::TraceJson(trace)));
  return status;
}

}  // namespace argot::tools
