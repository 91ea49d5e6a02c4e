#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace argot::tests {

struct Parser {
  std::string_view name;
  // Whatever the input, this must return, and what it accepts must survive being written and read.
  // Gives whether it accepted it.
  bool (*feed)(std::string_view input);
  // Inputs to start from, out of a file of the repository's tests.
  std::vector<std::string> (*seeds)(const std::string& path, std::string_view text);
};

std::span<const Parser> Parsers();

}  // namespace argot::tests
