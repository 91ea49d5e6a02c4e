#include "tools/cli/messages.h"

#include <unistd.h>

#include <cstdlib>
#include <ranges>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "compiler/json.h"

namespace argot::tools {
namespace {

bool WantsColor() { return isatty(STDERR_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr; }

void Print(const Diagnostic& diagnostic, const SourceManager& sources, bool json) {
  PrintToStderr(json ? compiler::DiagnosticJson(diagnostic, sources)
                     : Render(diagnostic, sources, WantsColor()));
}

}  // namespace

Exit Messages::Report(const compiler::Compilation& compilation) const {
  const Exit exit = Report(compilation.diagnostics(), compilation.sources());
  return compilation.has_internal_error() ? Exit::kInternalError : exit;
}

Exit Messages::Report(const compiler::BuildResult& built) const {
  if (!built.is_hit()) return Report(*built.compilation);
  const compiler::Transcript& warnings = built.replay.messages;
  PrintToStderr(json ? warnings.json : WantsColor() ? warnings.colored : warnings.text);
  return Exit::kSuccess;
}

Exit Messages::Report(const Diagnostics& diagnostics, const SourceManager& sources,
                      size_t first) const {
  Exit exit = Exit::kSuccess;
  for (const Diagnostic& diagnostic : diagnostics.all() | std::views::drop(first)) {
    Print(diagnostic, sources, json);
    if (diagnostic.severity == Severity::kError) exit = Exit::kBadInput;
  }
  return exit;
}

Exit Messages::Report(const absl::Status& status) const {
  if (status.ok()) return Exit::kSuccess;
  const bool internal = absl::IsInternal(status);
  Print({.message = absl::StrCat(internal ? "internal error: " : "", status.message())}, {}, json);
  return internal ? Exit::kInternalError : Exit::kBadInput;
}

void Messages::Explain(std::span<const std::optional<compiler::Program>> programs,
                       const SourceManager& sources) const {
  std::set<std::pair<uint32_t, std::string_view>> seen;
  for (const std::optional<compiler::Program>& program : programs) {
    if (!program) continue;
    for (const backend::Report::Remark& remark : program->report.remarks) {
      if (!seen.emplace(remark.loc.raw, remark.message).second) continue;
      Print({.severity = Severity::kRemark, .loc = remark.loc, .message = remark.message}, sources,
            json);
    }
  }
}

void Messages::Warn(std::string message) const {
  Print({.severity = Severity::kWarning, .message = std::move(message)}, {}, json);
}

}  // namespace argot::tools
