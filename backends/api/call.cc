#include "backends/api/call.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"
#include "backends/api/text.h"
#include "backends/api/widen.h"

#define ARGOT_END_OF(Struct, field) (offsetof(Struct, field) + sizeof(Struct::field))

namespace argot::backend {
namespace {

std::string Copy(ArgotString text) {
  return text.data != nullptr ? std::string(text.data, text.size) : std::string();
}

Severity SeverityOf(uint32_t severity) {
  if (severity == ARGOT_SEVERITY_NOTE) return Severity::kNote;
  return severity == ARGOT_SEVERITY_WARNING ? Severity::kWarning : Severity::kError;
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

  // Notes a fault of the plugin's unless `is_right`, which it gives back.
  static bool Expect(Call& call, bool is_right, std::string_view what, std::string_view fault) {
    if (!is_right && call.malformed_.empty()) {
      call.malformed_ = absl::StrCat("the plugin gave ", what, " ", fault);
    }
    return is_right;
  }

  // Whether `written` has the `least` bytes that its first version had.
  template <typename Struct>
  static bool IsWhole(Call& call, const Struct* written, size_t least, std::string_view what) {
    return Expect(call, written != nullptr && written->struct_size >= least, what,
                  "that is null, or whose struct_size is too small");
  }

  static bool AreText(Call& call, std::initializer_list<ArgotString> texts, std::string_view what) {
    return Expect(call, std::ranges::all_of(texts, IsText), what, "whose text is not UTF-8");
  }

  static void Diagnose(void* context, const ArgotDiagnostic* written) {
    Call& call = Self(context);
    const ArgotDiagnostic given = Widen(written);
    if (!IsWhole(call, written, ARGOT_END_OF(ArgotDiagnostic, message), "a diagnostic") ||
        !Expect(call, IsList(given.message.data, given.message.size), "a diagnostic",
                "with a null message")) {
      return;
    }
    // It may quote a tool or a driver, so stray bytes in it are no fault of the plugin's.
    std::string message = Copy(given.message);
    const SourceLoc loc{given.location};
    if (given.severity == ARGOT_SEVERITY_NOTE && !call.diagnostics_.empty()) {
      call.diagnostics_.back().notes.push_back({loc, std::move(message)});
      return;
    }
    call.diagnostics_.push_back({.severity = SeverityOf(given.severity),
                                 .loc = loc,
                                 .message = std::move(message),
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
    if (!AreText(call, {name}, "a phase") || call.options_.timer == nullptr) return;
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
    Call& call = Self(context);
    constexpr std::string_view kWhat = "an artifact";
    const ArgotArtifact given = Widen(written);
    const ArgotString bytes = {static_cast<const char*>(given.bytes.data), given.bytes.size};
    if (IsWhole(call, written, ARGOT_END_OF(ArgotArtifact, bytes), kWhat) &&
        AreText(call, {given.format}, kWhat) &&
        Expect(call, IsList(bytes.data, bytes.size), kWhat, "whose bytes are null or too many") &&
        Expect(call, call.artifacts_.empty(), kWhat, "twice")) {
      call.artifacts_.push_back({Copy(given.format), Copy(bytes)});
    }
  }

  static void AddRemark(void* context, const ArgotRemark* written) {
    Call& call = Self(context);
    if ((call.options_.wants & ARGOT_WANT_REMARKS) == 0) return;
    constexpr std::string_view kWhat = "a remark";
    const ArgotRemark given = Widen(written);
    if (IsWhole(call, written, ARGOT_END_OF(ArgotRemark, message), kWhat) &&
        AreText(call, {given.entry_point, given.topic}, kWhat) &&
        Expect(call, IsList(given.message.data, given.message.size), kWhat,
               "with a null message")) {
      // A later version's kind is still worth reading.
      call.report_.remarks.push_back({std::min<uint32_t>(given.kind, ARGOT_REMARK_ANALYSIS),
                                      SourceLoc{given.location}, Copy(given.entry_point),
                                      Copy(given.topic), Copy(given.message)});
    }
  }

  static void AddMetric(void* context, const ArgotMetric* written) {
    Call& call = Self(context);
    if ((call.options_.wants & ARGOT_WANT_METRICS) == 0) return;
    constexpr std::string_view kWhat = "a metric";
    const ArgotMetric given = Widen(written);
    if (IsWhole(call, written, ARGOT_END_OF(ArgotMetric, number), kWhat) &&
        AreText(call, {given.entry_point, given.name, given.text}, kWhat) &&
        Expect(call, given.name.size != 0, kWhat, "with no name") &&
        Expect(call, given.text.size != 0 || std::isfinite(given.number), kWhat,
               "that is not finite")) {
      Report::Metric metric{Copy(given.entry_point), Copy(given.name), given.number};
      if (given.text.size != 0) metric.value = Copy(given.text);
      call.report_.metrics.push_back(std::move(metric));
    }
  }

  static void AddListing(void* context, const ArgotListing* written) {
    Call& call = Self(context);
    if ((call.options_.wants & ARGOT_WANT_LISTINGS) == 0) return;
    constexpr std::string_view kWhat = "a listing";
    const ArgotListing given = Widen(written);
    if (IsWhole(call, written, ARGOT_END_OF(ArgotListing, line_count), kWhat) &&
        AreText(call, {given.entry_point, given.name}, kWhat) &&
        Expect(call,
               IsList(given.text.data, given.text.size) &&
                   IsList(given.line_locations, given.line_count),
               kWhat, "whose text or locations are null")) {
      Report::Listing listing{Copy(given.entry_point), Copy(given.name), Copy(given.text)};
      for (const ArgotLocation line : std::span(given.line_locations, given.line_count)) {
        listing.lines.push_back({line});
      }
      call.report_.listings.push_back(std::move(listing));
    }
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
  if (!malformed_.empty()) {
    diagnostics_.push_back(
        {.message = std::exchange(malformed_, {}), .origin = std::string(plugin_)});
    status = ARGOT_STATUS_INTERNAL;
  }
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
