#include "backends/llvm/source_lines.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace argot::llvmgen {

struct SourceLines::State {
  llvm::DISubprogram* Describe(llvm::Function& function, llvm::DIFile* file, uint32_t line) {
    if (!has_unit) {
      // ptxas would not optimize PTX that has DWARF sections. It makes its own from `.loc`.
      builder.createCompileUnit(llvm::dwarf::DW_LANG_C99, file, "Argot", true, "", 0, "",
                                module.getTargetTriple().isNVPTX()
                                    ? llvm::DICompileUnit::DebugDirectivesOnly
                                    : llvm::DICompileUnit::LineTablesOnly);
      module.addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                           llvm::DEBUG_METADATA_VERSION);
      has_unit = true;
    }
    llvm::DISubprogram* subprogram = builder.createFunction(
        file, function.getName(), "", file, line,
        builder.createSubroutineType(builder.getOrCreateTypeArray({})), line,
        llvm::DINode::FlagZero,
        llvm::DISubprogram::SPFlagDefinition | llvm::DISubprogram::SPFlagOptimized);
    builder.finalizeSubprogram(subprogram);
    function.setSubprogram(subprogram);
    return subprogram;
  }

  backend::Host& host;
  llvm::Module& module;
  llvm::DIBuilder builder{module};
  bool has_unit = false;
};

SourceLines::SourceLines(backend::Host& host, llvm::Module& module, bool is_enabled)
    : state_(is_enabled ? new State{host, module} : nullptr) {}

SourceLines::~SourceLines() = default;

void SourceLines::MoveTo(llvm::IRBuilderBase& b, SourceLoc loc) {
  if (state_ == nullptr) return;
  llvm::Function& function = *b.GetInsertBlock()->getParent();
  llvm::DISubprogram* subprogram = function.getSubprogram();
  const backend::Position position = state_->host.Resolve(loc.raw).value_or(backend::Position());
  if (position.line == 0 && subprogram != nullptr) return;

  llvm::DIFile* file = state_->builder.createFile(position.file, "");
  if (subprogram == nullptr) subprogram = state_->Describe(function, file, position.line);
  llvm::DILocalScope* scope = subprogram;
  // The host has inlined code from other files.
  if (file != subprogram->getFile())
    scope = state_->builder.createLexicalBlockFile(subprogram, file);
  b.SetCurrentDebugLocation(
      llvm::DILocation::get(b.getContext(), position.line, position.column, scope));
}

}  // namespace argot::llvmgen
