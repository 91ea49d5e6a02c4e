#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "argot/backend.hpp"
#include "spelling.h"

namespace opencl {

// Indented lines of OpenCL C, each with the place in the user's source that it came from.
class Source {
 public:
  Source(const argot::backend::Host& host, bool line_directives)
      : host_(host), line_directives_(line_directives) {}

  // For the lines that follow.
  void SetLocation(ArgotLocation location) { location_ = location; }

  template <typename... Pieces>
  void Line(const Pieces&... pieces) {
    if (line_directives_) AddDirective();
    Add(Cat(std::string(2 * depth_, ' '), pieces...));
  }

  template <typename... Pieces>
  void Open(const Pieces&... pieces) {
    Line(pieces..., "{");
    ++depth_;
  }

  void Close() {
    --depth_;
    Line("}");
  }

  size_t depth() const { return depth_; }
  const std::string& text() const { return text_; }
  const std::vector<ArgotLocation>& locations() const { return locations_; }

 private:
  void Add(const std::string& line) {
    text_ += line + "\n";
    locations_.push_back(location_);
  }

  void AddDirective() {
    const std::optional<argot::backend::Position> position = host_.Resolve(location_);
    if (!position) return;
    std::string file;
    for (const char c : position->file) {
      if (c == '"' || c == '\\' || c == '?') file += '\\';
      file += c == '\n' || c == '\r' ? ' ' : c;
    }
    Add(Cat("#line ", position->line, " \"", file, "\""));
  }

  const argot::backend::Host& host_;
  bool line_directives_;
  ArgotLocation location_ = 0;
  size_t depth_ = 0;
  std::string text_;
  std::vector<ArgotLocation> locations_;
};

}  // namespace opencl
