#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "argot/backend.h"

namespace argot::backend {

// A backend whose tables have been checked, and widened to this host's version of the structs.
class Plugin {
 public:
  struct Format {
    std::string_view name;
    std::string_view extension;
    bool is_text = false;
  };

  struct Option {
    std::string_view name;
    std::string_view help;
  };

  // `origin` says in messages where the table came from.
  static absl::StatusOr<Plugin> FromTable(const ArgotBackend* table, std::string_view origin);
  // Loads a library, for good. A relative path starts at the working directory.
  static absl::StatusOr<Plugin> FromFile(const std::filesystem::path& file);

  // Absolute; or empty if the plugin is linked into the program.
  const std::filesystem::path& path() const { return path_; }

  std::string_view name() const { return {table_.name.data, table_.name.size}; }
  std::string_view version() const { return {table_.version.data, table_.version.size}; }
  std::string_view description() const {
    return {table_.description.data, table_.description.size};
  }
  const std::vector<std::string_view>& architectures() const { return architectures_; }
  const std::vector<Format>& formats() const { return formats_; }
  const std::vector<Option>& options() const { return options_; }
  bool HasOption(std::string_view name) const;
  // Fails, and names the options that there are, unless it has this one.
  absl::Status CheckOption(std::string_view name) const;

  // The format called `requested`; if that is empty, the one for the extension of `output`, or
  // else the default.
  absl::StatusOr<std::string_view> ChooseFormat(std::string_view requested,
                                                std::string_view output = {}) const;

  const ArgotBackend& table() const { return table_; }
  // Null if the plugin only compiles.
  const ArgotDriver* driver() const { return driver_ ? &*driver_ : nullptr; }

 private:
  Plugin() = default;

  std::filesystem::path path_;
  ArgotBackend table_ = {};
  std::optional<ArgotDriver> driver_;
  std::vector<std::string_view> architectures_;
  std::vector<Format> formats_;
  std::vector<Option> options_;
};

// Finds plugins by their target's name, and loads each when it is first asked for. Thread-safe.
class Loader {
 public:
  // The absolute folders of ARGOT_PLUGIN_PATH, then ../lib/argot from the folder of `binary`.
  static std::vector<std::filesystem::path> DefaultSearchPath(
      const std::filesystem::path& binary = "/proc/self/exe");

  explicit Loader(std::vector<std::filesystem::path> search_path = DefaultSearchPath())
      : search_path_(std::move(search_path)) {}

  // The plugin lives as long as the loader.
  absl::StatusOr<const Plugin*> Load(std::string_view target);

  // Loads a plugin from a file of any name. Its target's name must be new, unless it is this same
  // file's.
  absl::StatusOr<const Plugin*> LoadFile(const std::filesystem::path& file);

  // Adds a backend that is linked into the program. It is not listed.
  absl::Status Add(const ArgotBackend* table);

  // The targets whose files are on the search path or went to LoadFile, sorted. Loads nothing.
  std::vector<std::string> List() const;
  // A target's files on the search path. The first is the one that counts.
  std::vector<std::filesystem::path> FilesOf(std::string_view target) const;

 private:
  absl::Status NotFound(std::string_view target) const;

  std::vector<std::filesystem::path> search_path_;
  mutable std::mutex mutex_;
  std::map<std::string, Plugin, std::less<>> plugins_;
};

}  // namespace argot::backend
