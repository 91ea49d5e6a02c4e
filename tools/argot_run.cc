// Compiles a kernel, binds its parameters, launches it and saves its buffers.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"
#include "runtime/device.h"
#include "runtime/interpreter_backend.h"
#include "runtime/kernel.h"
#include "support/status_macros.h"
#include "tools/cli/command_line.h"
#include "tools/cli/cost_flags.h"
#include "tools/cli/run_flags.h"
#include "tools/cli/tool.h"
#include "tools/run/bindings.h"

namespace argot::tools {
namespace {

struct Flags : RunFlags {
  CostFlags costs;
  std::vector<Assignment> saves;
};

void AddFlags(CommandLine& command_line, Flags& flags) {
  flags.AddTo(command_line);
  command_line.Value("-save", "NAME=FILE",
                     "Afterwards, write a buffer or texture as .npy, .bin or .png.",
                     RunFlags::AppendTo(flags.saves));
  flags.costs.AddTo(command_line);
}

absl::StatusOr<std::shared_ptr<runtime::Device>> OpenDevice(backend::Loader& loader,
                                                            const Flags& flags, PhaseTimer& timer) {
  const ScopedPhase phase(timer, "open device");
  ARGOT_RETURN_IF_ERROR(loader.Add(runtime::InterpreterBackend()));
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, loader.Load(flags.target));
  return runtime::Device::Open(*plugin, flags.device);
}

absl::Status Launch(runtime::Kernel& kernel, const Flags& flags, bool has_pointers) {
  std::optional<BlameInputForCrash> blame;
  if (has_pointers || flags.compile.options.unchecked) {
    blame.emplace(
        "error: the kernel touched memory that is not its own; pointers, and indices under "
        "-unchecked, must stay inside what is bound\n");
  }
  ARGOT_RETURN_IF_ERROR(kernel.Launch(flags.dispatch));
  return kernel.device().Synchronize();
}

absl::Status Run(const std::shared_ptr<runtime::Device>& device, const compiler::Program& program,
                 const Flags& flags, PhaseTimer& timer) {
  timer.Begin("load");
  ARGOT_ASSIGN_OR_RETURN(const auto kernel, runtime::Kernel::Load(device, program, {}, &timer));
  timer.End();

  timer.Begin("bind");
  Bindings bindings(*kernel);
  for (const auto& [name, value] : flags.binds) ARGOT_RETURN_IF_ERROR(bindings.Bind(name, value));
  // A mistake in -save must not cost a long run.
  for (const auto& [name, path] : flags.saves) {
    ARGOT_RETURN_IF_ERROR(bindings.CheckSave(name, path));
  }
  for (const std::string& name : kernel->Unbound()) {
    flags.compile.messages.Warn(
        absl::StrCat("the kernel uses '", name, "', which is not bound and reads as zero"));
  }
  timer.End();

  timer.Begin("run");
  ARGOT_RETURN_IF_ERROR(Launch(*kernel, flags, program.reflection.uses_pointers));
  timer.End();

  const ScopedPhase phase(timer, "save");
  absl::Status saved;
  for (const auto& [name, path] : flags.saves) saved.Update(bindings.Save(name, path));
  return saved;
}

Exit CompileAndRun(const Flags& flags, PhaseTimer& timer) {
  backend::Loader loader;
  const Messages& messages = flags.compile.messages;
  compiler::Options options = flags.compile.options;
  for (const auto& [name, value] : flags.binds)
    options.frontend.parameters.values.emplace_back(name, value);
  compiler::Compilation compilation(loader, options, timer);
  if (!compilation.CheckFile(flags.compile.source)) return messages.Report(compilation);
  const auto device = OpenDevice(loader, flags, timer);
  if (!device.ok()) {
    messages.Report(compilation);
    return messages.Report(device.status());
  }
  const compiler::Target target = (*device)->target();
  const std::optional<compiler::Program> program = std::move(compilation.Build({&target, 1})[0]);
  const Exit exit = messages.Report(compilation);
  if (!program) return exit;
  if (const auto entry = program->reflection.FindEntryPoint({}); !entry.ok()) {
    return messages.Report(
        absl::InvalidArgumentError(absl::StrCat("with -entry, ", entry.status().message())));
  }
  return messages.Report(Run(*device, *program, flags, timer));
}

Exit Main(int argc, char** argv) {
  PhaseTimer timer;
  Flags flags;
  CommandLine command_line("argot-run", "Compiles and runs a Slang or HLSL compute kernel.");
  AddFlags(command_line, flags);
  if (!command_line.Parse(argc, argv)) return Exit::kSuccess;
  flags.RequireOneKernel();
  flags.costs.Start(timer);
  const Exit exit = CompileAndRun(flags, timer);
  return std::max(exit, flags.compile.messages.Report(flags.costs.Finish(timer)));
}

}  // namespace
}  // namespace argot::tools

int main(int argc, char** argv) {
  return argot::tools::RunTool("argot-run", [&] { return argot::tools::Main(argc, argv); });
}
