#include "support/source.h"

#include <algorithm>
#include <utility>

#include "support/check.h"

namespace argot {
namespace {

constexpr uint32_t kExpansionBit = uint32_t{1} << 31;

}  // namespace

const SourceFile& SourceManager::AddFile(std::string path, std::string text) {
  return AddView(std::move(path), Keep(std::move(text)));
}

const SourceFile& SourceManager::AddView(std::string path, std::string_view text,
                                         SourceLoc included_from, bool is_builtin) {
  ARGOT_CHECK(text.size() < kExpansionBit - next_start_, "more than 2 GB of source");
  Entry& entry = entries_.emplace_back();
  entry.file = {std::move(path), text, {next_start_}, included_from, is_builtin};
  next_start_ += text.size() + 1;  // The end of a file has a location too.
  return entry.file;
}

std::string_view SourceManager::Keep(std::string text) {
  return texts_.emplace_back(std::move(text));
}

SourceLoc SourceManager::AddExpansion(const Expansion& expansion) {
  expansions_.push_back(expansion);
  return {kExpansionBit | static_cast<uint32_t>(expansions_.size() - 1)};
}

void SourceManager::AddLineDirective(SourceLoc loc, std::optional<uint32_t> next_line,
                                     std::string_view path) {
  loc = OutermostUse(loc);
  const std::optional<size_t> index = EntryIndex(loc);
  if (!index) return;
  Entry& entry = entries_[*index];
  const uint32_t first_line = PhysicalLine(entry, loc.raw - entry.file.start.raw) + 1;
  if (!next_line) {
    entry.directives.push_back({first_line, 0, entry.file.path});
    return;
  }
  if (path.empty()) path = Resolve(loc).path;
  entry.directives.push_back({first_line, int64_t{*next_line} - first_line, path});
}

const Expansion* SourceManager::ExpansionOf(SourceLoc loc) const {
  const uint32_t index = loc.raw & ~kExpansionBit;
  return (loc.raw & kExpansionBit) != 0 && index < expansions_.size() ? &expansions_[index]
                                                                      : nullptr;
}

SourceLoc SourceManager::OutermostUse(SourceLoc loc) const {
  while (const Expansion* expansion = ExpansionOf(loc)) loc = expansion->use;
  return loc;
}

std::optional<size_t> SourceManager::EntryIndex(SourceLoc loc) const {
  if (!loc || loc.raw >= next_start_) return std::nullopt;
  const auto after = std::ranges::upper_bound(
      entries_, loc.raw, {}, [](const Entry& entry) { return entry.file.start.raw; });
  return after - entries_.begin() - 1;
}

const SourceFile* SourceManager::FileOf(SourceLoc loc) const {
  const std::optional<size_t> index = EntryIndex(OutermostUse(loc));
  return index ? &entries_[*index].file : nullptr;
}

uint32_t SourceManager::PhysicalLine(const Entry& entry, uint32_t offset) const {
  const std::scoped_lock lock(line_mutex_);
  std::vector<uint32_t>& starts = entry.line_starts;
  if (starts.empty()) {
    const std::string_view text = entry.file.text;
    starts.push_back(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    for (uint32_t i = 0; i < text.size(); ++i) {
      const bool lone_return = text[i] == '\r' && text.substr(i + 1, 1) != "\n";
      if (text[i] == '\n' || lone_return) starts.push_back(i + 1);
    }
  }
  return std::max<uint32_t>(1, std::ranges::upper_bound(starts, offset) - starts.begin());
}

Position SourceManager::Resolve(SourceLoc loc) const {
  loc = OutermostUse(loc);
  const std::optional<size_t> index = EntryIndex(loc);
  if (!index) return {};
  const Entry& entry = entries_[*index];
  const uint32_t offset = loc.raw - entry.file.start.raw;
  const uint32_t line = PhysicalLine(entry, offset);
  const uint32_t start = entry.line_starts[line - 1];
  std::string_view text = entry.file.text.substr(start);
  text = text.substr(0, text.find_first_of("\r\n"));

  Position position{&entry.file, entry.file.path, line, std::max(offset, start) - start + 1, text};
  const auto after =
      std::ranges::upper_bound(entry.directives, line, {}, &LineDirective::first_line);
  if (after != entry.directives.begin()) {
    position.line = static_cast<uint32_t>(line + after[-1].shift);
    position.path = after[-1].path;
  }
  return position;
}

}  // namespace argot
