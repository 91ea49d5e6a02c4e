#include "backends/llvm/simt/memory.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "absl/strings/str_cat.h"
#include "backends/llvm/elementwise.h"
#include "backends/llvm/simt/arguments.h"
#include "llvm/IR/Module.h"

namespace argot::simt {
namespace {

using ir::TypeId;
using ir::TypeKind;

// As wide an access as its size allows, without padding a small variable to that width.
llvm::Align VariableAlignment(const ir::Type& type) {
  return llvm::Align(std::max({type.align, BufferAlignment(type.size), 4U}));
}

}  // namespace

Memory::Memory(const ir::Module& module, llvm::Module& output, const Traits& traits,
               llvm::IRBuilder<>& builder)
    : module_(module),
      types_(module.types),
      output_(output),
      traits_(traits),
      b_(builder),
      llvm_types_(module.types.size()),
      constants_(module.constants.size()) {
  for (size_t i = 0; i < types_.size(); ++i) {
    const ir::Type& type = types_[TypeId(i)];
    uint64_t weight = ir::IsComposite(type.kind) ? 0 : 1;
    if (type.kind == TypeKind::kVector || type.kind == TypeKind::kArray) {
      // An array of buffers stays in memory, where it can be indexed.
      weight = type.holds_resource ? kMaxWeight + 1 : uint64_t{type.count} * weights_[type.element];
    }
    for (const ir::Field& field : type.fields) weight += weights_[field.type];
    weights_.Add(std::clamp<uint64_t>(weight, 1, kMaxWeight + 1));
  }
}

llvm::Type* Memory::TypeOf(TypeId type) {
  if (llvm_types_[type] == nullptr) {
    llvm_types_[type] = IsBulky(type) ? b_.getPtrTy(kGenericSpace) : ComputeType(types_[type]);
  }
  return llvm_types_[type];
}

llvm::Type* Memory::ComputeType(const ir::Type& type) {
  switch (type.kind) {
    case TypeKind::kVector:
      return llvm::FixedVectorType::get(TypeOf(type.element), type.count);
    case TypeKind::kArray:
      return llvm::ArrayType::get(TypeOf(type.element), type.count);
    case TypeKind::kStruct: {
      llvm::SmallVector<llvm::Type*> fields;
      for (const ir::Field& field : type.fields) fields.push_back(TypeOf(field.type));
      return llvm::StructType::get(b_.getContext(), fields);
    }
    case TypeKind::kPointer:  // Only function and device pointers are passed around.
      return b_.getPtrTy(type.space == ir::AddressSpace::kFunction
                             ? output_.getDataLayout().getAllocaAddrSpace()
                             : kGlobalSpace);
    case TypeKind::kBuffer:
      return llvm::StructType::get(b_.getPtrTy(kGlobalSpace), b_.getInt64Ty());
    default:
      return llvmgen::ScalarType(b_.getContext(), type.kind);
  }
}

// Of a scalar, vector or buffer in memory.
llvm::Type* Memory::LeafType(TypeId type) {
  const bool is_bool = types_.ScalarKind(type) == TypeKind::kBool;
  return is_bool ? TypeOf(type)->getWithNewBitWidth(32) : TypeOf(type);
}

// AMDGPU keeps an array in registers only if it is declared with the type of its accesses.
llvm::Type* Memory::StorageType(TypeId type) {
  TypeId leaf = type;
  while (types_.kind(leaf) == TypeKind::kArray || types_.kind(leaf) == TypeKind::kVector) {
    leaf = types_[leaf].element;
  }
  if (!ir::IsScalar(types_.kind(leaf))) leaf = ir::kU8;
  // An atomic on 16 bits reads and writes the whole word.
  const uint64_t bytes = ir::AlignUp(std::max<uint64_t>(types_[type].size, 1), 4);
  return llvm::ArrayType::get(LeafType(leaf), bytes / types_[leaf].size);
}

llvm::Constant* Memory::Constant(ir::ConstantId id) {
  llvm::Constant*& result = constants_[id];
  if (result != nullptr) return result;
  const ir::Constant& constant = module_.constants[id];
  llvm::Type* type = TypeOf(constant.type);
  if (IsBulky(constant.type)) return result = llvm::cast<llvm::Constant>(Table(id).pointer);
  if (constant.is_zero()) return result = llvm::Constant::getNullValue(type);
  if (constant.parts.empty()) return result = llvmgen::ConstantFromBits(type, constant.bits);
  llvm::SmallVector<llvm::Constant*> parts;
  for (const ir::ConstantId part : constant.parts) parts.push_back(Constant(part));
  if (auto* array = llvm::dyn_cast<llvm::ArrayType>(type))
    return result = llvm::ConstantArray::get(array, parts);
  if (type->isVectorTy()) return result = llvm::ConstantVector::get(parts);
  return result = llvm::ConstantStruct::get(llvm::cast<llvm::StructType>(type), parts);
}

void Memory::Serialize(ir::ConstantId id, std::span<uint8_t> bytes) const {
  static_assert(std::endian::native == std::endian::little);
  const ir::Constant& constant = module_.constants[id];
  if (constant.bits != 0) std::memcpy(bytes.data(), &constant.bits, types_[constant.type].size);
  for (uint32_t i = 0; i < constant.parts.size(); ++i) {
    Serialize(constant.parts[i], bytes.subspan(types_.PartOffset(constant.type, i)));
  }
}

Place Memory::Table(ir::ConstantId contents) {
  const ir::Constant& constant = module_.constants[contents];
  const ir::Type& type = types_[constant.type];
  llvm::GlobalVariable*& table = variables_[contents];
  if (table == nullptr) {
    llvm::Constant* data = llvm::Constant::getNullValue(StorageType(constant.type));
    if (!constant.is_zero()) {
      std::vector<uint8_t> bytes(type.size);
      Serialize(contents, bytes);
      data = llvm::ConstantDataArray::get(b_.getContext(), bytes);
    }
    table =
        new llvm::GlobalVariable(output_, data->getType(), true, llvm::GlobalValue::InternalLinkage,
                                 data, absl::StrCat("table$$", variables_.size()), nullptr,
                                 llvm::GlobalValue::NotThreadLocal, traits_.table_space);
    table->setAlignment(VariableAlignment(type));
    table->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  }
  return {.pointer = table, .align = VariableAlignment(type), .is_invariant = true};
}

Place Memory::Shared(ir::GlobalId id) {
  const ir::Global& global = module_.globals[id];
  const TypeId type = types_[global.type].element;
  llvm::GlobalVariable*& variable = variables_[id];
  if (variable == nullptr) {
    variable = new llvm::GlobalVariable(output_, StorageType(type), false,
                                        llvm::GlobalValue::InternalLinkage,
                                        llvm::UndefValue::get(StorageType(type)),
                                        absl::StrCat(SymbolName(global.name), "$$g", id.index),
                                        nullptr, llvm::GlobalValue::NotThreadLocal, kSharedSpace);
    variable->setAlignment(VariableAlignment(types_[type]));
  }
  return {.pointer = variable,
          .align = VariableAlignment(types_[type]),
          .is_volatile = global.is_coherent};
}

llvm::AllocaInst* Memory::Allocate(llvm::Type* type) {
  llvm::BasicBlock& entry = b_.GetInsertBlock()->getParent()->getEntryBlock();
  return llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

Place Memory::Allocate(TypeId type) {
  llvm::AllocaInst* variable = Allocate(StorageType(type));
  variable->setAlignment(VariableAlignment(types_[type]));
  return {variable, variable->getAlign()};
}

Place Memory::Offset(Place whole, uint64_t bytes) {
  if (bytes != 0)
    whole.pointer = b_.CreateConstInBoundsGEP1_64(b_.getInt8Ty(), whole.pointer, bytes);
  whole.align = llvm::commonAlignment(whole.align, bytes);
  return whole;
}

Place Memory::Element(Place first, uint64_t stride, llvm::Value* index, TypeKind index_kind) {
  llvm::Type* index_type = output_.getDataLayout().getIndexType(first.pointer->getType());
  index = b_.CreateIntCast(index, index_type, ir::IsSigned(index_kind));
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(index);
  // Not `inbounds`: a checked kernel forms pointers out of range, and may take their address.
  first.pointer = b_.CreateGEP(llvm::ArrayType::get(b_.getInt8Ty(), stride), first.pointer, index);
  first.align = llvm::commonAlignment(first.align,
                                      known != nullptr ? stride * known->getZExtValue() : stride);
  return first;
}

Place Memory::Home(llvm::Value* value, TypeId type) const {
  return {value, llvm::Align(types_[type].align)};
}

llvm::Value* Memory::View(Place place, TypeId type) {
  return IsBulky(type) ? place.pointer : Load(place, type);
}

llvm::Value* Memory::Load(Place place, TypeId type) {
  if (IsBulky(type)) {
    if (place.is_invariant) return place.pointer;
    const Place copy = Allocate(type);
    b_.CreateMemCpy(copy.pointer, copy.align, place.pointer, place.align, types_[type].size,
                    place.is_volatile);
    return copy.pointer;
  }
  if (ir::IsAggregate(types_.kind(type))) {
    llvm::Value* whole = llvm::PoisonValue::get(TypeOf(type));
    for (uint32_t i = 0; i < types_.PartCount(type); ++i) {
      llvm::Value* part = Load(Offset(place, types_.PartOffset(type, i)), types_.PartType(type, i));
      whole = b_.CreateInsertValue(whole, part, i);
    }
    return whole;
  }
  llvm::LoadInst* load =
      b_.CreateAlignedLoad(LeafType(type), place.pointer, place.align, place.is_volatile);
  if (place.is_invariant) {
    load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(b_.getContext(), {}));
  }
  // What a variable holds before it is written is arbitrary. LLVM would take it for undefined, and
  // drop a check of it, or the whole path to a branch on it.
  const bool may_be_unwritten = !place.is_invariant && !load->getType()->isAggregateType() &&
                                load->getPointerAddressSpace() != kGlobalSpace;
  llvm::Value* value = may_be_unwritten ? b_.CreateFreeze(load) : load;
  return value->getType() == TypeOf(type) ? value : b_.CreateIsNotNull(value);
}

void Memory::Store(Place place, TypeId type, llvm::Value* value) {
  if (IsBulky(type)) {
    const uint64_t size = types_[type].size;
    const auto* table = llvm::dyn_cast<llvm::GlobalVariable>(value);
    if (table != nullptr && table->getInitializer()->isNullValue()) {
      b_.CreateMemSet(place.pointer, b_.getInt8(0), size, place.align, place.is_volatile);
    } else {
      b_.CreateMemCpy(place.pointer, place.align, value, Home(value, type).align, size,
                      place.is_volatile);
    }
  } else if (ir::IsAggregate(types_.kind(type))) {
    for (uint32_t i = 0; i < types_.PartCount(type); ++i) {
      const Place part = Offset(place, types_.PartOffset(type, i));
      Store(part, types_.PartType(type, i), b_.CreateExtractValue(value, i));
    }
  } else {
    b_.CreateAlignedStore(b_.CreateZExt(value, LeafType(type)), place.pointer, place.align,
                          place.is_volatile);
  }
}

}  // namespace argot::simt
