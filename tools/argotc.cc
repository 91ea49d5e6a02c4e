// Compiles a source file for one or more targets.

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "backends/api/loader.h"
#include "compiler/compilation.h"
#include "runtime/device.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/cli/command_line.h"
#include "tools/cli/compile_flags.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

// A -target, and the flags that follow it.
struct Output {
  std::string target, architecture, format, profile, path;
};

struct Flags {
  CompileFlags compile;
  std::vector<Output> outputs{1};  // The first also takes what comes before any -target.
  bool list_targets = false;
  bool check_only = false;
};

void AddFlags(CommandLine& command_line, Flags& flags) {
  command_line.Value("-target", "NAME", "A backend to compile for. Repeat it for several.",
                     [&](const std::string& name) {
                       if (!flags.outputs.back().target.empty()) flags.outputs.emplace_back();
                       flags.outputs.back().target = name;
                       return absl::OkStatus();
                     });
  const auto for_last_target = [&flags](std::string Output::* field) {
    return [&flags, field](const std::string& value) {
      std::string& stored = flags.outputs.back().*field;
      if (!stored.empty() && stored != value) {
        return absl::InvalidArgumentError(absl::StrCat(
            "its target already has '", stored, "'; put each after the -target that it is for"));
      }
      stored = value;
      return absl::OkStatus();
    };
  };
  command_line.Value("-o", "FILE", "The last target's output. By default, text on standard output.",
                     for_last_target(&Output::path));
  command_line.Value("-arch", "NAME", "The last target's architecture.",
                     for_last_target(&Output::architecture));
  command_line.Value("-format", "NAME", "The last target's format. By default -o's extension says.",
                     for_last_target(&Output::format));
  command_line.Value("-profile", "NAME", "Accepted as by slangc.",
                     for_last_target(&Output::profile));
  flags.compile.AddTo(command_line);
  command_line.Switch("-no-codegen", "Only check the program.", flags.check_only);
  command_line.Switch("-emit-spirv-directly", "Accepted as by slangc; it always does.", [] {});
  command_line.Switch("-list-targets", "Show each plugin, and whether it has a device.",
                      flags.list_targets);
}

std::string DescribeTarget(backend::Loader& loader, const std::string& name) {
  const absl::StatusOr<const backend::Plugin*> loaded = loader.Load(name);
  if (!loaded.ok()) return absl::StrCat(name, "\n  unusable: ", loaded.status().message(), "\n");
  const backend::Plugin& plugin = **loaded;
  const auto device = runtime::Device::Open(plugin);
  const std::string formats =
      absl::StrJoin(plugin.formats(), ", ", [](std::string* out, const auto& format) {
        absl::StrAppend(out, format.name, " (", format.extension, ")");
      });
  return absl::StrCat(name, " ", plugin.version(), ": ", plugin.description(),
                      "\n  architectures: ", absl::StrJoin(plugin.architectures(), ", "),
                      "\n  formats: ", formats, "\n  device: ",
                      device.ok() ? std::string((*device)->name())
                                  : absl::StrCat("none: ", device.status().message()),
                      "\n");
}

absl::Status ListTargets(backend::Loader& loader) {
  const std::vector<std::string> names = loader.List();
  if (names.empty()) {
    return absl::NotFoundError("no plugins in lib/argot/ or on ARGOT_PLUGIN_PATH");
  }
  for (const std::string& name : names) {
    ARGOT_RETURN_IF_ERROR(PrintToStdout(DescribeTarget(loader, name)));
  }
  return absl::OkStatus();
}

void CheckOutputs(const backend::Loader& loader, const std::vector<Output>& outputs) {
  std::set<std::string_view> paths;
  for (const Output& output : outputs) {
    if (output.target.empty()) {
      throw UsageError(
          absl::StrCat("no -target; available targets: ", absl::StrJoin(loader.List(), ", ")));
    }
    if (!output.path.empty() && !paths.insert(output.path).second) {
      throw UsageError(absl::StrCat("two targets would write '", output.path, "'"));
    }
  }
}

absl::StatusOr<compiler::Target> ChooseTarget(backend::Loader& loader, const Output& output) {
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, loader.Load(output.target));
  ARGOT_ASSIGN_OR_RETURN(std::string_view format, plugin->ChooseFormat(output.format, output.path));
  if (output.path.empty() && output.format.empty()) {
    const auto text = std::ranges::find(plugin->formats(), true, &backend::Plugin::Format::is_text);
    if (text == plugin->formats().end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("target '", output.target, "' has no text format, so it needs -o"));
    }
    format = text->name;
  }
  compiler::Target target{output.target, output.architecture, std::string(format)};
  if (!output.profile.empty() && std::ranges::count(plugin->options(), "profile") != 0) {
    target.settings.emplace_back("profile", output.profile);
  }
  return target;
}

Exit Compile(backend::Loader& loader, const Flags& flags, PhaseTimer& timer) {
  compiler::Compilation compilation(loader, flags.compile.options, timer);
  if (!compilation.CheckFile(flags.compile.source) || flags.check_only) {
    return ReportDiagnostics(compilation);
  }

  Exit exit = Exit::kSuccess;
  std::vector<compiler::Target> targets;
  std::vector<std::string> paths;
  for (const Output& output : flags.outputs) {
    const ScopedPhase phase(timer, "load plugins");
    absl::StatusOr<compiler::Target> target = ChooseTarget(loader, output);
    exit = std::max(exit, Report(target.status()));
    if (!target.ok()) continue;
    targets.push_back(*std::move(target));
    paths.push_back(output.path);
  }
  const std::vector<std::optional<compiler::Program>> programs = compilation.Build(targets);
  exit = std::max(exit, ReportDiagnostics(compilation));

  const ScopedPhase phase(timer, "write");
  for (size_t i = 0; i < programs.size(); ++i) {
    const std::optional<compiler::Program>& program = programs[i];
    if (!program) continue;
    const std::string& bytes = program->artifact.bytes;
    exit = std::max(exit,
                    Report(paths[i].empty() ? PrintToStdout(bytes) : WriteFile(paths[i], bytes)));
  }
  return exit;
}

Exit Main(int argc, char** argv) {
  PhaseTimer timer;
  Flags flags;
  CommandLine command_line("argotc", "Compiles Slang and HLSL compute kernels.");
  AddFlags(command_line, flags);
  if (!command_line.Parse(argc, argv)) return Exit::kSuccess;

  backend::Loader loader;
  if (flags.list_targets) return Report(ListTargets(loader));
  flags.compile.RequireSource();
  if (!flags.check_only) CheckOutputs(loader, flags.outputs);
  const Exit exit = Compile(loader, flags, timer);
  flags.compile.PrintTimesIfAsked(timer);
  return exit;
}

}  // namespace
}  // namespace argot::tools

int main(int argc, char** argv) {
  return argot::tools::RunTool("argotc", [&] { return argot::tools::Main(argc, argv); });
}
