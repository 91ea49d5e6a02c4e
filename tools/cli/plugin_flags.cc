#include "tools/cli/plugin_flags.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace argot::tools {

absl::Status AddSetting(const std::string& text, Settings& settings) {
  const size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos) {
    return absl::InvalidArgumentError("expected a name, '=' and a value");
  }
  settings.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  return absl::OkStatus();
}

absl::Status CheckSettings(const backend::Plugin& plugin, const Settings& settings) {
  absl::Status status;
  for (const auto& [name, value] : settings) status.Update(plugin.CheckOption(name));
  return status;
}

void PluginFlags::AddTo(CommandLine& command_line) {
  command_line.Value("-load-plugin", "FILE", "Load a backend that is not on the search path.",
                     [this](const std::string& file) {
                       files_.push_back(file);
                       return absl::OkStatus();
                     });
  command_line.Footer([this] { return DescribeOptions(); });
}

Exit PluginFlags::Load(backend::Loader& loader, const Messages& messages) const {
  Exit exit = Exit::kSuccess;
  for (const std::string& file : files_) {
    exit = std::max(exit, messages.Report(loader.LoadFile(file).status()));
  }
  return exit;
}

std::string PluginFlags::DescribeOptions() const {
  backend::Loader loader;
  Load(loader, {});
  std::string text = "TARGETS, with the names that each takes in -option NAME=VALUE:\n";
  for (const std::string& name : loader.List()) {
    const absl::StatusOr<const backend::Plugin*> plugin = loader.Load(name);
    if (!plugin.ok()) {
      absl::StrAppend(&text, "  ", name, ": unusable: ", plugin.status().message(), "\n");
      continue;
    }
    absl::StrAppend(&text, "  ", name, ": ", (*plugin)->description(), "\n");
    for (const auto& [option, help] : (*plugin)->options()) {
      absl::StrAppendFormat(&text, "    %-25s %s\n", option, help);
    }
  }
  return text;
}

}  // namespace argot::tools
