#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/workloads.h"
#include "support/status_macros.h"
#include "tools/bench/commands.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

std::string Description() {
  std::string text =
      "Writes a compile-time workload, and prints the path of the file to compile.\n"
      "The workloads, with their usual sizes:\n\nminimal\n";
  for (const bench::Workload& workload : bench::GrowingWorkloads()) {
    absl::StrAppendFormat(&text, "%s: %d %s\n", workload.name, workload.usual_size, workload.grows);
  }
  return text;
}

}  // namespace

absl::Status Generate(int argc, char** argv) {
  std::string name, folder;
  uint32_t size = 0;
  CommandLine command_line("argot-bench generate", Description());
  command_line.Positional("WORKLOAD", "The workload's name.", name);
  command_line.Number("-size", "The size. By default, the workload's usual one.", 1, 1'000'000,
                      size);
  command_line.Value("-o", "FOLDER", "Where to write it.", folder);
  if (!command_line.Parse(argc, argv)) return absl::OkStatus();
  if (name.empty() || folder.empty()) throw UsageError("generate needs a workload and -o FOLDER");

  ARGOT_ASSIGN_OR_RETURN(const bench::Workload* workload, bench::FindWorkload(name));
  ARGOT_ASSIGN_OR_RETURN(
      const std::string path,
      bench::WriteWorkload(*workload, size != 0 ? size : workload->usual_size, folder));
  return PrintToStdout(absl::StrCat(path, "\n"));
}

}  // namespace argot::tools
