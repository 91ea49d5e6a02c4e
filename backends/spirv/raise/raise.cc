#include "backends/spirv/raise/raise.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>

#include "backends/spirv/raise/arithmetic.h"
#include "backends/spirv/raise/atomics.h"
#include "backends/spirv/raise/texel_buffers.h"
#include "backends/spirv/raise/textures.h"
#include "backends/spirv/raise/whole_arguments.h"
#include "ir/rewriter.h"
#include "support/check.h"

namespace argot::spirv {
namespace {

using ir::AddressSpace;
using ir::Function;
using ir::GlobalId;
using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;

// What the functions of a module have to agree on.
struct ModuleFacts {
  // For a raw buffer, the size of the narrowest scalar that is accessed, up to 4. Its length is
  // measured in those, which is exact for every check and needs no capability beyond the accesses'.
  IdVector<GlobalId, uint32_t> length_unit;
  IdVector<GlobalId, TextureUses> textures;
  bool has_wave_operations = false;
  // A constant, a private variable that each entry point sets, or none if it may be specialized.
  std::array<Value, 3> group_size = {};
};

GlobalId GlobalOf(const Function& function, Value buffer) {
  while (buffer.is_inst()) {
    const Op op = function[buffer.inst()].op;
    ARGOT_CHECK(op == Op::kExtract || op == Op::kExtractAt, "a handle was not resolved");
    buffer = function.operand(buffer.inst(), 0);
  }
  ARGOT_CHECK(buffer.is_global(), "a handle was not resolved");
  return buffer.global();
}

bool IsOp(const Function& function, Value value, Op op) {
  return value.is_inst() && function[value.inst()].op == op;
}

Value SharedGroupSize(ir::Module& module, uint32_t axis, const Options& options) {
  if (module.entry_points.front().group_size_ids[axis] && !options.for_own_device) return {};
  const uint32_t size = module.entry_points.front().group_size[axis];
  const auto agrees = [&](const ir::EntryPoint& entry) { return entry.group_size[axis] == size; };
  if (std::ranges::all_of(module.entry_points, agrees)) return module.U32(size);
  return module.globals.Add({.name = std::string("group_size_") + "xyz"[axis],
                             .type = module.types.Pointer(AddressSpace::kPrivate, ir::kU32)});
}

ModuleFacts GatherFacts(ir::Module& module, const Options& options) {
  ModuleFacts facts{IdVector<GlobalId, uint32_t>(module.globals.size(), 4),
                    IdVector<GlobalId, TextureUses>(module.globals.size())};
  for (const Function& function : module.functions) {
    ir::Walk(function, [&](InstId id) {
      const ir::Inst& inst = function[id];
      if (inst.op == Op::kBufferAt) {
        uint32_t& unit = facts.length_unit[GlobalOf(function, function.operand(id, 0))];
        unit = std::min(unit, module.types[module.types[inst.type].element].align);
      } else if (ir::IsAtomic(inst.op) && IsOp(function, function.operand(id, 0), Op::kTexelPtr)) {
        const Value texture = function.operand(function.operand(id, 0).inst(), 0);
        facts.textures[GlobalOf(function, texture)].has_atomics = true;
      } else if (inst.op == Op::kTextureCompare || inst.op == Op::kTextureGatherCompare) {
        facts.textures[GlobalOf(function, function.operand(id, 0))].is_compared = true;
      } else if (inst.op == Op::kTextureLoad || inst.op == Op::kTextureSample ||
                 inst.op == Op::kTextureGather) {
        facts.textures[GlobalOf(function, function.operand(id, 0))].is_read = true;
      } else if (inst.op == Op::kGroupSize && !facts.group_size[inst.imm]) {
        facts.group_size[inst.imm] = SharedGroupSize(module, inst.imm, options);
      } else if (inst.op != Op::kCall && inst.op != Op::kBarrier) {
        facts.has_wave_operations |= ir::HasFlag(inst.op, ir::kConvergent);
      }
    });
  }
  return facts;
}

class Raiser final : public ir::Rewriter {
 public:
  Raiser(const Function& source, ir::Builder& builder, const ModuleFacts& facts,
         const Options& options, const ir::EntryPoint* entry, backend::Host& host)
      : Rewriter(source, builder),
        facts_(facts),
        options_(options),
        host_(host),
        textures_(builder, options) {
    for (uint32_t axis = 0; entry != nullptr && axis < 3; ++axis) {
      if (!facts.group_size[axis].is_global()) continue;
      builder.Store(facts.group_size[axis], module().U32(entry->group_size[axis]));
    }
  }

 private:
  // A device pointer is its address until it is used, so that its memory needs no laid-out types.
  TypeId MapType(TypeId type) override { return IsDevicePointer(type) ? ir::kU64 : type; }

  Value Rewrite(InstId old) override {
    const ir::Inst& inst = source()[old];
    if (ir::IsElementwise(inst.op)) {
      return RaiseElementwise(builder(), inst.op, inst.type, MapOperands(old), options_);
    }
    if (ir::IsAtomic(inst.op)) return RaiseAnyAtomic(old);
    if (ir::IsTextureOp(inst.op) && inst.op != Op::kTexelPtr) {
      return textures_.Raise(inst.op, inst.type, MapOperands(old));
    }
    switch (inst.op) {
      case Op::kSwitch:
        return facts_.has_wave_operations ? RaiseSwitch(old) : Copy(old);
      case Op::kExtract:
        return types()[inst.type].holds_resource ? Handle(old, module().U32(inst.imm)) : Copy(old);
      case Op::kExtractAt:
        return RaiseExtractAt(old);
      case Op::kFieldPtr:
      case Op::kElementPtr:
        return RaisePartPointer(old);
      case Op::kBufferElement:
        return builder().BufferElement(MapOperand(old, 0), Index(MapOperand(old, 1)));
      case Op::kBufferAt:
        return RaiseBufferAt(old);
      case Op::kBufferLength:
        return builder().Convert(ir::kU64, Length(source().operand(old, 0)));
      case Op::kLoad:
        return RaiseLoad(source().operand(old, 0), inst.type);
      case Op::kStore:
        RaiseStore(source().operand(old, 0), MapOperand(old, 1));
        return {};
      case Op::kFromAddress:
        return options_.features.Has(Feature::kGuardedLoads) ? MapOperand(old, 0)
                                                             : SeemingToVary(MapOperand(old, 0));
      case Op::kToAddress:
        if (IsDevicePointer(SourceType(source().operand(old, 0)))) return MapOperand(old, 0);
        host_.AddError(
            builder().loc().raw,
            "Vulkan gives a kernel no address for a bound buffer; pass a pointer instead");
        return module().Zero(ir::kU64);
      case Op::kGroupSize: {
        const Value size = facts_.group_size[inst.imm];
        if (!size) return Copy(old);
        return size.is_global() ? builder().Load(size) : size;
      }
      default:
        return Copy(old);
    }
  }

  Value RaiseAnyAtomic(InstId old) {
    const ir::Inst& inst = source()[old];
    ir::Values operands = MapOperands(old);
    operands[0] = Pointer(source().operand(old, 0));
    const Value texel = TexelOf(operands[0]);
    if (!texel) {
      return RaiseAtomic(builder(), inst.op, inst.type, operands, inst.imm, options_.features);
    }
    if (texel != operands[0] || types()[builder().PointeeOf(texel)].size != 4) {
      host_.AddError(builder().loc().raw,
                     "Vulkan has atomics only on texels that are one 32-bit number");
      return inst.type == ir::kVoid ? Value() : module().Zero(inst.type);
    }
    return textures_.Guard(texel, inst.type,
                           [&] { return builder().Emit(inst.op, inst.type, operands, inst.imm); });
  }

  // `address` itself, since a dispatch that runs has groups. A driver can't tell, and so masks the
  // access lane by lane.
  Value SeemingToVary(Value address) {
    const Value never = builder().Binary(Op::kEq, builder().Emit(Op::kGroupCount, ir::kU32, {}, 0),
                                         module().U32(0));
    const Value zero =
        builder().Select(never, builder().Emit(Op::kLaneIndex, ir::kU32, {}), module().U32(0));
    return builder().Binary(Op::kAdd, address, builder().Convert(ir::kU64, zero));
  }

  // The texel that the raised `pointer` points to or into, if any.
  Value TexelOf(Value pointer) const {
    if (builder().IsOp(pointer, Op::kElementPtr))
      pointer = builder().function().operand(pointer.inst(), 0);
    return builder().IsOp(pointer, Op::kTexelPtr) ? pointer : Value();
  }

  // Vulkan writes only whole texels.
  void StoreComponent(Value texel, Value component, Value value) {
    const Value old = textures_.Load(texel);
    const TypeId type = builder().TypeOf(old);
    ir::Values parts(types().Components(type));
    for (uint32_t i = 0; i < parts.size(); ++i) {
      const Value is_written = builder().Binary(Op::kEq, component, module().U32(i));
      parts[i] = builder().Select(is_written, value, builder().Extract(old, i));
    }
    textures_.Store(texel, builder().Construct(type, parts));
  }

  bool IsDevicePointer(TypeId type) const {
    return types().kind(type) == TypeKind::kPointer && types()[type].space == AddressSpace::kDevice;
  }

  Value Index(Value index) { return CastInteger(builder(), ir::kU32, index); }

  // SPIR-V lets an index out of range reach anything at all.
  Value ClampedIndex(Value index, uint32_t count) {
    index = Index(index);
    if (!options_.checked && !index.is_constant()) return index;
    return builder().Binary(Op::kMin, index, module().U32(count - 1));
  }

  // Lanes that reach a block through different values of the selector need not run together, even
  // under maximal reconvergence. So a first switch finds the block's number.
  Value RaiseSwitch(InstId old) {
    const Value selector = MapOperand(old, 0);
    if (selector.is_constant()) return Copy(old);
    Function& function = builder().function();
    const std::span<const ir::BlockId> blocks = source().blocks(old);
    const InstId finder = builder().Switch(selector);
    for (uint32_t i = 0; i < blocks.size(); ++i) {
      const ir::InBlock inside(builder(), function.AddBlockTo(finder));
      function[builder().block()].cases = source()[blocks[i]].cases;
      builder().Exit(finder, ir::Values{module().U32(i)});
    }
    const Value number = function.AddResult(finder, ir::kU32);
    const InstId choice = Copy(old).inst();
    function.operands(choice)[0] = number;
    for (uint32_t i = 0; i + 1 < blocks.size(); ++i) {
      function[function.blocks(choice)[i]].cases = {module().U32(i)};
    }
    return choice;
  }

  Value RaiseExtractAt(InstId old) {
    const Value whole = MapOperand(old, 0);
    const ir::Type& type = types()[builder().TypeOf(whole)];
    const Value given = MapOperand(old, 1);
    const Value index = options_.IsUnbounded(type) ? Index(given) : ClampedIndex(given, type.count);
    if (type.holds_resource) return Handle(old, index);
    ARGOT_CHECK(type.kind == TypeKind::kVector, "an array value is indexed at run time");
    return builder().ExtractAt(whole, index);
  }

  Value Handle(InstId old, Value index) {
    Value array = MapOperand(old, 0);
    if (array.is_inst()) {
      const Value count = module().U32(types()[builder().TypeOf(array)].count);
      const Value row = builder().function().operand(array.inst(), 1);
      index = builder().Binary(Op::kAdd, builder().Binary(Op::kMul, row, count), index);
      array = builder().function().operand(array.inst(), 0);
    }
    return builder().Append(Op::kExtractAt, source()[old].type, ir::Values{array, index});
  }

  Value RaisePartPointer(InstId old) {
    const ir::Inst& inst = source()[old];
    const Value old_whole = source().operand(old, 0);
    const TypeId whole_type = types()[SourceType(old_whole)].element;
    const Value whole = Map(old_whole);
    if (IsDevicePointer(inst.type)) {
      const Value offset =
          inst.op == Op::kFieldPtr
              ? module().constants.Scalar(ir::kU64, types().PartOffset(whole_type, inst.imm))
              : builder().Binary(Op::kMul, CastInteger(builder(), ir::kU64, MapOperand(old, 1)),
                                 module().Integer(ir::kU64, types()[whole_type].stride));
      return builder().Binary(Op::kAdd, whole, offset);
    }
    if (inst.op == Op::kFieldPtr) return Copy(old);
    // The host's checks have already clamped run-time indices into external memory.
    const Value given = MapOperand(old, 1);
    const bool is_safe = ir::IsExternal(types()[inst.type].space) && !given.is_constant();
    const Value index = is_safe ? Index(given) : ClampedIndex(given, types()[whole_type].count);
    return IsRawVector(old_whole) ? Advance(whole, index) : builder().ElementPtr(whole, index);
  }

  // A pointer into a raw buffer becomes one to its first scalar.
  Value RaiseBufferAt(InstId old) {
    const TypeId scalar = types().ScalarOf(types()[source()[old].type].element);
    const Value shift = module().U32(std::countr_zero(types()[scalar].size));
    const Value index = builder().Binary(Op::kShr, Index(MapOperand(old, 1)), shift);
    return View(MapOperand(old, 0), scalar, index);
  }

  Value View(Value buffer, TypeId scalar, Value index) {
    return builder().Emit(Op::kBufferElement, types().Pointer(AddressSpace::kStorage, scalar),
                          {buffer, index});
  }

  Value Advance(Value first, Value count, TypeId scalar = {}) {
    const Value buffer = builder().function().operand(first.inst(), 0);
    const Value index = builder().function().operand(first.inst(), 1);
    return View(buffer, scalar ? scalar : builder().PointeeOf(first),
                builder().Binary(Op::kAdd, index, count));
  }

  bool IsRaw(Value old) const { return IsOp(source(), old, Op::kBufferAt); }
  bool IsRawVector(Value old) const {
    return IsRaw(old) && types().kind(types()[SourceType(old)].element) == TypeKind::kVector;
  }

  // Numbers of one width share a view, so that most raw buffers are declared once.
  TypeId ViewScalar(TypeId type) const {
    const uint32_t width = ir::BitWidth(types().ScalarKind(type));
    return width == 32 ? ir::kU32 : types().ScalarOf(type);
  }

  Value CountElements(Value buffer, TypeId element) {
    Function& function = builder().function();
    const auto count = [&] {
      return builder().Emit(Op::kBufferLength, ir::kU32, {buffer}, element.index);
    };
    const Value index = buffer.is_inst() ? function.operand(buffer.inst(), 1) : Value();
    if (!index.is_inst() || options_.features.Has(Feature::kNonUniformLength)) return count();
    // The lanes take turns, so that those which ask together have the same index.
    const InstId loop = builder().Loop({}, ir::Unroll::kNever);
    {
      const ir::InBlock body(builder(), loop, 0);
      const Value turn = builder().Emit(Op::kWaveFirst, ir::kU32, {index});
      builder().IfThen(builder().Binary(Op::kEq, index, turn),
                       [&] { builder().Exit(loop, ir::Values{count()}); });
      builder().Continue(loop);
    }
    const ir::InBlock continuing(builder(), loop, 1);
    builder().Repeat(loop, module().Bool(true), {}, ir::Values{module().U32(0)});
    return function.AddResult(loop, ir::kU32);
  }

  Value Length(Value old_buffer) {
    const ir::Type& type = types()[SourceType(old_buffer)];
    if (type.stride == 0) return module().U32(0);
    if (options_.IsUniformBuffer(type)) return module().U32(1);
    const auto count = [&](TypeId element) { return CountElements(Map(old_buffer), element); };
    if (type.buffer_kind != ir::BufferKind::kRaw) return count(type.element);
    const uint32_t unit = facts_.length_unit[GlobalOf(source(), old_buffer)];
    const Value units = count(ir::ScalarType(ir::IntegerKind(unit * 8, false)));
    return builder().Binary(Op::kMul, units, module().U32(unit));
  }

  Value Pointer(Value old) {
    const TypeId type = SourceType(old);
    return IsDevicePointer(type) ? builder().Emit(Op::kFromAddress, type, {Map(old)}) : Map(old);
  }

  Value RaiseLoad(Value old_pointer, TypeId type) {
    const Value pointer = Pointer(old_pointer);
    if (const Value texel = TexelOf(pointer)) {
      const Value whole = textures_.Load(texel);
      if (texel == pointer) return whole;
      return builder().ExtractAt(whole, builder().function().operand(pointer.inst(), 1));
    }
    if (!IsRaw(old_pointer)) return builder().Load(pointer);
    ir::Values parts(types().Components(type));
    for (uint32_t i = 0; i < parts.size(); ++i) {
      const Value bits = builder().Load(Advance(pointer, module().U32(i), ViewScalar(type)));
      parts[i] = builder().Bitcast(types().ScalarOf(type), bits);
    }
    return builder().Construct(type, parts);
  }

  void RaiseStore(Value old_pointer, Value value) {
    const Value pointer = Pointer(old_pointer);
    if (const Value texel = TexelOf(pointer)) {
      if (texel == pointer) {
        textures_.Store(texel, value);
      } else {
        StoreComponent(texel, builder().function().operand(pointer.inst(), 1), value);
      }
      return;
    }
    if (!IsRaw(old_pointer)) {
      builder().Store(pointer, value);
      return;
    }
    const TypeId type = builder().TypeOf(value);
    for (uint32_t i = 0; i < types().Components(type); ++i) {
      const Value bits = builder().Bitcast(ViewScalar(type), builder().Extract(value, i));
      builder().Store(Advance(pointer, module().U32(i), ViewScalar(type)), bits);
    }
  }

  const ModuleFacts& facts_;
  const Options& options_;
  backend::Host& host_;
  TextureRaiser textures_;
};

}  // namespace

void Raise(ir::Module& module, const Options& options, backend::Host& host) {
  PassWholeVariables(module);
  if (!options.for_own_device) UseTexelBuffers(module);
  const ModuleFacts facts = GatherFacts(module, options);
  for (const GlobalId id : facts.textures.ids()) {
    ChooseImageFormat(module.types, module.globals[id], facts.textures[id], options, host);
  }
  IdVector<ir::FunctionId, const ir::EntryPoint*> entries(module.functions.size());
  for (const ir::EntryPoint& entry : module.entry_points) entries[entry.function] = &entry;
  for (const ir::FunctionId id : entries.ids()) {
    ir::RewriteInPlace<Raiser>(module, module[id], facts, options, entries[id], host);
  }
}

}  // namespace argot::spirv
