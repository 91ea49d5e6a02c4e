#include "backends/llvm/simt/simulator/retarget.h"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "backends/llvm/optimize.h"
#include "backends/llvm/simt/simulator/arithmetic.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace argot::simt::simulator {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr int kNone = -1;
constexpr int kAxis = -2;  // From the name's last letter.

// An intrinsic whose name begins so, and which of its operands are the request's.
struct Instruction {
  std::string_view prefix;
  Request request;
  int mask = kNone;
  int a = kNone;
  int b = kNone;
};

constexpr auto kInstructions = std::to_array<Instruction>({
    {"read.ptx.sreg.tid", Request::kLocalId, kNone, kAxis},
    {"read.ptx.sreg.ctaid", Request::kGroupId, kNone, kAxis},
    {"read.ptx.sreg.nctaid", Request::kGroupCount, kNone, kAxis},
    {"read.ptx.sreg.laneid", Request::kLane},
    {"bar.warp.sync", Request::kMeet, 0},
    {"vote.ballot.sync", Request::kBallot, 0, 1},
    {"shfl.sync.idx", Request::kShuffle, 0, 1, 2},
    {"shfl.sync.up", Request::kShiftUp, 0, 1, 2},
    {"shfl.sync.bfly", Request::kExchange, 0, 1, 2},
    {"redux.sync.add", Request::kAdd, 1, 0},
    {"redux.sync.min", Request::kMin, 1, 0},
    {"redux.sync.max", Request::kMax, 1, 0},
    {"redux.sync.umin", Request::kUnsignedMin, 1, 0},
    {"redux.sync.umax", Request::kUnsignedMax, 1, 0},
    {"redux.sync.and", Request::kAnd, 1, 0},
    {"redux.sync.or", Request::kOr, 1, 0},
    {"redux.sync.xor", Request::kXor, 1, 0},
    {"barrier.cta.sync.aligned.all", Request::kAlignedBarrier},
    {"barrier.cta.sync.all", Request::kBarrier},

    {"workitem.id", Request::kLocalId, kNone, kAxis},
    {"workgroup.id", Request::kGroupId, kNone, kAxis},
    {"implicitarg.ptr", Request::kGroupCounts},
    {"mbcnt.lo", Request::kCountLow, kNone, 0, 1},
    {"mbcnt.hi", Request::kCountHigh, kNone, 0, 1},
    {"wave.barrier", Request::kMeet},
    {"ballot", Request::kBallot, kNone, 0},
    {"readfirstlane", Request::kFirst, kNone, 0},
    {"readlane", Request::kShuffle, kNone, 0, 1},
    {"wave.shuffle", Request::kShuffle, kNone, 0, 1},
    {"s.barrier", Request::kBarrier},
});

// Gives `kernel` a caller that takes the bytes of its arguments. The offsets come from the
// signature, as a driver's do, and not from the code that packs them.
llvm::Function* Wrap(llvm::Function& kernel) {
  llvm::IRBuilder<> b(kernel.getContext());
  llvm::Function* wrapper =
      llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy()}, false),
                             llvm::Function::ExternalLinkage,
                             llvm::StringRef(kKernelPrefix) + kernel.getName(), kernel.getParent());
  b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", wrapper));
  std::vector<Value*> arguments;
  uint64_t offset = 0;
  for (const llvm::Argument& argument : kernel.args()) {
    llvm::Type* block = argument.getPointeeInMemoryValueType();
    offset = llvm::alignTo(
        offset, block != nullptr ? argument.getParamAlign().valueOrOne() : llvm::Align(8));
    Value* address = b.CreateConstGEP1_64(b.getInt8Ty(), wrapper->getArg(0), offset);
    arguments.push_back(block != nullptr ? b.CreateAddrSpaceCast(address, argument.getType())
                                         : b.CreateLoad(argument.getType(), address));
    offset +=
        kernel.getDataLayout().getTypeAllocSize(block != nullptr ? block : argument.getType());
  }
  kernel.setCallingConv(llvm::CallingConv::C);
  kernel.setVisibility(llvm::GlobalValue::DefaultVisibility);
  kernel.setLinkage(llvm::GlobalValue::InternalLinkage);
  b.CreateCall(&kernel, arguments);
  b.CreateRetVoid();
  return wrapper;
}

// With everything inlined, a position says how far along the whole kernel a lane is.
std::vector<llvm::Function*> Flatten(llvmgen::Unit& unit) {
  std::vector<llvm::Function*> defined;
  for (llvm::Function& function : unit.module()) {
    if (!function.isDeclaration()) defined.push_back(&function);
  }
  std::vector<llvm::Function*> wrappers;
  for (llvm::Function* function : defined) {
    if (function->hasExternalLinkage()) wrappers.push_back(Wrap(*function));
    function->setAttributes({});
    function->addFnAttr(llvm::Attribute::AlwaysInline);
    for (llvm::User* user : function->users()) llvm::cast<llvm::CallBase>(user)->setAttributes({});
  }
  unit.module().setTargetTriple(unit.machine().getTargetTriple());
  llvmgen::Optimize(unit, {.pipeline = "always-inline,globaldce,function(loop-simplify)"});
  unit.module().setDataLayout(unit.machine().createDataLayout());
  return wrappers;
}

class Instrumenter {
 public:
  Instrumenter(llvm::Function& function, Scheduling scheduling)
      : b_(function.getContext()),
        scheduling_(scheduling),
        dominators_(function),
        loops_(dominators_) {
    const llvm::ReversePostOrderTraversal<llvm::Function*> order(&function);
    order_.assign(order.begin(), order.end());
  }

  void Run() {
    Visit(nullptr);
    for (llvm::Instruction* access : accesses_) CheckAlignment(*access);
  }

 private:
  // The order is the one that structuring gives: each block after its predecessors, and each loop
  // in one piece.
  void Visit(const llvm::Loop* loop) {
    const uint32_t waits_before = waits_;
    for (BasicBlock* block : order_) {
      const llvm::Loop* inner = loops_.getLoopFor(block);
      if (inner == loop) {
        for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block))
          Rewrite(instruction);
      } else if (inner != nullptr && inner->getParentLoop() == loop &&
                 inner->getHeader() == block) {
        Visit(inner);
      }
    }
    if (loop == nullptr || scheduling_ != Scheduling::kLockstep || waits_ == waits_before) return;
    // No lane starts an iteration until the rest have finished the last.
    llvm::SmallVector<BasicBlock*> latches;
    loop->getLoopLatches(latches);
    for (BasicBlock* latch : latches) {
      b_.SetInsertPoint(latch->getTerminator());
      EmitAsk(Request::kMeet);
    }
  }

  void Rewrite(llvm::Instruction& instruction) {
    b_.SetInsertPoint(&instruction);
    if (llvm::isa<llvm::FenceInst>(instruction)) {
      instruction.eraseFromParent();  // All the fibers share one thread.
    } else if (instruction.isAtomic() || instruction.isVolatile()) {
      // So that lanes which come together each take a turn, and one that spins holds up no other.
      b_.SetInsertPoint(instruction.getNextNode());
      EmitAsk(Request::kYield);
    } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
      const bool is_global = llvm::getLoadStoreAddressSpace(&instruction) == 1;
      if (is_global && llvm::getLoadStoreAlignment(&instruction) > 1)
        accesses_.push_back(&instruction);
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      const auto* assembly = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
      llvm::StringRef name =
          assembly != nullptr ? assembly->getAsmString() : call->getCalledOperand()->getName();
      if (assembly == nullptr && !name.consume_front("llvm.nvvm.") &&
          !name.consume_front("llvm.amdgcn."))
        return;
      Value* result = Replacement(*call, name);
      if (!call->getType()->isVoidTy()) call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }

  Value* Replacement(const llvm::CallInst& call, llvm::StringRef name) {
    const auto* known = std::ranges::find_if(
        kInstructions, [&](const Instruction& i) { return name.starts_with(i.prefix); });
    if (known == kInstructions.end()) {
      if (Value* result = EmitArithmetic(b_, name, call)) return result;
      throw backend::Error(ARGOT_STATUS_UNSUPPORTED,
                           "the simulator does not know '" + name.str() + "'");
    }
    const auto operand = [&](int index) -> Value* {
      if (index < 0) return b_.getInt64(index == kAxis ? name.back() - 'x' : 0);
      Value* value = call.getArgOperand(index);
      return b_.CreateZExt(b_.CreateBitCast(value, BitsOf(value->getType())), b_.getInt64Ty());
    };
    Value* answer =
        EmitAsk(known->request, {operand(known->mask), operand(known->a), operand(known->b)});
    llvm::Type* type = call.getType();
    if (type->isVoidTy()) return nullptr;
    if (type->isPointerTy()) return b_.CreateIntToPtr(answer, type);
    return b_.CreateBitCast(b_.CreateTrunc(answer, BitsOf(type)), type);
  }

  llvm::Type* BitsOf(llvm::Type* type) { return b_.getIntNTy(type->getPrimitiveSizeInBits()); }

  Value* EmitAsk(Request request, llvm::ArrayRef<Value*> operands = {}) {
    if (request >= Request::kYield) ++waits_;
    llvm::SmallVector<Value*, 5> arguments = {b_.getInt32(static_cast<uint32_t>(request)),
                                              b_.getInt32(waits_)};
    arguments.append(operands.begin(), operands.end());
    arguments.resize(5, b_.getInt64(0));
    llvm::Type* word = b_.getInt64Ty();
    return b_.CreateCall(
        llvm::FunctionType::get(word, {b_.getInt32Ty(), b_.getInt32Ty(), word, word, word}, false),
        b_.CreateIntToPtr(b_.getInt64(std::bit_cast<uint64_t>(&Ask)), b_.getPtrTy()), arguments);
  }

  // The host would forgive what a GPU faults on.
  void CheckAlignment(llvm::Instruction& access) {
    b_.SetInsertPoint(&access);
    Value* address = b_.CreatePtrToInt(llvm::getLoadStorePointerOperand(&access), b_.getInt64Ty());
    Value* is_misaligned =
        b_.CreateIsNotNull(b_.CreateAnd(address, llvm::getLoadStoreAlignment(&access).value() - 1));
    b_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_misaligned, access.getIterator(), false));
    EmitAsk(Request::kMisaligned);
  }

  llvm::IRBuilder<> b_;
  Scheduling scheduling_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<BasicBlock*> order_;
  std::vector<llvm::Instruction*> accesses_;
  uint32_t waits_ = 0;  // The instructions so far at which a lane may wait.
};

}  // namespace

HostCode Retarget(const std::string& ir) {
  std::string errors;
  ArgotHost callbacks = {};
  callbacks.context = &errors;
  callbacks.diagnose = [](void* context, const ArgotDiagnostic* diagnostic) {
    *static_cast<std::string*>(context) += backend::View(diagnostic->message);
  };
  backend::Host host(callbacks);
  llvmgen::Unit unit(host, {"x86_64-unknown-linux-gnu", "x86-64-v3", "", 1});
  unit.context().setDiscardValueNames(false);
  llvm::SMDiagnostic error;
  if (llvm::parseAssemblyInto(llvm::MemoryBufferRef(ir, "kernel"), &unit.module(), nullptr,
                              error)) {
    throw backend::Error(ARGOT_STATUS_INVALID, error.getMessage().str());
  }
  llvm::StripDebugInfo(unit.module());
  HostCode code = {
      .wave_size = ir.find("+wavefrontsize64") != std::string::npos ? 64U : 32U,
      .scheduling = unit.module().getTargetTriple().isAMDGCN() ? Scheduling::kLockstep
                                                               : Scheduling::kIndependent,
  };
  for (llvm::Function* kernel : Flatten(unit)) Instrumenter(*kernel, code.scheduling).Run();
  code.object = unit.Emit(llvmgen::FileType::kObject);
  if (host.has_errors()) throw backend::Error(ARGOT_STATUS_INTERNAL, errors);
  return code;
}

}  // namespace argot::simt::simulator
