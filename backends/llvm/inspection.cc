#include "backends/llvm/inspection.h"

#include <algorithm>
#include <functional>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticHandler.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormattedStream.h"
#include "llvm/Transforms/Utils/Cloning.h"

namespace argot::llvmgen {
namespace {

using backend::ListingLine;

constexpr std::string_view kFunctionStart = "-- Begin function ";
constexpr char kBackup[] = "argot.line";

bool IsMark(std::string_view words) {
  return words.starts_with(".loc\t") || words.starts_with(".loc ");
}

bool IsInstruction(std::string_view line) {
  const std::string_view words = absl::StripAsciiWhitespace(line);
  return line.starts_with('\t') && !words.empty() &&
         (absl::ascii_isalpha(words[0]) || words[0] == '@');
}

// For a debugger's sake, LLVM takes the line from an instruction that it moves to another block.
// That is the fate of all the arithmetic that feeds a checked store.
void BackUpLines(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& inst : llvm::instructions(function)) {
      const llvm::DebugLoc& at = inst.getDebugLoc();
      if (!at) continue;
      const auto number = [&](uint32_t value) {
        return llvm::ConstantAsMetadata::get(
            llvm::ConstantInt::get(llvm::Type::getInt32Ty(module.getContext()), value));
      };
      inst.setMetadata(kBackup, llvm::MDNode::get(module.getContext(),
                                                  {number(at.getLine()), number(at.getCol())}));
    }
  }
}

void RestoreLines(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& inst : llvm::instructions(function)) {
      const llvm::MDNode* backup = inst.getMetadata(kBackup);
      inst.setMetadata(kBackup, nullptr);
      const bool has_line = inst.getDebugLoc() && inst.getDebugLoc().getLine() != 0;
      if (has_line || backup == nullptr || function.getSubprogram() == nullptr) continue;
      const auto number = [&](uint32_t index) {
        return llvm::mdconst::extract<llvm::ConstantInt>(backup->getOperand(index))->getZExtValue();
      };
      inst.setDebugLoc(llvm::DILocation::get(module.getContext(), number(0), number(1),
                                             function.getSubprogram()));
    }
  }
}

// Writes a mark before each instruction.
class MarkWriter : public llvm::AssemblyAnnotationWriter {
 public:
  explicit MarkWriter(const llvm::Module& module) {
    for (const llvm::Function& function : module) {
      for (const llvm::Instruction& inst : llvm::instructions(function)) {
        if (const llvm::DebugLoc& at = inst.getDebugLoc()) {
          positions_[&inst] = {at.getLine(), at.getCol()};
        }
      }
    }
  }

  void emitInstructionAnnot(const llvm::Instruction* inst,
                            llvm::formatted_raw_ostream& out) override {
    const auto [line, column] = positions_.lookup(inst);
    out << ".loc 1 " << line << ' ' << column << '\n';
  }

 private:
  llvm::DenseMap<const llvm::Instruction*, std::pair<uint32_t, uint32_t>> positions_;
};

}  // namespace

// Errors and warnings were reported the first time.
class Inspection::Listener : public llvm::DiagnosticHandler {
 public:
  explicit Listener(Inspection& inspection) : inspection_(inspection) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override {
    return pass == "prologepilog";
  }
  bool isPassedOptRemarkEnabled(llvm::StringRef pass) const override {
    return pass == "loop-unroll" || pass == "inline";
  }

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    const auto* remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&info);
    if (remark == nullptr || !remark->isEnabled()) return true;
    Function& function = inspection_.functions_[remark->getFunction().getName().str()];
    const ArgotLocation location = inspection_.rehearsal_.LocationOf(
        remark->getLocation().getLine(), remark->getLocation().getColumn());
    if (remark->getPassName() == "loop-unroll") {
      function.remarks.push_back({location, "unroll", "LLVM " + remark->getMsg()});
    }
    for (const auto& argument : remark->getArgs()) {
      if (argument.Key == "NumStackBytes") {
        llvm::StringRef(argument.Val).consumeInteger(10, function.stack_bytes);
      } else if (argument.Key == "Callee") {
        function.inlined.insert(argument.Val);
        // A library's functions have no lines, and a wrapper calls from its callee's own.
        if (argument.Loc.getLine() == 0 ||
            argument.Loc.getLine() == remark->getLocation().getLine()) {
          continue;
        }
        function.remarks.push_back({location, "inline", "LLVM inlined the call"});
      }
    }
    return true;
  }

 private:
  Inspection& inspection_;
};

void Inspection::Watch(Unit& unit) {
  unit.context().setDiagnosticHandler(std::make_unique<Listener>(*this));
  BackUpLines(unit.module());
}

std::string Inspection::Emit(Unit& unit) {
  RestoreLines(unit.module());
  for (const llvm::Function& function : unit.module()) {
    std::set<std::string>& callees = functions_[function.getName().str()].callees;
    for (const llvm::Instruction& inst : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&inst);
      const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
      if (callee != nullptr && !callee->isDeclaration()) callees.insert(callee->getName().str());
    }
  }
  if (host_.wants_listings()) ListIr(unit);
  std::string assembly = unit.Emit(FileType::kAssembly);
  ReadAssembly(assembly);
  return assembly;
}

void Inspection::ListIr(const Unit& unit) const {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(unit.module());
  MarkWriter writer(*copy);
  llvm::StripDebugInfo(*copy);
  std::string text;
  llvm::raw_string_ostream stream(text);
  copy->print(stream, &writer);
  const backend::Listing listing = rehearsal_.Read(text, [](std::string_view line) {
    if (IsMark(line)) return backend::MarkOf(line);
    return ListingLine{line.starts_with(' ') ? ListingLine::kCode : ListingLine::kOther};
  });
  host_.AddListing("", "llvm", listing.text, listing.lines);
}

void Inspection::ReadAssembly(std::string_view assembly) {
  bool is_debug_section = false;
  const backend::Listing listing = rehearsal_.Read(assembly, [&](std::string_view line) {
    const std::string_view words = absl::StripAsciiWhitespace(line);
    if (words.starts_with(".section") || words == ".text" || words == ".amdgpu_metadata") {
      is_debug_section = absl::StrContains(words, ".debug_");
    }
    if (IsMark(words)) return backend::MarkOf(words);
    const auto starts = [&](std::string_view prefix) { return words.starts_with(prefix); };
    constexpr std::string_view kNoise[] = {".file",        ".cfi_",   ".Ltmp",
                                           ".Lfunc_begin", "$L__tmp", "$L__func_"};
    if (is_debug_section || std::ranges::any_of(kNoise, starts)) {
      return ListingLine{ListingLine::kNoise};
    }
    return ListingLine{IsInstruction(line) ? ListingLine::kCode : ListingLine::kOther};
  });
  if (host_.wants_listings()) host_.AddListing("", assembly_name_, listing.text, listing.lines);

  Function* function = nullptr;
  size_t index = 0;
  for (const std::string_view line : absl::StrSplit(listing.text, '\n')) {
    if (const size_t at = line.find(kFunctionStart); at != std::string_view::npos) {
      function = &functions_[std::string(line.substr(at + kFunctionStart.size()))];
    } else if (function != nullptr && IsInstruction(line)) {
      function->instructions.emplace_back(absl::StripAsciiWhitespace(line), listing.lines[index]);
    }
    ++index;
  }
}

std::vector<const Inspection::Function*> Inspection::Reached(const std::string& root,
                                                             bool with_inlined) const {
  std::vector<const Function*> reached;
  std::set<std::string> seen;
  const auto add = [&](const std::string& name) {
    const auto found = functions_.find(name);
    if (found != functions_.end() && seen.insert(name).second) reached.push_back(&found->second);
  };
  add(root);
  for (size_t next = 0; next < reached.size();) {
    const Function& function = *reached[next++];
    std::ranges::for_each(function.callees, add);
    if (with_inlined) std::ranges::for_each(function.inlined, add);
  }
  return reached;
}

uint64_t Inspection::Instructions(const std::string& function) const {
  uint64_t count = 0;
  for (const Function* each : Reached(function, false)) count += each->instructions.size();
  return count;
}

uint64_t Inspection::StackBytes(const std::string& function) const {
  std::map<std::string, uint64_t> deepest;
  const std::function<uint64_t(const std::string&)> measure = [&](const std::string& name) {
    const auto [known, is_new] = deepest.try_emplace(name);
    if (!is_new) return known->second;
    const Function& caller = functions_.at(name);
    uint64_t below = 0;
    for (const std::string& callee : caller.callees) below = std::max(below, measure(callee));
    return known->second = caller.stack_bytes + below;
  };
  return measure(function);
}

void Inspection::ForEachInstruction(
    const std::string& function,
    absl::FunctionRef<void(std::string_view, ArgotLocation)> visit) const {
  for (const Function* each : Reached(function, false)) {
    for (const auto& [text, location] : each->instructions) visit(text, location);
  }
}

void Inspection::AddRemarks(const std::string& function, std::string_view entry_point) const {
  for (const Function* each : Reached(function, true)) {
    for (const Remark& remark : each->remarks) {
      if (remark.location == 0) continue;
      host_.AddRemark(ARGOT_REMARK_DONE, remark.location, entry_point, remark.topic,
                      remark.message);
    }
  }
}

}  // namespace argot::llvmgen
