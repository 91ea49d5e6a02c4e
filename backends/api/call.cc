#include "backends/api/call.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/api/widen.h"

namespace argot::backend {
namespace {

std::string Copy(ArgotString text) {
  return text.data != nullptr ? std::string(text.data, text.size) : std::string();
}

absl::StatusCode CodeOf(ArgotStatus status) {
  switch (status) {
    case ARGOT_STATUS_OK:
    case ARGOT_STATUS_INVALID:
      return absl::StatusCode::kInvalidArgument;
    case ARGOT_STATUS_UNSUPPORTED:
      return absl::StatusCode::kUnimplemented;
    case ARGOT_STATUS_UNAVAILABLE:
      return absl::StatusCode::kUnavailable;
    case ARGOT_STATUS_OUT_OF_MEMORY:
      return absl::StatusCode::kResourceExhausted;
    case ARGOT_STATUS_DEVICE_FAULT:
      return absl::StatusCode::kAborted;
    default:
      return absl::StatusCode::kInternal;
  }
}

}  // namespace

struct Call::Callbacks {
  static Call& Self(void* context) { return *static_cast<Call*>(context); }

  static void Diagnose(void* context, const ArgotDiagnostic* written) {
    Call& call = Self(context);
    const ArgotDiagnostic given = Widen(written);
    const SourceLoc loc{given.location};
    if (given.severity == ARGOT_SEVERITY_NOTE && !call.diagnostics_.empty()) {
      call.diagnostics_.back().notes.push_back({loc, Copy(given.message)});
      return;
    }
    call.diagnostics_.push_back({.severity = given.severity == ARGOT_SEVERITY_NOTE ? Severity::kNote
                                             : given.severity == ARGOT_SEVERITY_WARNING
                                                 ? Severity::kWarning
                                                 : Severity::kError,
                                 .loc = loc,
                                 .message = Copy(given.message),
                                 .origin = std::string(call.plugin_)});
  }

  static uint32_t ResolveLocation(void* context, ArgotLocation location, ArgotPosition* out) {
    const SourceManager* sources = Self(context).options_.sources;
    if (sources == nullptr || out == nullptr) return 0;
    const argot::Position at = sources->Resolve(SourceLoc{location});
    if (at.file == nullptr) return 0;
    const ArgotPosition full{
        out->struct_size, 0, {at.path.data(), at.path.size()}, at.line, at.column};
    std::memcpy(out, &full, std::min<size_t>(full.struct_size, sizeof(full)));
    return 1;
  }

  static void BeginPhase(void* context, ArgotString name) {
    Call& call = Self(context);
    if (call.options_.timer == nullptr) return;
    call.options_.timer->Begin(Copy(name));
    ++call.open_phases_;
  }

  static void EndPhase(void* context) {
    Call& call = Self(context);
    if (call.open_phases_ == 0) return;  // A plugin can't end the host's phases.
    call.options_.timer->End();
    --call.open_phases_;
  }

  static void AddArtifact(void* context, const ArgotArtifact* written) {
    const ArgotArtifact given = Widen(written);
    Self(context).artifacts_.push_back(
        {Copy(given.format), Copy({static_cast<const char*>(given.bytes.data), given.bytes.size})});
  }

  static void AddRemark(void* context, const ArgotRemark* written) {
    if ((Self(context).options_.wants & ARGOT_WANT_REMARKS) == 0) return;
    const ArgotRemark given = Widen(written);
    Self(context).report_.remarks.push_back({given.kind, SourceLoc{given.location},
                                             Copy(given.entry_point), Copy(given.topic),
                                             Copy(given.message)});
  }

  static void AddMetric(void* context, const ArgotMetric* written) {
    if ((Self(context).options_.wants & ARGOT_WANT_METRICS) == 0) return;
    const ArgotMetric given = Widen(written);
    Report::Metric metric{Copy(given.entry_point), Copy(given.name), given.number};
    if (given.text.size != 0) metric.value = Copy(given.text);
    Self(context).report_.metrics.push_back(std::move(metric));
  }

  static void AddListing(void* context, const ArgotListing* written) {
    if ((Self(context).options_.wants & ARGOT_WANT_LISTINGS) == 0) return;
    const ArgotListing given = Widen(written);
    Self(context).report_.listings.push_back(
        {Copy(given.entry_point), Copy(given.name), Copy(given.text)});
  }
};

Call::Call(std::string_view plugin, Options options)
    : plugin_(plugin),
      options_(options),
      host_{.struct_size = sizeof(ArgotHost),
            .wants = options.wants,
            .context = this,
            .diagnose = Callbacks::Diagnose,
            .resolve_location = Callbacks::ResolveLocation,
            .begin_phase = Callbacks::BeginPhase,
            .end_phase = Callbacks::EndPhase,
            .add_artifact = Callbacks::AddArtifact,
            .add_remark = Callbacks::AddRemark,
            .add_metric = Callbacks::AddMetric,
            .add_listing = Callbacks::AddListing} {}

absl::Status Call::Finish(ArgotStatus status) {
  while (open_phases_ != 0) Callbacks::EndPhase(this);
  if (std::ranges::count(diagnostics_, Severity::kError, &Diagnostic::severity) == 0) {
    if (status == ARGOT_STATUS_OK) return absl::OkStatus();
    diagnostics_.push_back(
        {.message = absl::StrCat("the plugin failed with status ", status, " and gave no reason"),
         .origin = std::string(plugin_)});
  }
  std::string messages;
  for (const Diagnostic& diagnostic : diagnostics_) {
    if (diagnostic.severity != Severity::kError) continue;
    absl::StrAppend(&messages, messages.empty() ? "" : "; ", diagnostic.message);
  }
  return {CodeOf(status), absl::StrCat("[", plugin_, "] ", messages)};
}

}  // namespace argot::backend
