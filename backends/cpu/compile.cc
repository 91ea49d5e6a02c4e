#include "backends/cpu/compile.h"

#include <algorithm>
#include <deque>
#include <vector>

#include "backends/cpu/analysis/choose_lanes.h"
#include "backends/cpu/analysis/large_values.h"
#include "backends/cpu/codegen/control_flow.h"
#include "backends/cpu/codegen/entry.h"
#include "backends/cpu/codegen/hot_loops.h"
#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/long_blocks.h"
#include "backends/cpu/codegen/mask_fences.h"
#include "backends/cpu/codegen/regions.h"
#include "backends/cpu/codegen/short_accesses.h"
#include "backends/cpu/codegen/unpacked_loads.h"
#include "backends/cpu/codegen/wave_builder.h"
#include "backends/cpu/codegen/widen_masks.h"
#include "backends/cpu/header.h"
#include "backends/cpu/link.h"
#include "backends/cpu/soft_float_bitcode.h"
#include "backends/llvm/inspection.h"
#include "backends/llvm/optimize.h"
#include "backends/llvm/unit.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Linker/Linker.h"
#include "support/check.h"

namespace argot::cpu {
namespace {

using llvmgen::FileType;

// Brings barriers out of callees, and leaves as little as it can to be kept across them.
constexpr char kBeforeSplitting[] =
    "always-inline,function(sroa,early-cse,instsimplify,simplifycfg,adce)";

WavePlan Plan(Program& program, const ir::EntryPoint& entry, const WaveOptions& options) {
  const WavePlan plan = PlanFastestWaves(entry, program.usage.Of(entry.function), options,
                                         program.architecture.capabilities.vector_bits);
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

void Export(llvm::Constant* kernel, const std::string& entry_point, std::string_view module_name) {
  auto* global = llvm::cast<llvm::GlobalValue>(kernel);
  // Several objects with a `main` may be in one program, which then tells them apart by module.
  llvm::GlobalAlias::create(llvm::GlobalValue::WeakAnyLinkage, KernelSymbol("", entry_point),
                            global);
  if (module_name.empty()) return;
  llvm::GlobalAlias::create(llvm::GlobalValue::ExternalLinkage,
                            KernelSymbol(module_name, entry_point), global);
}

// `programs` are the versions, the best first.
void Generate(std::deque<Program>& programs, llvmgen::Unit& unit, const WaveOptions& options,
              std::string_view module_name) {
  backend::Host& host = unit.host();
  const std::vector<ir::EntryPoint>& entries = programs[0].module.entry_points;
  std::deque<Kernel> kernels;
  {
    const backend::Phase phase(host, "analyze");
    for (Program& program : llvm::reverse(programs)) {
      for (const ir::EntryPoint& entry : entries)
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
  std::vector<llvm::Constant*> best(entries.size());
  for (size_t i = 0; i < kernels.size(); ++i) {
    Kernel& kernel = kernels[i];
    const Regions regions = kernel.has_regions() ? SplitAtBarriers(kernel, *waves[i]) : Regions();
    llvm::Constant*& so_far = best[i % entries.size()];
    so_far = EmitEntry(kernel, *waves[i], regions, so_far);
    if (kernel.program().reports) Report(kernel, regions);
  }
  for (size_t i = 0; i < entries.size(); ++i) Export(best[i], entries[i].name, module_name);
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

// The lanes of a variable that were never written are `undef`. LLVM gives a vector of those no
// register of its own, and an x86 gather traps if its indices share one with its result.
void ZeroUnwrittenLanes(llvm::Function& function) {
  for (llvm::Instruction& inst : llvm::instructions(function)) {
    for (llvm::Use& operand : inst.operands()) {
      auto* vector = llvm::dyn_cast<llvm::Constant>(operand);
      if (vector == nullptr || !vector->containsUndefElement()) continue;
      llvm::Constant* zero = llvm::Constant::getNullValue(vector->getType()->getScalarType());
      operand.set(llvm::PatternMatch::match(vector, llvm::PatternMatch::m_Undef())
                      ? llvm::Constant::getNullValue(vector->getType())
                      : llvm::Constant::replaceUndefsWith(vector, zero));
    }
  }
}

void FitToProcessors(llvm::Module& module, std::span<const Architecture> versions) {
  RemoveMaskFences(module);
  for (llvm::Function& function : module) {
    ZeroUnwrittenLanes(function);
    LoadUnpackedParts(function);
    CutLongBlocks(function);
    const std::string_view label = function.getFnAttribute(kVersionAttribute).getValueAsString();
    const auto version = std::ranges::find(versions, label, &Architecture::label);
    if (version == versions.end() || version->capabilities.mask_registers) continue;
    ShortenMaskedAccesses(function);
    WidenMasks(function, version->capabilities.vector_bits);
  }
  if (llvm::any_of(versions, [&](const Architecture& version) {
        return NeedsSoftFloat(module, version.capabilities);
      })) {
    LinkSoftFloat(module);
  }
}

std::string GenerateAndEmit(backend::Host& host, const ir::Module& module,
                            std::span<const Architecture> versions,
                            const backend::TargetOptions& options, const WaveOptions& waves,
                            std::string_view module_name,
                            llvmgen::Inspection* inspection = nullptr) {
  const std::shared_lock lock = KeepLinkerOut();
  // Each function names its own processor.
  llvmgen::Unit unit(host,
                     {versions.back().triple, versions.back().baseline, "", options.optimization});
  {
    llvmgen::SourceLines lines(host, unit.module(), options.debug_lines || inspection != nullptr);
    const backend::FpMode fp_mode = module.precise ? backend::FpMode::kPrecise : options.fp_mode;
    std::deque<Program> programs;
    for (const Architecture& version : versions) {
      programs.push_back({host, module, unit.module(), lines, version, fp_mode, options.unchecked,
                          programs.empty(), options.format == kMcaFormat});
    }
    Generate(programs, unit, waves, module_name);
  }
  if (inspection != nullptr) inspection->Watch(unit);
  {
    const backend::Phase phase(host, "optimize");
    llvmgen::Optimize(unit, {.level = options.optimization});
    FitToProcessors(unit.module(), versions);
  }

  const backend::Phase phase(host, "emit");
  if (inspection != nullptr) return inspection->Emit(unit);
  if (options.format == kLlvmFormat) return unit.Print();
  if (options.format == kMcaFormat) return WriteHotLoops(unit);
  return unit.Emit(options.format == kAssemblyFormat ? FileType::kAssembly : FileType::kObject);
}

}  // namespace

std::string Compile(backend::Host& host, ir::Module& module, std::span<const Architecture> versions,
                    const backend::TargetOptions& options, const WaveOptions& waves,
                    std::string_view module_name) {
  {
    const backend::Phase phase(host, "lower-large-values");
    LowerLargeValues(module);
  }
  std::string code = GenerateAndEmit(host, module, versions, options, waves, module_name);
  if (backend::WantsReport(host) && !host.has_errors()) {
    const backend::Phase phase(host, "report");
    llvmgen::Inspection inspection(host, kAssemblyFormat);
    GenerateAndEmit(inspection.rehearsal().host(), module, versions, options, waves, module_name,
                    &inspection);
    for (const ir::EntryPoint& entry : module.entry_points) {
      const std::string function = entry.name + "." + versions[0].label;
      inspection.AddRemarks(function, entry.name);
      host.AddMetric(entry.name, "instructions",
                     static_cast<double>(inspection.Instructions(function)));
      host.AddMetric(entry.name, "stack_bytes",
                     static_cast<double>(inspection.StackBytes(function)));
    }
  }
  if (options.format != kSharedFormat || host.has_errors()) return code;
  const backend::Phase phase(host, "link");
  return LinkSharedLibrary(code);
}

}  // namespace argot::cpu
