// Compiles a source file for one or more targets.

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "backends/api/loader.h"
#include "compiler/cached_build.h"
#include "compiler/compilation.h"
#include "compiler/json.h"
#include "runtime/device.h"
#include "support/files.h"
#include "support/status_macros.h"
#include "tools/cli/command_line.h"
#include "tools/cli/compile_flags.h"
#include "tools/cli/cost_flags.h"
#include "tools/cli/heap.h"
#include "tools/cli/output_paths.h"
#include "tools/cli/tool.h"

namespace argot::tools {
namespace {

// A -target, and the flags that follow it.
struct Output {
  std::string target, architecture, format, profile, path, reflection_path, header_path,
      module_name;
  Settings settings = {};
};

struct Flags {
  CompileFlags compile;
  CostFlags costs;
  std::vector<Output> outputs{1};  // The first also takes what comes before any -target.
  std::string depfile;
  bool list_targets = false;
  bool check_only = false;
  bool uses_cache = false;
  bool remarks = false;
};

void AddVulkanFlags(CommandLine& command_line, compiler::Options& options) {
  const auto add_layout = [&](const char* flag, const char* help, ir::Layout layout) {
    command_line.Switch(flag, help, [&options, layout] { options.vulkan_layout = layout; });
  };
  add_layout("-fvk-use-scalar-layout", "Vulkan's scalar layout for spirv.", ir::Layout::kScalar);
  add_layout("-fvk-use-c-layout", "C's layout for spirv, with a bool of 1 byte.", ir::Layout::kC);
  add_layout("-fvk-use-dx-layout", "Direct3D's layout for spirv.", ir::Layout::kDxUniform);
  frontend::ParameterOptions& parameters = options.frontend.parameters;
  command_line.Switch("-default-image-format-unknown",
                      "Don't guess the format of a writable texture from its texel's type.",
                      [&parameters] { parameters.guess_image_formats = false; });
  command_line.TwoValues(
      "-fvk-bind-globals", "N SET", "Where the block of loose uniforms is bound.",
      [&parameters](const std::string& binding, const std::string& set) {
        frontend::Binding& place = parameters.loose_uniforms.emplace();
        return absl::SimpleAtoi(binding, &place.binding) && absl::SimpleAtoi(set, &place.set)
                   ? absl::OkStatus()
                   : absl::InvalidArgumentError("expected a binding, then a set");
      });
  for (const char register_class : {'b', 's', 't', 'u'}) {
    const std::string letter(1, register_class);
    command_line.TwoValues(
        absl::StrCat("-fvk-", letter, "-shift"), "N SPACE",
        absl::StrCat("Add N to the binding of each ", letter, " register in a space, or in all."),
        [&options, register_class](const std::string& amount, const std::string& space) {
          frontend::BindingShift shift{.register_class = register_class};
          if (!absl::SimpleAtoi(amount, &shift.shift) || shift.shift < 0 ||
              (space != "all" && (!absl::SimpleAtoi(space, &shift.space) || shift.space < 0))) {
            return absl::InvalidArgumentError("expected a number, then a space's number or all");
          }
          options.frontend.parameters.shifts.push_back(shift);
          return absl::OkStatus();
        });
  }
}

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
  command_line.Value("-arch", "NAME", "The last target's architecture. Some take several.",
                     [&](const std::string& name) {
                       std::string& names = flags.outputs.back().architecture;
                       absl::StrAppend(&names, names.empty() ? "" : ",", name);
                       return absl::OkStatus();
                     });
  command_line.Value("-format", "NAME", "The last target's format. By default -o's extension says.",
                     for_last_target(&Output::format));
  command_line.Value(
      "-option", "NAME=VALUE", "One of the last target's own options, listed below.",
      [&](const std::string& text) { return AddSetting(text, flags.outputs.back().settings); });
  command_line.Value("-profile", "NAME", "Accepted as by slangc.",
                     for_last_target(&Output::profile));
  command_line.Value("-reflection-json", "FILE", "Write the last target's bindings and layouts.",
                     for_last_target(&Output::reflection_path));
  command_line.Value("-header", "FILE", "Write C functions that launch the last target's code.",
                     for_last_target(&Output::header_path));
  command_line.Value("-module-name", "NAME",
                     "What their names start with. By default, the source's.",
                     for_last_target(&Output::module_name));
  command_line.Value("-depfile", "FILE", "Write a rule for make that lists the files read.",
                     flags.depfile);
  flags.compile.AddTo(command_line);
  flags.costs.AddTo(command_line);
  AddVulkanFlags(command_line, flags.compile.options);
  command_line.Switch("-remarks", "Say what was inlined, unrolled and specialized, or why not.",
                      flags.remarks);
  command_line.Switch("-cache", "Reuse the result of an earlier compile of the same inputs.",
                      flags.uses_cache);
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
  std::string files = plugin.path();
  const std::vector<std::filesystem::path> found = loader.FilesOf(name);
  for (size_t i = 1; i < found.size(); ++i)
    absl::StrAppend(&files, ", which hides ", found[i].native());
  return absl::StrCat(name, " ", plugin.version(), ": ", plugin.description(), "\n  file: ", files,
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
  // Each in a process of its own: ROCm and Mesa each load their own LLVM, and crash together.
  for (const std::string& name : names) {
    const pid_t child = fork();
    if (child < 0) return absl::ErrnoToStatus(errno, "cannot start a process");
    if (child == 0) std::_Exit(PrintToStdout(DescribeTarget(loader, name)).ok() ? 0 : 1);
    int status = 0;
    waitpid(child, &status, 0);
    if (status != 0)
      return absl::UnknownError(absl::StrCat("cannot describe the target '", name, "'"));
  }
  return absl::OkStatus();
}

// A header is one more output of its target, in another format.
void AddHeaders(Flags& flags) {
  for (size_t i = 0, count = flags.outputs.size(); i < count; ++i) {
    Output& code = flags.outputs[i];
    if (code.header_path.empty()) continue;
    if (code.module_name.empty())
      code.module_name = std::filesystem::path(flags.compile.source).stem();
    flags.outputs.push_back({.target = code.target,
                             .architecture = code.architecture,
                             .format = compiler::kHeaderFormat,
                             .profile = code.profile,
                             .path = code.header_path,
                             .module_name = code.module_name,
                             .settings = code.settings});
  }
}

// The plugin may have seen only the buffers that stand for them, whose contents are private.
absl::Status RefuseTextures(const compiler::Reflection& reflection) {
  for (const ir::Global& parameter : reflection.parameters) {
    ir::TypeId type = parameter.type;
    while (reflection.types.kind(type) == ir::TypeKind::kArray)
      type = reflection.types[type].element;
    const ir::TypeKind kind = reflection.types.kind(type);
    if (kind == ir::TypeKind::kTexture || kind == ir::TypeKind::kSampler) {
      return absl::InvalidArgumentError(absl::StrCat(
          "'", parameter.name, "' is a texture or a sampler, which a header can't pass"));
    }
  }
  return absl::OkStatus();
}

std::vector<std::string> OutputPaths(const Flags& flags) {
  const CostFlags& costs = flags.costs;
  std::vector<std::string> paths = {costs.json_path, costs.html_path, costs.trace_path};
  if (flags.check_only) return paths;
  paths.push_back(flags.depfile);
  for (const Output& output : flags.outputs)
    paths.insert(paths.end(), {output.path, output.reflection_path});
  return paths;
}

void CheckOutputs(const backend::Loader& loader, const Flags& flags) {
  CheckOutputPaths(OutputPaths(flags), {&flags.compile.source, 1});
  if (flags.check_only) return;
  for (const Output& output : flags.outputs) {
    if (output.target.empty()) {
      throw UsageError(
          absl::StrCat("no -target; available targets: ", absl::StrJoin(loader.List(), ", ")));
    }
    if (output.path.empty() && !flags.depfile.empty()) throw UsageError("-depfile needs -o");
  }
}

std::string MakeRule(const std::vector<Output>& outputs, const std::vector<std::string>& inputs) {
  const auto escape = [](std::string* out, const std::string& path) {
    *out += absl::StrReplaceAll(path, {{" ", "\\ "}, {"#", "\\#"}, {"$", "$$"}});
  };
  std::vector<std::string> targets;
  for (const Output& output : outputs) targets.push_back(output.path);
  return absl::StrCat(absl::StrJoin(targets, " ", escape), ": ", absl::StrJoin(inputs, " ", escape),
                      "\n");
}

absl::Status Write(const compiler::Program& program, const Output& output, bool may_print) {
  if (program.artifact.format == compiler::kHeaderFormat)
    ARGOT_RETURN_IF_ERROR(RefuseTextures(program.reflection));
  const std::string& code = program.artifact.bytes;
  if (!output.path.empty()) ARGOT_RETURN_IF_ERROR(WriteFile(output.path, code));
  if (output.path.empty() && may_print) ARGOT_RETURN_IF_ERROR(PrintToStdout(code));
  if (output.reflection_path.empty()) return absl::OkStatus();
  return WriteFile(output.reflection_path, compiler::ReflectionJson(program));
}

absl::StatusOr<compiler::Target> ChooseTarget(backend::Loader& loader, const Output& output,
                                              bool may_print) {
  ARGOT_ASSIGN_OR_RETURN(const backend::Plugin* plugin, loader.Load(output.target));
  ARGOT_ASSIGN_OR_RETURN(std::string_view format, plugin->ChooseFormat(output.format, output.path));
  if (may_print && output.path.empty() && output.format.empty()) {
    const auto text = std::ranges::find(plugin->formats(), true, &backend::Plugin::Format::is_text);
    if (text == plugin->formats().end()) {
      return absl::InvalidArgumentError(
          absl::StrCat("target '", output.target, "' has no text format, so it needs -o"));
    }
    format = text->name;
  }
  ARGOT_RETURN_IF_ERROR(CheckSettings(*plugin, output.settings));
  compiler::Target target{output.target, output.architecture, std::string(format), output.settings};
  if (!output.profile.empty() && plugin->HasOption("profile")) {
    target.settings.emplace_back("profile", output.profile);
  }
  if (!output.module_name.empty() && plugin->HasOption("module-name")) {
    target.settings.emplace_back("module-name", output.module_name);
  }
  return target;
}

// `built` is the caller's, who spares the time of freeing it.
Exit Compile(backend::Loader& loader, Flags& flags, PhaseTimer& timer,
             compiler::BuildResult& built) {
  const Messages& messages = flags.compile.messages;
  if (flags.check_only) {
    built.compilation =
        std::make_unique<compiler::Compilation>(loader, flags.compile.options, timer);
    built.compilation->CheckFile(flags.compile.source);
    return messages.Report(built);
  }
  absl::StatusOr<std::optional<compiler::DiskCache>> cache = std::nullopt;
  if (flags.uses_cache && !flags.costs.wants_times())
    cache = compiler::DiskCache::FromEnvironment();
  if (!cache.ok()) return messages.Report(cache.status());

  Exit exit = Exit::kSuccess;
  const bool may_print = !flags.costs.wants_report();  // The report has the listings.
  std::vector<compiler::Target> targets;
  std::vector<const Output*> outputs;
  for (const Output& output : flags.outputs) {
    const ScopedPhase phase(timer, "load plugins");
    absl::StatusOr<compiler::Target> target = ChooseTarget(loader, output, may_print);
    exit = std::max(exit, messages.Report(target.status()));
    if (!target.ok()) continue;
    targets.push_back(*std::move(target));
    outputs.push_back(&output);
  }
  built = compiler::BuildWithCache(
      loader, *cache, {flags.compile.source, {}, flags.compile.options, std::move(targets)}, timer);
  const std::vector<std::optional<compiler::Program>>& programs = built.programs;
  exit = std::max(exit, messages.Report(built));
  if (!built.is_hit()) {
    if (flags.remarks) messages.Explain(programs, built.compilation->sources());
    flags.costs.Keep(built.compilation->sources(), programs);
  }

  const ScopedPhase phase(timer, "write");
  CheckOutputPaths(OutputPaths(flags), built.dependencies());
  if (const absl::Status status = CheckOutputFolders(OutputPaths(flags)); !status.ok())
    return std::max(exit, messages.Report(status));
  for (size_t i = 0; i < programs.size(); ++i) {
    if (programs[i])
      exit = std::max(exit, messages.Report(Write(*programs[i], *outputs[i], may_print)));
  }
  if (exit == Exit::kSuccess && !flags.depfile.empty()) {
    const std::string rule = MakeRule(flags.outputs, built.dependencies());
    exit = messages.Report(WriteFile(flags.depfile, rule));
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
  const Exit loaded = flags.compile.plugins.Load(loader, flags.compile.messages);
  if (flags.list_targets)
    return std::max(loaded, flags.compile.messages.Report(ListTargets(loader)));
  flags.compile.RequireSource();
  AddHeaders(flags);
  CheckOutputs(loader, flags);
  flags.compile.options.report =
      flags.costs.Start(timer) | (flags.remarks ? ARGOT_WANT_REMARKS : 0);
  compiler::BuildResult built;
  const Exit exit = std::max(loaded, Compile(loader, flags, timer, built));
  return ExitWithoutTeardown(
      std::max(exit, flags.compile.messages.Report(flags.costs.Finish(timer))));
}

}  // namespace
}  // namespace argot::tools

int main(int argc, char** argv) {
  argot::tools::PrepareHeap();
  return argot::tools::RunTool("argotc", [&] { return argot::tools::Main(argc, argv); });
}
