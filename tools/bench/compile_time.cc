#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "bench/machine.h"
#include "bench/process.h"
#include "bench/race.h"
#include "bench/statistics.h"
#include "bench/workloads.h"
#include "support/status_macros.h"
#include "tools/bench/commands.h"
#include "tools/bench/compilers.h"
#include "tools/bench/table.h"
#include "tools/cli/command_line.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

namespace fs = std::filesystem;
using bench::Words;

// Under this, slangc's remainder is lost in the noise of its floor.
constexpr double kLeastRemainderMs = 50;

struct Flags {
  std::vector<std::string> inputs;
  std::string slangc;
  bool check_only = false;
  uint32_t rounds = 7;
};

struct Case {
  std::string name;
  std::string size;
  std::string source;
  bool check_only = false;
};

// One compiler's result on a case.
struct Column {
  absl::Status status;
  std::vector<double> ms = {};  // For each round, less that round's floor.
  double megabytes = 0;
};

// Each source file in `folder`, and each folder in it that has a main.slang.
absl::Status AddFolder(const std::string& folder, bool check_only, std::vector<Case>& cases) {
  std::vector<Case> found;
  std::error_code error, missing;
  for (const fs::path& path : fs::directory_iterator(folder, error)) {
    if (path.extension() == ".slang" || path.extension() == ".hlsl") {
      found.push_back({path.filename(), "", path, check_only});
    } else if (fs::exists(path / "main.slang", missing)) {
      found.push_back({path.filename(), "", path / "main.slang", check_only});
    }
  }
  if (error) return absl::ErrnoToStatus(error.value(), absl::StrCat("cannot list '", folder, "'"));
  if (found.empty()) return absl::NotFoundError(absl::StrCat("no sources in '", folder, "'"));
  std::ranges::sort(found, {}, &Case::name);
  cases.insert(cases.end(), found.begin(), found.end());
  return absl::OkStatus();
}

absl::StatusOr<std::vector<Case>> ChooseCases(const Flags& flags,
                                              const bench::ScratchFolder& scratch) {
  std::vector<std::string> inputs = flags.inputs;
  if (inputs.empty()) {
    inputs.emplace_back(bench::MinimalWorkload().name);
    for (const bench::Workload& workload : bench::GrowingWorkloads()) {
      inputs.emplace_back(workload.name);
    }
  }
  std::vector<Case> cases;
  for (const std::string& input : inputs) {
    const absl::StatusOr<const bench::Workload*> found = bench::FindWorkload(input);
    std::error_code missing;
    if (found.ok()) {
      const bench::Workload& workload = **found;
      ARGOT_ASSIGN_OR_RETURN(const std::string source,
                             bench::WriteWorkload(workload, workload.usual_size, scratch / input));
      cases.push_back({input, absl::StrCat(workload.usual_size), source,
                       workload.check_only || flags.check_only});
    } else if (fs::exists(fs::path(input) / "main.slang", missing)) {
      cases.push_back({input, "", fs::path(input) / "main.slang", flags.check_only});
    } else if (fs::is_directory(input, missing)) {
      ARGOT_RETURN_IF_ERROR(AddFolder(input, flags.check_only, cases));
    } else if (fs::exists(input, missing)) {
      cases.push_back({input, "", input, flags.check_only});
    } else {
      return absl::NotFoundError(
          absl::StrCat("there is no such file or folder, and ", found.status().message()));
    }
  }
  return cases;
}

class Bench {
 public:
  Bench(std::string floor_source, std::string output, uint32_t rounds)
      : floor_source_(std::move(floor_source)), output_(std::move(output)), rounds_(rounds) {}

  bool IsFloor(const Case& item) const { return item.source == floor_source_; }

  // A column for each compiler. One that fails stops no other.
  absl::StatusOr<std::vector<Column>> Measure(const Case& item,
                                              const std::vector<Words>& compilers) const {
    std::vector<Column> columns;
    std::vector<Words> working;
    for (const Words& compiler : compilers) {
      // The first run of all, which also warms up.
      columns.push_back({bench::RunProgram(Command(compiler, item, item.source)).status()});
      if (columns.back().status.ok()) working.push_back(compiler);
    }
    // The order gives a compiler's two runs the same neighbours, and so equally cold caches.
    std::vector<bench::Contender> contenders;
    for (const Words& compiler : working)
      contenders.push_back(Compiling(compiler, item, item.source));
    if (!IsFloor(item)) {
      for (const Words& compiler : working) {
        contenders.push_back(Compiling(compiler, item, floor_source_));
      }
    }
    ARGOT_ASSIGN_OR_RETURN(const std::vector<bench::Timings> timings,
                           bench::Race(contenders, rounds_, {.warm_up = false}));
    size_t next = 0;
    for (Column& column : columns) {
      if (!column.status.ok()) continue;
      const bench::Timings& whole = timings[next];
      const std::vector<double> floor =
          IsFloor(item) ? std::vector<double>(rounds_) : timings[next + working.size()].seconds;
      for (uint32_t i = 0; i < rounds_; ++i)
        column.ms.push_back(1e3 * (whole.seconds[i] - floor[i]));
      column.megabytes = static_cast<double>(whole.peak_memory_bytes) / 1e6;
      ++next;
    }
    return columns;
  }

 private:
  Words Command(Words words, const Case& item, const std::string& source) const {
    words.push_back(source);
    if (item.check_only) {
      words.emplace_back("-no-codegen");
    } else {
      words.insert(words.end(), {"-target", "spirv", "-o", output_});
    }
    return words;
  }

  bench::Contender Compiling(const Words& compiler, const Case& item,
                             const std::string& source) const {
    bench::Contender::Work work = [words = Command(compiler, item, source)] {
      return bench::RunProgram(words).status();
    };
    // Replacing a file can make the file system flush it.
    const bench::Contender::Work remove_output = [this] {
      std::remove(output_.c_str());
      return absl::OkStatus();
    };
    return {item.name, [work] { return work; }, remove_output};
  }

  std::string floor_source_;
  std::string output_;
  uint32_t rounds_;
};

std::string Times(double share) { return share > 0 ? absl::StrFormat("%.1f", 1 / share) : "∞"; }

void AddRow(const Case& item, const std::vector<Column>& columns, Table& table,
            std::string& notes) {
  const Column& argot = columns[0];
  const Column* slang = columns.size() > 1 ? &columns[1] : nullptr;
  const auto time = [&](const Column* column, std::string_view compiler) -> std::string {
    if (column == nullptr) return "missing";
    if (column->status.ok()) return absl::StrFormat("%.2f", bench::Quantile(column->ms, 0.5));
    absl::StrAppend(&notes, item.name, ": ", compiler, ": ", FirstError(column->status), "\n");
    return "refused";
  };
  const auto memory = [](const Column* column) -> std::string {
    return column != nullptr && column->status.ok() ? absl::StrFormat("%.1f", column->megabytes)
                                                    : "";
  };
  std::string ratio, interval;
  if (slang != nullptr && slang->status.ok() && argot.status.ok()) {
    if (bench::Quantile(slang->ms, 0.5) < kLeastRemainderMs) {
      ratio = "too small";
    } else {
      // This way up, the ratio holds even where Argot's remainder is near zero.
      const bench::Estimate share = bench::MedianRatio(argot.ms, slang->ms);
      ratio = Times(share.median);
      if (argot.ms.size() >= bench::kLeastSamplesForInterval) {
        interval = absl::StrCat(Times(share.high), " to ", Times(share.low));
      }
    }
  }
  table.push_back({item.name + (item.check_only ? " (check)" : ""), item.size,
                   time(&argot, "argotc"), time(slang, "slangc"), ratio, interval, memory(&argot),
                   memory(slang)});
}

}  // namespace

absl::Status CompileTime(int argc, char** argv) {
  Flags flags;
  CommandLine command_line("argot-bench compile-time",
                           "Times argotc beside slangc, from source to SPIR-V.");
  command_line.Positional("INPUT",
                          "A workload, a source file, a folder with a main.slang, or a folder of "
                          "such files and folders. By default, every workload.",
                          flags.inputs);
  command_line.Value("-slangc", "PATH", "By default, the one on PATH.", flags.slangc);
  command_line.Switch("-no-codegen", "Only check each input.", flags.check_only);
  command_line.Number("-rounds", "The runs of each. The default is 7.", 1, 10000, flags.rounds);
  if (!command_line.Parse(argc, argv)) return absl::OkStatus();

  std::vector<Words> compilers = {{ArgotcBeside()}};
  const std::string slangc = flags.slangc.empty() ? "slangc" : flags.slangc;
  const absl::StatusOr<std::string> version =
      bench::RunProgram({slangc, "-version"}, {.keep_output = true, .errors_as_output = true});
  if (version.ok()) {
    compilers.push_back({slangc, "-O0"});  // Which skips spirv-opt.
  } else if (!flags.slangc.empty() || !absl::IsNotFound(version.status())) {
    return version.status();
  }

  bench::ScratchFolder scratch;
  ARGOT_RETURN_IF_ERROR(scratch.Create());
  const bench::Workload& minimal = bench::MinimalWorkload();
  ARGOT_ASSIGN_OR_RETURN(const std::string floor,
                         bench::WriteWorkload(minimal, minimal.usual_size, scratch / minimal.name));
  ARGOT_ASSIGN_OR_RETURN(const std::vector<Case> cases, ChooseCases(flags, scratch));
  ARGOT_RETURN_IF_ERROR(PrintToStdout(absl::StrCat(
      bench::MachineBanner(), "argotc at its default level; slangc ",
      version.ok() ? absl::StrCat(absl::StripAsciiWhitespace(*version), " at -O0")
                   : "is missing: put it on PATH, or pass -slangc",
      "\nMedians of ", flags.rounds,
      " interleaved rounds. But for minimal, each time is less that compiler's for minimal.\n\n")));

  const Bench bench(floor, scratch / "code.spv", flags.rounds);
  Table table = {{"Workload", "N", "argotc ms", "slangc ms", "Times faster", "95% interval",
                  "argotc MB", "slangc MB"}};
  std::string notes;
  for (const Case& item : cases) {
    ARGOT_ASSIGN_OR_RETURN(const std::vector<Column> columns, bench.Measure(item, compilers));
    AddRow(item, columns, table, notes);
    if (isatty(STDERR_FILENO) != 0) {
      PrintToStderr(absl::StrCat(table.size() - 1, " of ", cases.size(), "\r"));
    }
  }
  return PrintToStdout(absl::StrCat(Markdown(table), notes.empty() ? "" : "\n", notes));
}

}  // namespace argot::tools
