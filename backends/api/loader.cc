#include "backends/api/loader.h"

#include <algorithm>
#include <cstdlib>
#include <set>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace argot::backend {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFilePrefix = "argot-";
constexpr std::string_view kFileSuffix = ".so";

std::string FileName(std::string_view target) {
  return absl::StrCat(kFilePrefix, target, kFileSuffix);
}

std::vector<fs::path> EntriesOfVariable() {
  const char* variable = secure_getenv("ARGOT_PLUGIN_PATH");
  std::vector<fs::path> entries;
  for (const std::string_view entry :
       absl::StrSplit(absl::NullSafeStringView(variable), ':', absl::SkipEmpty())) {
    entries.emplace_back(entry);
  }
  return entries;
}

bool IsSameFile(const fs::path& a, const fs::path& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

}  // namespace

std::vector<fs::path> Loader::DefaultSearchPath(const fs::path& binary) {
  std::vector<fs::path> folders = EntriesOfVariable();
  std::error_code error;
  folders.push_back(fs::canonical(binary, error).parent_path().parent_path() / "lib/argot");
  // Code is never loaded from wherever the user happens to be.
  std::erase_if(folders, [](const fs::path& folder) { return folder.is_relative(); });
  return folders;
}

absl::StatusOr<const Plugin*> Loader::Load(std::string_view target) {
  std::unique_lock lock(mutex_);
  if (const auto found = plugins_.find(target); found != plugins_.end()) return &found->second;
  const std::vector<fs::path> files = FilesOf(target);
  if (files.empty()) {
    lock.unlock();
    return NotFound(target);
  }
  absl::StatusOr<Plugin> plugin = Plugin::FromFile(files.front());
  if (!plugin.ok()) return plugin.status();
  if (plugin->name() != target) {
    return absl::FailedPreconditionError(absl::StrCat("plugin ", files.front().native(),
                                                      " calls itself '", plugin->name(), "', not '",
                                                      target, "'"));
  }
  return &plugins_.emplace(target, *std::move(plugin)).first->second;
}

absl::StatusOr<const Plugin*> Loader::LoadFile(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  absl::StatusOr<Plugin> plugin = Plugin::FromFile(file);
  if (!plugin.ok()) return plugin.status();
  const std::string name(plugin->name());
  const auto loaded = plugins_.find(name);
  const std::vector<fs::path> rivals =
      loaded != plugins_.end() ? std::vector{loaded->second.path()} : FilesOf(name);
  if (!rivals.empty() && !IsSameFile(rivals.front(), file)) {
    return absl::AlreadyExistsError(absl::StrCat(
        "plugin ", file.native(), " calls itself '", name, "', but that target is already in ",
        rivals.front().empty() ? "this program" : rivals.front().native()));
  }
  return &plugins_.try_emplace(name, *std::move(plugin)).first->second;
}

absl::Status Loader::Add(const ArgotBackend* table) {
  absl::StatusOr<Plugin> plugin = Plugin::FromTable(table, "in this program");
  if (!plugin.ok()) return plugin.status();
  const std::string name(plugin->name());
  const std::scoped_lock lock(mutex_);
  if (plugins_.emplace(name, *std::move(plugin)).second) return absl::OkStatus();
  return absl::AlreadyExistsError(absl::StrCat("there is already a target '", name, "'"));
}

std::vector<std::string> Loader::List() const {
  std::set<std::string> targets;
  for (const fs::path& folder : search_path_) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      const std::string file = entry.path().filename();
      std::string_view name = file;
      if (absl::ConsumePrefix(&name, kFilePrefix) && absl::ConsumeSuffix(&name, kFileSuffix) &&
          entry.exists(error)) {
        targets.emplace(name);
      }
    }
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, plugin] : plugins_) {
    if (!plugin.path().empty()) targets.insert(name);
  }
  return {targets.begin(), targets.end()};
}

std::vector<fs::path> Loader::FilesOf(std::string_view target) const {
  std::vector<fs::path> files;
  if (target.find('/') != std::string_view::npos) return files;
  for (const fs::path& folder : search_path_) {
    const fs::path file = folder / FileName(target);
    const auto is_same = [&](const fs::path& earlier) { return IsSameFile(earlier, file); };
    std::error_code error;
    if (fs::exists(file, error) && std::ranges::none_of(files, is_same)) files.push_back(file);
  }
  return files;
}

absl::Status Loader::NotFound(std::string_view target) const {
  const std::vector<std::string> available = List();
  const std::vector<std::string> folders(search_path_.begin(), search_path_.end());
  std::string message = absl::StrCat(
      "no plugin for target '", target, "': there is no ", FileName(target), " in ",
      absl::StrJoin(folders, " or "),
      "; available targets: ", available.empty() ? "none" : absl::StrJoin(available, ", "));
  for (const fs::path& entry : EntriesOfVariable()) {
    if (entry.is_absolute()) continue;
    absl::StrAppend(&message, "; '", entry.native(),
                    "' in ARGOT_PLUGIN_PATH is ignored, as it is not an absolute path");
  }
  return absl::NotFoundError(message);
}

}  // namespace argot::backend
