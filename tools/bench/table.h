#pragma once

#include <string>
#include <vector>

namespace argot::tools {

// The first row is the heading. A row may be shorter than it.
using Table = std::vector<std::vector<std::string>>;

// Padded, so that it also reads as plain text. No cell's text becomes markup.
std::string Markdown(const Table& table);

}  // namespace argot::tools
