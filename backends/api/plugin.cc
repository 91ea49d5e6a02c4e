// Checks one plugin's file and tables. loader.cc finds the files.

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>
#include <span>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "backends/api/loader.h"
#include "backends/api/text.h"
#include "backends/api/widen.h"

namespace argot::backend {
namespace {

namespace fs = std::filesystem;

std::string_view Text(ArgotString text) { return {text.data, text.size}; }

bool IsName(ArgotString text) {
  const auto is_allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  return text.size != 0 && text.data != nullptr && std::ranges::all_of(Text(text), is_allowed);
}

// What the first version of the interface requires and `table` lacks, if anything.
const char* MissingPart(const ArgotBackend& table) {
  if (table.name.size == 0) return "a name";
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

// What is wrong with the text in a table that lacks nothing, if anything.
const char* MalformedPart(const ArgotBackend& table) {
  if (!IsName(table.name)) return "its name is not made of letters, digits, '-' and '_'";
  if (!IsText(table.version) || !IsText(table.description)) {
    return "its version or description is not UTF-8";
  }
  if (!std::ranges::all_of(std::span(table.architectures, table.architecture_count), IsText)) {
    return "an architecture's name is not UTF-8";
  }
  for (const ArgotFormat* written : std::span(table.formats, table.format_count)) {
    const ArgotFormat format = Widen(written);
    if (!IsName(format.name) || !IsText(format.extension)) {
      return "a format is null, or has a bad name or extension";
    }
  }
  std::set<std::string_view> options;
  for (const ArgotOption* written : std::span(table.options, table.option_count)) {
    const ArgotOption option = Widen(written);
    if (!IsName(option.name) || !IsText(option.help)) {
      return "an option is null, or has a bad name or help";
    }
    if (!options.insert(Text(option.name)).second) return "two options have one name";
  }
  return nullptr;
}

// dlopen maps a library without looking at its length, and then faults on a part that is missing.
bool IsCutShort(const fs::path& file, uint64_t size) {
  std::ifstream stream(file, std::ios::binary);
  const auto read = [&](auto& part) {
    return stream.read(reinterpret_cast<char*>(&part), sizeof(part)).good();
  };
  Elf64_Ehdr header;
  if (!read(header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
      header.e_ident[EI_CLASS] != ELFCLASS64) {
    return false;
  }
  stream.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (uint32_t i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment;
    if (!read(segment) || segment.p_offset + segment.p_filesz > size) return true;
  }
  return false;
}

}  // namespace

absl::StatusOr<Plugin> Plugin::FromTable(const ArgotBackend* table, std::string_view origin) {
  const auto refuse = [&](const auto&... reason) {
    return absl::FailedPreconditionError(absl::StrCat("plugin ", origin, " ", reason...));
  };
  if (table == nullptr) return refuse("failed to start");
  Plugin plugin;
  plugin.table_ = Widen(table);
  const ArgotBackend& full = plugin.table_;
  if (full.required_version > ARGOT_BACKEND_VERSION) {
    return refuse("needs version ", full.required_version,
                  " of the backend interface, but this Argot has version ", ARGOT_BACKEND_VERSION);
  }
  if (const char* missing = MissingPart(full)) return refuse("lacks ", missing);
  if (const char* fault = MalformedPart(full)) return refuse("is malformed: ", fault);
  if (full.driver != nullptr) plugin.driver_ = Widen(full.driver);
  for (const ArgotString name : std::span(full.architectures, full.architecture_count)) {
    plugin.architectures_.push_back(Text(name));
  }
  for (const ArgotFormat* written : std::span(full.formats, full.format_count)) {
    const ArgotFormat format = Widen(written);
    plugin.formats_.push_back(
        {Text(format.name), Text(format.extension), (format.flags & ARGOT_FORMAT_TEXT) != 0});
  }
  for (const ArgotOption* written : std::span(full.options, full.option_count)) {
    const ArgotOption option = Widen(written);
    plugin.options_.push_back({Text(option.name), Text(option.help)});
  }
  return plugin;
}

absl::StatusOr<Plugin> Plugin::FromFile(const fs::path& file) {
  // Given a name with no slash, dlopen would search the system's folders.
  std::error_code error;
  const fs::path path = fs::absolute(file, error);
  const auto refuse = [&](std::string_view reason) {
    absl::ConsumePrefix(&reason, absl::StrCat(path.native(), ": "));
    return absl::FailedPreconditionError(
        absl::StrCat("cannot load plugin ", file.native(), ": ", reason));
  };
  const uint64_t size = fs::file_size(path, error);
  if (error) return refuse(error.message());
  if (IsCutShort(path, size)) return refuse("the file is cut short");
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (library == nullptr) return refuse(dlerror());
  auto* entry = reinterpret_cast<decltype(&argot_backend)>(dlsym(library, "argot_backend"));
  if (entry == nullptr) {
    return absl::FailedPreconditionError(
        absl::StrCat("plugin ", file.native(), " does not export argot_backend"));
  }
  absl::StatusOr<Plugin> plugin = FromTable(entry(ARGOT_BACKEND_VERSION), file.native());
  if (plugin.ok()) plugin->path_ = path;
  return plugin;
}

bool Plugin::HasOption(std::string_view name) const {
  return std::ranges::count(options_, name, &Option::name) != 0;
}

absl::Status Plugin::CheckOption(std::string_view name) const {
  if (HasOption(name)) return absl::OkStatus();
  const std::string names =
      absl::StrJoin(options_, ", ", [](std::string* out, Option option) { *out += option.name; });
  return absl::InvalidArgumentError(absl::StrCat("target '", this->name(), "' has no option '",
                                                 name, "'; it has", names.empty() ? " none" : ": ",
                                                 names));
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

}  // namespace argot::backend
