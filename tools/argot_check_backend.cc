// Tests a backend plugin against the rules of argot/backend.h and against the interpreter.

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tests/kit/check.h"
#include "tests/kit/subject.h"
#include "tests/kit/worker.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::kit {
namespace {

using tools::Exit;

struct Flags {
  std::string plugin;
  std::vector<std::string> filters;
  uint32_t optimization = 2;
  uint32_t timeout = 120;
};

void AddFlags(tools::CommandLine& command_line, Flags& flags) {
  command_line.Positional("PLUGIN", "A plugin's file, or the name of a target on the search path.",
                          flags.plugin);
  command_line.Value("-filter", "TEXT", "Run only the checks whose names hold this. It may repeat.",
                     [&](const std::string& text) {
                       flags.filters.push_back(text);
                       return absl::OkStatus();
                     });
  command_line.Number("-O", "The level of optimization for the kernels. The default is 2.", 0, 3,
                      flags.optimization);
  command_line.Number("-timeout", "The seconds that one check may take. The default is 120.", 1,
                      86400, flags.timeout);
}

// The first, which loads the plugin, is always among them.
Checks ChooseChecks(const Flags& flags) {
  Checks chosen;
  std::vector<std::string> unused = flags.filters;
  for (const Checks& group : {CompileChecks(), DeviceChecks(), KernelChecks(flags.optimization)}) {
    for (const Check& check : group) {
      const auto matches = [&](const std::string& text) {
        return check.name.find(text) != std::string::npos;
      };
      std::erase_if(unused, matches);
      if (chosen.empty() || flags.filters.empty() || std::ranges::any_of(flags.filters, matches)) {
        chosen.push_back(check);
      }
    }
  }
  if (!unused.empty())
    throw tools::UsageError(absl::StrCat("no check's name holds '", unused[0], "'"));
  return chosen;
}

Verdict Run(Worker& worker, const Checks& checks, uint32_t index, uint32_t timeout) {
  Verdict verdict = worker.Run(index);
  if (!checks[index].in_two_processes || verdict.kind != Verdict::kPassed) return verdict;
  Verdict again = Worker(checks, timeout).Run(index);
  if (again.kind != Verdict::kPassed) return again;
  if (again.text == verdict.text) return {};
  return {Verdict::kFailed, "the same input gave another artifact in another process"};
}

Exit Main(int argc, char** argv) {
  Flags flags;
  tools::CommandLine command_line("argot-check-backend", "Tests a backend plugin.");
  AddFlags(command_line, flags);
  if (!command_line.Parse(argc, argv)) return Exit::kSuccess;
  if (flags.plugin.empty()) throw tools::UsageError("no plugin");
  ChooseSubject(flags.plugin);

  const Checks checks = ChooseChecks(flags);
  constexpr std::array kLabels = {"passed", "FAILED", "skipped"};
  std::array<int, 3> counts = {};
  absl::Status printed;
  Worker worker(checks, flags.timeout);
  for (uint32_t i = 0; i < checks.size(); ++i) {
    const Verdict verdict = Run(worker, checks, i, flags.timeout);
    ++counts[verdict.kind];
    const std::string text =
        absl::StrReplaceAll(absl::StripAsciiWhitespace(verdict.text), {{"\n", "\n          "}});
    printed.Update(tools::PrintToStdout(absl::StrFormat(
        "%-7s %s%s%s\n", kLabels[verdict.kind], checks[i].name, text.empty() ? "" : ": ", text)));
    if (i == 0 && verdict.kind == Verdict::kFailed) break;
  }
  printed.Update(tools::PrintToStdout(
      absl::StrFormat("%d passed, %d failed, %d skipped\n", counts[Verdict::kPassed],
                      counts[Verdict::kFailed], counts[Verdict::kSkipped])));
  if (counts[Verdict::kFailed] == 0 && printed.ok()) return Exit::kSuccess;
  tools::PrintToStderr(absl::StrCat(
      "error: ", printed.ok() ? flags.plugin + " does not pass" : printed.message(), "\n"));
  return Exit::kBadInput;
}

}  // namespace
}  // namespace argot::kit

int main(int argc, char** argv) {
  return argot::tools::RunTool("argot-check-backend", [&] { return argot::kit::Main(argc, argv); });
}
