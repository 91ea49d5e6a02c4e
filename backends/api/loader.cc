#include "backends/api/loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <set>
#include <span>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "backends/api/widen.h"

namespace argot::backend {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFilePrefix = "argot-";
constexpr std::string_view kFileSuffix = ".so";

std::string_view Text(ArgotString text) { return {text.data, text.size}; }

// What the first version of the interface requires and `table` lacks, if anything.
const char* MissingPart(const ArgotBackend& table) {
  if (table.name.data == nullptr || table.name.size == 0) return "a name";
  if (table.ir_version == 0) return "the version of the IR that it reads";
  if (table.format_count == 0 || table.formats == nullptr) return "an output format";
  if (table.architecture_count != 0 && table.architectures == nullptr) return "its architectures";
  if (table.option_count != 0 && table.options == nullptr) return "its options";
  if (!table.create_target || !table.destroy_target || !table.target_info || !table.handles ||
      !table.compile) {
    return "one of the functions that compile";
  }
  if (table.driver == nullptr) return nullptr;
  const ArgotDriver driver = Widen(table.driver);
  const bool whole = driver.count_devices && driver.open_device && driver.close_device &&
                     driver.device_info && driver.allocate && driver.release && driver.address &&
                     driver.write && driver.read && driver.load_module && driver.unload_module &&
                     driver.launch && driver.synchronize;
  return whole ? nullptr : "one of its driver's functions";
}

}  // namespace

absl::StatusOr<Plugin> Plugin::FromTable(const ArgotBackend* table, std::string_view origin) {
  if (table == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat("plugin ", origin, " failed to start"));
  }
  Plugin plugin;
  plugin.table_ = Widen(table);
  const ArgotBackend& full = plugin.table_;
  if (full.required_version > ARGOT_BACKEND_VERSION) {
    return absl::FailedPreconditionError(absl::StrCat(
        "plugin ", origin, " needs version ", full.required_version,
        " of the backend interface, but this Argot has version ", ARGOT_BACKEND_VERSION));
  }
  if (const char* missing = MissingPart(full)) {
    return absl::FailedPreconditionError(absl::StrCat("plugin ", origin, " lacks ", missing));
  }
  if (full.driver != nullptr) plugin.driver_ = Widen(full.driver);
  for (const ArgotString name : std::span(full.architectures, full.architecture_count)) {
    plugin.architectures_.push_back(Text(name));
  }
  for (const ArgotFormat* written : std::span(full.formats, full.format_count)) {
    const ArgotFormat format = Widen(written);
    plugin.formats_.push_back(
        {Text(format.name), Text(format.extension), (format.flags & ARGOT_FORMAT_TEXT) != 0});
  }
  for (const ArgotOption* option : std::span(full.options, full.option_count)) {
    plugin.options_.push_back(Text(Widen(option).name));
  }
  return plugin;
}

absl::StatusOr<std::string_view> Plugin::ChooseFormat(std::string_view requested,
                                                      std::string_view output) const {
  if (requested.empty()) {
    const Format* best = nullptr;  // The longest match, so that ".spv.txt" can beat ".txt".
    for (const Format& format : formats_) {
      if (format.extension.empty() || !output.ends_with(format.extension)) continue;
      if (best == nullptr || format.extension.size() > best->extension.size()) best = &format;
    }
    return (best != nullptr ? *best : formats_.front()).name;
  }
  std::set<std::string_view> names;
  for (const Format& format : formats_) {
    if (format.name == requested) return format.name;
    names.insert(format.name);
  }
  return absl::InvalidArgumentError(absl::StrCat("target '", name(), "' has no format '", requested,
                                                 "'; it has: ", absl::StrJoin(names, ", ")));
}

std::vector<fs::path> Loader::DefaultSearchPath() {
  std::vector<fs::path> folders;
  if (const char* variable = std::getenv("ARGOT_PLUGIN_PATH")) {
    // An empty entry would mean the working directory, from which code is never loaded unasked.
    for (const std::string_view folder : absl::StrSplit(variable, ':', absl::SkipEmpty())) {
      folders.emplace_back(folder);
    }
  }
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  if (!error) folders.push_back(program.parent_path().parent_path() / "lib/argot");
  return folders;
}

absl::StatusOr<const Plugin*> Loader::Load(std::string_view target) {
  const std::scoped_lock lock(mutex_);
  auto found = plugins_.find(target);
  if (found == plugins_.end()) {
    absl::StatusOr<Plugin> plugin = Open(target);
    if (!plugin.ok()) return plugin.status();
    found = plugins_.emplace(target, *std::move(plugin)).first;
  }
  return &found->second;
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
  return {targets.begin(), targets.end()};
}

absl::StatusOr<Plugin> Loader::Open(std::string_view target) const {
  const std::string file = absl::StrCat(kFilePrefix, target, kFileSuffix);
  const auto folder = std::ranges::find_if(search_path_, [&](const fs::path& candidate) {
    std::error_code error;
    return target.find('/') == std::string_view::npos && fs::exists(candidate / file, error);
  });
  if (folder == search_path_.end()) {
    const std::vector<std::string> available = List();
    const std::vector<std::string> folders(search_path_.begin(), search_path_.end());
    return absl::NotFoundError(absl::StrCat(
        "no plugin for target '", target, "': there is no ", file, " in ",
        absl::StrJoin(folders, " or "),
        "; available targets: ", available.empty() ? "none" : absl::StrJoin(available, ", ")));
  }

  const std::string path = *folder / file;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) {
    return absl::FailedPreconditionError(absl::StrCat("cannot load plugin: ", dlerror()));
  }
  auto* entry = reinterpret_cast<decltype(&argot_backend)>(dlsym(library, "argot_backend"));
  if (entry == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("plugin ", path, " does not export argot_backend"));
  }
  absl::StatusOr<Plugin> plugin = Plugin::FromTable(entry(ARGOT_BACKEND_VERSION), path);
  if (plugin.ok() && plugin->name() != target) {
    return absl::FailedPreconditionError(
        absl::StrCat("plugin ", path, " calls itself '", plugin->name(), "', not '", target, "'"));
  }
  return plugin;
}

}  // namespace argot::backend
