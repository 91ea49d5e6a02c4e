#include "compiler/compilation.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "compiler/code_generator.h"
#include "ir/portable/encode.h"
#include "ir/text/parse.h"
#include "ir/verify/verify.h"
#include "passes/pipeline.h"
#include "support/check.h"
#include "support/files.h"

namespace argot::compiler {
namespace {

passes::PipelineContext WithOptions(passes::PipelineContext context, const Options& options) {
  context.optimization = options.optimization;
  context.specialize = options.specialize;
  if (options.verify) {
    context.after_pass = [](std::string_view pass, const ir::Module& module) {
      ir::VerifyOrThrow(module, pass);
    };
  }
  return context;
}

void PrependRemarks(const passes::Remarks& remarks, backend::Report& report) {
  std::vector<backend::Report::Remark> all;
  for (const passes::Remark& remark : remarks.all()) {
    const bool done = remark.kind == passes::RemarkKind::kDone;
    all.push_back({.kind = done ? ARGOT_REMARK_DONE : ARGOT_REMARK_MISSED,
                   .loc = remark.loc,
                   .topic = std::string(remark.topic),
                   .message = remark.message});
  }
  report.remarks.insert(report.remarks.begin(), all.begin(), all.end());
}

}  // namespace

Compilation::Compilation(backend::Loader& loader, Options options, PhaseTimer& timer)
    : loader_(loader),
      options_(std::move(options)),
      timer_(timer),
      frontend_(options_.frontend, sources_, diagnostics_, timer),
      remarks_((options_.report & ARGOT_WANT_REMARKS) != 0) {}

bool Compilation::CheckFile(const std::string& path) {
  absl::StatusOr<std::string> text = ReadFile(path);
  if (text.ok()) return CheckSource(path, *std::move(text));
  diagnostics_.Error({}, "$0", text.status().message());
  return false;
}

bool Compilation::CheckSource(std::string path, std::string text) {
  path_ = path;
  const ScopedPhase phase(timer_, "frontend");
  return frontend_.Check(sources_.AddFile(std::move(path), std::move(text)));
}

bool Compilation::CheckIr(std::string path, std::string text) {
  path_ = path;
  module_ = ir::Parse(sources_.AddFile(std::move(path), std::move(text)), diagnostics_);
  return module_.has_value();
}

bool Compilation::LowerAndOptimize() {
  if (!module_) {
    const ScopedPhase phase(timer_, "frontend");
    module_ = frontend_.Lower();
    if (!module_) return false;
    if (options_.verify) ir::VerifyOrThrow(*module_, "the frontend");
  }
  if (module_->entry_points.empty()) {
    diagnostics_.Error({}, "$0 has no entry point: mark one with [numthreads], or pass -entry",
                       path_);
    return false;
  }
  if (module_->precise) options_.fp_mode = ARGOT_FP_PRECISE;
  for (ir::EntryPoint& entry : module_->entry_points) {
    if (entry.wave_size == 0) entry.wave_size = options_.wave_size;
  }
  return passes::Optimize(*module_,
                          WithOptions({diagnostics_, timer_, remarks_, 0, &frontend_}, options_));
}

std::vector<std::optional<Program>> Compilation::Build(std::span<const Target> targets) {
  std::vector<std::optional<Program>> programs(targets.size());
  if (diagnostics_.has_errors() || !LowerAndOptimize()) return programs;
  for (size_t i = 0; i < targets.size(); ++i) {
    const ScopedPhase phase(timer_, targets[i].name);
    try {
      const bool is_last = i + 1 == targets.size();
      programs[i] = BuildOne(targets[i], is_last ? std::move(*module_) : ir::Module(*module_));
    } catch (const InternalError& error) {
      has_internal_error_ = true;
      diagnostics_.Error({}, "internal error: $0", error.what()).origin = targets[i].name;
    }
  }
  return programs;
}

std::optional<Program> Compilation::BuildOne(const Target& target, ir::Module module) {
  const absl::StatusOr<const backend::Plugin*> plugin = loader_.Load(target.name);
  if (!plugin.ok()) {
    diagnostics_.Error({}, "$0", plugin.status().message());
    return std::nullopt;
  }
  CodeGenerator generator(**plugin, {&sources_, &timer_, options_.report}, diagnostics_);
  if (!generator.SetUp(target, options_)) return std::nullopt;

  Program program{.target = target.name, .architecture = std::string(generator.architecture())};
  passes::TargetOptions needs = generator.Needs(target, options_);
  const std::vector<ir::Global> declared(module.globals.begin(), module.globals.end());
  needs.after_layout = [&](const ir::Module& laid_out) {
    program.reflection = ReflectParameters(laid_out, declared);
  };
  Diagnostics found;
  passes::Remarks remarks = remarks_;
  const bool is_legal = passes::Legalize(
      module, needs, WithOptions({found, timer_, remarks, 0, &frontend_}, options_));
  AddUnlessRepeated(found);
  if (!is_legal) return std::nullopt;
  program.vulkan_layout = needs.vulkan_layout;

  std::vector<uint32_t> portable_ir;
  {
    const ScopedPhase phase(timer_, "encode");
    ReflectEntryPoints(module, program.reflection);
    portable_ir = ir::Encode(module);
    module = ir::Module();  // The plugin is about to make its own.
  }
  const ScopedPhase phase(timer_, "backend");
  if (!generator.Compile(portable_ir, program)) return std::nullopt;
  PrependRemarks(remarks, program.report);
  return program;
}

void Compilation::AddUnlessRepeated(const Diagnostics& found) {
  const auto key = [](const Diagnostic& d) { return std::tie(d.loc, d.message); };
  for (const Diagnostic& diagnostic : found.all()) {
    if (std::ranges::count(diagnostics_.all(), key(diagnostic), key) == 0) {
      diagnostics_.Add(diagnostic);
    }
  }
}

}  // namespace argot::compiler
