#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/substitute.h"
#include "support/source_loc.h"

namespace argot {

class SourceManager;

enum class Severity : uint8_t { kNote, kRemark, kWarning, kError };

std::string_view SeverityName(Severity severity);

struct Diagnostic {
  struct Remark {
    SourceLoc loc;
    std::string message;
  };

  template <typename... Args>
  Diagnostic& Note(SourceLoc at, std::string_view format, const Args&... args) {
    notes.push_back({at, absl::Substitute(format, args...)});
    return *this;
  }

  Severity severity = Severity::kError;
  SourceLoc loc;
  std::string message;
  std::string origin;  // The backend that reported it; empty for the shared compiler.
  std::vector<Remark> notes;
};

// Collects what is wrong with the user's program. Messages are absl::Substitute formats ("$0");
// text that the user wrote always goes in as an argument. The reference that comes back is for
// adding notes, and stays valid while more is reported.
class Diagnostics {
 public:
  template <typename... Args>
  Diagnostic& Error(SourceLoc loc, std::string_view format, const Args&... args) {
    return Report(Severity::kError, loc, absl::Substitute(format, args...));
  }
  template <typename... Args>
  Diagnostic& Warning(SourceLoc loc, std::string_view format, const Args&... args) {
    return Report(Severity::kWarning, loc, absl::Substitute(format, args...));
  }
  Diagnostic& Report(Severity severity, SourceLoc loc, std::string message);
  Diagnostic& Add(Diagnostic diagnostic);

  bool has_errors() const { return error_count_ != 0; }
  size_t error_count() const { return error_count_; }
  const std::deque<Diagnostic>& all() const { return all_; }

 private:
  std::deque<Diagnostic> all_;
  size_t error_count_ = 0;
};

// Renders `file:line:col: error: message`, the source line and a caret, then the notes and the
// trail of macro expansions and includes.
std::string Render(const Diagnostic& diagnostic, const SourceManager& sources, bool color = false);
std::string Render(const Diagnostics& diagnostics, const SourceManager& sources,
                   bool color = false);

}  // namespace argot
