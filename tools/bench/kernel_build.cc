#include "tools/bench/kernel_build.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"
#include "runtime/kernel.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/cli/run_flags.h"
#include "tools/cli/tool.h"
#include "tools/run/bindings.h"
#include "tools/run/same_output.h"

namespace argot::tools {
namespace {

namespace fs = std::filesystem;

class Build {
 public:
  Build(const std::string& name, const bench::Words& words) {
    CommandLine command_line(name, "A build of a kernel.");
    flags_.AddTo(command_line);
    if (!command_line.Parse(words)) throw UsageError(absl::StrCat(name, " only asks for help"));
    flags_.RequireOneKernel();
  }

  // Also gives the code as text, if `assembly` is given and the target has such a format.
  absl::Status Load(std::string* assembly = nullptr) {
    for (const std::string& file : flags_.compile.plugins.files()) {
      ARGOT_RETURN_IF_ERROR(loader_.LoadFile(file).status());
    }
    ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, loader_.Load(flags_.target));
    ARGOT_RETURN_IF_ERROR(CheckSettings(*plugin, flags_.device.settings));
    ARGOT_ASSIGN_OR_RETURN(const auto device, runtime::Device::Open(*plugin, flags_.device));
    std::vector<compiler::Target> targets = {flags_.TargetOf(*device)};
    const auto text = std::ranges::find(plugin->formats(), true, &backend::Plugin::Format::is_text);
    if (assembly != nullptr && text != plugin->formats().end()) {
      targets.emplace_back(flags_.TargetOf(*device)).format = text->name;
    }
    PhaseTimer timer;
    compiler::Compilation compilation(loader_, flags_.compile.options, timer);
    compilation.CheckFile(flags_.compile.source);
    const std::vector<std::optional<compiler::Program>> programs = compilation.Build(targets);
    if (compilation.diagnostics().has_errors()) {
      const std::string messages = Render(compilation.diagnostics(), compilation.sources());
      return absl::InvalidArgumentError(
          absl::StrCat("it does not compile:\n", absl::StripTrailingAsciiWhitespace(messages)));
    }
    if (programs.size() > 1) *assembly = programs[1]->artifact.bytes;
    ARGOT_ASSIGN_OR_RETURN(kernel_, runtime::Kernel::Load(device, *programs[0]));
    return absl::OkStatus();
  }

  absl::Status Bind() {
    bindings_.emplace(*kernel_);
    for (const auto& [name, value] : flags_.binds) {
      ARGOT_RETURN_IF_ERROR(bindings_->Bind(name, value));
    }
    return absl::OkStatus();
  }

  absl::Status Launch() {
    ARGOT_RETURN_IF_ERROR(kernel_->Launch(flags_.dispatch));
    return kernel_->device().Synchronize();
  }

  // Leaves the assembly and a NAME.npy for each buffer in `folder`.
  absl::Status Inspect(const fs::path& folder) {
    std::string assembly;
    ARGOT_RETURN_IF_ERROR(Load(&assembly));
    ARGOT_RETURN_IF_ERROR(Bind());
    ARGOT_RETURN_IF_ERROR(Launch());
    for (const runtime::Slot& slot : bindings_->Readable()) {
      ARGOT_RETURN_IF_ERROR(bindings_->Save(slot.name, folder / (slot.name + ".npy")));
    }
    return WriteFile(folder / "assembly", assembly);
  }

 private:
  RunFlags flags_;
  backend::Loader loader_;
  std::unique_ptr<runtime::Kernel> kernel_;
  std::optional<Bindings> bindings_;
};

absl::StatusOr<std::string> CheckOutputs(const std::array<fs::path, 2>& folders, double tolerance) {
  std::set<fs::path> files;
  for (const fs::path& folder : folders) {
    for (const fs::path& file : fs::directory_iterator(folder)) {
      if (file.extension() == ".npy") files.insert(file.filename());
    }
  }
  std::string report;
  bool any_shared = false;
  for (const fs::path& file : files) {
    const std::string name = file.stem();
    const absl::StatusOr<std::string> a = ReadFile(folders[0] / file);
    const absl::StatusOr<std::string> b = ReadFile(folders[1] / file);
    if (!a.ok() || !b.ok()) {
      absl::StrAppend(&report, name, ": not checked, as only ", a.ok() ? "A" : "B", " binds it\n");
      continue;
    }
    const absl::StatusOr<std::string> verdict = CheckSameOutput(*a, *b, tolerance);
    if (!verdict.ok()) {
      return absl::DataLossError(
          absl::StrCat("A and B differ in '", name, "': ", verdict.status().message()));
    }
    absl::StrAppend(&report, name, ": ", *verdict, "\n");
    any_shared = true;
  }
  if (any_shared) return report;
  return absl::InvalidArgumentError("no output to check: -bind a buffer of both A and B");
}

}  // namespace

bool IsKernelBuild(const bench::Words& words) {
  return !words.empty() && (words[0].ends_with(".slang") || words[0].ends_with(".hlsl"));
}

bench::Contender Launching(const std::string& name, const bench::Words& words) {
  const auto build = std::make_shared<Build>(name, words);
  return {name,
          [build]() -> absl::StatusOr<bench::Contender::Work> {
            ARGOT_RETURN_IF_ERROR(build->Load());
            return [build] { return build->Launch(); };
          },
          [build] { return build->Bind(); }};
}

absl::StatusOr<KernelEvidence> CheckKernels(const bench::Words& a, const bench::Words& b,
                                            double tolerance) {
  bench::ScratchFolder scratch;
  ARGOT_RETURN_IF_ERROR(scratch.Create());
  const std::array<fs::path, 2> folders = {scratch / "A", scratch / "B"};
  std::vector<bench::Contender> inspections;
  for (const fs::path& folder : folders) {
    fs::create_directory(folder);
    const auto build = std::make_shared<Build>(folder.filename(), inspections.empty() ? a : b);
    bench::Contender::Work inspect = [build, folder] { return build->Inspect(folder); };
    inspections.push_back({folder.filename(), [inspect] { return inspect; }});
  }
  ARGOT_RETURN_IF_ERROR(bench::Race(inspections, 1, {.warm_up = false}).status());

  KernelEvidence evidence;
  ARGOT_ASSIGN_OR_RETURN(evidence.output_check, CheckOutputs(folders, tolerance));
  const std::string first = folders[0] / "assembly", second = folders[1] / "assembly";
  if (fs::is_empty(first) || fs::is_empty(second)) {
    evidence.assembly_diff = "The target has no text format.\n";
    return evidence;
  }
  ARGOT_ASSIGN_OR_RETURN(
      evidence.assembly_diff,
      bench::RunProgram({"diff", "-u", "--label", "A", "--label", "B", first, second},
                        {.keep_output = true, .highest_good_exit_code = 1}));
  if (evidence.assembly_diff.empty()) evidence.assembly_diff = "The assembly is the same.\n";
  return evidence;
}

}  // namespace argot::tools
