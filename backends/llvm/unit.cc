#include "backends/llvm/unit.h"

#include <mutex>
#include <new>

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Target/TargetMachine.h"
#include "support/check.h"

namespace argot::llvmgen {
namespace {

// Whether LLVM has been unwound on this thread since the last Unit ended.
thread_local bool was_unwound = false;

// The handlers are globals of this plugin's hidden copy of LLVM.
void InstallFatalHandlers() {
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    was_unwound = true;
    throw backend::Error(ARGOT_STATUS_INTERNAL, std::string("LLVM gave up: ") + reason);
  });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) {
    was_unwound = true;
    throw std::bad_alloc();
  });
}

class ForwardToHost : public llvm::DiagnosticHandler {
 public:
  explicit ForwardToHost(backend::Host& host) : host_(host) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    const bool is_error = info.getSeverity() == llvm::DS_Error;
    // A loop that could not be unrolled as asked is no fault of the program.
    const bool is_warning =
        info.getSeverity() == llvm::DS_Warning && info.getKind() != llvm::DK_OptimizationFailure;
    if (!is_error && !is_warning) return true;
    std::string text;
    llvm::raw_string_ostream stream(text);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    info.print(printer);
    llvm::StringRef message = llvm::StringRef(text).trim();
    message.consume_front("<unknown>:0:0: ");
    if (is_error) {
      host_.AddError(0, message);
    } else {
      host_.AddWarning(0, message);
    }
    return true;
  }

 private:
  backend::Host& host_;
};

const llvm::Target& FindTarget(const llvm::Triple& triple) {
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  ARGOT_CHECK(target != nullptr, error);
  return *target;
}

std::string Generate(llvm::TargetMachine& machine, llvm::Module& module, FileType type) {
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  {
    const LeakedOnError<llvm::legacy::PassManager> passes(new llvm::legacy::PassManager);
    llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
    library.disableAllFunctions();
    passes->add(new llvm::TargetLibraryInfoWrapperPass(library));
    const bool failed = machine.addPassesToEmitFile(*passes, stream, nullptr,
                                                    type == FileType::kObject
                                                        ? llvm::CodeGenFileType::ObjectFile
                                                        : llvm::CodeGenFileType::AssemblyFile);
    ARGOT_CHECK(!failed, "the target has no such file type");
    passes->run(module);
  }
  return std::string(bytes.str());
}

}  // namespace

bool IsKnownProcessor(std::string_view triple, std::string_view processor) {
  const llvm::Triple parsed{llvm::StringRef(triple)};
  const std::unique_ptr<llvm::MCSubtargetInfo> generic(
      FindTarget(parsed).createMCSubtargetInfo(parsed, "", ""));
  return generic->isCPUStringValid(processor);
}

struct Unit::State {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::TargetMachine> machine;
  llvm::Module module{"argot", context};
};

Unit::Unit(backend::Host& host, const Machine& machine)
    : host_(host), state_(std::make_unique<State>()) {
  static std::once_flag once;
  std::call_once(once, InstallFatalHandlers);
  // LLVM would print a warning and go on.
  if (!IsKnownProcessor(machine.triple, machine.processor)) {
    throw backend::Error(ARGOT_STATUS_INVALID, "unknown architecture '" + machine.processor + "'");
  }
  state_->context.setDiagnosticHandler(std::make_unique<ForwardToHost>(host));
  state_->context.setDiscardValueNames(true);

  const llvm::Triple triple(machine.triple);
  const auto level = llvm::CodeGenOpt::getLevel(static_cast<int>(machine.optimization));
  llvm::TargetOptions options;  // By default, only each instruction's own flags allow contraction.
  options.MCOptions.AsmVerbose = true;
  state_->machine.reset(FindTarget(triple).createTargetMachine(
      triple, machine.processor, machine.features, options, llvm::Reloc::PIC_, std::nullopt,
      level.value_or(llvm::CodeGenOptLevel::Aggressive)));
  state_->module.setTargetTriple(triple);
  state_->module.setDataLayout(state_->machine->createDataLayout());
}

Unit::~Unit() {
  if (std::exchange(was_unwound, false)) std::ignore = state_.release();
}

llvm::LLVMContext& Unit::context() const { return state_->context; }
llvm::Module& Unit::module() const { return state_->module; }
llvm::TargetMachine& Unit::machine() const { return *state_->machine; }

void Unit::Verify() const {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  ARGOT_CHECK(!llvm::verifyModule(module(), &stream), problems);
}

std::string Unit::Print() const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module().print(stream, nullptr);
  return text;
}

std::string Unit::Emit(FileType type) { return Generate(machine(), module(), type); }

}  // namespace argot::llvmgen
