#include "backends/llvm/simt/operations.h"

#include <algorithm>

#include "backends/llvm/elementwise.h"
#include "backends/llvm/simt/arguments.h"
#include "backends/llvm/simt/regions.h"
#include "backends/llvm/simt/waves.h"
#include "llvm/IR/Module.h"
#include "support/check.h"

namespace argot::simt {
namespace {

using ir::AddressSpace;
using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;

AtomicRMWInst::BinOp UpdateFor(Op op, TypeKind kind) {
  const auto by_kind = [&](AtomicRMWInst::BinOp real, AtomicRMWInst::BinOp with_sign,
                           AtomicRMWInst::BinOp without) {
    return ir::IsFloat(kind) ? real : ir::IsSigned(kind) ? with_sign : without;
  };
  switch (op) {
    case Op::kAtomicAdd:
      return by_kind(AtomicRMWInst::FAdd, AtomicRMWInst::Add, AtomicRMWInst::Add);
    case Op::kAtomicMin:
      return by_kind(AtomicRMWInst::FMin, AtomicRMWInst::Min, AtomicRMWInst::UMin);
    case Op::kAtomicMax:
      return by_kind(AtomicRMWInst::FMax, AtomicRMWInst::Max, AtomicRMWInst::UMax);
    case Op::kAtomicAnd:
      return AtomicRMWInst::And;
    case Op::kAtomicOr:
      return AtomicRMWInst::Or;
    case Op::kAtomicXor:
      return AtomicRMWInst::Xor;
    default:
      return AtomicRMWInst::Xchg;
  }
}

}  // namespace

Operations::Operations(Context& context, const ir::Function& function)
    : c_(context),
      f_(function),
      types_(context.module.types),
      b_(context.builder),
      memory_(context.memory),
      values_(function.inst_count()) {}

void Operations::Bind(InstId id, llvm::Value* value) {
  const ir::Type& type = types_[f_[id].type];
  values_[id] = {value,
                 llvm::Align(type.kind == TypeKind::kPointer ? types_[type.element].align : 1)};
}

Place Operations::PlaceOf(ir::Value value) {
  if (value.is_inst()) return values_[value.inst()];
  if (value.is_constant()) return {memory_.Constant(value.constant())};
  const ir::Global& global = c_.module.globals[value.global()];
  const ir::Type& type = types_[global.type];
  if (global.kind == ir::GlobalKind::kResource) return {parameters_.at(value.global())};
  if (global.is_parameter()) {
    return {.pointer = parameters_.at(value.global()),
            .align = llvm::Align(Slot::Block(types_[type.element].size).align),
            .is_invariant = true};
  }
  if (type.space == AddressSpace::kConstant) return memory_.Table(global.initializer);
  ARGOT_CHECK(type.space == AddressSpace::kGroup, "a private global was not localized");
  return memory_.Shared(value.global());
}

llvm::Value* Operations::GetForCall(ir::Value value) {
  if (!memory_.IsBulky(TypeOf(value))) return Get(value);
  return b_.CreateAddrSpaceCast(Get(value), memory_.TypeOf(TypeOf(value)));
}

void Operations::Emit(InstId id, Lanes lanes) {
  const bool is_pointer = types_.kind(f_[id].type) == TypeKind::kPointer;
  values_[id] = is_pointer ? Pointer(id) : Place{Compute(id, lanes)};
}

llvm::Value* Operations::Compute(InstId id, Lanes lanes) {
  const ir::Inst& inst = f_[id];
  if (ir::IsElementwise(inst.op)) return Elementwise(id);
  if (ir::IsAtomic(inst.op)) return Atomic(id);
  if (ir::Info(inst.op).typing == ir::Typing::kPosition) return Position(inst.op, inst.imm);
  switch (inst.op) {
    case Op::kCall:
      return Call(id, lanes);
    case Op::kConstruct:
      return Construct(id);
    case Op::kExtract:
      return Extract(id);
    case Op::kInsert:
      return Insert(id);
    case Op::kExtractAt:
      return ExtractAt(id);
    case Op::kLoad:
      return memory_.Load(PlaceOf(f_.operand(id, 0)), inst.type);
    case Op::kStore:
      Store(id);
      return nullptr;
    case Op::kBufferLength: {
      const ir::Type& buffer = types_[TypeOf(f_.operand(id, 0))];
      llvm::Value* bytes = b_.CreateExtractValue(Operand(id, 0), 1);
      if (buffer.buffer_kind == ir::BufferKind::kRaw) return bytes;
      return buffer.stride == 0 ? b_.getInt64(0) : b_.CreateUDiv(bytes, b_.getInt64(buffer.stride));
    }
    case Op::kBufferStride:
      return b_.getInt32(types_[TypeOf(f_.operand(id, 0))].stride);
    case Op::kToAddress:
      return b_.CreatePtrToInt(Operand(id, 0), b_.getInt64Ty());
    case Op::kBarrier:
    case Op::kFence:
    case Op::kWaveBarrier:
      Synchronize(id, lanes);
      return nullptr;
    default:
      return Wave(id, lanes);
  }
}

llvm::Value* Operations::Elementwise(InstId id) {
  const ir::Inst& inst = f_[id];
  const TypeKind from = KindOf(f_.operand(id, 0));
  llvm::SmallVector<llvm::Value*, 3> operands;
  for (const ir::Value operand : f_.operands(id)) operands.push_back(Get(operand));
  if (!llvmgen::NeedsMathsLibrary(inst.op, from)) {
    return llvmgen::EmitElementwise(b_, inst.op, from, KindOf(id), operands);
  }
  if (types_.kind(inst.type) != TypeKind::kVector) return Maths(inst.op, from, operands);
  llvm::Value* result = llvm::PoisonValue::get(memory_.TypeOf(inst.type));
  for (uint64_t i = 0; i < types_[inst.type].count; ++i) {
    llvm::SmallVector<llvm::Value*, 2> scalars;
    for (llvm::Value* operand : operands) scalars.push_back(b_.CreateExtractElement(operand, i));
    result = b_.CreateInsertElement(result, Maths(inst.op, from, scalars), i);
  }
  return result;
}

llvm::Value* Operations::Maths(Op op, TypeKind kind, llvm::ArrayRef<llvm::Value*> operands) {
  ARGOT_CHECK(kind != TypeKind::kF16, "the host expands the maths of halves");
  llvm::Type* type = operands[0]->getType();
  const llvm::SmallVector<llvm::Type*, 2> parameters(operands.size(), type);
  const std::string name = c_.dialect.MathsFunction(op == Op::kRem ? "fmod" : ir::Name(op), kind,
                                                    c_.options.fp_mode == backend::FpMode::kFast);
  // The inliner would spread these flags into code that depends on exact rounding.
  const llvm::IRBuilderBase::FastMathFlagGuard guard(b_);
  b_.clearFastMathFlags();
  return b_.CreateCall(b_.GetInsertBlock()->getModule()->getOrInsertFunction(
                           name, llvm::FunctionType::get(type, parameters, false)),
                       operands);
}

llvm::Value* Operations::Call(InstId id, Lanes lanes) {
  const ir::FunctionId callee = f_[id].callee();
  llvm::SmallVector<llvm::Value*> arguments;
  for (const ir::Value operand : f_.operands(id)) arguments.push_back(GetForCall(operand));
  for (const ir::GlobalId global : c_.parameters[callee])
    arguments.push_back(parameters_.at(global));
  if (c_.TakesMask(callee)) arguments.push_back(lanes.mask);
  if (!memory_.IsBulky(f_[id].type)) return b_.CreateCall(c_.functions.at(callee), arguments);
  llvm::Value* result = memory_.Allocate(f_[id].type).pointer;
  arguments.push_back(b_.CreateAddrSpaceCast(result, memory_.TypeOf(f_[id].type)));
  b_.CreateCall(c_.functions.at(callee), arguments);
  return result;
}

llvm::Value* Operations::Construct(InstId id) {
  const TypeId type = f_[id].type;
  const uint32_t count = f_.operands(id).size();
  if (memory_.IsBulky(type)) {
    const Place home = memory_.Allocate(type);
    for (uint32_t i = 0; i < count; ++i) {
      memory_.Store(memory_.Offset(home, types_.PartOffset(type, i)), types_.PartType(type, i),
                    Operand(id, i));
    }
    return home.pointer;
  }
  llvm::Value* whole = llvm::PoisonValue::get(memory_.TypeOf(type));
  for (uint32_t i = 0; i < count; ++i) {
    whole = whole->getType()->isVectorTy() ? b_.CreateInsertElement(whole, Operand(id, i), i)
                                           : b_.CreateInsertValue(whole, Operand(id, i), i);
  }
  return whole;
}

llvm::Value* Operations::Extract(InstId id) {
  const TypeId type = TypeOf(f_.operand(id, 0));
  llvm::Value* whole = Operand(id, 0);
  const uint32_t index = f_[id].imm;
  if (types_.kind(type) == TypeKind::kVector) return b_.CreateExtractElement(whole, index);
  if (!memory_.IsBulky(type)) return b_.CreateExtractValue(whole, index);
  return memory_.View(memory_.Offset(memory_.Home(whole, type), types_.PartOffset(type, index)),
                      f_[id].type);
}

llvm::Value* Operations::Insert(InstId id) {
  const TypeId type = f_[id].type;
  llvm::Value* whole = Operand(id, 0);
  llvm::Value* part = Operand(id, 1);
  const uint32_t index = f_[id].imm;
  if (types_.kind(type) == TypeKind::kVector) return b_.CreateInsertElement(whole, part, index);
  if (!memory_.IsBulky(type)) return b_.CreateInsertValue(whole, part, index);
  const Place copy = memory_.Allocate(type);
  memory_.Store(copy, type, whole);
  memory_.Store(memory_.Offset(copy, types_.PartOffset(type, index)), types_.PartType(type, index),
                part);
  return copy.pointer;
}

llvm::Value* Operations::ExtractAt(InstId id) {
  const TypeId type = TypeOf(f_.operand(id, 0));
  llvm::Value* whole = Operand(id, 0);
  if (types_.kind(type) == TypeKind::kArray) {
    ARGOT_CHECK(memory_.IsBulky(type), "the host moves indexed arrays to memory");
    return memory_.View(
        Element(memory_.Home(whole, type), type, f_.operand(id, 1), !c_.options.unchecked),
        f_[id].type);
  }
  llvm::Value* index = Operand(id, 1);
  llvm::Value* result = b_.CreateExtractElement(whole, uint64_t{0});
  for (uint64_t i = 1; i < types_[type].count; ++i) {
    llvm::Value* is_chosen = b_.CreateICmpEQ(index, llvm::ConstantInt::get(index->getType(), i));
    result = b_.CreateSelect(is_chosen, b_.CreateExtractElement(whole, i), result);
  }
  return result;
}

void Operations::Store(InstId id) {
  const Place place = PlaceOf(f_.operand(id, 0));
  // In `a[i] = f(x)` the address comes first, and would hold two registers all through `f`.
  auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(place.pointer);
  if (address != nullptr && address->use_empty() && address->getParent() == b_.GetInsertBlock()) {
    address->moveBefore(*b_.GetInsertBlock(), b_.GetInsertPoint());
  }
  memory_.Store(place, TypeOf(f_.operand(id, 1)), Operand(id, 1));
}

Place Operations::Element(Place whole, TypeId type, ir::Value index, bool clamps) {
  TypeKind kind = KindOf(index);
  llvm::Value* position = Get(index);
  if (clamps) {
    const TypeKind wide = ir::BitWidth(kind) == 64 ? TypeKind::kU64 : TypeKind::kU32;
    position = llvmgen::EmitConvert(b_, std::exchange(kind, wide), wide, position);
    llvm::Value* last = llvm::ConstantInt::get(position->getType(), types_[type].count - 1);
    position = llvmgen::EmitBinary(b_, Op::kMin, wide, position, last);
  }
  return memory_.Element(whole, types_[type].stride, position, kind);
}

Place Operations::InBuffer(InstId id) {
  const ir::Value handle = f_.operand(id, 0);
  const ir::Type& buffer = types_[TypeOf(handle)];
  const bool is_coherent = handle.is_global() ? c_.module.globals[handle.global()].is_coherent
                                              : c_.coherent_types.contains(TypeOf(handle));
  const Place start = {.pointer = b_.CreateExtractValue(Get(handle), 0),
                       .align = llvm::Align(BufferAlignment(buffer.stride)),
                       .is_invariant = !buffer.writable && !is_coherent,
                       .is_volatile = is_coherent};
  const TypeKind index_kind = KindOf(f_.operand(id, 1));
  llvm::Value* index = Operand(id, 1);
  if (f_[id].op == Op::kBufferElement)
    return memory_.Element(start, buffer.stride, index, index_kind);

  const llvm::Align scalar(types_[types_.ScalarOf(types_[f_[id].type].element)].size);
  if (!c_.options.unchecked) {  // A misaligned access would fault.
    index = b_.CreateAnd(index, llvmgen::ConstantFromBits(index->getType(), -scalar.value()));
  }
  Place place = memory_.Element(start, 1, index, index_kind);
  place.align = std::min(scalar, start.align);
  return place;
}

Place Operations::Pointer(InstId id) {
  const ir::Inst& inst = f_[id];
  const ir::Type& type = types_[inst.type];
  switch (inst.op) {
    case Op::kVar: {
      const Place variable = memory_.Allocate(type.element);
      b_.CreateLifetimeStart(variable.pointer);
      return variable;
    }
    case Op::kFieldPtr: {
      const ir::Value whole = f_.operand(id, 0);
      return memory_.Offset(PlaceOf(whole),
                            types_.PartOffset(types_[TypeOf(whole)].element, inst.imm));
    }
    case Op::kElementPtr: {
      // The host has clamped the indices into external memory.
      const ir::Value whole = f_.operand(id, 0);
      return Element(PlaceOf(whole), types_[TypeOf(whole)].element, f_.operand(id, 1),
                     !c_.options.unchecked && !ir::IsExternal(type.space));
    }
    case Op::kFromAddress:
      return {b_.CreateIntToPtr(Operand(id, 0), b_.getPtrTy(kGlobalSpace)),
              llvm::Align(types_[type.element].align)};
    default:
      return InBuffer(id);
  }
}

void Operations::Fence(AtomicOrdering ordering, std::string_view scope) {
  b_.CreateFence(ordering, b_.getContext().getOrInsertSyncScopeID(scope));
}

// NVPTX ignores the ordering of most atomics, so each is relaxed, between fences.
llvm::Value* Operations::Atomic(InstId id) {
  using enum ir::MemoryOrder;
  const Op op = f_[id].op;
  const auto order = static_cast<ir::MemoryOrder>(f_[id].imm);
  const ir::Type& pointer = types_[TypeOf(f_.operand(id, 0))];
  const std::string_view scope_name =
      pointer.space == AddressSpace::kGroup ? c_.traits.group_scope : c_.traits.device_scope;
  const llvm::SyncScope::ID scope = b_.getContext().getOrInsertSyncScopeID(scope_name);
  llvm::Value* address = Operand(id, 0);
  llvm::Type* type = memory_.TypeOf(pointer.element);
  llvm::Type* bits = b_.getIntNTy(type->getScalarSizeInBits());
  const llvm::Align align(types_[pointer.element].size);
  constexpr AtomicOrdering kUnordered = AtomicOrdering::Monotonic;

  if (order == kSequential) Fence(AtomicOrdering::SequentiallyConsistent, scope_name);
  if (order == kRelease || order == kAcquireRelease) Fence(AtomicOrdering::Release, scope_name);
  llvm::Value* result = nullptr;
  if (op == Op::kAtomicLoad) {
    llvm::LoadInst* load = b_.CreateAlignedLoad(bits, address, align);
    load->setAtomic(kUnordered, scope);
    result = b_.CreateFreeze(load);  // As Memory::Load does.
  } else if (op == Op::kAtomicStore) {
    b_.CreateAlignedStore(b_.CreateBitCast(Operand(id, 1), bits), address, align)
        ->setAtomic(kUnordered, scope);
  } else if (op == Op::kAtomicCompareExchange) {
    result = b_.CreateExtractValue(b_.CreateAtomicCmpXchg(address, Operand(id, 1), Operand(id, 2),
                                                          align, kUnordered, kUnordered, scope),
                                   0);
  } else {
    llvm::Value* value = b_.CreateBitCast(Operand(id, 1), op == Op::kAtomicExchange ? bits : type);
    AtomicRMWInst* update = b_.CreateAtomicRMW(UpdateFor(op, types_.kind(pointer.element)), address,
                                               value, align, kUnordered, scope);
    c_.dialect.AnnotateAtomic(*update);
    result = update;
  }
  if (order != kRelaxed && order != kRelease) Fence(AtomicOrdering::Acquire, scope_name);
  return result == nullptr ? nullptr : b_.CreateBitCast(result, type);
}

void Operations::Synchronize(InstId id, Lanes lanes) {
  const ir::Inst& inst = f_[id];
  if ((inst.imm & ir::kDeviceMemory) != 0) {
    Fence(AtomicOrdering::AcquireRelease, c_.traits.device_scope);
  } else if (inst.op == Op::kFence && inst.imm != 0) {
    Fence(AtomicOrdering::AcquireRelease, c_.traits.group_scope);
  }
  if (inst.op == Op::kBarrier) c_.dialect.Barrier(b_, inst.imm != 0, lanes.is_whole);
  if (inst.op == Op::kWaveBarrier) c_.dialect.WaveBarrier(b_, lanes.mask);
}

llvm::Value* Operations::LocalId(uint32_t axis) {
  const uint32_t size = c_.entry->group_size[axis];
  if (size == 1) return b_.getInt32(0);
  auto* id = llvm::cast<llvm::CallInst>(c_.dialect.LocalId(b_, axis));
  id->addRangeRetAttr(llvm::ConstantRange(llvm::APInt(32, 0), llvm::APInt(32, size)));
  return id;
}

llvm::Value* Operations::LocalIndex() {
  llvm::Value* index = LocalId(2);
  for (const uint32_t axis : {1, 0}) {
    index = b_.CreateNUWMul(index, b_.getInt32(c_.entry->group_size[axis]));
    index = b_.CreateNUWAdd(index, LocalId(axis));
  }
  return index;
}

// From the local id where that is as cheap, since the optimizer can then relate the two.
llvm::Value* Operations::LaneIndex() {
  const GroupShape shape = {c_.entry->group_size, c_.options.wave_size};
  if (!shape.HasWavesInRows()) return c_.dialect.LaneIndex(b_, shape.wave_size);
  return b_.CreateAnd(LocalId(0), shape.wave_size - 1);
}

llvm::Value* Operations::Position(Op op, uint32_t axis) {
  const uint32_t wave_size = c_.options.wave_size;
  switch (op) {
    case Op::kLocalId:
      return LocalId(axis);
    case Op::kLocalIndex:
      return LocalIndex();
    case Op::kGroupId:
      return c_.dialect.GroupId(b_, axis);
    case Op::kGlobalId: {
      llvm::Value* first =
          b_.CreateMul(c_.dialect.GroupId(b_, axis), Position(Op::kGroupSize, axis));
      return b_.CreateAdd(first, LocalId(axis));
    }
    case Op::kGroupSize:
      return b_.getInt32(c_.entry->group_size[axis]);
    case Op::kGroupCount:
      return c_.dialect.GroupCount(b_, axis);
    case Op::kLaneIndex:
      return LaneIndex();
    case Op::kLaneCount:
      return b_.getInt32(wave_size);
    case Op::kWaveIndex:
      return b_.CreateUDiv(LocalIndex(), b_.getInt32(wave_size));
    default:
      return b_.getInt32((c_.Invocations() + wave_size - 1) / wave_size);
  }
}

llvm::Value* Operations::Wave(InstId id, Lanes lanes) {
  const ir::Inst& inst = f_[id];
  ARGOT_CHECK(IsWaveOp(inst.op), ir::Name(inst.op));
  Waves waves(b_, c_.dialect, c_.options.wave_size, lanes.mask, LaneIndex());
  const auto reduction = static_cast<ir::Reduction>(inst.imm);
  llvm::Value* value = Operand(id, 0);
  switch (inst.op) {
    case Op::kWaveBallot:
      return waves.Ballot(value);
    case Op::kWaveFirst:
      // As in WaveIsFirstLane.
      return f_.operand(id, 0).is_inst() && f_[f_.operand(id, 0).inst()].op == Op::kLaneIndex
                 ? waves.FirstLane()
                 : waves.First(value);
    case Op::kWaveShuffle:
      return waves.Shuffle(value, b_.CreateAnd(Operand(id, 1), c_.options.wave_size - 1));
    case Op::kWaveReduce:
      return waves.Reduce(reduction, KindOf(id), value);
    default:
      return waves.Prefix(reduction, KindOf(id), value);
  }
}

}  // namespace argot::simt
