#include <algorithm>
#include <utility>

#include "backends/spirv/image_formats.h"
#include "backends/spirv/write/function_writer.h"
#include "backends/spirv/write/instructions.h"

namespace argot::spirv {
namespace {

using ir::AddressSpace;
using ir::InstId;
using ir::MemoryOrder;
using ir::Op;
using ir::Value;

// How many instructions are looked at to show that an index is uniform.
constexpr int kUniformityBudget = 32;

constexpr spv::MemorySemanticsMask kDeviceSemantics = static_cast<spv::MemorySemanticsMask>(
    uint32_t{spv::MemorySemanticsUniformMemoryMask} | spv::MemorySemanticsImageMemoryMask);

// Vulkan has no sequential consistency, and wants only the halves of an order that can apply.
uint32_t Semantics(MemoryOrder order, bool reads, bool writes) {
  const bool acquires = reads && order != MemoryOrder::kRelaxed && order != MemoryOrder::kRelease;
  const bool releases = writes && order != MemoryOrder::kRelaxed && order != MemoryOrder::kAcquire;
  if (!acquires && !releases) return spv::MemorySemanticsMaskNone;
  spv::MemorySemanticsMask half = spv::MemorySemanticsAcquireReleaseMask;
  if (!releases) half = spv::MemorySemanticsAcquireMask;
  if (!acquires) half = spv::MemorySemanticsReleaseMask;
  return half | kDeviceSemantics | spv::MemorySemanticsWorkgroupMemoryMask;
}

// For a uniform index into an array of `handle`s, and for any index.
std::pair<Feature, Feature> IndexingFeatures(const ir::Type& handle, spv::StorageClass storage) {
  if (storage == spv::StorageClassUniform)
    return {Feature::kDynamicBlocks, Feature::kNonUniformBlocks};
  if (handle.kind == ir::TypeKind::kBuffer)
    return {Feature::kDynamicBuffers, Feature::kNonUniformBuffers};
  if (IsTexelBuffer(handle)) {
    if (handle.writable) return {Feature::kDynamicStorageTexels, Feature::kNonUniformStorageTexels};
    return {Feature::kDynamicUniformTexels, Feature::kNonUniformUniformTexels};
  }
  if (handle.writable) return {Feature::kDynamicImages, Feature::kNonUniformImages};
  return {Feature::kDynamicTextures, Feature::kNonUniformTextures};
}

Feature TexelAtomicFeature(Op op) {
  if (op == Op::kAtomicMin || op == Op::kAtomicMax) return Feature::kImageFloatMinMax;
  return op == Op::kAtomicAdd ? Feature::kImageFloatAdd : Feature::kImageFloatAtomics;
}

}  // namespace

bool FunctionWriter::IsUniform(Value value, int& budget) const {
  if (!value.is_inst()) return true;
  const Op op = function_[value.inst()].op;
  if (op == Op::kGroupId || op == Op::kGroupCount) return true;
  const std::span<const Value> operands = function_.operands(value.inst());
  if (--budget < 0 || operands.empty()) return false;
  const bool reads_constant =
      op == Op::kLoad && IsImmutable(module_.types[TypeOf(operands[0])].space);
  return (ir::IsPure(op) || reads_constant) &&
         std::ranges::all_of(operands, [&](Value operand) { return IsUniform(operand, budget); });
}

ir::GlobalId FunctionWriter::GlobalOf(Value handle) const {
  return (handle.is_global() ? handle : function_.operand(handle.inst(), 0)).global();
}

GlobalVariable FunctionWriter::ViewOf(Value handle, ir::TypeId element) {
  return Use(globals_.View(GlobalOf(handle), element));
}

FunctionWriter::AccessChain FunctionWriter::ChainToResource(Value handle,
                                                            const GlobalVariable& view) {
  AccessChain chain{view.id, view.storage};
  if (handle.is_global()) return chain;
  const Value index = function_.operand(handle.inst(), 1);
  chain.indices.push_back(IdOf(index));
  if (index.is_constant()) return chain;
  const auto [dynamic, non_uniform] = IndexingFeatures(module_.types[TypeOf(handle)], view.storage);
  declarations_.Require(dynamic, "a run-time index into an array of resources");
  int budget = kUniformityBudget;
  chain.is_non_uniform = !IsUniform(index, budget);
  if (chain.is_non_uniform) {
    declarations_.Require(
        non_uniform, "an index into an array of resources that may differ between invocations");
    declarations_.AddCapability(spv::CapabilityShaderNonUniform);
  }
  return chain;
}

FunctionWriter::AccessChain FunctionWriter::ChainTo(Value pointer) {
  if (pointer.is_global()) {
    const GlobalVariable variable = Use(globals_.Of(pointer.global()));
    return {variable.id, variable.storage};
  }
  const ir::Inst& inst = function_[pointer.inst()];
  if (inst.op == Op::kVar || inst.op == Op::kParam) return {IdOf(pointer)};
  const Value parent = function_.operand(pointer.inst(), 0);
  AccessChain chain;
  if (inst.op == Op::kBufferElement) {
    chain = ChainToResource(parent, ViewOf(parent, module_.types[inst.type].element));
    if (chain.storage == spv::StorageClassUniform) return chain;  // The block is its one element.
    chain.indices.push_back(declarations_.U32(0));
  } else {
    chain = ChainTo(parent);
  }
  chain.indices.push_back(inst.op == Op::kFieldPtr
                              ? declarations_.U32(declarations_.MemberIndex(
                                    module_.types[TypeOf(parent)].element, inst.imm, chain.storage))
                              : IdOf(function_.operand(pointer.inst(), 1)));
  return chain;
}

SpvId FunctionWriter::Follow(const AccessChain& chain, SpvId pointee) {
  if (chain.indices.empty()) return chain.base;
  const SpvId type = declarations_.Pointer(chain.storage, pointee);
  const SpvId id = declarations_.NewId();
  code_.Add(spv::OpAccessChain, {type, id, chain.base}, chain.indices);
  if (chain.is_non_uniform) declarations_.Decorate(id, spv::DecorationNonUniform);
  return id;
}

SpvId FunctionWriter::WritePointer(Value pointer) {
  if (IsTexel(pointer)) return WriteTexelPointer(pointer.inst());
  const ir::Type& type = module_.types[TypeOf(pointer)];
  if (type.space != AddressSpace::kDevice) {
    const AccessChain chain = ChainTo(pointer);
    return Follow(chain, declarations_.MemoryType(type.element, chain.storage));
  }
  constexpr spv::StorageClass kStorage = spv::StorageClassPhysicalStorageBuffer;
  declarations_.Require(Feature::kDeviceAddress, "pointers");
  const SpvId pointee = declarations_.MemoryType(type.element, kStorage);
  const SpvId address = IdOf(function_.operand(pointer.inst(), 0));
  return Compute(spv::OpConvertUToPtr, declarations_.Pointer(kStorage, pointee), {address});
}

SpvId FunctionWriter::SpecializationConstantAt(Value pointer) {
  if (!pointer.is_inst() || function_[pointer.inst()].op != Op::kFieldPtr ||
      declarations_.options().for_own_device)
    return 0;
  const ir::Type& block = module_.types[TypeOf(function_.operand(pointer.inst(), 0))];
  const ir::Field& field = module_.types[block.element].fields[function_[pointer.inst()].imm];
  if (!field.specialization || block.space != AddressSpace::kUniform) return 0;
  return declarations_.SpecializationConstant(field, *field.specialization);
}

SpvId FunctionWriter::WriteLoadOrStore(InstId id) {
  if (const SpvId constant = SpecializationConstantAt(function_.operand(id, 0))) return constant;
  const ir::Type& pointer = module_.types[TypeOf(function_.operand(id, 0))];
  const bool is_store = function_[id].op == Op::kStore;
  Operands operands = {WritePointer(function_.operand(id, 0))};
  if (is_store) operands.push_back(IdOf(function_.operand(id, 1)));
  if (pointer.space == AddressSpace::kDevice) {
    operands.insert(operands.end(),
                    {spv::MemoryAccessAlignedMask, module_.types[pointer.element].align});
  }
  if (!is_store) return Compute(spv::OpLoad, declarations_.Type(pointer.element), operands);
  code_.Add(spv::OpStore, {}, operands);
  return 0;
}

SpvId FunctionWriter::WriteLength(InstId id) {
  const Value buffer = function_.operand(id, 0);
  const GlobalVariable view = ViewOf(buffer, ir::TypeId(function_[id].imm));
  const SpvId block = Follow(ChainToResource(buffer, view), view.resource_type);
  const SpvId type = declarations_.Type(ir::kU32);
  // Another runtime may leave a buffer unbound that only some paths use.
  if (block != view.id || !declarations_.options().for_own_device)
    return Compute(spv::OpArrayLength, type, {block, 0});
  // Lavapipe crashes after a divergent loop in which it first found the descriptors.
  SpvId& length = lengths_[block];
  if (length == 0) {
    length = declarations_.NewId();
    prologue_.Add(spv::OpArrayLength, {type, length, block, 0});
  }
  return length;
}

void FunctionWriter::RequireAtomic(Op op, Value pointer) {
  const ir::Type& type = module_.types[TypeOf(pointer)];
  const ir::TypeKind kind = module_.types.kind(type.element);
  const bool in_group = type.space == AddressSpace::kGroup;
  if (ir::IsFloat(kind)) {
    declarations_.Require(
        IsTexel(pointer) ? TexelAtomicFeature(op) : FloatAtomicFeature(op, kind, in_group),
        "this floating-point atomic");
    // The instruction itself belongs to this extension, whatever the width.
    if (op == Op::kAtomicAdd) declarations_.AddExtension("SPV_EXT_shader_atomic_float_add");
  } else if (ir::BitWidth(kind) == 64) {
    declarations_.Require(in_group ? Feature::kGroupInt64Atomics : Feature::kBufferInt64Atomics,
                          "64-bit atomics");
  } else if (ir::BitWidth(kind) < 32) {
    declarations_.Error("Vulkan has no atomics on 16-bit integers");
  }
}

SpvId FunctionWriter::WriteAtomic(InstId id) {
  const ir::Inst& inst = function_[id];
  const std::span<const Value> in = function_.operands(id);
  const ir::Type& pointer = module_.types[TypeOf(in[0])];
  RequireAtomic(inst.op, in[0]);
  const auto order = static_cast<MemoryOrder>(inst.imm);
  const spv::Scope scope =
      pointer.space == AddressSpace::kGroup ? spv::ScopeWorkgroup : spv::ScopeDevice;
  Operands operands = {
      WritePointer(in[0]), declarations_.U32(scope),
      declarations_.U32(Semantics(order, inst.op != Op::kAtomicStore, inst.op != Op::kAtomicLoad))};
  if (inst.op == Op::kAtomicCompareExchange) {
    operands.push_back(declarations_.U32(Semantics(order, /*reads=*/true, /*writes=*/false)));
    operands.push_back(IdOf(in[2]));
  }
  if (in.size() > 1) operands.push_back(IdOf(in[1]));
  const spv::Op op = CoreInstruction(inst.op, module_.types.kind(pointer.element));
  if (inst.op != Op::kAtomicStore) return Compute(op, declarations_.Type(inst.type), operands);
  code_.Add(op, {}, operands);
  return 0;
}

void FunctionWriter::WriteBarrier(const ir::Inst& inst) {
  const bool orders_device = (inst.imm & ir::kDeviceMemory) != 0;
  uint32_t semantics = inst.imm == 0 ? 0 : spv::MemorySemanticsAcquireReleaseMask;
  if ((inst.imm & ir::kGroupMemory) != 0) semantics |= spv::MemorySemanticsWorkgroupMemoryMask;
  if (orders_device) semantics |= kDeviceSemantics;
  const spv::Scope scope = orders_device ? spv::ScopeDevice : spv::ScopeWorkgroup;
  if (inst.op == Op::kFence) {
    if (semantics == 0) return;
    code_.Add(spv::OpMemoryBarrier, {declarations_.U32(scope), declarations_.U32(semantics)});
    return;
  }
  spv::Scope waiters = spv::ScopeWorkgroup;
  if (inst.op == Op::kWaveBarrier) {
    declarations_.Require(Feature::kWaveBasic, "waves");
    uses_.has_wave_operations = true;
    waiters = spv::ScopeSubgroup;
  }
  code_.Add(spv::OpControlBarrier,
            {declarations_.U32(waiters), declarations_.U32(scope), declarations_.U32(semantics)});
}

}  // namespace argot::spirv
