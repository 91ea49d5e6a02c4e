#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>
#include <variant>

#include "absl/strings/str_replace.h"
#include "compiler/report/findings.h"
#include "compiler/report/page.h"
#include "compiler/report/report.h"

namespace argot::compiler {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kReportVersion = 1;

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

// Whole nanoseconds, so that a reader's sums are exact too.
Json PhaseJson(const Phase& phase) {
  Json children = Json::array();
  for (const Phase& child : phase.children) children.push_back(PhaseJson(child));
  return {{"name", phase.name},
          {"ns", phase.time.count()},
          {"self_ns", phase.SelfTime().count()},
          {"children", std::move(children)}};
}

Json EventJson(const TraceEvent& event) {
  using Microseconds = std::chrono::duration<double, std::micro>;
  const bool is_phase = event.detail.empty();
  return {{"name", is_phase ? event.name : event.name + " " + event.detail},
          {"cat", is_phase ? "phase" : event.name},
          {"ph", "X"},
          {"ts", Microseconds(event.start).count()},
          {"dur", Microseconds(event.end - event.start).count()},
          {"pid", 1},
          {"tid", event.thread + 1}};
}

Json MetricJson(const std::variant<double, std::string>& value) {
  const double* number = std::get_if<double>(&value);
  if (number == nullptr) return std::get<std::string>(value);
  const bool is_whole = std::abs(*number) < 0x1p53 && *number == std::floor(*number);
  return is_whole ? Json(static_cast<int64_t>(*number)) : Json(*number);
}

std::string_view MemoryName(ir::AddressSpace space) {
  if (space == ir::AddressSpace::kGroup) return "groupshared";
  if (space == ir::AddressSpace::kStorage) return "buffer";
  return space == ir::AddressSpace::kDevice ? "pointer" : "constant";
}

class Writer {
 public:
  explicit Writer(const Report& report) : report_(report) {}

  Json Write() const {
    const Costs& costs = report_.costs;
    Json json = {{"version", kReportVersion}, {"elapsed_ns", costs.elapsed.count()}};
    if (costs.peak_memory_bytes != 0) json["peak_memory_bytes"] = costs.peak_memory_bytes;
    Json& counts = json["counts"] = Json::object();
    for (const auto& [name, count] : costs.counts) counts[name] = count;
    json["phases"] = PhaseJson(costs.phases);
    json["targets"] = List(report_.targets);
    json["sources"] = List(report_.sources);
    return json;
  }

 private:
  template <typename Item>
  Json List(const std::vector<Item>& items) const {
    Json list = Json::array();
    for (const Item& item : items) list.push_back(Of(item));
    return list;
  }

  // `json`, after the place of `loc` if it has one.
  Json At(SourceLoc loc, const Json& json) const {
    const Report::Place* place = report_.Find(loc);
    if (place == nullptr) return json;
    Json placed = {{"file", report_.sources[place->source].path},
                   {"line", place->line},
                   {"column", place->column}};
    placed.update(json);
    return placed;
  }

  void Add(const backend::Report& said, Json& json) const {
    Json& metrics = json["metrics"] = Json::object();
    for (const backend::Report::Metric& metric : said.metrics) {
      metrics[metric.name] = MetricJson(metric.value);
    }
    json["remarks"] = List(said.remarks);
    json["listings"] = List(said.listings);
  }

  static Json Of(const Report::Source& source) {
    return {{"file", source.path}, {"lines", source.lines}};
  }

  Json Of(const Report::Target& target) const {
    Json json = {{"target", target.name},
                 {"architecture", target.architecture},
                 {"format", target.format},
                 {"code_bytes", target.code_bytes}};
    if (const Phase* phases = report_.PhasesOf(target)) json["phases"] = PhaseJson(*phases);
    json["entry_points"] = List(target.entry_points);
    Add(target.said, json);
    return json;
  }

  Json Of(const Report::EntryPoint& entry) const {
    Json json = At(entry.loc, {{"name", entry.name},
                               {"group_size", entry.group_size},
                               {"findings", List(entry.findings)}});
    Add(entry.said, json);
    if (!entry.analysis) return json;
    json["analysis"] = {{"lanes", entry.analysis->wave.lanes},
                        {"accesses", List(entry.analysis->accesses)},
                        {"branches", List(entry.analysis->branches)},
                        {"loops", List(entry.analysis->loops)}};
    return json;
  }

  Json Of(const Report::Finding& finding) const {
    Json json = At(finding.loc, {{"topic", finding.topic}, {"message", finding.message}});
    if (!finding.advice.empty()) json["advice"] = finding.advice;
    return json;
  }

  Json Of(const backend::Report::Remark& remark) const {
    const std::string_view kind = remark.kind == ARGOT_REMARK_DONE     ? "done"
                                  : remark.kind == ARGOT_REMARK_MISSED ? "missed"
                                                                       : "analysis";
    return At(remark.loc, {{"kind", kind}, {"topic", remark.topic}, {"message", remark.message}});
  }

  Json Of(const backend::Report::Listing& listing) const {
    const auto origin = [&](size_t index) {
      const Report::Place* place = report_.Find(listing.lines[index]);
      return place == nullptr ? std::pair(0U, 0U) : std::pair(place->source, place->line);
    };
    Json spans = Json::array();
    for (size_t first = 0, end = 0; first < listing.lines.size(); first = end) {
      while (end < listing.lines.size() && origin(end) == origin(first)) ++end;
      const auto [source, line] = origin(first);
      if (line == 0) continue;
      spans.push_back({{"first", first + 1},
                       {"last", end},
                       {"file", report_.sources[source].path},
                       {"line", line}});
    }
    return {{"name", listing.name}, {"text", listing.text}, {"spans", std::move(spans)}};
  }

  template <typename Item>
  Json Judged(const Item& item, Json json) const {
    json["loop_depth"] = item.loop_depth;
    json["slow"] = IsSlow(item);
    json["message"] = Describe(item);
    return At(item.loc, json);
  }

  Json Of(const passes::Access& access) const {
    constexpr std::string_view kOperations[] = {"load", "store", "atomic"};
    constexpr std::string_view kPatterns[] = {"uniform", "broadcast", "coalesced", "strided",
                                              "scattered"};
    const passes::AccessPattern& pattern = access.pattern;
    Json json = {{"operation", kOperations[access.operation]},
                 {"memory", MemoryName(access.space)}};
    if (!access.variable.empty()) json["name"] = access.variable;
    json["bytes"] = access.bytes;
    json["copies"] = access.copies;
    json["pattern"] = kPatterns[pattern.kind];
    if (pattern.stride != 0) json["stride_bytes"] = pattern.stride;
    if (pattern.has_factor) json["stride_factor"] = pattern.factor;
    if (pattern.from_data) json["from_data"] = true;
    json["active_lanes"] = pattern.lanes;
    if (access.space != ir::AddressSpace::kGroup) json["segments"] = pattern.segments;
    if (pattern.bank_ways != 0) json["bank_ways"] = pattern.bank_ways;
    return Judged(access, std::move(json));
  }

  Json Of(const passes::Branch& branch) const {
    constexpr std::string_view kKinds[] = {"if", "switch", "loop"};
    constexpr std::string_view kDivergences[] = {"uniform", "at_edges", "possible", "certain"};
    Json json = {{"kind", kKinds[branch.kind]}, {"divergence", kDivergences[branch.divergence]}};
    if (branch.from_data) json["from_data"] = true;
    return Judged(branch, std::move(json));
  }

  Json Of(const passes::LoopWork& loop) const {
    return Judged(loop, {{"float_operations", loop.float_operations},
                         {"buffer_loads", loop.buffer_loads},
                         {"buffer_stores", loop.buffer_stores},
                         {"groupshared_loads", loop.group_loads},
                         {"groupshared_stores", loop.group_stores},
                         {"atomics", loop.atomics},
                         {"barriers", loop.barriers}});
  }

  const Report& report_;
};

}  // namespace

std::string ReportJson(const Report& report) { return Dump(Writer(report).Write(), 2) + "\n"; }

std::string ReportHtml(const Report& report) {
  // With no `<`, nothing in the data can end its element. The page's script makes it into text.
  const std::string data =
      absl::StrReplaceAll(Dump(Writer(report).Write(), -1), {{"<", "\\u003c"}});
  return absl::StrReplaceAll(
      PageHtml(), {{"/*STYLE*/", PageStyle()}, {"/*SCRIPT*/", PageScript()}, {"/*DATA*/", data}});
}

std::string TraceJson(std::span<const TraceEvent> events) {
  // An event at a time: there may be a million.
  std::string text = R"({"traceEvents":[)";
  for (const TraceEvent& event : events) {
    text.append(&event == events.data() ? "\n" : ",\n").append(Dump(EventJson(event), -1));
  }
  return text + "\n]}\n";
}

}  // namespace argot::compiler
