#include "backends/llvm/simt/lower.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/llvm/elementwise.h"
#include "backends/llvm/simt/arguments.h"
#include "backends/llvm/simt/context.h"
#include "backends/llvm/simt/control_flow.h"
#include "backends/llvm/simt/operations.h"
#include "backends/llvm/simt/regions.h"
#include "ir/call_graph.h"
#include "llvm/IR/Module.h"

namespace argot::simt {
namespace {

using ir::FunctionId;
using ir::GlobalId;
using ir::TypeKind;

class ModuleLowering {
 public:
  ModuleLowering(const ir::Module& module, const Dialect& dialect, const LowerOptions& options,
                 llvmgen::SourceLines& lines, llvm::Module& output)
      : module_(module),
        output_(output),
        b_(output.getContext()),
        memory_(module, output, dialect.traits(), b_),
        c_{module, dialect, dialect.traits(), options, b_, memory_, lines} {
    b_.setFastMathFlags(llvmgen::FlagsFor(options.fp_mode));
  }

  void Run() {
    Summarize();
    for (const ir::EntryPoint& entry : module_.entry_points) {
      c_.entry = &entry;
      c_.functions.clear();
      for (const FunctionId id : ir::CalleesFirst(module_, {&entry.function, 1})) {
        if (id != entry.function) EmitFunction(id);
      }
      EmitKernel(entry);
    }
  }

 private:
  void Summarize() {
    c_.uses_waves.resize(module_.functions.size());
    c_.parameters.resize(module_.functions.size());
    for (const FunctionId id : ir::CalleesFirst(module_)) {
      const ir::Function& function = module_[id];
      std::vector<GlobalId>& used = c_.parameters[id];
      ir::Walk(function, [&](ir::InstId inst) {
        for (const ir::Value operand : function.operands(inst)) {
          if (operand.is_global() && module_.globals[operand.global()].is_parameter()) {
            used.push_back(operand.global());
          }
        }
        if (IsWaveOp(function[inst].op)) c_.uses_waves[id] = true;
        if (function[inst].op != ir::Op::kCall) return;
        const FunctionId callee = function[inst].callee();
        if (c_.uses_waves[callee]) c_.uses_waves[id] = true;
        used.insert(used.end(), c_.parameters[callee].begin(), c_.parameters[callee].end());
      });
      std::ranges::sort(used);
      used.erase(std::ranges::unique(used).begin(), used.end());
    }
    for (const ir::Global& global : module_.globals) {
      ir::TypeId type = global.type;
      while (module_.types.kind(type) == TypeKind::kArray) type = module_.types[type].element;
      if (global.is_coherent) c_.coherent_types.insert(type);
    }
  }

  bool IsBuffer(GlobalId id) const {
    return module_.types.kind(module_.globals[id].type) == TypeKind::kBuffer;
  }

  Slot SlotFor(GlobalId id) const {
    if (IsBuffer(id)) return Slot::Buffer();
    const ir::Type& type = module_.types[module_.globals[id].type];
    return Slot::Block(type.kind == TypeKind::kPointer ? module_.types[type.element].size
                                                       : type.size);
  }

  llvm::Function* Begin(const std::string& name, llvm::GlobalValue::LinkageTypes linkage,
                        llvm::Type* result, llvm::ArrayRef<llvm::Type*> parameters) {
    llvm::Function* function = llvm::Function::Create(
        llvm::FunctionType::get(result, parameters, false), linkage, name, output_);
    function->setConvergent();  // The optimizer drops it where it isn't so.
    function->setDoesNotThrow();
    function->setDoesNotRecurse();
    b_.SetInsertPoint(llvm::BasicBlock::Create(b_.getContext(), "", function));
    return function;
  }

  void EmitFunction(FunctionId id) {
    const ir::Function& source = module_[id];
    const bool has_bulky_result = memory_.IsBulky(source.result);
    llvm::SmallVector<llvm::Type*> types;
    for (const ir::InstId param : source.params())
      types.push_back(memory_.TypeOf(source[param].type));
    for (const GlobalId global : c_.parameters[id]) {
      types.push_back(IsBuffer(global) ? memory_.TypeOf(module_.globals[global].type)
                                       : b_.getPtrTy(c_.traits.argument_space));
    }
    if (c_.TakesMask(id)) types.push_back(b_.getIntNTy(c_.options.wave_size));
    if (has_bulky_result) types.push_back(memory_.TypeOf(source.result));

    // No kernel or library function has `$$` in its name.
    llvm::Function* function = c_.functions[id] =
        Begin(absl::StrCat(SymbolName(source.name), "$$", function_count_++),
              llvm::GlobalValue::InternalLinkage,
              has_bulky_result ? b_.getVoidTy() : memory_.TypeOf(source.result), types);
    if (source.inlining == ir::Inlining::kNever) function->addFnAttr(llvm::Attribute::NoInline);
    if (source.inlining == ir::Inlining::kAlways)
      function->addFnAttr(llvm::Attribute::AlwaysInline);

    c_.lines.MoveTo(b_, source.loc);
    Operations operations(c_, source);
    llvm::Argument* argument = function->arg_begin();
    for (const ir::InstId param : source.params()) operations.Bind(param, argument++);
    for (const GlobalId global : c_.parameters[id]) operations.BindParameter(global, argument++);
    const Lanes lanes = {.mask = c_.TakesMask(id) ? argument++ : nullptr};
    EmitBody(c_, id, operations, lanes, has_bulky_result ? argument : nullptr);
  }

  void EmitKernel(const ir::EntryPoint& entry) {
    const std::vector<GlobalId>& parameters = c_.parameters[entry.function];
    std::vector<Slot> slots;
    slots.reserve(parameters.size());
    for (const GlobalId global : parameters) slots.push_back(SlotFor(global));
    const ArgumentLayout layout = LayOutArguments(std::move(slots));

    llvm::SmallVector<llvm::Type*> types;
    for (const Slot& slot : layout.slots) {
      if (slot.overflows) continue;
      types.push_back(b_.getPtrTy(slot.is_buffer ? kGlobalSpace : c_.traits.argument_space));
      if (slot.is_buffer) types.push_back(b_.getInt64Ty());
    }
    if (layout.overflow_size != 0) types.push_back(b_.getPtrTy(c_.traits.table_space));
    llvm::Function* kernel =
        Begin(SymbolName(entry.name), llvm::GlobalValue::ExternalLinkage, b_.getVoidTy(), types);
    kernel->setCallingConv(c_.traits.kernel_convention);
    c_.dialect.PrepareKernel(*kernel, entry);

    c_.lines.MoveTo(b_, module_[entry.function].loc);
    Operations operations(c_, module_[entry.function]);
    llvm::Argument* next = kernel->arg_begin();
    for (size_t i = 0; i < parameters.size(); ++i) {
      const Slot& slot = layout.slots[i];
      const ir::TypeId type = module_.globals[parameters[i]].type;
      // Unlike a mark on each load, this survives the splitting and merging of loads.
      if (slot.is_buffer && !slot.overflows && !module_.types[type].writable &&
          !module_.globals[parameters[i]].is_coherent) {
        next->addAttr(llvm::Attribute::NoAlias);
        next->addAttr(llvm::Attribute::ReadOnly);
      }
      operations.BindParameter(parameters[i], slot.overflows
                                                  ? FromOverflow(slot, type, kernel->arg_end() - 1)
                                                  : FromArguments(slot, type, next));
    }
    llvm::Value* mask = c_.uses_waves[entry.function] ? InitialMask(operations) : nullptr;
    EmitBody(c_, entry.function, operations, {.mask = mask, .is_whole = true}, nullptr);
  }

  llvm::Value* FromArguments(const Slot& slot, ir::TypeId type, llvm::Argument*& next) {
    llvm::Argument* pointer = next++;
    if (slot.is_buffer) {
      llvm::Value* handle =
          b_.CreateInsertValue(llvm::PoisonValue::get(memory_.TypeOf(type)), pointer, 0);
      return b_.CreateInsertValue(handle, next++, 1);
    }
    c_.dialect.PassByValue(*pointer, llvm::ArrayType::get(b_.getInt8Ty(), slot.size));
    pointer->addAttr(llvm::Attribute::getWithAlignment(b_.getContext(), llvm::Align(slot.align)));
    return pointer;
  }

  llvm::Value* FromOverflow(const Slot& slot, ir::TypeId type, llvm::Value* block) {
    const Place place = memory_.Offset({block, llvm::Align(slot.align), true}, slot.offset);
    if (slot.is_buffer) return memory_.Load(place, type);
    return b_.CreateAddrSpaceCast(place.pointer, b_.getPtrTy(c_.traits.argument_space));
  }

  // A group's last wave may be short.
  llvm::Value* InitialMask(Operations& operations) {
    const uint32_t wave_size = c_.options.wave_size;
    const uint32_t rest = c_.Invocations() % wave_size;
    llvm::Value* all = b_.getInt(llvm::APInt::getAllOnes(wave_size));
    llvm::Value* some = b_.getInt(llvm::APInt::getLowBitsSet(wave_size, rest));
    if (rest == 0) return all;
    if (rest == c_.Invocations()) return some;
    if (!c_.traits.needs_member_mask) return nullptr;
    return b_.CreateSelect(
        b_.CreateICmpULT(operations.LocalIndex(), b_.getInt32(c_.Invocations() - rest)), all, some);
  }

  const ir::Module& module_;
  llvm::Module& output_;
  llvm::IRBuilder<> b_;
  Memory memory_;
  Context c_;
  uint32_t function_count_ = 0;
};

}  // namespace

void Lower(const ir::Module& module, const Dialect& dialect, const LowerOptions& options,
           llvmgen::SourceLines& lines, llvm::Module& output) {
  ModuleLowering(module, dialect, options, lines, output).Run();
}

}  // namespace argot::simt
