#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"
#include "compiler/archive.h"

namespace argot::compiler {

// Bytes by key, in a folder that any number of processes share with no lock. An entry is one file,
// renamed into place and checked when it is read. Whatever goes wrong on the disk is a miss.
class DiskCache {
 public:
  // Each subfolder keeps to its share of the limit, so that a store lists only one of them.
  static constexpr uint64_t kSubfolders = 16;

  // As ARGOT_CACHE_DIR and ARGOT_CACHE_SIZE say. There is none if they turn it off.
  static absl::StatusOr<std::optional<DiskCache>> FromEnvironment();

  DiskCache(std::filesystem::path folder, uint64_t max_bytes)
      : folder_(std::move(folder)), subfolder_bytes_(max_bytes / kSubfolders) {}

  std::optional<std::string> Find(const Digest& key) const;
  // Makes room by removing the entries that were used longest ago.
  void Store(const Digest& key, std::string_view bytes) const;

 private:
  std::filesystem::path PathOf(const Digest& key) const;
  void Trim(const std::filesystem::path& subfolder) const;

  std::filesystem::path folder_;
  uint64_t subfolder_bytes_;
};

}  // namespace argot::compiler
