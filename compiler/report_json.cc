#include "compiler/report_json.h"

#include <nlohmann/json.hpp>
#include <utility>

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

}  // namespace

std::string ReportJson(const Costs& costs) {
  Json json = {{"version", kReportVersion}, {"elapsed_ns", costs.elapsed.count()}};
  if (costs.peak_memory_bytes != 0) json["peak_memory_bytes"] = costs.peak_memory_bytes;
  Json& counts = json["counts"] = Json::object();
  for (const auto& [name, count] : costs.counts) counts[name] = count;
  json["phases"] = PhaseJson(costs.phases);
  return Dump(json, 2) + "\n";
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
