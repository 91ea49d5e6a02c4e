#pragma once

#include <string>

#include "compiler/compilation.h"
#include "tools/cli/command_line.h"
#include "tools/cli/messages.h"
#include "tools/cli/plugin_flags.h"

namespace argot::tools {

// The flags that argotc and argot-run share.
struct CompileFlags {
  // This object must outlive the parsing.
  void AddTo(CommandLine& command_line);
  void RequireSource() const;

  std::string source;
  compiler::Options options;
  PluginFlags plugins;
  Messages messages;
};

}  // namespace argot::tools
