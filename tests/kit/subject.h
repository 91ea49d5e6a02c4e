// The plugin under test, called through its C table as a strict host would.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "argot/backend.h"
#include "backends/api/call.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"

namespace argot::kit {

inline ArgotString ToC(std::string_view text) { return {text.data(), text.size()}; }
inline std::string_view View(ArgotString text) { return {text.data, text.size}; }

inline constexpr uint32_t kWantAll = ARGOT_WANT_REMARKS | ARGOT_WANT_METRICS | ARGOT_WANT_LISTINGS;

// A file, or the name of a target on the search path. Nothing is loaded yet.
void ChooseSubject(std::string plugin);
// Loads it on first use, into the harness's loader too.
const backend::Plugin& Subject();

// What came of one call into the plugin.
struct Reply {
  ArgotStatus status = ARGOT_STATUS_OK;
  std::string errors;
  std::vector<backend::Artifact> artifacts;
  backend::Report report;
};

// Fails the check if the call breaks a rule that holds for all calls. To fail properly is no fault.
Reply CallPlugin(std::string_view function, absl::FunctionRef<ArgotStatus(const ArgotHost*)> call,
                 backend::Call::Options options = {});
// Likewise, but it must succeed. If something that it needs is unavailable, the check is skipped.
Reply MustCall(std::string_view function, absl::FunctionRef<ArgotStatus(const ArgotHost*)> call,
               backend::Call::Options options = {});

// For the default architecture and format.
ArgotTargetOptions DefaultOptions();

class Target {
 public:
  explicit Target(const ArgotTargetOptions& options);
  Target(const Target&) = delete;
  Target& operator=(const Target&) = delete;
  ~Target() { Subject().table().destroy_target(handle_); }

  ArgotTarget* handle() const { return handle_; }

 private:
  ArgotTarget* handle_ = nullptr;
};

// The kit's own small program, as the host gives it to the plugin under some options.
class Sample {
 public:
  explicit Sample(const ArgotTargetOptions& options = DefaultOptions());

  const std::vector<uint32_t>& words() const { return words_; }
  const SourceManager& sources() const { return compilation_->sources(); }

  // Each must give one artifact, of the right format, and leave the words as they are.
  Reply Compile(const Target& target, uint32_t wants = 0) const;
  Reply Compile(const Target& target, std::vector<uint32_t> words, uint32_t wants = 0) const;
  // With a target of its own.
  std::string Artifact() const;

 private:
  ArgotTargetOptions options_;
  backend::Loader loader_{std::vector<std::filesystem::path>()};
  PhaseTimer timer_;
  std::unique_ptr<compiler::Compilation> compilation_;
  std::vector<uint32_t> words_;
};

}  // namespace argot::kit
