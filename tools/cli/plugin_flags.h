#pragma once

#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "backends/api/loader.h"
#include "tools/cli/command_line.h"
#include "tools/cli/messages.h"

namespace argot::tools {

// The values of a plugin's own options, by name.
using Settings = std::vector<std::pair<std::string, std::string>>;

// Adds the NAME=VALUE of an `-option`.
absl::Status AddSetting(const std::string& text, Settings& settings);
// Fails unless the plugin declares each.
absl::Status CheckSettings(const backend::Plugin& plugin, const Settings& settings);

// -load-plugin, and the plugins' part of -help.
class PluginFlags {
 public:
  // This object must outlive the parsing.
  void AddTo(CommandLine& command_line);
  // Reports each file that can't be loaded, and goes on with the rest.
  Exit Load(backend::Loader& loader, const Messages& messages) const;
  const std::vector<std::string>& files() const { return files_; }

 private:
  std::string DescribeOptions() const;

  std::vector<std::string> files_;
};

}  // namespace argot::tools
