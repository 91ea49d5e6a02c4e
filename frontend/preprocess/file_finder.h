#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace argot::frontend {

// Finds and reads the files that `#include`, `import` and `__include` name, each once.
class FileFinder {
 public:
  struct File {
    std::string path;
    std::string identity;  // The same for every path to one file.
    std::string_view text;
  };

  FileFinder(std::vector<std::string> include_dirs, SourceManager& sources,
             Diagnostics& diagnostics);

  // Tries each of `spellings` beside the file that holds `from` and beside those that include it,
  // unless `search_paths_only`, then in the include directories. Reports a failure at `from`.
  std::optional<File> Find(std::span<const std::string> spellings, SourceLoc from,
                           bool search_paths_only = false);

  static std::string Identity(std::string_view path);
  const std::vector<std::string>& paths_read() const { return paths_read_; }

 private:
  std::optional<File> Read(std::string path, SourceLoc from);

  std::vector<std::string> include_dirs_;
  SourceManager& sources_;
  Diagnostics& diagnostics_;
  absl::flat_hash_map<std::string, std::string_view> texts_;
  std::vector<std::string> paths_read_;
};

}  // namespace argot::frontend
