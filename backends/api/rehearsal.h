#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "argot/backend.hpp"

namespace argot::backend {

// Text, with where each line came from.
struct Listing {
  std::string text;
  std::vector<ArgotLocation> lines;
};

// What a line of a tool's output is.
struct ListingLine {
  enum Kind : uint8_t {
    kCode,   // It comes from the last mark's place.
    kOther,  // It comes from nowhere.
    kNoise,
    kMark,  // It only gives the place of what follows; line 0 is nowhere.
  };

  Kind kind;
  uint32_t line = 0, column = 0;
};

// A stand-in for the host, to compile for a second time with source lines. So a report can't
// change the artifact, and no tool sees the user's file names: to the stand-in all source is one
// file, whose lines are numbered as they are met. It drops whatever it is told.
class Rehearsal {
 public:
  explicit Rehearsal(const Host& real);
  Rehearsal(const Rehearsal&) = delete;
  Rehearsal& operator=(const Rehearsal&) = delete;

  Host& host() { return host_; }
  // Of a position that the stand-in gave; 0 for any other.
  ArgotLocation LocationOf(uint32_t line, uint32_t column) const;
  // Takes the marks and the noise out of `text`.
  Listing Read(std::string_view text,
               absl::FunctionRef<ListingLine(std::string_view line)> classify) const;

 private:
  static uint32_t Resolve(void* self, ArgotLocation location, ArgotPosition* position);

  const Host& real_;
  ArgotHost table_;
  Host host_{table_};
  std::map<std::pair<std::string, uint32_t>, uint32_t> numbers_;
  std::map<std::pair<uint32_t, uint32_t>, ArgotLocation> locations_;
};

// The mark of a directive whose operands are a file, a line and a column, such as `.loc 1 7 3`.
ListingLine MarkOf(std::string_view directive);

inline bool WantsReport(const Host& host) {
  return host.wants_remarks() || host.wants_metrics() || host.wants_listings();
}

}  // namespace argot::backend
