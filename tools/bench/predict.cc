#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "bench/cost_model.h"
#include "bench/process.h"
#include "nlohmann/json.hpp"
#include "support/check.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/bench/commands.h"
#include "tools/bench/table.h"
#include "tools/cli/command_line.h"
#include "tools/cli/compile_flags.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

struct Version {
  const char* title;
  const char* architecture;
  const char* label;  // Of the architecture's version that this core would choose.
  const char* lanes = nullptr;
};

struct Core {
  std::string_view name;
  const char* triple;
  Version wide, narrow;
};

constexpr Version kNeon = {"NEON", "neon", "neon"};
constexpr Version kAvx2 = {"AVX2", "x86-64-v3", "x86_64_v3"};
constexpr Version kAvx512 = {"AVX-512", "x86-64-v4", "x86_64_v4"};
constexpr std::array kCores = {
    Core{"neoverse-n1", "aarch64", kNeon, {"NEON, 8 lanes", "neon", "neon", "8"}},
    Core{"neoverse-v1", "aarch64", {"SVE, 256 bits", "sve", "sve_256"}, kNeon},
    Core{"neoverse-v2", "aarch64", {"SVE, 128 bits", "sve", "sve_128"}, kNeon},
    Core{"znver4", "x86_64", kAvx512, kAvx2},
    Core{"sapphirerapids", "x86_64", kAvx512, kAvx2},
};

// The difference between this many trips and twice as many is the steady state.
constexpr int kSettledTrips = 50;

constexpr char kLegend[] =
    "Modelled by llvm-mca, not measured: every load hits the first-level cache, no branch is\n"
    "mispredicted, all lanes are on, and the body of a function that is called is not counted.\n"
    "An element is one invocation's part of one trip of the loop.\n";

struct Prediction {
  bench::LoopModel model;
  uint32_t line = 0;
};
using Predictions = std::map<std::string, Prediction>;  // By entry point.

class Predictor {
 public:
  Predictor(const CompileFlags& flags, std::string mca) : flags_(flags), mca_(std::move(mca)) {}

  absl::StatusOr<Predictions> Predict(const Core& core, const Version& version) {
    bench::ScratchFolder folder;
    ARGOT_RETURN_IF_ERROR(folder.Create());
    ARGOT_ASSIGN_OR_RETURN(const std::string loops, HotLoops(version));
    if (loops.empty()) return Predictions();
    ARGOT_RETURN_IF_ERROR(WriteFile(folder / "loops.s", loops));
    Predictions predictions;
    for (const int trips : {1, kSettledTrips, 2 * kSettledTrips}) {
      ARGOT_ASSIGN_OR_RETURN(const nlohmann::json regions, RunMca(core, folder / "loops.s", trips));
      for (const nlohmann::json& region : regions) {
        const std::vector<std::string> words =
            absl::StrSplit(region.at("Name").get<std::string>(), ' ');
        ARGOT_CHECK(words.size() == 3);
        const size_t dot = words[0].rfind('.');
        if (words[0].substr(dot + 1) != version.label) continue;
        auto& [model, line] = predictions[words[0].substr(0, dot)];
        ARGOT_CHECK(absl::SimpleAtoi(words[1], &model.elements) &&
                    absl::SimpleAtoi(words[2], &line));
        const auto cycles = region.at("SummaryView").at("TotalCycles").get<double>();
        if (trips == 1) {
          model.first_cycles = cycles;
        } else {
          model.trip_cycles += (trips == kSettledTrips ? -cycles : cycles) / kSettledTrips;
        }
      }
    }
    return predictions;
  }

 private:
  absl::StatusOr<std::string> HotLoops(const Version& version) {
    compiler::Target target = {
        .name = "cpu", .architecture = version.architecture, .format = "mca"};
    if (version.lanes != nullptr) target.settings.emplace_back("lanes", version.lanes);
    PhaseTimer timer;
    compiler::Compilation compilation(loader_, flags_.options, timer);
    if (compilation.CheckFile(flags_.source)) {
      if (auto program = std::move(compilation.Build({&target, 1})[0]))
        return std::move(program->artifact.bytes);
    }
    return absl::InvalidArgumentError(
        absl::StrCat("can't compile ", flags_.source, "\n",
                     Render(compilation.diagnostics(), compilation.sources())));
  }

  absl::StatusOr<nlohmann::json> RunMca(const Core& core, const std::string& path,
                                        int trips) const {
    const absl::StatusOr<std::string> output =
        bench::RunProgram({mca_, absl::StrCat("-mtriple=", core.triple),
                           absl::StrCat("-mcpu=", core.name), absl::StrCat("-iterations=", trips),
                           "-json", "-all-views=false", "-summary-view", "-call-latency=1", path},
                          {.keep_output = true});
    if (absl::IsNotFound(output.status()))
      return absl::NotFoundError(absl::StrCat(
          "can't find '", mca_, "'; install LLVM's llvm-mca, or name it with -llvm-mca"));
    if (!output.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(output.status().message(),
                       "\nIf it is older than LLVM 22's, name a newer one with -llvm-mca"));
    }
    const nlohmann::json json = nlohmann::json::parse(*output, nullptr, false);
    if (!json.contains("CodeRegions"))
      return absl::InvalidArgumentError(absl::StrCat("'", mca_, "' did not print llvm-mca's JSON"));
    return json.at("CodeRegions");
  }

  const CompileFlags& flags_;
  std::string mca_;
  backend::Loader loader_;
};

std::string Verdict(const Prediction& wide, const Prediction& narrow) {
  if (wide.line != narrow.line) return "unknown: their hot loops differ";
  const std::optional<uint64_t> crossover = bench::Crossover(wide.model, narrow.model);
  if (!crossover) return "for large sizes";
  return crossover == 1 ? "never" : absl::StrCat("below ", *crossover, " elements");
}

}  // namespace

absl::Status Predict(int argc, char** argv) {
  CompileFlags flags;
  std::string mca = "llvm-mca";
  std::vector<Core> cores;
  const std::string names =
      absl::StrJoin(kCores, ", ", [](std::string* out, const Core& core) { *out += core.name; });
  CommandLine command_line(
      "argot-bench predict",
      "Models the hot loop of each kernel on processors that need not be here.");
  flags.AddTo(command_line);
  command_line.Value(
      "-core", "NAME", absl::StrCat("One of ", names, ". It repeats; the default is all."),
      [&](const std::string& name) {
        const auto* core = std::ranges::find(kCores, name, &Core::name);
        if (core == kCores.end())
          return absl::InvalidArgumentError(absl::StrCat("'", name, "' is not one of ", names));
        cores.push_back(*core);
        return absl::OkStatus();
      });
  command_line.Value("-llvm-mca", "PATH", "The program, if it is not on PATH.", mca);
  if (!command_line.Parse(argc, argv)) return absl::OkStatus();
  flags.RequireSource();
  if (cores.empty()) cores.assign(kCores.begin(), kCores.end());

  Predictor predictor(flags, mca);
  std::map<std::string, Table> tables;
  for (const Core& core : cores) {
    ARGOT_ASSIGN_OR_RETURN(const Predictions wide, predictor.Predict(core, core.wide));
    ARGOT_ASSIGN_OR_RETURN(const Predictions narrow, predictor.Predict(core, core.narrow));
    for (const auto& [entry, first] : wide) {
      Table& table = tables[entry];
      if (table.empty()) {
        table.push_back({"core", "loop", "version", "modelled cycles per element", "narrower",
                         "its cycles", "the narrower wins"});
      }
      const auto cycles = [](const Prediction& p) {
        return absl::StrFormat("%.3f", p.model.cycles_per_element());
      };
      std::vector<std::string>& row = table.emplace_back();
      row = {std::string(core.name),
             first.line != 0 ? absl::StrCat("line ", first.line) : "over invocations",
             core.wide.title, cycles(first)};
      if (const auto second = narrow.find(entry); second != narrow.end())
        row.insert(row.end(),
                   {core.narrow.title, cycles(second->second), Verdict(first, second->second)});
    }
  }
  if (tables.empty())
    return absl::InvalidArgumentError(
        absl::StrCat("no kernel of ", flags.source, " has a loop to model"));
  std::string text = kLegend;
  for (const auto& [entry, table] : tables)
    absl::StrAppend(&text, "\n", entry, "\n\n", Markdown(table));
  return PrintToStdout(text);
}

}  // namespace argot::tools
