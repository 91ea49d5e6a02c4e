#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "bench/growth.h"
#include "bench/machine.h"
#include "bench/process.h"
#include "bench/workloads.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/bench/commands.h"
#include "tools/bench/compilers.h"
#include "tools/bench/sweep.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

using bench::PhaseTimes;
using bench::Words;

constexpr uint32_t kMaxSize = 1'000'000;

struct Flags {
  std::vector<std::string> workloads;
  std::string generator;
  std::vector<uint32_t> sizes;
  std::string target = "spirv";
  Words compiler_flags;
  uint32_t rounds = 7;
  std::string output;
};

// A program that grows.
struct Subject {
  std::string name;
  std::string description;
  std::vector<uint32_t> sizes;
  bool check_only = false;
  // Writes it under a path that nothing else has, and gives the file to compile.
  std::function<absl::StatusOr<std::string>(uint32_t size, const std::string& path)> write;
};

absl::Status ParseSizes(const std::string& text, std::vector<uint32_t>& sizes) {
  sizes.clear();
  bool is_valid = true;
  for (const std::string_view word : absl::StrSplit(text, ',')) {
    uint32_t size = 0;
    is_valid &= absl::SimpleAtoi(word, &size) && size <= kMaxSize &&
                size > (sizes.empty() ? 0 : sizes.back());
    sizes.push_back(size);
  }
  if (is_valid && sizes.size() >= 2) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("expected two or more ascending sizes from 1 to ",
                                                 kMaxSize, ", as in 100,200,400"));
}

void AddFlags(CommandLine& command_line, Flags& flags) {
  command_line.Positional("WORKLOAD", "Those of `argot-bench generate -help`. By default, all.",
                          flags.workloads);
  command_line.Value("-generator", "COMMAND",
                     "Sweep this instead. It gets N as one more argument, and prints a source.",
                     flags.generator);
  command_line.Value("-sizes", "N,N,...", "By default, doublings up to 16 times the usual size.",
                     [&](const std::string& text) { return ParseSizes(text, flags.sizes); });
  command_line.Value("-target", "NAME", "The default is spirv.", flags.target);
  command_line.Value("-flags", "WORDS", "More flags for argotc.",
                     [&](const std::string& text) -> absl::Status {
                       ARGOT_ASSIGN_OR_RETURN(flags.compiler_flags, bench::SplitWords(text));
                       return absl::OkStatus();
                     });
  command_line.Number("-rounds", "The runs at each size. The default is 7.", 1, 10000,
                      flags.rounds);
  command_line.Value("-o", "FILE", "Write a .html page, or one workload's chart as .svg.",
                     flags.output);
}

Subject BuiltIn(const bench::Workload& workload, std::vector<uint32_t> sizes) {
  if (sizes.empty()) {
    for (uint32_t size = workload.smallest_size; size <= workload.largest_size; size *= 2) {
      sizes.push_back(size);
    }
  }
  return {std::string(workload.name),
          absl::StrCat("N ", workload.grows, workload.check_only ? "; checked only." : "."),
          std::move(sizes), workload.check_only, std::bind_front(bench::WriteWorkload, workload)};
}

absl::StatusOr<std::string> RunGenerator(Words command, uint32_t size, const std::string& path) {
  command.push_back(absl::StrCat(size));
  ARGOT_ASSIGN_OR_RETURN(const std::string text, bench::RunProgram(command, {.keep_output = true}));
  ARGOT_RETURN_IF_ERROR(WriteFile(path + ".slang", text));
  return path + ".slang";
}

absl::StatusOr<std::vector<Subject>> ChooseSubjects(const Flags& flags) {
  std::vector<Subject> subjects;
  for (const std::string& name : flags.workloads) {
    ARGOT_ASSIGN_OR_RETURN(const bench::Workload* workload, bench::FindWorkload(name));
    if (workload == &bench::MinimalWorkload())
      throw UsageError("minimal is the floor, and has no size");
    subjects.push_back(BuiltIn(*workload, flags.sizes));
  }
  if (!flags.generator.empty()) {
    if (flags.sizes.empty()) throw UsageError("-generator needs -sizes");
    ARGOT_ASSIGN_OR_RETURN(const Words command, bench::SplitWords(flags.generator));
    subjects.push_back(
        {"generator", flags.generator, flags.sizes, false, std::bind_front(RunGenerator, command)});
  }
  if (subjects.empty()) {
    for (const bench::Workload& workload : bench::GrowingWorkloads()) {
      subjects.push_back(BuiltIn(workload, flags.sizes));
    }
  }
  return subjects;
}

void AddExclusiveTimes(const nlohmann::json& phase, const std::string& path, PhaseTimes& times) {
  const nlohmann::json& children = phase.at("children");
  const std::string prefix = path.empty() ? "" : path + "/";
  times[children.empty() ? path : prefix + "(self)"] = phase.at("self_ns").get<double>() / 1e6;
  for (const nlohmann::json& child : children) {
    AddExclusiveTimes(child, prefix + child.at("name").get<std::string>(), times);
  }
}

absl::StatusOr<PhaseTimes> TimeOnce(Words command, const bench::ScratchFolder& scratch) {
  const std::string code = scratch / "code", report_path = scratch / "report.json";
  // Replacing a file can make the file system flush it.
  std::remove(code.c_str());
  std::remove(report_path.c_str());
  command.insert(command.end(),
                 {"-o", code, "-report-json", report_path, "-report-detail", "costs"});
  const auto start = std::chrono::steady_clock::now();
  ARGOT_RETURN_IF_ERROR(bench::RunProgram(command).status());
  const std::chrono::duration<double, std::milli> wall = std::chrono::steady_clock::now() - start;

  ARGOT_ASSIGN_OR_RETURN(const std::string text, ReadFile(report_path));
  const nlohmann::json report = nlohmann::json::parse(text);
  PhaseTimes times = {
      {"(start and exit)", wall.count() - report.at("elapsed_ns").get<double>() / 1e6}};
  AddExclusiveTimes(report.at("phases"), "", times);
  return times;
}

absl::StatusOr<bench::Growth> Measure(const Subject& subject, const Flags& flags) {
  bench::ScratchFolder scratch;
  ARGOT_RETURN_IF_ERROR(scratch.Create());
  std::vector<std::string> sources;  // The floor's is last.
  for (const uint32_t size : subject.sizes) {
    ARGOT_ASSIGN_OR_RETURN(sources.emplace_back(),
                           subject.write(size, scratch / absl::StrCat(size)));
  }
  ARGOT_ASSIGN_OR_RETURN(sources.emplace_back(),
                         bench::WriteWorkload(bench::MinimalWorkload(), 1, scratch / "floor"));

  Words command = {ArgotcBeside(), "", "-target", flags.target};
  if (subject.check_only) command.emplace_back("-no-codegen");
  command.insert(command.end(), flags.compiler_flags.begin(), flags.compiler_flags.end());
  std::vector<std::vector<PhaseTimes>> runs(sources.size());
  for (uint32_t round = 0; round < flags.rounds; ++round) {
    for (size_t i = 0; i < sources.size(); ++i) {
      // Largest first, so that the floor runs among its like and not on the caches of a long run.
      const size_t index = i < subject.sizes.size() ? subject.sizes.size() - 1 - i : i;
      command[1] = sources[index];
      ARGOT_ASSIGN_OR_RETURN(runs[index].emplace_back(), TimeOnce(command, scratch));
    }
  }
  std::vector<PhaseTimes> times(runs.size());
  std::ranges::transform(runs, times.begin(), bench::MeanOfFasterHalf);
  return bench::AnalyzeGrowth({subject.sizes.begin(), subject.sizes.end()},
                              std::span(times).first(subject.sizes.size()), times.back());
}

std::string Details(const Sweep& sweep) {
  const std::string title = absl::StrCat("\n", sweep.name, ": ", sweep.description, "\n\n");
  if (!sweep.growth) return absl::StrCat(title, "Refused: ", sweep.failure, "\n");
  return absl::StrCat(title, Markdown(SizeTable(*sweep.growth)), "\n",
                      Markdown(PhaseTable(*sweep.growth)));
}

}  // namespace

absl::Status Scaling(int argc, char** argv) {
  Flags flags;
  CommandLine command_line("argot-bench scaling",
                           "Shows how compile time grows with a program, and in which phases.");
  AddFlags(command_line, flags);
  if (!command_line.Parse(argc, argv)) return absl::OkStatus();
  ARGOT_ASSIGN_OR_RETURN(const std::vector<Subject> subjects, ChooseSubjects(flags));
  const bool chart_only = flags.output.ends_with(".svg");
  if (chart_only ? subjects.size() != 1
                 : !flags.output.empty() && !flags.output.ends_with(".html")) {
    throw UsageError("-o takes a .html file, or with one workload a .svg file");
  }

  const std::string preamble = absl::StrCat(
      bench::MachineBanner(), "argotc -target ", flags.target,
      flags.compiler_flags.empty() ? "" : " ", absl::StrJoin(flags.compiler_flags, " "),
      "; the mean of the faster half of ", flags.rounds, " runs at each size, interleaved\n");
  ARGOT_RETURN_IF_ERROR(PrintToStdout(preamble));
  std::vector<Sweep> sweeps;
  for (const Subject& subject : subjects) {
    Sweep& sweep = sweeps.emplace_back(subject.name, subject.description);
    absl::StatusOr<bench::Growth> growth = Measure(subject, flags);
    if (growth.ok()) {
      sweep.growth = *std::move(growth);
    } else if (subjects.size() == 1) {
      return growth.status();
    } else {
      sweep.failure = FirstError(growth.status());
    }
    ARGOT_RETURN_IF_ERROR(PrintToStdout(Details(sweep)));
  }
  ARGOT_RETURN_IF_ERROR(PrintToStdout("\n" + Markdown(SummaryTable(sweeps))));
  if (std::ranges::none_of(sweeps, [](const Sweep& sweep) { return sweep.growth.has_value(); })) {
    return absl::AbortedError("no workload compiled");
  }
  if (flags.output.empty()) return absl::OkStatus();
  return WriteFile(flags.output, chart_only ? Chart(sweeps[0]) : Page(sweeps, preamble));
}

}  // namespace argot::tools
