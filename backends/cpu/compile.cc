#include "backends/cpu/compile.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "backends/cpu/analysis/large_values.h"
#include "backends/cpu/codegen/control_flow.h"
#include "backends/cpu/codegen/entry.h"
#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/regions.h"
#include "backends/cpu/codegen/widen_masks.h"
#include "backends/cpu/soft_float_bitcode.h"
#include "backends/llvm/optimize.h"
#include "backends/llvm/unit.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "support/check.h"

namespace argot::cpu {
namespace {

using llvmgen::FileType;

// Brings barriers out of callees, and leaves as little as it can to be kept across them.
constexpr char kBeforeSplitting[] =
    "always-inline,function(sroa,early-cse,instsimplify,simplifycfg,adce)";

WavePlan Plan(Program& program, const ir::EntryPoint& entry, const WaveOptions& options) {
  const WavePlan plan = PlanWaves(entry, program.usage.Of(entry.function), options);
  if (!IsWaveSize(plan.lanes)) {
    throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                         "'" + entry.name + "' asks for waves of " + std::to_string(plan.lanes) +
                             " lanes; a wave on the CPU has 8, 16, 32 or 64",
                         program.module[entry.function].loc.raw);
  }
  return plan;
}

void Report(const Kernel& kernel, const Regions& regions) {
  const WavePlan& plan = kernel.plan();
  kernel.Remark(ARGOT_REMARK_DONE, kernel.module()[kernel.entry().function].loc,
                "runs " + std::to_string(plan.lanes) + " invocations at a time" +
                    (plan.packs_groups ? ", from neighbouring groups" : ""));
  backend::Host& host = kernel.program().host;
  if (!host.wants_metrics()) return;
  const std::string& name = kernel.entry().name;
  host.AddMetric(name, "lanes", plan.lanes);
  host.AddMetric(name, "regions", regions.count);
  host.AddMetric(name, "gathers", kernel.gathers());
  host.AddMetric(name, "scatters", kernel.scatters());
  host.AddMetric(name, "scratch_bytes", static_cast<double>(kernel.scratch_bytes()));
}

void Generate(Program& program, llvmgen::Unit& unit, const WaveOptions& options) {
  backend::Host& host = program.host;
  std::deque<Kernel> kernels;
  {
    const backend::Phase phase(host, "analyze");
    for (const ir::EntryPoint& entry : program.module.entry_points) {
      kernels.emplace_back(program, entry, Plan(program, entry, options));
    }
  }
  std::vector<llvm::Function*> waves;
  {
    const backend::Phase phase(host, "vectorize");
    for (Kernel& kernel : kernels) waves.push_back(&EmitWaveFunction(kernel));
  }
  const backend::Phase phase(host, "form-regions");
  if (std::ranges::any_of(kernels, &Kernel::has_regions)) {
    llvmgen::Optimize(unit, {.pipeline = kBeforeSplitting});
  }
  for (size_t i = 0; i < kernels.size(); ++i) {
    Kernel& kernel = kernels[i];
    const Regions regions = kernel.has_regions() ? SplitAtBarriers(kernel, *waves[i]) : Regions();
    EmitEntry(kernel, *waves[i], regions);
    Report(kernel, regions);
  }
}

bool NeedsSoftFloat(const llvm::Module& module, const Capabilities& capabilities) {
  if (capabilities.fma && capabilities.half_conversions) return false;
  const auto is_half = [](const llvm::Value* v) {
    return v->getType()->getScalarType()->isHalfTy();
  };
  return llvm::any_of(module, [&](const llvm::Function& function) {
    return function.getIntrinsicID() == llvm::Intrinsic::fma ||
           llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& inst) {
             return is_half(&inst) || llvm::any_of(inst.operands(), is_half);
           });
  });
}

// The calls appear only during instruction selection, so this follows the optimizer.
void LinkSoftFloat(llvm::Module& module) {
  std::unique_ptr<llvm::Module> library = llvm::cantFail(llvm::parseBitcodeFile(
      llvm::MemoryBufferRef(SoftFloatBitcode(), "soft_float"), module.getContext()));
  library->setTargetTriple(module.getTargetTriple());
  std::vector<std::string> names;
  for (const llvm::Function& function : *library) {
    if (!function.isDeclaration() && !function.hasLocalLinkage())
      names.emplace_back(function.getName());
  }
  ARGOT_CHECK(!llvm::Linker::linkModules(module, std::move(library)));
  for (const std::string& name : names) {
    module.getFunction(name)->setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

}  // namespace

std::string Compile(backend::Host& host, ir::Module& module, const Architecture& architecture,
                    const backend::TargetOptions& options, const WaveOptions& waves) {
  {
    const backend::Phase phase(host, "lower-large-values");
    LowerLargeValues(module);
  }
  const Capabilities& capabilities = architecture.capabilities;
  llvmgen::Unit unit(host, {architecture.triple, architecture.processor, architecture.features,
                            options.optimization});
  Program program = {host,
                     module,
                     unit.module(),
                     capabilities,
                     module.precise ? backend::FpMode::kPrecise : options.fp_mode,
                     options.unchecked};
  Generate(program, unit, waves);
  {
    const backend::Phase phase(host, "optimize");
    llvmgen::Optimize(unit, {.level = options.optimization});
    RemoveMaskFences(unit.module());
    if (!capabilities.mask_registers) {
      for (llvm::Function& function : unit.module()) WidenMasks(function, capabilities.vector_bits);
    }
    if (NeedsSoftFloat(unit.module(), capabilities)) LinkSoftFloat(unit.module());
  }

  const backend::Phase phase(host, "emit");
  if (host.wants_listings()) {
    host.AddListing("", kLlvmFormat, unit.Print());
    host.AddListing("", kAssemblyFormat, unit.EmitCopy(FileType::kAssembly));
  }
  if (options.format == kLlvmFormat) return unit.Print();
  return unit.Emit(options.format == kAssemblyFormat ? FileType::kAssembly : FileType::kObject);
}

}  // namespace argot::cpu
