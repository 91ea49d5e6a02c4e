#include "tools/cli/compile_flags.h"

#include <algorithm>
#include <bit>

#include "absl/strings/numbers.h"

namespace argot::tools {
namespace {

void AddFrontendFlags(CommandLine& command_line, frontend::Options& options) {
  command_line.Value("-entry", "NAME", "An entry point. By default, each compute entry point.",
                     [&](const std::string& name) {
                       if (std::ranges::count(options.entry_points, name) == 0) {
                         options.entry_points.push_back(name);
                       }
                       return absl::OkStatus();
                     });
  command_line.Value("-specialize", "TYPE", "The entry point's next generic argument.",
                     [&](const std::string& argument) {
                       options.specializations.push_back(argument);
                       return absl::OkStatus();
                     });
  command_line.Value("-conformance", "TYPE:INTERFACE[=ID]",
                     "A type that the host or createDynamicObject may put into an interface.",
                     [&](const std::string& conformance) {
                       options.conformances.push_back(conformance);
                       return absl::OkStatus();
                     });
  command_line.Value("-stage", "compute", "The entry point's stage.", [](const std::string& stage) {
    return stage == "compute" ? absl::OkStatus()
                              : absl::InvalidArgumentError("the only stage is compute");
  });
  command_line.Value("-I", "FOLDER", "Search a folder for included and imported files.",
                     [&](const std::string& folder) {
                       options.include_dirs.push_back(folder);
                       return absl::OkStatus();
                     });
  command_line.Value("-D", "NAME[=VALUE]", "Define a macro; as 1 if there is no value.",
                     [&](const std::string& definition) {
                       const size_t equals = definition.find('=');
                       if (equals == 0 || definition.empty())
                         return absl::InvalidArgumentError("expected a name");
                       options.defines.emplace_back(
                           definition.substr(0, equals),
                           equals == std::string::npos ? "1" : definition.substr(equals + 1));
                       return absl::OkStatus();
                     });
}

absl::Status ParseFpMode(const std::string& name, uint32_t& mode) {
  if (name == "precise") {
    mode = ARGOT_FP_PRECISE;
  } else if (name == "default") {
    mode = ARGOT_FP_DEFAULT;
  } else if (name == "fast") {
    mode = ARGOT_FP_FAST;
  } else {
    return absl::InvalidArgumentError("expected precise, default or fast");
  }
  return absl::OkStatus();
}

absl::Status ParseWaveSize(const std::string& text, uint32_t& size) {
  if (absl::SimpleAtoi(text, &size) && std::has_single_bit(size) && size <= 128) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError("expected a power of two, up to 128");
}

}  // namespace

void CompileFlags::AddTo(CommandLine& command_line) {
  command_line.Positional("FILE", "A .slang or .hlsl file.", source);
  AddFrontendFlags(command_line, options.frontend);
  command_line.Number("-O", "The level of optimization, -O0 to -O3. The default is 2.", 0, 3,
                      options.optimization);
  command_line.Number(
      "-specialize-min-gain",
      "What a clone of a function for constant arguments must gain. The default is 500.", 0,
      UINT32_MAX, options.specialize.min_gain);
  command_line.Number("-specialize-max-clones",
                      "The most clones of one function. The default is 4.", 0, 1024,
                      options.specialize.max_clones);
  command_line.Value(
      "-fp-mode", "MODE", "precise; default, which may fuse a multiply and an add; or fast.",
      [this](const std::string& name) { return ParseFpMode(name, options.fp_mode); });
  command_line.Switch("-g", "Put source lines in the code, for a target that can.",
                      options.debug_lines);
  command_line.Switch("-unchecked", "Assume that no index is out of range.", options.unchecked);
  command_line.Value(
      "-wave-size", "N", "The lanes in a wave, for entry points with no [WaveSize].",
      [this](const std::string& text) { return ParseWaveSize(text, options.wave_size); });
  command_line.Number(
      "-resource-array-length", "The most that an array of resources with no length holds.", 1,
      frontend::ParameterOptions::kMaxArrayLength, options.frontend.parameters.array_length);
  command_line.Switch("-matrix-layout-row-major", "Store matrices row by row.",
                      [this] { options.matrix_order = ir::MatrixOrder::kRowMajor; });
  command_line.Switch("-matrix-layout-column-major", "Store matrices column by column.",
                      [this] { options.matrix_order = ir::MatrixOrder::kColumnMajor; });
  plugins.AddTo(command_line);
  command_line.Value("-diagnostic-format", "NAME", "text, or json for an object on each line.",
                     [this](const std::string& name) {
                       messages.json = name == "json";
                       if (messages.json || name == "text") return absl::OkStatus();
                       return absl::InvalidArgumentError("expected text or json");
                     });
}

void CompileFlags::RequireSource() const {
  if (source.empty()) throw UsageError("no source file");
}

}  // namespace argot::tools
