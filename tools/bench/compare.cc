#include <array>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "bench/machine.h"
#include "bench/process.h"
#include "bench/race.h"
#include "bench/statistics.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/bench/commands.h"
#include "tools/bench/kernel_build.h"
#include "tools/bench/table.h"
#include "tools/cli/command_line.h"
#include "tools/cli/run_flags.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

using bench::Quantile;

struct Flags {
  std::array<std::string, 2> sides;
  std::string both;
  uint32_t rounds = 30;
  double tolerance = 1e-5;
  std::string output;
};

struct Comparison {
  std::string subject;  // The two sides and the machine.
  std::vector<bench::Timings> timings;
  std::optional<KernelEvidence> kernels;
};

void AddFlags(CommandLine& command_line, Flags& flags) {
  command_line.Positional(
      "A", "A command, or a .slang or .hlsl file with argot-run's flags, as one argument.",
      flags.sides[0]);
  command_line.Positional("B", "Likewise.", flags.sides[1]);
  command_line.Value("-both", "WORDS", "Add these to the end of both.", flags.both);
  command_line.Number("-rounds", "The runs of each. The default is 30.",
                      bench::kLeastSamplesForInterval, 1'000'000, flags.rounds);
  AddToleranceFlag(command_line, flags.tolerance);
  command_line.Value("-o", "FILE.md", "Write an investigation, with the measured parts filled in.",
                     flags.output);
}

bench::Contender Running(const std::string& name, const bench::Words& words) {
  bench::Contender::Work work = [words] { return bench::RunProgram(words).status(); };
  return {name, [work] { return work; }};
}

absl::StatusOr<Comparison> Measure(const Flags& flags) {
  Comparison comparison;
  std::array<bench::Words, 2> words;
  for (const size_t i : {0, 1}) {
    const std::string text =
        absl::StrCat(flags.sides[i], flags.both.empty() ? "" : " ", flags.both);
    ARGOT_ASSIGN_OR_RETURN(words[i], bench::SplitWords(text));
    absl::StrAppend(&comparison.subject, i == 0 ? "A: " : "B: ", text, "\n");
  }
  comparison.subject += bench::MachineBanner();
  const bool are_kernels = IsKernelBuild(words[0]);
  if (are_kernels != IsKernelBuild(words[1])) {
    throw UsageError("A and B must be two commands, or two builds of a kernel");
  }
  if (are_kernels) {
    ARGOT_ASSIGN_OR_RETURN(comparison.kernels, CheckKernels(words[0], words[1], flags.tolerance));
  }
  const auto contender = are_kernels ? Launching : Running;
  const std::array contenders = {contender("A", words[0]), contender("B", words[1])};
  ARGOT_ASSIGN_OR_RETURN(comparison.timings,
                         bench::Race(contenders, flags.rounds, {.count_events = true}));
  return comparison;
}

std::string Ms(const std::vector<double>& seconds, double fraction) {
  return absl::StrFormat("%.3f", 1e3 * Quantile(seconds, fraction));
}

// Of the first `count` sides.
std::string TimeTable(const Comparison& comparison, size_t count) {
  Table table = {{absl::StrCat("ms, ", comparison.timings[0].seconds.size(), " rounds"), "min",
                  "p50", "p99", "processor p50"}};
  // A kernel's process also holds the compiler.
  if (!comparison.kernels) table[0].emplace_back("peak MB");
  for (size_t i = 0; i < count; ++i) {
    const bench::Timings& side = comparison.timings[i];
    table.push_back({i == 0 ? "A" : "B", Ms(side.seconds, 0), Ms(side.seconds, 0.5),
                     Ms(side.seconds, 0.99), Ms(side.processor_seconds, 0.5)});
    if (!comparison.kernels) {
      table.back().push_back(
          absl::StrFormat("%.1f", static_cast<double>(side.peak_memory_bytes) / 1e6));
    }
  }
  return Markdown(table);
}

std::string EventTable(const Comparison& comparison) {
  Table table = {{"Events in a run, p50", "A", "B", "B / A"}};
  std::vector<std::string_view> absent;
  for (size_t event = 0; event < bench::kEventNames.size(); ++event) {
    const std::vector<double>& a = comparison.timings[0].events[event];
    const std::vector<double>& b = comparison.timings[1].events[event];
    if (a.empty() || b.empty()) {
      absent.push_back(bench::kEventNames[event]);
      continue;
    }
    const double first = Quantile(a, 0.5), second = Quantile(b, 0.5);
    table.push_back({std::string(bench::kEventNames[event]), absl::StrFormat("%.0f", first),
                     absl::StrFormat("%.0f", second),
                     first > 0 ? absl::StrFormat("%.3f", second / first) : "-"});
  }
  std::vector<std::string> parts;
  if (table.size() > 1) parts.push_back(Markdown(table));
  if (!absent.empty()) {
    parts.push_back(absl::StrCat("The system does not count ", absl::StrJoin(absent, ", "), ".\n"));
  }
  return absl::StrJoin(parts, "\n");
}

std::string Verdict(const Comparison& comparison) {
  const bench::Estimate ratio =
      bench::MedianRatio(comparison.timings[1].seconds, comparison.timings[0].seconds);
  return absl::StrFormat("B takes %.3f of A's time (95%% interval %.3f to %.3f): %s.\n",
                         ratio.median, ratio.low, ratio.high,
                         ratio.high < 1
                             ? absl::StrFormat("B is %.2f times as fast", 1 / ratio.median)
                         : ratio.low > 1 ? absl::StrFormat("A is %.2f times as fast", ratio.median)
                                         : "no difference is shown");
}

// A block that no text can end early.
std::string Fenced(std::string_view text, std::string_view language = "text") {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return absl::StrCat(fence, language, "\n", text, fence, "\n");
}

std::string Investigation(const Comparison& comparison) {
  const std::optional<KernelEvidence>& kernels = comparison.kernels;
  std::string text = "# Investigation\n\nThe parts in italics are yours to write.\n";
  const auto section = [&](std::string_view title, std::string_view prompt,
                           std::string_view measured = {}) {
    absl::StrAppend(&text, "\n## ", title, "\n");
    if (!prompt.empty()) absl::StrAppend(&text, "\n*", prompt, "*\n");
    if (!measured.empty()) absl::StrAppend(&text, "\n", measured);
  };
  section("Subject", "", Fenced(comparison.subject));
  section("Question", "What did you want to know, and what did you expect?");
  section("Baseline", "", TimeTable(comparison, 1));
  section("Location", "Where does A's time go?", EventTable(comparison));
  section("Mechanism", "Why does it go there?");
  section("Change", "What does B do instead?",
          kernels ? Fenced(kernels->assembly_diff, "diff") : "");
  section("Proof", "",
          absl::StrCat(TimeTable(comparison, 2), "\n", Verdict(comparison), "\n",
                       kernels ? "The outputs agree:\n\n" + Fenced(kernels->output_check)
                               : "Every run exited with 0. The outputs were not compared.\n"));
  section("Residual", "What is the rest spent on, and how far is it from the floor?",
          absl::StrCat("B still takes ", Ms(comparison.timings[1].seconds, 0.5), " ms.\n"));
  section("Surprise", "What did you not expect?");
  return text;
}

}  // namespace

absl::Status Compare(int argc, char** argv) {
  Flags flags;
  CommandLine command_line("argot-bench compare",
                           "Times two commands, or two builds of a kernel, in turn.");
  AddFlags(command_line, flags);
  if (!command_line.Parse(argc, argv)) return absl::OkStatus();
  if (flags.sides[0].empty() || flags.sides[1].empty()) throw UsageError("compare needs A and B");
  if (!flags.output.empty() && !flags.output.ends_with(".md")) {
    throw UsageError("-o takes a .md file");
  }

  ARGOT_ASSIGN_OR_RETURN(const Comparison comparison, Measure(flags));
  std::string text = comparison.subject + "\n";
  if (const std::optional<KernelEvidence>& kernels = comparison.kernels) {
    // The investigation has the diff, which may be long.
    if (flags.output.empty()) absl::StrAppend(&text, kernels->assembly_diff, "\n");
    absl::StrAppend(&text, "The outputs agree:\n", kernels->output_check, "\n");
  }
  absl::StrAppend(&text, EventTable(comparison), "\n", TimeTable(comparison, 2), "\n",
                  Verdict(comparison));
  ARGOT_RETURN_IF_ERROR(PrintToStdout(text));
  return flags.output.empty() ? absl::OkStatus()
                              : WriteFile(flags.output, Investigation(comparison));
}

}  // namespace argot::tools
