#include "backends/cpu/codegen/streaming.h"

#include <cstddef>
#include <vector>

#include "backends/cpu/codegen/kernel.h"
#include "backends/cpu/codegen/memory.h"
#include "backends/cpu/launch/abi.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace argot::cpu {
namespace {

using llvm::Value;

constexpr char kStreamingTag[] = "argot.may_stream";
constexpr uint64_t kEveryAddress = ~uint64_t{0};

Value* AsksForStreaming(llvm::IRBuilder<>& b, Value* dispatch) {
  Value* field = b.CreatePtrAdd(dispatch, b.getInt64(offsetof(ArgotCpuDispatch, streams)));
  return b.CreateIsNotNull(MarkInvariant(b.CreateLoad(b.getInt32Ty(), field)));
}

}  // namespace

void AllowStreaming(llvm::StoreInst& store) {
  // Part of a line costs more to stream than to store.
  if (store.getDataLayout().getTypeStoreSize(store.getValueOperand()->getType()) % kLineBytes == 0)
    store.setMetadata(kStreamingTag, llvm::MDNode::get(store.getContext(), {}));
}

void EmitStreamingStores(llvm::Function& function) {
  std::vector<llvm::StoreInst*> stores;
  for (llvm::Instruction& inst : llvm::instructions(function)) {
    if (inst.hasMetadata(kStreamingTag)) stores.push_back(llvm::cast<llvm::StoreInst>(&inst));
  }
  for (llvm::StoreInst* store : stores) {
    store->setMetadata(kStreamingTag, nullptr);
    llvm::IRBuilder<> b(store);
    Value* bits = Notes(b, function.getArg(kNotes)).Get(Notes::kUnstreamedBits);
    Value* address = b.CreatePtrToInt(store->getPointerOperand(), b.getInt64Ty());
    llvm::Instruction* then = nullptr;
    llvm::Instruction* otherwise = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(b.CreateIsNull(b.CreateAnd(address, bits)),
                                        store->getIterator(), &then, &otherwise);
    store->moveBefore(otherwise->getIterator());
    b.SetInsertPoint(then);
    b.CreateAlignedStore(store->getValueOperand(), store->getPointerOperand(),
                         llvm::Align(kLineBytes))
        ->setMetadata(
            llvm::LLVMContext::MD_nontemporal,
            llvm::MDNode::get(b.getContext(), llvm::ConstantAsMetadata::get(b.getInt32(1))));
  }
}

void StartStreaming(WaveBuilder& b, Value* dispatch, const Notes& notes) {
  notes.Set(Notes::kUnstreamedBits,
            b.CreateSelect(AsksForStreaming(b, dispatch), b.getInt64(kLineBytes - 1),
                           b.getInt64(kEveryAddress)));
}

void StopStreaming(WaveBuilder& b) {
  Notes(b, b.function().getArg(kNotes)).Set(Notes::kUnstreamedBits, b.getInt64(kEveryAddress));
}

void FinishStreaming(WaveBuilder& b, Value* dispatch) {
  b.When(AsksForStreaming(b, dispatch), [&] {
    b.CreateCall(
        b.function().getParent()->getOrInsertFunction("llvm.x86.sse.sfence", b.getVoidTy()));
  });
}

}  // namespace argot::cpu
