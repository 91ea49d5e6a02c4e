#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "argot/backend.h"
#include "support/diagnostics.h"
#include "support/phase_timer.h"
#include "support/source.h"

namespace argot::backend {

struct Artifact {
  std::string format;
  std::string bytes;
};

// What a plugin says about its work. See the structs of the same names in argot/backend.h.
struct Report {
  struct Remark {
    uint32_t kind = ARGOT_REMARK_DONE;
    SourceLoc loc;
    std::string entry_point, topic, message;
  };
  struct Metric {
    std::string entry_point, name;
    std::variant<double, std::string> value;
  };
  struct Listing {
    std::string entry_point, name, text;
    std::vector<SourceLoc> lines = {};  // May be fewer than the text has.
  };

  std::vector<Remark> remarks;
  std::vector<Metric> metrics;
  std::vector<Listing> listings;
};

// The host's side of one call into a plugin: it gathers what comes back through ArgotHost.
class Call {
 public:
  struct Options {
    const SourceManager* sources = nullptr;
    PhaseTimer* timer = nullptr;
    uint32_t wants = 0;  // ARGOT_WANT_ flags.
  };

  explicit Call(std::string_view plugin) : Call(plugin, Options()) {}
  Call(std::string_view plugin, Options options);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const ArgotHost* host() const { return &host_; }

  // Takes what the plugin's function returned. If it failed, the diagnostics hold an error, and
  // the result holds their messages. An error with a status of success is a failure too, and
  // something malformed that the plugin gave to a callback is an internal error.
  absl::Status Finish(ArgotStatus status);

  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }
  std::vector<Artifact>& artifacts() { return artifacts_; }
  Report& report() { return report_; }

 private:
  struct Callbacks;

  std::string_view plugin_;
  Options options_;
  ArgotHost host_;
  size_t open_phases_ = 0;
  std::string malformed_;  // What was wrong with the first such thing.
  std::vector<Diagnostic> diagnostics_;
  std::vector<Artifact> artifacts_;
  Report report_;
};

}  // namespace argot::backend
