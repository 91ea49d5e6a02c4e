#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/substitute.h"
#include "support/source_loc.h"

namespace argot::passes {

enum class RemarkKind : uint8_t { kDone, kMissed };

// Something that an optimization did or could not do.
struct Remark {
  RemarkKind kind;
  SourceLoc loc;
  std::string_view topic;  // A literal, such as "inline".
  std::string message;
};

// Collects remarks on the user's code, if they are wanted. Messages are absl::Substitute formats.
class Remarks {
 public:
  explicit Remarks(bool wanted = false) : wanted_(wanted) {}

  template <typename... Args>
  void Add(RemarkKind kind, SourceLoc loc, std::string_view topic, std::string_view format,
           const Args&... args) {
    if (wanted_ && loc) all_.push_back({kind, loc, topic, absl::Substitute(format, args...)});
  }

  bool wanted() const { return wanted_; }
  const std::vector<Remark>& all() const { return all_; }

 private:
  bool wanted_;
  std::vector<Remark> all_;
};

}  // namespace argot::passes
