#include "tools/bench/table.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace argot::tools {
namespace {

std::string Escape(std::string_view text) {
  std::string escaped;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    // Inside a word, an underscore means nothing.
    const bool is_emphasis = c == '_' && (i == 0 || !absl::ascii_isalnum(text[i - 1]));
    if (is_emphasis || std::string_view("\\`*[<&|~").find(c) != std::string_view::npos) {
      escaped += '\\';
    }
    escaped += absl::ascii_iscntrl(c) ? ' ' : c;
  }
  return escaped;
}

size_t Width(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return (c & 0xC0) != 0x80; });
}

}  // namespace

std::string Markdown(const Table& table) {
  Table cells = table;
  std::vector<size_t> widths(table[0].size(), 3);
  for (std::vector<std::string>& row : cells) {
    row.resize(widths.size());
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = Escape(row[i]);
      widths[i] = std::max(widths[i], Width(row[i]));
    }
  }
  std::vector<std::string> rule;
  for (const size_t width : widths) {
    rule.push_back(std::string(width - 1, '-') + (rule.empty() ? '-' : ':'));
  }
  cells.insert(cells.begin() + 1, rule);

  std::string text;
  for (const std::vector<std::string>& row : cells) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - Width(row[i]), ' ');
      absl::StrAppend(&text, "| ", i == 0 ? row[i] + padding : padding + row[i], " ");
    }
    text += "|\n";
  }
  return text;
}

}  // namespace argot::tools
