// Compares the GPU backends with nvcc: the machine code anywhere, and the time on a GPU.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "bench/cpu/report.h"
#include "bench/gpu/code_table.h"
#include "bench/gpu/twins.h"
#include "bench/machine.h"
#include "support/status_macros.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::bench::gpu {
namespace {

struct Flags {
  std::string cases, twins;
  std::string architectures = "sm_90";
  std::string targets = "ptx,spirv";
  uint32_t rounds = 21;
};

std::vector<std::string> List(const std::string& text) {
  return absl::StrSplit(text, ',', absl::SkipEmpty());
}

absl::Status PrintCode(const Flags& flags, std::span<const cpu::Case> cases) {
  for (const std::string& architecture : List(flags.architectures)) {
    uint32_t capability = 0;
    if (!architecture.starts_with("sm_") || !absl::SimpleAtoi(architecture.substr(3), &capability))
      throw tools::UsageError(absl::StrCat("'", architecture, "' is not like sm_90"));
    const absl::StatusOr<std::string> table =
        CodeTable(cases, architecture, ReadTwins(flags.twins, capability).value_or(""));
    if (absl::IsNotFound(table.status()))
      return tools::PrintToStdout(
          absl::StrCat("SASS: missing: ", table.status().message(), "\n\n"));
    ARGOT_RETURN_IF_ERROR(table.status());
    ARGOT_RETURN_IF_ERROR(tools::PrintToStdout(*table + "\n"));
  }
  return absl::OkStatus();
}

cpu::Entrant Argot(const char* name, const std::string& target, bool unchecked,
                   const cpu::Case& which, const cpu::Problem& problem) {
  const cpu::ArgotSetup setup = {.target = target, .unchecked = unchecked, .waits = false};
  return {name, target, [=, &problem] { return cpu::WithArgot(which, problem, setup); }};
}

// Prints what each target runs on, and gives those that run.
absl::StatusOr<std::vector<std::string>> FindDevices(const Flags& flags) {
  const cpu::Problem empty = cpu::EmptyCase().make();
  std::vector<std::string> targets;
  for (const std::string& target : List(flags.targets)) {
    const cpu::Entrant entrant = Argot(cpu::kChecked, target, false, cpu::EmptyCase(), empty);
    ARGOT_ASSIGN_OR_RETURN(const auto tried, cpu::Measure(empty, {&entrant, 1}, 1, false));
    const absl::Status& status = tried[0].status;
    if (!status.ok() && !absl::IsUnavailable(status)) return status;
    if (status.ok()) targets.push_back(target);
    ARGOT_RETURN_IF_ERROR(tools::PrintToStdout(
        status.ok() ? absl::StrCat(target, ": ", tried[0].version, "\n")
                    : absl::StrCat(target, ": missing: ", status.message(), "\n")));
  }
  return targets;
}

// Ratios are to the first target.
absl::StatusOr<cpu::Result> Time(const Flags& flags, const std::vector<std::string>& targets,
                                 const cpu::Case& which) {
  const cpu::Problem problem = which.make();
  std::vector<cpu::Entrant> entrants = {
      Argot(cpu::kUnchecked, targets[0], true, which, problem),
      Argot(cpu::kChecked, targets[0], false, which, problem),
      {"nvcc", "", [&] { return WithNvcc(problem, flags.twins); }},
      {cpu::kFloor, "", [&] { return WithFloor(problem, flags.twins); }}};
  for (const std::string& other : std::span(targets).subspan(1))
    entrants.push_back(Argot("Argot on", other, true, which, problem));
  cpu::Result result = {which};
  ARGOT_ASSIGN_OR_RETURN(result.measurements,
                         cpu::Measure(problem, entrants, static_cast<int>(flags.rounds), false));
  return result;
}

absl::Status Run(const Flags& flags) {
  const std::vector<std::string> filter = absl::StrSplit(flags.cases, ',');
  std::vector<cpu::Case> cases;
  std::ranges::copy_if(cpu::Cases(), std::back_inserter(cases), [&](const cpu::Case& which) {
    return std::ranges::any_of(
        filter, [&](const auto& part) { return absl::StrContains(which.name, part); });
  });
  if (cases.empty())
    throw tools::UsageError(absl::StrCat("no case has '", flags.cases, "' in its name"));
  ARGOT_RETURN_IF_ERROR(PrintCode(flags, cases));

  ARGOT_RETURN_IF_ERROR(tools::PrintToStdout(MachineBanner()));
  ARGOT_ASSIGN_OR_RETURN(const std::vector<std::string> targets, FindDevices(flags));
  if (targets.empty()) return tools::PrintToStdout("Nothing is timed.\n");
  absl::Status verdict;
  for (const cpu::Case& which : cases) {
    ARGOT_ASSIGN_OR_RETURN(const cpu::Result result, Time(flags, targets, which));
    ARGOT_RETURN_IF_ERROR(tools::PrintToStdout("\n" + cpu::Details(result)));
    for (const cpu::Measurement& m : result.measurements) {
      if (!absl::IsUnavailable(m.status)) verdict.Update(m.status);
    }
  }
  return verdict;
}

tools::Exit Main(int argc, char** argv) {
  Flags flags;
  tools::CommandLine command_line("gpu", "Compares the GPU backends' code and speed with nvcc's.");
  command_line.Value("-filter", "A,B", "Only the cases with one of these in their names.",
                     flags.cases);
  command_line.Value("-arch", "A,B", "Whose machine code to count. The default is sm_90.",
                     flags.architectures);
  command_line.Value("-target", "A,B", "What to time. The default is ptx,spirv.", flags.targets);
  command_line.Number("-rounds", "How many times each is timed. The default is 21.", 1, 10000,
                      flags.rounds);
  command_line.Value("-twins", "FOLDER", "Where the compiled twins are.", flags.twins);
  if (!command_line.Parse(argc, argv)) return tools::Exit::kSuccess;
  const absl::Status status = Run(flags);
  if (status.ok()) return tools::Exit::kSuccess;
  tools::PrintToStderr(absl::StrCat("error: ", status.message(), "\n"));
  return tools::Exit::kBadInput;
}

}  // namespace
}  // namespace argot::bench::gpu

int main(int argc, char** argv) {
  return argot::tools::RunTool("gpu", [&] { return argot::bench::gpu::Main(argc, argv); });
}
