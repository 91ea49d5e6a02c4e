// Measures, compares and plots.

#include <array>
#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "tools/bench/commands.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

struct Command {
  std::string_view name;
  std::string_view summary;
  absl::Status (*run)(int argc, char** argv);
};

constexpr std::array kCommands = {
    Command{"compare", "Time two commands, or two builds of a kernel.", Compare},
    Command{"compile-time", "Time argotc beside slangc.", CompileTime},
    Command{"scaling", "Show how compile time grows with a program.", Scaling},
    Command{"predict", "Model a kernel's hot loop on other processors.", Predict},
    Command{"generate", "Write out a compile-time workload.", Generate},
};

absl::Status Dispatch(int argc, char** argv) {
  if (argc < 2) throw UsageError("no command");
  const std::string_view name = argv[1];
  std::string help = "Usage: argot-bench COMMAND [OPTIONS]\n\n";
  for (const Command& command : kCommands) {
    if (command.name == name) return command.run(argc - 1, argv + 1);
    absl::StrAppendFormat(&help, "  %-14s%s\n", command.name, command.summary);
  }
  if (name == "-version" || name == "--version") return PrintToStdout(VersionLine("argot-bench"));
  if (name != "-help" && name != "--help" && name != "-h") {
    throw UsageError(absl::StrCat("there is no command '", name, "'"));
  }
  return PrintToStdout(absl::StrCat(help, "\nEach command has its own -help.\n"));
}

Exit Main(int argc, char** argv) {
  const absl::Status status = Dispatch(argc, argv);
  if (status.ok()) return Exit::kSuccess;
  PrintToStderr(absl::StrCat("error: ", status.message(), "\n"));
  return Exit::kBadInput;
}

}  // namespace
}  // namespace argot::tools

int main(int argc, char** argv) {
  return argot::tools::RunTool("argot-bench", [&] { return argot::tools::Main(argc, argv); });
}
