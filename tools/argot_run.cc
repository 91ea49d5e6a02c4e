// Compiles a kernel, binds its parameters, launches it and saves its buffers.

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/api/loader.h"
#include "compiler/cached_build.h"
#include "compiler/compilation.h"
#include "ir/kernel_output.h"
#include "runtime/device.h"
#include "runtime/interpreter_backend.h"
#include "runtime/kernel.h"
#include "support/status_macros.h"
#include "tools/cli/command_line.h"
#include "tools/cli/cost_flags.h"
#include "tools/cli/output_paths.h"
#include "tools/cli/run_flags.h"
#include "tools/cli/tool.h"
#include "tools/run/bindings.h"
#include "tools/run/compare_targets.h"

namespace argot::tools {
namespace {

constexpr char kInterpreter[] = "interpreter";

struct Flags : RunFlags {
  CostFlags costs;
  std::vector<Assignment> saves;
  bool check = false;
  bool compare = false;
  double tolerance = 1e-5;
  bool is_reference = true;  // Of several targets, the first is. Only it gives warnings.
};

void AddFlags(CommandLine& command_line, Flags& flags) {
  flags.target.clear();  // Its default depends on the other flags.
  flags.AddTo(command_line);
  command_line.Value("-save", "NAME=FILE",
                     "Afterwards, write a buffer or texture as .npy, .bin or .png.",
                     RunFlags::AppendTo(flags.saves));
  command_line.Switch("-check",
                      "Run on the interpreter, and report accesses out of range, uninitialized "
                      "groupshared memory, data races and divergent barriers.",
                      flags.check);
  command_line.Switch("-compare",
                      "Run on every target, and show where each differs from the interpreter, or "
                      "from -target.",
                      flags.compare);
  AddToleranceFlag(command_line, flags.tolerance);
  flags.costs.AddTo(command_line);
}

std::vector<std::string> OutputPaths(const Flags& flags) {
  const CostFlags& costs = flags.costs;
  std::vector<std::string> outputs = {costs.json_path, costs.html_path, costs.trace_path};
  for (const auto& [name, path] : flags.saves) outputs.push_back(path);
  return outputs;
}

void Settle(Flags& flags) {
  flags.RequireOneKernel();
  CheckOutputPaths(OutputPaths(flags), {&flags.compile.source, 1});
  if (flags.target.empty()) flags.target = flags.check || flags.compare ? kInterpreter : "cpu";
  if (!flags.check) return;
  if (flags.compare) throw UsageError("-check and -compare can't be used together");
  if (flags.target != kInterpreter) throw UsageError("-check runs only on the interpreter");
  // The optimizations would merge and drop accesses.
  flags.compile.options.optimization = 0;
}

absl::StatusOr<std::shared_ptr<runtime::Device>> OpenDevice(backend::Loader& loader,
                                                            const Flags& flags, PhaseTimer& timer) {
  const ScopedPhase phase(timer, "open device");
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, loader.Load(flags.target));
  ARGOT_RETURN_IF_ERROR(CheckSettings(*plugin, flags.device.settings));
  return runtime::Device::Open(*plugin, flags.device);
}

absl::Status Launch(runtime::Kernel& kernel, const Flags& flags, bool has_pointers,
                    Outcome* outcome) {
  std::optional<BlameInputForCrash> blame;
  if (has_pointers || flags.compile.options.unchecked) {
    blame.emplace(
        "error: the kernel touched memory that is not its own; pointers, and indices under "
        "-unchecked, must stay inside what is bound\n");
  }
  absl::Status status = kernel.Launch(flags.dispatch);
  // If the reference fails, nothing is compared, and its text may say why.
  if (outcome != nullptr && (status.ok() || !flags.is_reference)) {
    outcome->printed = kernel.output();
  } else {
    status.Update(PrintToStdout(kernel.output()));
  }
  ARGOT_RETURN_IF_ERROR(status);
  return kernel.device().Synchronize();
}

// With an `outcome`, fills that in.
absl::Status Run(const std::shared_ptr<runtime::Device>& device, const compiler::Program& program,
                 const Flags& flags, PhaseTimer& timer, Outcome* outcome = nullptr) {
  if (const auto entry = program.reflection.FindEntryPoint({}); !entry.ok()) {
    return absl::InvalidArgumentError(absl::StrCat("with -entry, ", entry.status().message()));
  }
  timer.Begin("load");
  ARGOT_ASSIGN_OR_RETURN(const auto kernel, runtime::Kernel::Load(device, program, {}, &timer));
  timer.End();

  timer.Begin("bind");
  Bindings bindings(*kernel);
  for (const auto& [name, value] : flags.binds) ARGOT_RETURN_IF_ERROR(bindings.Bind(name, value));
  // A mistake in -save must not cost a long run.
  ARGOT_RETURN_IF_ERROR(CheckOutputFolders(OutputPaths(flags)));
  for (const auto& [name, path] : flags.saves) {
    ARGOT_RETURN_IF_ERROR(bindings.CheckSave(name, path));
  }
  for (const std::string& name : kernel->Unbound()) {
    if (!flags.is_reference) break;
    flags.compile.messages.Warn(
        absl::StrCat("the kernel uses '", name, "', which is not bound and reads as zero"));
  }
  timer.End();

  timer.Begin("run");
  ARGOT_RETURN_IF_ERROR(Launch(*kernel, flags, program.reflection.uses_pointers, outcome));
  timer.End();

  const ScopedPhase phase(timer, "save");
  if (outcome != nullptr) {
    for (const runtime::Slot& slot : bindings.Readable()) {
      if (slot.handle && !kernel->types()[slot.handle].writable) continue;
      if (slot.name == ir::output::kParameter) continue;
      ARGOT_ASSIGN_OR_RETURN(std::string npy, bindings.ReadAsNpy(slot.name));
      outcome->arrays.push_back({slot.name, std::move(npy)});
    }
  }
  absl::Status saved;
  for (const auto& [name, path] : flags.saves) saved.Update(bindings.Save(name, path));
  return saved;
}

Exit RunOnTarget(backend::Loader& loader, const compiler::Options& options, Flags& flags,
                 PhaseTimer& timer) {
  const Messages& messages = flags.compile.messages;
  absl::StatusOr<std::optional<compiler::DiskCache>> cache = std::nullopt;
  if (!flags.check && !flags.costs.wants_times()) cache = compiler::DiskCache::FromEnvironment();
  if (!cache.ok()) return messages.Report(cache.status());
  const auto device = OpenDevice(loader, flags, timer);
  if (!device.ok()) {
    // The program's own mistakes don't wait for a device.
    compiler::Compilation compilation(loader, options, timer);
    compilation.CheckFile(flags.compile.source);
    const Exit exit = messages.Report(compilation);
    CheckOutputPaths(OutputPaths(flags), compilation.dependencies());
    return std::max(exit, messages.Report(device.status()));
  }
  const compiler::BuildResult built = compiler::BuildWithCache(
      loader, *cache, {flags.compile.source, {}, options, {flags.TargetOf(**device)}}, timer);
  const Exit exit = messages.Report(built);
  CheckOutputPaths(OutputPaths(flags), built.dependencies());
  const std::optional<compiler::Program>& program = built.programs[0];
  if (!program) return exit;
  if (!built.is_hit()) flags.costs.Keep(built.compilation->sources(), built.programs);
  if (!flags.check) return messages.Report(Run(*device, *program, flags, timer));

  runtime::CheckedLaunches checked;
  const absl::Status status = Run(*device, *program, flags, timer);
  const Exit found = messages.Report(checked.findings(), built.compilation->sources());
  return std::max(found, messages.Report(status));
}

// Each target builds its own process's copy of `compilation`.
Exit RunOnEveryTarget(compiler::Compilation& compilation, backend::Loader& loader,
                      const Flags& flags, PhaseTimer& timer) {
  const Messages& messages = flags.compile.messages;
  messages.Report(compilation);
  const auto run = [&](const std::string& name) -> absl::StatusOr<Outcome> {
    Flags own = flags;
    own.target = name;
    if (name != flags.target) {
      own.saves.clear();
      own.device.settings.clear();
      own.is_reference = false;
    }
    ARGOT_ASSIGN_OR_RETURN(const auto device, OpenDevice(loader, own, timer));
    const size_t known = compilation.diagnostics().all().size();
    const compiler::Target target = own.TargetOf(*device);
    const std::optional<compiler::Program> program = std::move(compilation.Build({&target, 1})[0]);
    if (own.is_reference || !program) {
      messages.Report(compilation.diagnostics(), compilation.sources(), known);
    }
    if (!program) {
      return absl::Status(compilation.has_internal_error() ? absl::StatusCode::kInternal
                                                           : absl::StatusCode::kInvalidArgument,
                          absl::StrCat("the kernel does not compile for ", name));
    }
    Outcome outcome;
    ARGOT_RETURN_IF_ERROR(Run(device, *program, own, timer, &outcome));
    return outcome;
  };
  std::vector<std::string> targets = loader.List();
  std::erase(targets, flags.target);
  targets.insert(targets.begin(), flags.target);
  return messages.Report(CompareTargets(targets, flags.tolerance, run, PrintToStdout));
}

Exit CompileAndRun(backend::Loader& loader, Flags& flags, PhaseTimer& timer) {
  const Messages& messages = flags.compile.messages;
  compiler::Options options = flags.compile.options;
  for (const auto& [name, value] : flags.binds)
    options.frontend.parameters.values.emplace_back(name, value);
  if (!flags.compare) return RunOnTarget(loader, options, flags, timer);
  compiler::Compilation compilation(loader, options, timer);
  const bool is_checked = compilation.CheckFile(flags.compile.source);
  CheckOutputPaths(OutputPaths(flags), compilation.dependencies());
  if (!is_checked) return messages.Report(compilation);
  return RunOnEveryTarget(compilation, loader, flags, timer);
}

Exit Main(int argc, char** argv) {
  PhaseTimer timer;
  Flags flags;
  CommandLine command_line("argot-run", "Compiles and runs a Slang or HLSL compute kernel.");
  AddFlags(command_line, flags);
  if (!command_line.Parse(argc, argv)) return Exit::kSuccess;
  Settle(flags);
  flags.compile.options.report = flags.costs.Start(timer);
  const Messages& messages = flags.compile.messages;
  backend::Loader loader;
  Exit exit = messages.Report(loader.Add(runtime::InterpreterBackend()));
  exit = std::max(exit, flags.compile.plugins.Load(loader, messages));
  exit = std::max(exit, CompileAndRun(loader, flags, timer));
  return std::max(exit, messages.Report(flags.costs.Finish(timer)));
}

}  // namespace
}  // namespace argot::tools

int main(int argc, char** argv) {
  return argot::tools::RunTool("argot-run", [&] { return argot::tools::Main(argc, argv); });
}
