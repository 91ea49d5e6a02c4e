#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/source_loc.h"

namespace argot {

// One reading of a file. A header that is included twice has two, which share their text.
struct SourceFile {
  SourceLoc LocAt(size_t offset) const { return {start.raw + static_cast<uint32_t>(offset)}; }

  std::string path;
  std::string_view text;
  SourceLoc start;
  SourceLoc included_from;
  bool is_builtin = false;
};

// A location as the user should see it, after `#line`. Lines and columns count from 1.
struct Position {
  const SourceFile* file = nullptr;
  std::string_view path;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string_view line_text;
};

// A token that came out of a macro's body.
struct Expansion {
  SourceLoc spelling;
  SourceLoc use;
  std::string_view macro;
};

// Owns the text of a compilation and gives meaning to its locations. Const methods are
// thread-safe.
class SourceManager {
 public:
  const SourceFile& AddFile(std::string path, std::string text);
  // `text` must outlive the manager.
  const SourceFile& AddView(std::string path, std::string_view text, SourceLoc included_from = {},
                            bool is_builtin = false);
  // Keeps `text` alive for as long as the manager.
  std::string_view Keep(std::string text);

  SourceLoc AddExpansion(const Expansion& expansion);
  // Renumbers the lines that follow the one holding `loc`. An empty `path` keeps the current one,
  // and no `next_line` returns to the file's own numbering.
  void AddLineDirective(SourceLoc loc, std::optional<uint32_t> next_line, std::string_view path);

  const Expansion* ExpansionOf(SourceLoc loc) const;
  // Resolves a location inside a macro to the outermost use. The file is null for a location that
  // this manager did not make.
  Position Resolve(SourceLoc loc) const;
  const SourceFile* FileOf(SourceLoc loc) const;

 private:
  struct LineDirective {
    uint32_t first_line;
    int64_t shift;
    std::string_view path;
  };
  struct Entry {
    SourceFile file;
    mutable std::vector<uint32_t> line_starts;  // Built when first needed.
    std::vector<LineDirective> directives;
  };

  SourceLoc OutermostUse(SourceLoc loc) const;
  std::optional<size_t> EntryIndex(SourceLoc loc) const;
  uint32_t PhysicalLine(const Entry& entry, uint32_t offset) const;

  std::deque<Entry> entries_;
  std::deque<std::string> texts_;
  std::vector<Expansion> expansions_;
  uint32_t next_start_ = 1;
  mutable std::mutex line_mutex_;
};

}  // namespace argot
