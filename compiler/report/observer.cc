#include "compiler/report/observer.h"

#include <set>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>

#include "ir/call_graph.h"
#include "ir/text/print.h"
#include "passes/lanes/analyze_kernel.h"

namespace argot::compiler {
namespace {

constexpr std::string_view kPhase = "report";

// A plugin describes its machine by two of its metrics.
passes::WaveShape ShapeOf(const ir::EntryPoint& entry, const backend::Report& report) {
  passes::WaveShape shape;
  if (entry.wave_size != 0) shape.lanes = entry.wave_size;
  for (const backend::Report::Metric& metric : report.metrics) {
    const double* number = std::get_if<double>(&metric.value);
    if (number == nullptr || !(*number >= 1 && *number <= UINT16_MAX)) continue;
    if (!metric.entry_point.empty() && metric.entry_point != entry.name) continue;
    if (metric.name == "lanes") shape.lanes = static_cast<uint32_t>(*number);
    if (metric.name == "groupshared_banks") shape.banks = static_cast<uint32_t>(*number);
  }
  return shape;
}

}  // namespace

Reachers FindReachers(const ir::Module& module) {
  Reachers reachers;
  for (const ir::EntryPoint& entry : module.entry_points) {
    for (const ir::FunctionId id : ir::CalleesFirst(module, {&entry.function, 1})) {
      ir::Walk(module[id], [&](ir::InstId at) {
        const ir::Inst& inst = module[id][at];
        if (inst.op != ir::Op::kCall && inst.op != ir::Op::kLoop) return;
        std::vector<std::string>& names = reachers[inst.loc.raw];
        if (names.empty() || names.back() != entry.name) names.push_back(entry.name);
      });
    }
  }
  return reachers;
}

void Observer::SeeLaidOut(const ir::Module& module, PhaseTimer& timer) {
  if ((wants_ & ARGOT_WANT_METRICS) == 0) return;
  const ScopedPhase phase(timer, kPhase);
  laid_out_ = module;
}

void Observer::SeeLegalized(const ir::Module& module, PhaseTimer& timer) {
  if ((wants_ & ARGOT_WANT_LISTINGS) == 0) return;
  const ScopedPhase phase(timer, kPhase);
  backend::Report::Listing& listing = listing_.emplace();
  listing.name = "ir";
  listing.text = ir::Print(module, listing.lines);
}

void Observer::Finish(const passes::Remarks& remarks, Program& program, PhaseTimer& timer) {
  if (wants_ == 0) return;
  const ScopedPhase phase(timer, kPhase);
  backend::Report& report = program.report;
  AddRemarks(remarks, report);
  if (listing_) report.listings.insert(report.listings.begin(), *std::move(listing_));
  if (!laid_out_) return;
  for (const ir::EntryPoint& entry : laid_out_->entry_points) {
    program.observed.kernels.push_back(
        {(*laid_out_)[entry.function].loc,
         std::make_shared<passes::KernelAnalysis>(
             passes::AnalyzeKernel(*laid_out_, entry, ShapeOf(entry, report)))});
  }
}

// The passes' go first. Inlined and unrolled copies of one line tend to repeat each other.
void Observer::AddRemarks(const passes::Remarks& remarks, backend::Report& report) const {
  std::vector<backend::Report::Remark> all;
  std::set<std::tuple<uint32_t, std::string, std::string>> seen;
  const auto add = [&](backend::Report::Remark remark) {
    if (seen.emplace(remark.loc.raw, remark.entry_point, remark.message).second) {
      all.push_back(std::move(remark));
    }
  };
  const std::vector<std::string> whole_module(1);
  for (const passes::Remark& remark : remarks.all()) {
    const bool done = remark.kind == passes::RemarkKind::kDone;
    const auto found = reachers_.find(remark.loc.raw);
    for (const std::string& entry : found == reachers_.end() ? whole_module : found->second) {
      add({done ? ARGOT_REMARK_DONE : ARGOT_REMARK_MISSED, remark.loc, entry,
           std::string(remark.topic), remark.message});
    }
  }
  for (backend::Report::Remark& remark : report.remarks) add(std::move(remark));
  report.remarks = std::move(all);
}

}  // namespace argot::compiler
