#include "compiler/code_generator.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/api/text.h"
#include "backends/api/widen.h"
#include "support/blame.h"
#include "support/check.h"

namespace argot::compiler {
namespace {

ArgotString ToC(std::string_view text) { return {text.data(), text.size()}; }

}  // namespace

CodeGenerator::~CodeGenerator() {
  if (target_ != nullptr) plugin_.table().destroy_target(target_);
}

bool CodeGenerator::SetUp(const Target& target, const Options& options) {
  const absl::StatusOr<std::string_view> format = plugin_.ChooseFormat(target.format);
  if (!format.ok()) {
    diagnostics_.Error({}, "$0", format.status().message());
    return false;
  }
  format_ = *format;
  std::vector<ArgotSetting> settings;
  settings.reserve(target.settings.size());
  for (const auto& [name, value] : target.settings) settings.push_back({ToC(name), ToC(value)});
  ArgotTargetOptions c_options{.struct_size = sizeof(ArgotTargetOptions),
                               .architecture = ToC(target.architecture),
                               .format = ToC(format_),
                               .optimization = options.optimization,
                               .fp_mode = options.fp_mode,
                               .wave_size = options.wave_size,
                               .setting_count = static_cast<uint32_t>(settings.size()),
                               .settings = settings.data()};
  if (options.unchecked) c_options.flags |= ARGOT_COMPILE_UNCHECKED;
  if (options.debug_lines) c_options.flags |= ARGOT_COMPILE_DEBUG_LINES;

  backend::Call call(plugin_.name(), call_options_);
  if (!Finish(call, plugin_.table().create_target(call.host(), &c_options, &target_))) return false;
  if (target_ == nullptr) throw InternalError("the plugin gave no target");
  info_ = backend::Widen(plugin_.table().target_info(target_));
  if (info_.architecture.size == 0 || !backend::IsText(info_.architecture) ||
      !backend::IsList(info_.fingerprint.data, info_.fingerprint.size)) {
    throw InternalError("the plugin gave no architecture for its target, or a malformed one");
  }
  return true;
}

passes::TargetOptions CodeGenerator::Needs(const Target& target, const Options& options) const {
  const auto has = [this](uint64_t feature) { return (info_.features & feature) != 0; };
  const bool vulkan_layout = has(ARGOT_FEATURE_VULKAN_LAYOUT) && !target.for_runtime;
  ir::MatrixOrder order = options.matrix_order;
  if (order == ir::MatrixOrder::kDefault) {
    order = vulkan_layout ? ir::MatrixOrder::kColumnMajor : ir::MatrixOrder::kRowMajor;
  }
  return {.name = plugin_.name(),
          .handles =
              [this](ir::Op op, ir::TypeKind kind) {
                if (op == ir::Op::kParam || op == ir::Op::kResult)
                  return true;  // Not opcodes there.
                return plugin_.table().handles(target_, static_cast<uint32_t>(op),
                                               static_cast<uint32_t>(kind)) != 0;
              },
          .layout = vulkan_layout ? options.vulkan_layout : ir::Layout::kPlainC,
          .matrix_order = order,
          .unchecked = options.unchecked,
          .lower_textures = !has(ARGOT_FEATURE_TEXTURES),
          .bounds_checks = !options.unchecked && !has(ARGOT_FEATURE_BOUNDS_CHECKS),
          .resolve_resources = !has(ARGOT_FEATURE_BUFFER_VALUES),
          .localize_globals = !has(ARGOT_FEATURE_PRIVATE_GLOBALS),
          .single_level_exits = !has(ARGOT_FEATURE_MULTI_LEVEL_EXITS),
          .keep_parameters = format_ == kHeaderFormat};
}

bool CodeGenerator::Compile(std::span<const uint32_t> portable_ir, PhaseTimer& timer,
                            Program& program) {
  call_options_.timer = &timer;
  const ArgotCompileInput input{sizeof(input), 0, portable_ir.data(), portable_ir.size()};
  backend::Call call(plugin_.name(), call_options_);
  ArgotStatus status = ARGOT_STATUS_OK;
  BlameFailuresOn(plugin_.name(),
                  [&] { status = plugin_.table().compile(call.host(), target_, &input); });
  if (!Finish(call, status)) return false;

  const auto artifact = std::ranges::find(call.artifacts(), format_, &backend::Artifact::format);
  if (artifact == call.artifacts().end()) {
    throw InternalError(absl::StrCat("the plugin gave no artifact in the format '", format_, "'"));
  }
  program.artifact = std::move(*artifact);
  program.report = std::move(call.report());
  return true;
}

bool CodeGenerator::Finish(backend::Call& call, ArgotStatus status) {
  const absl::Status result = call.Finish(status);
  if (absl::IsInternal(result)) throw InternalError(call.diagnostics().back().message);
  for (const Diagnostic& diagnostic : call.diagnostics()) diagnostics_.Add(diagnostic);
  return result.ok();
}

}  // namespace argot::compiler
