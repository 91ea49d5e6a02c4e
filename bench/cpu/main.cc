// Times the kernels on the CPU backend beside their twins. run.sh supplies the peers.
#include <algorithm>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "bench/cpu/report.h"
#include "bench/machine.h"
#include "support/status_macros.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::bench::cpu {
namespace {

struct Flags {
  std::string cases, contenders, lanes, peers, twins;
  uint32_t rounds = 21;
  uint32_t threads = std::thread::hardware_concurrency();
  bool by_processor_time = false;
};

bool Passes(std::string_view filter, std::string_view name) {
  const std::vector<std::string_view> parts = absl::StrSplit(filter, ',');
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return absl::StrContainsIgnoreCase(name, part); });
}

std::vector<Entrant> Entrants(const Flags& flags, const Case& which, const Problem& p) {
  const uint32_t threads = flags.threads;
  std::vector<Entrant> all;
  const auto add_argot = [&](const char* name, uint32_t count, bool unchecked) {
    const ArgotSetup setup = {.threads = count, .unchecked = unchecked, .lanes = flags.lanes};
    all.push_back({name, "", [=, &p] { return WithArgot(which, p, setup); }});
  };
  add_argot(kUnchecked, threads, true);
  add_argot(kChecked, threads, false);
  if (threads > 1) add_argot(kOneThread, 1, true);
  for (const char* lanes : {"8", "16"}) {
    const std::string library = absl::StrCat(flags.twins, "/ispc-", lanes, ".so");
    all.push_back(
        {kIspc, absl::StrCat(lanes, " lanes"), [=, &p] { return WithIspc(p, threads, library); }});
  }
  all.push_back(
      {kOpenMp, "", [&, threads] { return WithOpenMp(p, threads, flags.twins + "/openmp.so"); }});
  for (const char* method : {"loopvec", "cbs"}) {
    all.push_back({kPocl, method,
                   [&, threads, method] { return WithPocl(p, threads, flags.peers, method); }});
  }
  for (const int bits : {256, 512}) {
    all.push_back({kLavapipe, absl::StrCat(bits, " bits"),
                   [=, &p] { return WithLavapipe(which, p, threads, bits); }});
  }
  if (p.operations != 0) {
    all.push_back(
        {kFloor, "multiply-adds", [=, &p] { return ArithmeticFloor(p.operations, threads); }});
  } else {
    all.push_back(
        {kFloor, "memcpy", [=, &p] { return CopyFloor(p.bytes, threads, Copy::kMemcpy); }});
    all.push_back(
        {kFloor, "copy loop", [=, &p] { return CopyFloor(p.bytes, threads, Copy::kLoop); }});
    all.push_back({kFloor, "streaming loop",
                   [=, &p] { return CopyFloor(p.bytes, threads, Copy::kStreaming); }});
  }
  std::erase_if(all, [&](const Entrant& e) { return !Passes(flags.contenders, e.contender); });
  return all;
}

absl::StatusOr<Result> RunCase(const Flags& flags, const Case& which) {
  const Problem problem = which.make();
  Result result = {which};
  ARGOT_ASSIGN_OR_RETURN(result.measurements,
                         Measure(problem, Entrants(flags, which, problem),
                                 static_cast<int>(flags.rounds), flags.by_processor_time));
  ARGOT_RETURN_IF_ERROR(tools::PrintToStdout(Details(result) + "\n"));
  for (const Measurement& m : result.measurements) {
    if (m.contender.starts_with("Argot")) ARGOT_RETURN_IF_ERROR(m.status);
  }
  return result;
}

absl::Status Run(Flags flags) {
  ARGOT_RETURN_IF_ERROR(tools::PrintToStdout(
      absl::StrCat(MachineBanner(), flags.threads, " threads, ", flags.rounds, " rounds, by ",
                   flags.by_processor_time ? "processor time" : "the wall clock", "\n\n")));
  std::vector<Result> results;
  for (const Case& which : Cases()) {
    if (!Passes(flags.cases, which.name)) continue;
    ARGOT_ASSIGN_OR_RETURN(results.emplace_back(), RunCase(flags, which));
  }
  if (Passes(flags.cases, EmptyCase().name)) {
    flags.contenders = kChecked;
    ARGOT_RETURN_IF_ERROR(RunCase(flags, EmptyCase()).status());
  } else if (results.empty()) {
    throw tools::UsageError(absl::StrCat("no case has '", flags.cases, "' in its name"));
  }
  return tools::PrintToStdout(results.empty() ? "" : Summary(results));
}

tools::Exit Main(int argc, char** argv) {
  Flags flags;
  tools::CommandLine command_line("cpu",
                                  "Times the CPU backend beside ISPC, OpenMP, PoCL and lavapipe.");
  command_line.Value("-filter", "A,B", "Only the cases with one of these in their names.",
                     flags.cases);
  command_line.Value("-only", "A,B", "Likewise for the contenders, such as argot,ispc.",
                     flags.contenders);
  command_line.Number("-rounds", "How many times each is timed. The default is 21.", 1, 10000,
                      flags.rounds);
  command_line.Number("-threads", "By default, one for each processor.", 1, flags.threads,
                      flags.threads);
  command_line.Switch("-processor-time", "Count processor time, for a busy machine.",
                      flags.by_processor_time);
  command_line.Value("-lanes", "N", "Override the backend's choice of lanes.", flags.lanes);
  command_line.Value("-peers", "FOLDER", "Where PoCL is installed.", flags.peers);
  command_line.Value("-twins", "FOLDER", "Where the compiled twins are.", flags.twins);
  if (!command_line.Parse(argc, argv)) return tools::Exit::kSuccess;
  const absl::Status status = Run(flags);
  if (status.ok()) return tools::Exit::kSuccess;
  tools::PrintToStderr(absl::StrCat("error: ", status.message(), "\n"));
  return tools::Exit::kBadInput;
}

}  // namespace
}  // namespace argot::bench::cpu

int main(int argc, char** argv) {
  return argot::tools::RunTool("cpu", [&] { return argot::bench::cpu::Main(argc, argv); });
}
