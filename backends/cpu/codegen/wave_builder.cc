#include "backends/cpu/codegen/wave_builder.h"

#include "backends/llvm/elementwise.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"

namespace argot::cpu {
namespace {

using llvm::BasicBlock;
using llvm::Value;

constexpr uint64_t kVectorBytes = 64;

bool IsAllOnes(Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  return constant != nullptr && constant->isAllOnesValue();
}

}  // namespace

WaveBuilder::WaveBuilder(llvm::Function& function, uint32_t lanes, const Capabilities& capabilities,
                         uint32_t row_lanes)
    : IRBuilder(function.getContext()),
      function_(function),
      lanes_(lanes),
      row_lanes_(row_lanes),
      capabilities_(capabilities) {
  SetInsertPoint(NewBlock());
}

llvm::Type* WaveBuilder::LeafType(ir::TypeKind kind) {
  return kind == ir::TypeKind::kPointer ? getPtrTy() : llvmgen::ScalarType(Context, kind);
}

llvm::VectorType* WaveBuilder::VectorOf(llvm::Type* scalar) const {
  return llvm::FixedVectorType::get(scalar, lanes_);
}

llvm::Type* WaveBuilder::CarrierType(Shape shape, ir::TypeKind kind) {
  return shape.is_exact() ? LeafType(kind) : VectorOf(LeafType(kind));
}

Value* WaveBuilder::Carrier(Shape shape, const Lanes& value) {
  return shape.is_exact() ? value.first : Vector(value);
}

llvm::Constant* WaveBuilder::Steps(llvm::Type* integer, int64_t stride) const {
  llvm::SmallVector<llvm::Constant*, 64> steps;
  for (int64_t i = 0; i < lanes_; ++i) {
    steps.push_back(llvmgen::ConstantFromBits(integer, i * stride));
  }
  return llvm::ConstantVector::get(steps);
}

Value* WaveBuilder::Vector(const Lanes& value) {
  if (value.all != nullptr) return value.all;
  Value* first = Splat(value.first);
  if (value.shape.is_uniform()) return first;
  return CreateAdd(first, Steps(value.first->getType(), value.shape.stride));
}

Value* WaveBuilder::Last(const Lanes& value) {
  if (value.shape.stride == 0) return value.first;
  const int64_t extent = value.shape.stride * (lanes_ - 1);
  return CreateAdd(value.first, llvmgen::ConstantFromBits(value.first->getType(), extent));
}

// Two at a time is the quickest way out of a vector. The empty assembly keeps LLVM to that, and
// from unpacking long before the scalars are used.
void WaveBuilder::Unpack(Value* vector, absl::FunctionRef<void(uint32_t, Value*)> visit) {
  llvm::Type* wide = getInt64Ty();
  llvm::InlineAsm* opaque =
      llvm::InlineAsm::get(llvm::FunctionType::get(wide, wide, false), "", "=r,0", true);
  Value* pairs = CreateBitCast(vector, llvm::FixedVectorType::get(wide, lanes_ / 2));

  for (uint32_t i = 0; i < lanes_ / 2; ++i) {
    llvm::CallInst* pair = CreateCall(opaque, CreateExtractElement(pairs, i));
    pair->setOnlyAccessesInaccessibleMemory();
    pair->setDoesNotThrow();
    pair->addFnAttr(llvm::Attribute::WillReturn);
    visit(2 * i, CreateAnd(pair, 0xffffffff));
    visit(2 * i + 1, CreateLShr(pair, 32));
  }
}

Value* WaveBuilder::Both(Value* a, Value* b) {
  if (IsAllOnes(a)) return b;
  return IsAllOnes(b) ? a : CreateAnd(a, b);
}

Value* WaveBuilder::Blend(Value* condition, Value* then, Value* otherwise) {
  return IsAllOnes(condition) ? then : CreateSelect(condition, then, otherwise);
}

Value* WaveBuilder::Bits(Value* mask) {
  llvm::Type* bits = getIntNTy(lanes_);
  return IsAllOnes(mask) ? llvm::Constant::getAllOnesValue(bits) : CreateBitCast(mask, bits);
}

Value* WaveBuilder::All(Value* mask) {
  return CreateICmpEQ(Bits(mask), llvm::Constant::getAllOnesValue(getIntNTy(lanes_)));
}

// These count the last lane in their direction as on. LLVM may hoist them above the test that the
// mask is not empty, and it extracts a lane by indexing the stack.
Value* WaveBuilder::InLowestLane(const Lanes& value, Value* mask) {
  if (value.shape.is_uniform()) return value.first;
  Value* bits = CreateOr(Bits(mask), uint64_t{1} << (lanes_ - 1));
  Value* lane = CreateBinaryIntrinsic(llvm::Intrinsic::cttz, bits, getTrue());
  return CreateExtractElement(Vector(value), lane);
}

Value* WaveBuilder::InHighestLane(const Lanes& value, Value* mask) {
  if (value.shape.is_uniform()) return value.first;
  Value* above = CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, CreateOr(Bits(mask), 1), getTrue());
  return CreateExtractElement(Vector(value), CreateSub(getIntN(lanes_, lanes_ - 1), above));
}

void WaveBuilder::Enter(BasicBlock* block) {
  block->moveAfter(GetInsertBlock());
  SetInsertPoint(block);
}

Values WaveBuilder::Choose(Value* condition, absl::FunctionRef<Values()> usual,
                           absl::FunctionRef<Values()> rare) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) {
    return known->isOne() ? usual() : rare();
  }
  BasicBlock* then = NewBlock();
  BasicBlock* otherwise = NewBlock();
  BasicBlock* merge = NewBlock();
  CreateCondBr(condition, then, otherwise, llvm::MDBuilder(Context).createLikelyBranchWeights());
  Enter(then);
  Values values = usual();
  then = CreateBr(merge)->getParent();
  Enter(otherwise);
  const Values others = rare();
  otherwise = CreateBr(merge)->getParent();
  Enter(merge);
  for (size_t i = 0; i < values.size(); ++i) {
    llvm::PHINode* phi = CreatePHI(values[i]->getType(), 2);
    phi->addIncoming(values[i], then);
    phi->addIncoming(others[i], otherwise);
    values[i] = phi;
  }
  return values;
}

Values WaveBuilder::Guarded(Value* condition, Value* enough, absl::FunctionRef<Values()> usual,
                            absl::FunctionRef<Values()> rare) {
  if (llvm::isa<llvm::ConstantInt>(condition)) return Choose(condition, usual, rare);
  // Merging earlier guards may replace a value's uses, which a handle alone would not follow.
  enough = Insert(llvm::BinaryOperator::CreateAnd(enough, getTrue()));
  BasicBlock* head = GetInsertBlock();
  Values values = Choose(condition, usual, rare);
  guards_.push_back({head->getTerminator(), enough});
  return values;
}

void WaveBuilder::When(Value* condition, absl::FunctionRef<void()> usual) {
  const auto run = [&] {
    usual();
    return Values();
  };
  Choose(condition, run, [] { return Values(); });
}

void WaveBuilder::Count(Value* count, uint32_t step, absl::FunctionRef<void(Value*)> body) {
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(count);
  if (known != nullptr && known->getZExtValue() <= step) return body(getInt32(0));
  BasicBlock* header = NewBlock();
  BasicBlock* before = CreateBr(header)->getParent();
  Enter(header);
  llvm::PHINode* counter = CreatePHI(getInt32Ty(), 2);
  body(counter);
  Value* next = CreateNUWAdd(counter, getInt32(step));
  counter->addIncoming(getInt32(0), before);
  counter->addIncoming(next, GetInsertBlock());
  BasicBlock* after = NewBlock();
  ForbidUnrolling(CreateCondBr(CreateICmpULT(next, count), header, after));
  Enter(after);
}

void WaveBuilder::ForEachLane(Value* mask, absl::FunctionRef<void(Value*)> body) {
  Value* bits = CreateZExt(Bits(mask), getInt64Ty());
  BasicBlock* header = NewBlock();
  BasicBlock* before = CreateBr(header)->getParent();
  Enter(header);
  llvm::PHINode* left = CreatePHI(getInt64Ty(), 2);
  body(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, getTrue()));
  Value* rest = CreateAnd(left, CreateSub(left, getInt64(1)));
  left->addIncoming(bits, before);
  left->addIncoming(rest, GetInsertBlock());
  BasicBlock* after = NewBlock();
  ForbidUnrolling(CreateCondBr(CreateIsNotNull(rest), header, after));
  Enter(after);
}

void WaveBuilder::ForbidUnrolling(llvm::Instruction* back_edge) {
  llvm::Metadata* hint =
      llvm::MDNode::get(Context, llvm::MDString::get(Context, "llvm.loop.unroll.disable"));
  llvm::MDNode* loop = llvm::MDNode::getDistinct(Context, {nullptr, hint});
  loop->replaceOperandWith(0, loop);
  back_edge->setMetadata(llvm::LLVMContext::MD_loop, loop);
}

void WaveBuilder::Prefetch(Value* address) {
  // To read, into the first level, as data.
  CreateIntrinsic(llvm::Intrinsic::prefetch, {getPtrTy()},
                  {address, getInt32(0), getInt32(3), getInt32(1)});
}

llvm::AllocaInst* WaveBuilder::Allocate(llvm::Type* type) {
  const uint64_t bytes = function_.getDataLayout().getTypeAllocSize(type);
  const llvm::Align align(std::clamp<uint64_t>(llvm::PowerOf2Ceil(bytes), 1, kVectorBytes));
  return new llvm::AllocaInst(type, 0, nullptr, align, "", function_.getEntryBlock().begin());
}

Value* WaveBuilder::Temporary() {
  if (temporaries_in_use_ == temporaries_.size()) {
    temporaries_.push_back(Allocate(llvm::ArrayType::get(getInt64Ty(), lanes_)));
    temporaries_.back()->setMetadata(kTemporaryTag, llvm::MDNode::get(Context, {}));
  }
  return temporaries_[temporaries_in_use_++];
}

LaneArray::LaneArray(WaveBuilder& b, const Lanes& value) : b_(&b), value_(value) {
  if (value.shape.is_exact()) return;
  memory_ = b.Temporary();
  b.CreateAlignedStore(value.all, memory_, llvm::Align(1));
}

LaneArray LaneArray::Zeros(WaveBuilder& b, llvm::Type* scalar) {
  return {b, Lanes::Varying(llvm::Constant::getNullValue(b.VectorOf(scalar)))};
}

Value* LaneArray::Get(Value* lane) const {
  if (memory_ != nullptr) {
    llvm::Type* scalar = value_.all->getType()->getScalarType();
    return b_->CreateLoad(scalar, b_->CreateGEP(scalar, memory_, lane));
  }
  if (value_.shape.is_uniform()) return value_.first;
  Value* step = b_->CreateMul(lane, b_->getInt64(value_.shape.stride));
  llvm::Type* type = value_.first->getType();
  return type->isPointerTy() ? b_->CreatePtrAdd(value_.first, step)
                             : b_->CreateAdd(value_.first, b_->CreateTrunc(step, type));
}

void LaneArray::Set(Value* lane, Value* scalar) const {
  b_->CreateStore(scalar, b_->CreateGEP(scalar->getType(), memory_, lane));
}

Value* LaneArray::Vector() const {
  return b_->CreateAlignedLoad(value_.all->getType(), memory_, llvm::Align(1));
}

}  // namespace argot::cpu
