#include "compiler/disk_cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <tuple>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "support/files.h"

namespace argot::compiler {
namespace {

namespace fs = std::filesystem;

constexpr Envelope kEnvelope{"ARGOTHIT", 1, "an entry of the cache"};
constexpr std::string_view kExtension = ".argot-cache";
constexpr uint32_t kDefaultMegabytes = 1024;
constexpr uint64_t kBlock = 4096;

uint64_t SpaceFor(uint64_t bytes) { return (bytes + kBlock - 1) / kBlock * kBlock; }

std::string_view Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string_view AsText(const Digest& digest) {
  return {reinterpret_cast<const char*>(digest.data()), digest.size()};
}

// Nothing else is removed, in case the folder is one that the user also keeps files in. A writer
// that was killed leaves the second kind.
bool IsOurs(std::string_view name) {
  return name.ends_with(kExtension) || (name.starts_with(".argot-") && name.ends_with(".tmp"));
}

}  // namespace

absl::StatusOr<std::optional<DiskCache>> DiskCache::FromEnvironment() {
  uint32_t megabytes = kDefaultMegabytes;
  const std::string_view size = Variable("ARGOT_CACHE_SIZE");
  if (!size.empty() && !absl::SimpleAtoi(size, &megabytes)) {
    return absl::InvalidArgumentError(
        absl::StrCat("ARGOT_CACHE_SIZE is '", size, "', which is not a number of megabytes"));
  }
  fs::path folder = Variable("ARGOT_CACHE_DIR");
  if (folder.empty()) {
    const fs::path caches = Variable("XDG_CACHE_HOME");
    folder = (caches.is_absolute() ? caches : fs::path(Variable("HOME")) / ".cache") / "argot";
    if (!folder.is_absolute()) return std::nullopt;  // The user has no home.
  }
  if (megabytes == 0) return std::nullopt;
  return DiskCache(std::move(folder), uint64_t{megabytes} << 20);
}

fs::path DiskCache::PathOf(const Digest& key) const {
  static_assert(kSubfolders == 16, "one for each first digit");
  const std::string digits = absl::BytesToHexString(AsText(key));
  return folder_ / digits.substr(0, 1) / absl::StrCat(digits, kExtension);
}

std::optional<std::string> DiskCache::Find(const Digest& key) const {
  const fs::path path = PathOf(key);
  const absl::StatusOr<std::string> file = ReadFile(path);
  if (!file.ok()) return std::nullopt;
  const absl::StatusOr<std::string_view> contents = kEnvelope.Open(*file);
  // The key is inside, so a whole entry under another's name is no hit.
  if (!contents.ok() || !contents->starts_with(AsText(key))) return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return std::string(contents->substr(key.size()));
}

void DiskCache::Store(const Digest& key, std::string_view bytes) const {
  const std::string file = kEnvelope.Seal(absl::StrCat(AsText(key), bytes));
  if (SpaceFor(file.size()) > subfolder_bytes_) return;
  const fs::path path = PathOf(key);
  std::error_code error;
  fs::create_directories(folder_, error);
  mkdir(path.parent_path().c_str(), S_IRWXU);  // Entries are code that their owner will run.
  if (WriteFile(path, file).ok()) Trim(path.parent_path());
}

void DiskCache::Trim(const fs::path& subfolder) const {
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(subfolder.c_str()), closedir);
  if (listing == nullptr) return;
  const int folder = dirfd(listing.get());
  struct File {
    std::pair<time_t, int64_t> last_use;
    uint64_t space;
    std::string name;
  };
  std::vector<File> files;
  uint64_t total = 0;
  while (const dirent* entry = readdir(listing.get())) {
    struct stat info = {};
    if (!IsOurs(entry->d_name) || fstatat(folder, entry->d_name, &info, 0) != 0) continue;
    files.push_back(
        {{info.st_mtim.tv_sec, info.st_mtim.tv_nsec}, SpaceFor(info.st_size), entry->d_name});
    total += files.back().space;
  }
  if (total <= subfolder_bytes_) return;
  std::ranges::sort(files, {}, &File::last_use);
  // A process that has the file open reads it whole all the same.
  for (auto file = files.begin(); total > subfolder_bytes_; ++file) {
    unlinkat(folder, file->name.c_str(), 0);
    total -= file->space;
  }
}

}  // namespace argot::compiler
