#include "compiler/compilation.h"

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "compiler/code_generator.h"
#include "graph/module/files.h"
#include "ir/portable/encode.h"
#include "ir/text/parse.h"
#include "ir/verify/verify.h"
#include "passes/autodiff/differentiate.h"
#include "passes/explain_loops.h"
#include "passes/mask_surplus.h"
#include "passes/pipeline.h"
#include "support/check.h"
#include "support/files.h"
#include "support/large_stack.h"
#include "support/work_counter.h"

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

Options WithStandardModules(Options options) {
  for (const auto& [name, text] : graph::ModuleFiles()) {
    options.frontend.given_files.push_back({std::string(name), std::string(text)});
  }
  return options;
}

}  // namespace

// One target's way from the shared module to its program.
struct Compilation::Job {
  // Gives what `step` does, or false if it ends in an internal error.
  template <typename Step>
  bool Try(PhaseTimer& timer, Step step) {
    const ScopedPhase phase(timer, program.observed.phase);
    try {
      return OnLargeStack(step);
    } catch (const InternalError& error) {
      has_internal_error = true;
      diagnostics.Error({}, "internal error: $0", error.what()).origin = target.name;
      return false;
    }
  }

  bool Generate(PhaseTimer& timer) {
    if (const ScopedPhase phase(timer, "backend");
        !generator->Compile(portable_ir, timer, program)) {
      return false;
    }
    CountWork<"code bytes">(program.artifact.bytes.size());
    observer.Finish(remarks, program, timer);
    return true;
  }

  const Target& target;
  passes::Remarks remarks;
  Observer observer;
  Diagnostics from_passes = {};
  Diagnostics diagnostics = {};  // All the others.
  std::optional<CodeGenerator> generator = {};
  std::vector<uint32_t> portable_ir = {};
  Program program = {};
  bool succeeded = false;
  bool has_internal_error = false;
};

Compilation::Compilation(backend::Loader& loader, Options options, PhaseTimer& timer)
    : loader_(loader),
      options_(WithStandardModules(std::move(options))),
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
  const SourceFile& file = sources_.AddFile(std::move(path), std::move(text));
  return OnLargeStack([&] { return frontend_.Check(file); });
}

bool Compilation::CheckIr(std::string path, std::string text) {
  path_ = path;
  const SourceFile& file = sources_.AddFile(std::move(path), std::move(text));
  module_ = OnLargeStack([&] { return ir::Parse(file, diagnostics_); });
  return module_.has_value();
}

std::string Compilation::Declarations() {
  return OnLargeStack([&] { return frontend_.Declarations(); });
}

bool Compilation::LowerAndOptimize() {
  if (!module_) {
    {
      const ScopedPhase phase(timer_, "frontend");
      module_ = frontend_.Lower();
      if (!module_) return false;
      if (options_.verify) ir::VerifyOrThrow(*module_, "the frontend");
    }
    if (ir::Derivatives derivatives = frontend_.TakeDerivatives(); !derivatives.requests.empty()) {
      const ScopedPhase phase(timer_, "differentiate");
      if (!passes::Differentiate(*module_, std::move(derivatives), frontend_, diagnostics_,
                                 remarks_))
        return false;
      if (options_.verify) ir::VerifyOrThrow(*module_, "differentiate");
    }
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
  if (options_.mask_surplus) passes::MaskSurplus(*module_);
  if (remarks_.wanted()) reachers_ = FindReachers(*module_);
  if (!passes::Optimize(*module_,
                        WithOptions({diagnostics_, timer_, remarks_, 0, &frontend_}, options_))) {
    return false;
  }
  if (remarks_.wanted()) {
    const ScopedPhase phase(timer_, "report");
    passes::ExplainLoops(*module_, options_.optimization, remarks_);
  }
  return true;
}

std::vector<std::optional<Program>> Compilation::Build(std::span<const Target> targets) {
  std::vector<std::optional<Program>> programs(targets.size());
  if (diagnostics_.has_errors() || !OnLargeStack([&] { return LowerAndOptimize(); }))
    return programs;
  std::deque<Job> jobs;
  std::vector<Job*> prepared;
  for (const Target& target : targets) {
    Job& job = jobs.emplace_back(target, remarks_, Observer(options_.report, reachers_));
    const auto nth = std::ranges::count(targets.first(jobs.size()), target.name, &Target::name);
    job.program.observed.phase = nth == 1 ? target.name : absl::StrCat(target.name, " #", nth);
    const bool is_last = jobs.size() == targets.size();
    const auto prepare = [&] {
      return Prepare(job, is_last ? std::move(*module_) : ir::Module(*module_));
    };
    if (job.Try(timer_, prepare)) prepared.push_back(&job);
  }
  timer_.RunInParallel(prepared.size(), [&](size_t index, PhaseTimer& timer) {
    Job& job = *prepared[index];
    job.succeeded = job.Try(timer, [&] { return job.Generate(timer); });
  });
  for (size_t i = 0; i < jobs.size(); ++i) {
    Job& job = jobs[i];
    AddUnlessRepeated(job.from_passes);
    for (const Diagnostic& diagnostic : job.diagnostics.all()) diagnostics_.Add(diagnostic);
    has_internal_error_ |= job.has_internal_error;
    if (job.succeeded) programs[i] = std::move(job.program);
  }
  return programs;
}

bool Compilation::Prepare(Job& job, ir::Module module) {
  const absl::StatusOr<const backend::Plugin*> plugin = loader_.Load(job.target.name);
  if (!plugin.ok()) {
    job.diagnostics.Error({}, "$0", plugin.status().message());
    return false;
  }
  CodeGenerator& generator = job.generator.emplace(
      **plugin, backend::Call::Options{&sources_, &timer_, options_.report}, job.diagnostics);
  if (!generator.SetUp(job.target, options_)) return false;

  Program& program = job.program;
  program.target = job.target.name;
  program.architecture = generator.architecture();
  passes::TargetOptions needs = generator.Needs(job.target, options_);
  program.layout = needs.layout;
  const std::vector<ir::Global> declared(module.globals.begin(), module.globals.end());
  needs.after_layout = [&](const ir::Module& laid_out) {
    program.reflection = ReflectParameters(laid_out, declared);
    job.observer.SeeLaidOut(laid_out, timer_);
  };
  const passes::PipelineContext context =
      WithOptions({job.from_passes, timer_, job.remarks, 0, &frontend_}, options_);
  if (!passes::Legalize(module, needs, context)) return false;
  job.observer.SeeLegalized(module, timer_);

  const ScopedPhase phase(timer_, "encode");
  ReflectEntryPoints(module, program.reflection);
  program.reflection.strings = frontend_.strings();
  job.portable_ir = ir::Encode(module);
  CountWork<"portable IR words">(job.portable_ir.size());
  return true;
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
