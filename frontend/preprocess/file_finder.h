#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "frontend/preprocess/files.h"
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

  // `given` must outlive the finder.
  FileFinder(std::vector<std::string> include_dirs, std::span<const GivenFile> given,
             SourceManager& sources, Diagnostics& diagnostics);

  // Tries each of `spellings` beside the file that holds `from` and beside those that include it,
  // unless `search_paths_only`, then in the include directories. Reports a failure at `from`.
  std::optional<File> Find(std::span<const std::string> spellings, SourceLoc from,
                           bool search_paths_only = false);

  // Of the file that the compilation began with, or of one that is given.
  std::string Identity(const std::string& path);
  const std::vector<std::string>& paths_read() const { return paths_read_; }
  const std::vector<FileLookup>& lookups() const { return lookups_; }

 private:
  std::optional<File> Read(std::string path, std::string identity, SourceLoc from);
  void Record(FileLookup lookup);

  std::vector<std::string> include_dirs_;
  SourceManager& sources_;
  Diagnostics& diagnostics_;
  absl::flat_hash_map<std::string, std::string_view> texts_;
  std::vector<std::string> paths_read_;
  absl::flat_hash_map<std::string, std::string_view> given_;  // By normal path.
  std::vector<FileLookup> lookups_;
  absl::flat_hash_set<std::string> paths_looked_up_;
};

}  // namespace argot::frontend
