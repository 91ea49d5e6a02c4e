#include "tests/differential/judge.h"

#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "frontend/frontend.h"
#include "ir/interpret/sample_run.h"
#include "ir/portable/decode.h"
#include "ir/portable/encode.h"
#include "passes/pipeline.h"
#include "runtime/interpreter_backend.h"
#include "support/check.h"
#include "support/status_macros.h"
#include "tests/harness/harness.h"
#include "tools/run/child.h"

namespace argot::tests {
namespace {

constexpr unsigned kMaxSeconds = 120;

absl::Status JudgePasses(const KernelCase& test, const Setup& setup) {
  SourceManager sources;
  Diagnostics diagnostics;
  PhaseTimer timer;
  frontend::Frontend frontend({}, sources, diagnostics, timer);
  std::optional<ir::Module> module;
  if (frontend.Check(sources.AddFile(test.path, test.source))) module = frontend.Lower();
  if (!module) return absl::FailedPreconditionError(Render(diagnostics, sources));
  const ir::BehaviorCheck behavior(*module);
  if (behavior.faulted()) return absl::FailedPreconditionError("the program faults");

  passes::Remarks remarks;
  const passes::PipelineContext context{
      .diagnostics = diagnostics,
      .timer = timer,
      .remarks = remarks,
      .optimization = setup.level,
      .library = &frontend,
      .specialize = {.min_gain = 0},
      .after_pass = [&](std::string_view pass, const ir::Module& after) {
        behavior.After(pass, after);
      }};
  const passes::TargetOptions target{
      .layout = setup.variant % 3 == 0 ? ir::Layout::kStd430 : ir::Layout::kPlainC,
      .bounds_checks = setup.variant % 5 < 2,
      .resolve_resources = true,
      .localize_globals = setup.variant % 7 < 4,
      .single_level_exits = true};
  if (passes::Optimize(*module, context) && passes::Legalize(*module, target, context)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(Render(diagnostics, sources));
}

// Swaps the operands of each subtraction of 16-bit integers.
void Miscompile(compiler::Program& program) {
  auto& bytes = program.artifact.bytes;
  std::vector<uint32_t> words(bytes.size() / sizeof(uint32_t));
  std::memcpy(words.data(), bytes.data(), bytes.size());
  std::string error;
  std::optional<ir::Module> decoded = ir::Decode(words, error);
  ARGOT_CHECK(decoded, error);
  ir::Module& module = *decoded;
  for (ir::Function& function : module.functions) {
    ir::Walk(function, [&](ir::InstId id) {
      if (function[id].op != ir::Op::kSub) return;
      const ir::TypeKind kind = module.types.ScalarKind(function[id].type);
      if (!ir::IsInteger(kind) || ir::BitWidth(kind) != 16) return;
      std::swap(function.operands(id)[0], function.operands(id)[1]);
    });
  }
  words = ir::Encode(module);
  bytes.resize(words.size() * sizeof(uint32_t));
  std::memcpy(bytes.data(), words.data(), bytes.size());
}

// Readies the target's environment, and gives the size of its waves.
uint32_t Prepare(const Setup& setup) {
  const auto simulate = [](const char* architecture, uint32_t wave_size) {
    setenv("SIMULATED_ARCH", architecture, 1);
    return wave_size;
  };
  const bool is_odd = setup.variant % 2 == 1;
  if (setup.target == "ptx") return simulate(is_odd ? "sm_75" : "sm_90", 32);
  if (setup.target == "amdgpu") return is_odd ? simulate("gfx1201", 32) : simulate("gfx942", 64);
  return setup.target == "spirv" ? 8 : 8 << setup.variant % 4;
}

absl::StatusOr<Buffers> RunOracle(KernelCase test) {
  test.options.optimization = 0;
  runtime::CheckedLaunches checked;
  absl::StatusOr<Buffers> buffers = Run(test, "interpreter");
  if (!buffers.ok()) return absl::FailedPreconditionError(buffers.status().message());
  for (const Diagnostic& finding : checked.findings().all()) {
    const bool is_defined = finding.message.starts_with("out of range");
    if (!is_defined) return absl::FailedPreconditionError(finding.message);
  }
  return buffers;
}

absl::Status JudgeTarget(KernelCase test, const Setup& setup) {
  test.options.wave_size = Prepare(setup);
  ARGOT_ASSIGN_OR_RETURN(const Buffers expected, RunOracle(test));
  test.options.optimization = setup.level;
  if (setup.target != Setup::kPlanted) {
    ARGOT_ASSIGN_OR_RETURN(const Buffers actual, Run(test, setup.target));
    return Compare(test, actual, expected);
  }
  ARGOT_ASSIGN_OR_RETURN(compiler::Program program,
                         Compile(test, {.name = "interpreter", .for_runtime = true}));
  Miscompile(program);
  ARGOT_ASSIGN_OR_RETURN(const Buffers actual, Run(test, program));
  return Compare(test, actual, expected);
}

}  // namespace

absl::Status Judge(const std::string& source, const Setup& setup) {
  const auto judge = [&]() -> absl::StatusOr<std::vector<std::string>> {
    ARGOT_ASSIGN_OR_RETURN(const auto cases, ParseKernelCases("random.slang", source));
    ARGOT_RETURN_IF_ERROR(setup.target == Setup::kPasses ? JudgePasses(cases[0], setup)
                                                         : JudgeTarget(cases[0], setup));
    return std::vector<std::string>();
  };
  return tools::RunInChild(judge, kMaxSeconds).status();
}

}  // namespace argot::tests
