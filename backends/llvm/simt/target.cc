#include "backends/llvm/simt/target.h"

#include <algorithm>
#include <utility>

#include "backends/llvm/elementwise.h"
#include "backends/llvm/optimize.h"
#include "backends/llvm/simt/limits.h"
#include "backends/llvm/simt/lower.h"
#include "backends/llvm/simt/steering.h"
#include "backends/llvm/simt/unrolling.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "support/check.h"

namespace argot::simt {
namespace {

bool CallsLibrary(const llvm::Module& module) {
  return std::ranges::any_of(module, [](const llvm::Function& function) {
    return function.isDeclaration() && !function.isIntrinsic();
  });
}

// Reads only the functions that the module reaches.
void LinkLibrary(llvm::Module& module, std::string_view bitcode) {
  auto library =
      llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(bitcode, "maths"), module.getContext());
  ARGOT_CHECK(library, llvm::toString(library.takeError()));
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  const auto internalize = [](llvm::Module& linked, const llvm::StringSet<>& names) {
    for (const auto& name : names) {
      llvm::GlobalValue* value = linked.getNamedValue(name.getKey());
      if (value != nullptr && !value->isDeclaration())
        value->setLinkage(llvm::GlobalValue::InternalLinkage);
    }
  };
  const bool failed = llvm::Linker::linkModules(module, std::move(*library),
                                                llvm::Linker::LinkOnlyNeeded, internalize);
  ARGOT_CHECK(!failed, "the maths library does not link");
}

}  // namespace

Target::Target(std::unique_ptr<Dialect> dialect, backend::TargetOptions options, Reporter reporter)
    : dialect_(std::move(dialect)), options_(std::move(options)), reporter_(std::move(reporter)) {
  if (options_.wave_size != 0) RequireWaveSize(dialect_->traits(), options_.wave_size);
}

backend::TargetInfo Target::Info() const {
  return {.architecture = dialect_->traits().machine.processor,
          .features = ARGOT_FEATURE_MULTI_LEVEL_EXITS | ARGOT_FEATURE_BUFFER_VALUES,
          .wave_size = dialect_->traits().wave_size};
}

bool Target::Handles(ir::Op op, ir::TypeKind scalar) const {
  return scalar != ir::TypeKind::kF16 || !llvmgen::NeedsMathsLibrary(op, scalar);
}

void Target::CompileModule(backend::Host& host, ir::Module& module) const {
  const std::string text = Generate(host, module, llvmgen::FileType::kAssembly);
  if (!host.has_errors()) host.AddArtifact(format(), text);
}

std::string Target::Generate(backend::Host& host, const ir::Module& module,
                             llvmgen::FileType type) const {
  const uint32_t wave_size = CheckLimits(host, module, dialect_->traits());
  if (host.has_errors()) return {};
  llvmgen::Machine machine = dialect_->MachineFor(wave_size);
  // The code generators' own level 0 is little used, and leaves out lowering that GPUs rely on.
  machine.optimization = std::max(options_.optimization, 1U);
  llvmgen::Unit unit(host, machine);
  Build(module, wave_size, machine.optimization, unit, nullptr);
  const bool wants_ir = format() == kLlvmFormat;
  std::string code = [&] {
    if (wants_ir) return unit.Print();
    const backend::Phase phase(host, "codegen");
    return unit.Emit(type);
  }();
  if (!backend::WantsReport(host) || host.has_errors()) return code;

  const backend::Phase phase(host, "report");
  llvmgen::Inspection inspection(host, reporter_.assembly_name);
  llvmgen::Unit again(inspection.rehearsal().host(), machine);
  Build(module, wave_size, machine.optimization, again, &inspection);
  const std::string assembly = inspection.Emit(again);
  if (reporter_.report) {
    reporter_.report({host, module, wave_size, wants_ir ? assembly : code, inspection, assembly});
  }
  return code;
}

void Target::Build(const ir::Module& module, uint32_t wave_size, uint32_t level,
                   llvmgen::Unit& unit, llvmgen::Inspection* inspection) const {
  backend::Host& host = unit.host();
  {
    const backend::Phase phase(host, "lower");
    const backend::FpMode fp_mode = module.precise ? backend::FpMode::kPrecise : options_.fp_mode;
    llvmgen::SourceLines lines(host, unit.module(), options_.debug_lines || inspection != nullptr);
    Lower(module, *dialect_, {wave_size, fp_mode, options_.unchecked}, lines, unit.module());
  }
  if (inspection != nullptr) inspection->Watch(unit);
  if (CallsLibrary(unit.module())) {
    const backend::Phase phase(host, "link-maths");
    LinkLibrary(unit.module(), dialect_->traits().maths_library);
  }
  dialect_->FinishModule(unit.module(), wave_size);
  if (options_.fp_mode != backend::FpMode::kFast) KeepSquareRootsBehindBranches(unit.module());
  {
    const backend::Phase phase(host, "llvm-optimize");
    // The maths libraries need inlining and folding to shed the code for other architectures.
    llvmgen::Optimize(unit, {.level = level,
                             .unroll_loops = options_.optimization >= 2,
                             .before_full_unrolling = ChooseFullUnrolling,
                             .before_partial_unrolling = ChoosePartialUnrolling});
    dialect_->PrepareForCodegen(unit);
    FuseOnlyProductsThatVanish(unit.module());
  }
}

}  // namespace argot::simt
