#include "backends/llvm/optimize.h"

#include <algorithm>
#include <array>

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "support/check.h"

namespace argot::llvmgen {
namespace {

// In the order that lets each be destroyed safely.
struct Managers {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::ModulePassManager passes;
};

struct VisitLoops : llvm::PassInfoMixin<VisitLoops> {
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name.
  llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& /*manager*/,
                              llvm::LoopStandardAnalysisResults& results,
                              llvm::LPMUpdater& /*updater*/) const {
    visit(loop, results.SE);
    return llvm::PreservedAnalyses::all();
  }

  LoopVisitor visit;
};

void AddVisitors(llvm::PassBuilder& builder, const OptimizeOptions& options) {
  if (const LoopVisitor visit = options.before_full_unrolling) {
    builder.registerLateLoopOptimizationsEPCallback(
        [visit](llvm::LoopPassManager& passes, llvm::OptimizationLevel) {
          passes.addPass(VisitLoops{{}, visit});
        });
  }
  if (const LoopVisitor visit = options.before_partial_unrolling) {
    builder.registerVectorizerStartEPCallback(
        [visit](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
          passes.addPass(llvm::createFunctionToLoopPassAdaptor(VisitLoops{{}, visit}));
        });
  }
}

}  // namespace

void Optimize(Unit& unit, const OptimizeOptions& options) {
  unit.Verify();
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = options.unroll_loops;
  tuning.LoopInterleaving = false;
  tuning.LoopVectorization = false;
  tuning.SLPVectorization = options.vectorize_straight_lines;
  tuning.CallGraphProfile = false;
  llvm::PassBuilder builder(&unit.machine(), tuning);
  if (options.unroll_loops) AddVisitors(builder, options);

  llvm::TargetLibraryInfoImpl library(unit.module().getTargetTriple());
  library.disableAllFunctions();
  const LeakedOnError<Managers> m(new Managers);
  m->functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  builder.registerModuleAnalyses(m->modules);
  builder.registerCGSCCAnalyses(m->call_graph);
  builder.registerFunctionAnalyses(m->functions);
  builder.registerLoopAnalyses(m->loops);
  builder.crossRegisterProxies(m->loops, m->functions, m->call_graph, m->modules);

  if (options.pipeline.empty()) {
    using Level = llvm::OptimizationLevel;
    const std::array levels = {Level::O0, Level::O1, Level::O2, Level::O3};
    m->passes = builder.buildPerModuleDefaultPipeline(levels[std::min(options.level, 3U)]);
  } else if (llvm::Error error = builder.parsePassPipeline(m->passes, options.pipeline)) {
    ARGOT_UNREACHABLE(llvm::toString(std::move(error)));
  }
  m->passes.run(unit.module(), m->modules);
}

}  // namespace argot::llvmgen
