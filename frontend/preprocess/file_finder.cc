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

std::string FileLookup::IdentityOf(const std::string& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return "";
  const fs::path canonical = fs::canonical(path, error);
  return error ? path : canonical.string();
}

FileFinder::FileFinder(std::vector<std::string> include_dirs, std::span<const GivenFile> given,
                       SourceManager& sources, Diagnostics& diagnostics)
    : include_dirs_(std::move(include_dirs)), sources_(sources), diagnostics_(diagnostics) {
  for (const GivenFile& file : given) {
    given_[fs::path(file.name).lexically_normal().string()] = file.text;
  }
}

std::string FileFinder::Identity(const std::string& path) {
  std::string normal = fs::path(path).lexically_normal();
  if (given_.contains(normal)) return normal;
  lookups_.push_back({path, FileLookup::IdentityOf(path)});
  return lookups_.back().identity.empty() ? path : lookups_.back().identity;
}

void FileFinder::Record(FileLookup lookup) {
  if (paths_looked_up_.insert(lookup.path).second) lookups_.push_back(std::move(lookup));
}

std::optional<FileFinder::File> FileFinder::Find(std::span<const std::string> spellings,
                                                 SourceLoc from, bool search_paths_only) {
  std::vector<fs::path> directories;
  for (const SourceFile* file = sources_.FileOf(from); file != nullptr && !search_paths_only;
       file = sources_.FileOf(file->included_from)) {
    directories.push_back(fs::path(file->path).parent_path());
  }
  directories.insert(directories.end(), include_dirs_.begin(), include_dirs_.end());

  // A given file is found as one on disk would be, and by its own name from anywhere.
  for (size_t i = 0; !given_.empty() && i <= directories.size(); ++i) {
    const fs::path directory = i < directories.size() ? directories[i] : fs::path();
    for (const std::string& spelling : spellings) {
      const std::string path = (directory / WithForwardSlashes(spelling)).lexically_normal();
      if (const auto given = given_.find(path); given != given_.end()) {
        return File{path, path, given->second};
      }
    }
  }
  for (const fs::path& directory : directories) {
    for (const std::string& spelling : spellings) {
      std::string path = directory / WithForwardSlashes(spelling);
      std::string identity = FileLookup::IdentityOf(path);
      if (!identity.empty()) return Read(std::move(path), std::move(identity), from);
      Record({std::move(path), ""});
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

std::optional<FileFinder::File> FileFinder::Read(std::string path, std::string identity,
                                                 SourceLoc from) {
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
  Record({path, identity, known->second});
  return File{std::move(path), std::move(identity), known->second};
}

}  // namespace argot::frontend
