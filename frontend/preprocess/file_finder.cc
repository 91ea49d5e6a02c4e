#include "frontend/preprocess/file_finder.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

#include "absl/strings/match.h"

namespace argot::frontend {
namespace {

namespace fs = std::filesystem;

fs::path WithForwardSlashes(std::string spelling) {
  std::ranges::replace(spelling, '\\', '/');
  return spelling;
}

// The file that `relative` would name under `directory` if letter case didn't matter.
std::optional<fs::path> FindIgnoringCase(fs::path directory, const fs::path& relative) {
  std::error_code error;
  for (const fs::path& part : relative) {
    if (fs::exists(directory / part, error)) {
      directory /= part;
      continue;
    }
    const fs::directory_iterator entries(directory.empty() ? "." : directory, error);
    const auto match = std::ranges::find_if(entries, [&](const fs::directory_entry& entry) {
      return absl::EqualsIgnoreCase(entry.path().filename().string(), part.string());
    });
    if (match == fs::directory_iterator()) return std::nullopt;
    directory /= match->path().filename();
  }
  return fs::is_regular_file(directory, error) ? std::optional(directory) : std::nullopt;
}

}  // namespace

FileFinder::FileFinder(std::vector<std::string> include_dirs, SourceManager& sources,
                       Diagnostics& diagnostics)
    : include_dirs_(std::move(include_dirs)), sources_(sources), diagnostics_(diagnostics) {}

std::string FileFinder::Identity(std::string_view path) {
  std::error_code error;
  const fs::path canonical = fs::canonical(path, error);
  return error ? std::string(path) : canonical.string();
}

std::optional<FileFinder::File> FileFinder::Find(std::span<const std::string> spellings,
                                                 SourceLoc from, bool search_paths_only) {
  std::vector<fs::path> directories;
  for (const SourceFile* file = sources_.FileOf(from); file != nullptr && !search_paths_only;
       file = sources_.FileOf(file->included_from)) {
    directories.push_back(fs::path(file->path).parent_path());
  }
  directories.insert(directories.end(), include_dirs_.begin(), include_dirs_.end());

  for (const fs::path& directory : directories) {
    for (const std::string& spelling : spellings) {
      const fs::path path = directory / WithForwardSlashes(spelling);
      std::error_code error;
      if (fs::is_regular_file(path, error)) return Read(path.string(), from);
    }
  }
  for (const fs::path& directory : directories) {
    for (const std::string& spelling : spellings) {
      if (const auto other = FindIgnoringCase(directory, WithForwardSlashes(spelling))) {
        diagnostics_.Error(from, "cannot find '$0'; '$1' is there, but its letter case differs",
                           spelling, other->string());
        return std::nullopt;
      }
    }
  }
  diagnostics_.Error(from, "cannot find '$0' $1in an include directory (-I)", spellings[0],
                     search_paths_only ? "" : "beside this file or ");
  return std::nullopt;
}

std::optional<FileFinder::File> FileFinder::Read(std::string path, SourceLoc from) {
  std::string identity = Identity(path);
  auto known = texts_.find(identity);
  if (known == texts_.end()) {
    const std::ifstream stream(path, std::ios::binary);
    if (!stream) {
      diagnostics_.Error(from, "cannot read '$0': $1", path, std::strerror(errno));
      return std::nullopt;
    }
    std::ostringstream text;
    text << stream.rdbuf();
    known = texts_.emplace(identity, sources_.Keep(std::move(text).str())).first;
    paths_read_.push_back(path);
  }
  return File{std::move(path), std::move(identity), known->second};
}

}  // namespace argot::frontend
