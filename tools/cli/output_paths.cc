#include "tools/cli/output_paths.h"

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <set>
#include <system_error>

#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

// A path that can't be resolved can't be read or written either, which is reported then.
std::filesystem::path Resolve(const std::string& path) {
  std::error_code error;
  const std::filesystem::path resolved =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
  return error ? std::filesystem::path(path) : resolved;
}

}  // namespace

void CheckOutputPaths(std::span<const std::string> outputs, std::span<const std::string> sources) {
  std::set<std::filesystem::path> written;
  for (const std::string& path : outputs) {
    if (!path.empty() && !written.insert(Resolve(path)).second)
      throw UsageError("two outputs would be written to '" + path + "'");
  }
  for (const std::string& path : sources) {
    if (!written.empty() && written.contains(Resolve(path)))
      throw UsageError("an output would replace the source, '" + path + "'");
  }
}

absl::Status CheckOutputFolders(std::span<const std::string> outputs) {
  for (const std::string& path : outputs) {
    if (access((std::filesystem::path(path).parent_path() / ".").c_str(), F_OK) != 0)
      return absl::ErrnoToStatus(errno, "cannot write '" + path + "'");
  }
  return absl::OkStatus();
}

}  // namespace argot::tools
