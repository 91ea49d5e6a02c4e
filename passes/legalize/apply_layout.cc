#include "passes/legalize/apply_layout.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/rewriter.h"
#include "passes/legalize/type_layout.h"

namespace argot::passes {
namespace {

using ir::AddressSpace;
using ir::ConstantId;
using ir::Function;
using ir::FunctionId;
using ir::InstId;
using ir::Layout;
using ir::MatrixOrder;
using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;

// An array that takes more accesses than this is copied by a loop.
constexpr uint64_t kMaxUnrolledAccesses = 32;

// What a pointer into external memory becomes. A row of a column-major matrix is not contiguous,
// so it is the pointer to the matrix and the number of the row.
struct Place {
  Value pointer;
  Value row = {};
};

// A parameter's new type, and whether the number of a row follows it.
using Signature = std::vector<std::pair<TypeId, bool>>;

bool IsExternalPointer(const ir::Type& type) {
  return type.kind == TypeKind::kPointer && ir::IsExternal(type.space);
}

// The part of the pass that spans functions.
class ModuleLayout {
 public:
  ModuleLayout(ir::Module& module, const LayoutOptions& options, Diagnostics& diagnostics)
      : module_(module),
        types_(module.types),
        options_(options),
        diagnostics_(diagnostics),
        layout_(module.types, RulesFor(AddressSpace::kDevice)),
        mapped_(module.types.size()) {}

  void Run();

  // Handles change wherever they are. A pointer becomes what it is when nothing around its pointee
  // states a layout.
  TypeId MapType(TypeId type);
  ConstantId MapConstant(ConstantId id);
  // The version of `callee` that takes `signature`.
  FunctionId Instance(FunctionId callee, const Signature& signature);
  uint64_t AccessCount(TypeId type);
  // How a value of this type lies in a raw buffer.
  TypeId RawType(TypeId type);
  const LayoutOptions& options() const { return options_; }
  Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  struct Job {
    FunctionId source;
    FunctionId destination;
    Signature signature;
  };

  TypeId ComputeType(TypeId id);
  LayoutRules RulesFor(AddressSpace space) const;
  Signature DefaultSignature(const Function& function);
  bool Changes(const Function& function);
  void LayOutGlobals();

  ir::Module& module_;
  ir::TypeTable& types_;
  const LayoutOptions& options_;
  Diagnostics& diagnostics_;
  TypeLayout layout_;
  IdVector<TypeId, TypeId> mapped_;
  IdVector<ir::GlobalId, bool> is_global_affected_;
  absl::flat_hash_map<TypeId, uint64_t> access_counts_;
  absl::flat_hash_map<std::pair<FunctionId, Signature>, FunctionId> instances_;
  std::deque<Job> jobs_;
};

class LayoutRewriter final : public ir::Rewriter {
 public:
  LayoutRewriter(const Function& source, ir::Builder& builder, ModuleLayout& layout)
      : Rewriter(source, builder), layout_(layout) {}

  void Run(const Signature& signature) {
    FindAggregateUses();
    Function& function = builder().function();
    function.result = MapType(function.result);
    for (size_t i = 0; i < signature.size(); ++i) {
      const InstId old = source().params()[i];
      Bind(old, function.AddParam(function.body, signature[i].first));
      if (signature[i].second) rows_[old] = function.AddParam(function.body, ir::kU32);
    }
    RewriteInstructions(source().body);
  }

 private:
  struct Uses {
    bool needs_whole = false;
    bool is_loaded = false;
    std::vector<InstId> extracts;
  };

  TypeId MapType(TypeId type) override { return layout_.MapType(type); }
  Value MapModuleValue(Value value) override {
    return value.is_constant() ? layout_.MapConstant(value.constant()) : value;
  }

  Value Rewrite(InstId old) override {
    const ir::Inst& inst = source()[old];
    switch (inst.op) {
      case Op::kBufferStride:
        return module().U32(types()[builder().TypeOf(MapOperand(old, 0))].stride);
      case Op::kBufferElement:
        return builder().BufferElement(MapOperand(old, 0), MapOperand(old, 1));
      case Op::kBufferAt:
        return RewriteBufferAt(old);
      case Op::kCall:
        return RewriteCall(old);
      case Op::kExtract: {
        const auto uses = uses_.find(old);
        return uses != uses_.end() && uses->second.is_loaded ? Value() : Copy(old);
      }
      case Op::kFieldPtr:
      case Op::kElementPtr:
      case Op::kLoad:
      case Op::kStore:
      case Op::kToAddress:
        if (!IsExternalPointer(types()[SourceType(source().operand(old, 0))])) return Copy(old);
        return RewriteAccess(old, PlaceOf(source().operand(old, 0)));
      default:
        return Copy(old);
    }
  }

  Value RewriteAccess(InstId old, Place place) {
    const ir::Inst& inst = source()[old];
    switch (inst.op) {
      case Op::kFieldPtr:
        return FieldPtr(place.pointer, inst.imm);
      case Op::kElementPtr: {
        const Place element = Element(place, MapOperand(old, 1));
        if (element.row) rows_[old] = element.row;
        return element.pointer;
      }
      case Op::kLoad:
        LoadUsedParts(old, place);
        return {};
      case Op::kStore:
        Store(place, MapOperand(old, 1));
        return {};
      default:
        if (place.row ||
            builder().PointeeOf(place.pointer) != DevicePointee(source().operand(old, 0))) {
          layout_.diagnostics().Error(builder().loc(),
                                      "cannot take this address: the value is not laid out as a "
                                      "pointer to its type expects");
        }
        return builder().Emit(Op::kToAddress, ir::kU64, {place.pointer});
    }
  }

  Value BufferAt(Value buffer, Value offset, TypeId type) {
    return builder().Emit(Op::kBufferAt, types().Pointer(AddressSpace::kStorage, type),
                          {buffer, offset});
  }

  Value RewriteBufferAt(InstId old) {
    const TypeId type = layout_.RawType(types()[source()[old].type].element);
    Value offset = MapOperand(old, 1);
    if (ir::IsAggregate(types().kind(type)) && builder().TypeOf(offset) == ir::kU32 &&
        !layout_.options().unchecked) {
      const uint64_t room = ir::AlignUp(types()[type].size + 1, sizeof(uint64_t));
      offset = builder().Binary(Op::kMin, offset, module().U32((uint64_t{1} << 32) - room));
    }
    return BufferAt(MapOperand(old, 0), offset, type);
  }

  // Each part of an aggregate in a raw buffer is an access of its own, and is checked on its own.
  bool IsRawAggregate(Value pointer) {
    return builder().IsOp(pointer, Op::kBufferAt) &&
           ir::IsAggregate(types().kind(builder().PointeeOf(pointer)));
  }

  Value RawPart(Value whole, Value bytes, TypeId type) {
    const Value buffer = builder().function().operand(whole.inst(), 0);
    const Value start = builder().function().operand(whole.inst(), 1);
    const Value step = builder().Convert(builder().TypeOf(start), bytes);
    return BufferAt(buffer, builder().Binary(Op::kAdd, start, step), type);
  }

  Value FieldPtr(Value whole, uint32_t index) {
    if (!IsRawAggregate(whole)) return builder().PartPtr(whole, index);
    const ir::Field& field = types()[builder().PointeeOf(whole)].fields[index];
    return RawPart(whole, module().U32(field.offset), field.type);
  }

  Value ElementPtr(Value whole, Value index) {
    if (!IsRawAggregate(whole)) return builder().ElementPtr(whole, index);
    const ir::Type& array = types()[builder().PointeeOf(whole)];
    const Value number = builder().Convert(ir::kU32, index);
    return RawPart(whole, builder().Binary(Op::kMul, number, module().U32(array.stride)),
                   array.element);
  }

  TypeId DevicePointee(Value old_pointer) {
    const TypeId pointee = types()[SourceType(old_pointer)].element;
    return types()[MapType(types().Pointer(AddressSpace::kDevice, pointee))].element;
  }

  Value RewriteCall(InstId old) {
    ir::Values arguments;
    Signature signature;
    for (const Value operand : source().operands(old)) {
      const Place place = PlaceOf(operand);
      signature.emplace_back(builder().TypeOf(place.pointer), static_cast<bool>(place.row));
      arguments.push_back(place.pointer);
      if (place.row) arguments.push_back(builder().Convert(ir::kU32, place.row));
    }
    const FunctionId callee = layout_.Instance(source()[old].callee(), signature);
    return builder().Append(Op::kCall, MapType(source()[old].type), arguments, callee.index);
  }

  // Records how aggregates are used, so that a load leaves out the parts that nothing reads.
  void FindAggregateUses() {
    ir::Walk(source(), [&](InstId user) {
      for (const Value operand : source().operands(user)) {
        if (!operand.is_inst() || !ir::IsAggregate(types().kind(SourceType(operand)))) continue;
        Uses& uses = uses_[operand.inst()];
        if (source()[user].op == Op::kExtract) {
          uses.extracts.push_back(user);
        } else {
          uses.needs_whole = true;
        }
      }
    });
  }

  Place PlaceOf(Value old) {
    const auto row = old.is_inst() ? rows_.find(old.inst()) : rows_.end();
    return {Map(old), row == rows_.end() ? Value() : row->second};
  }

  Place Element(Place whole, Value index) {
    if (whole.row) {
      return {ElementPtr(ElementPtr(whole.pointer, index), whole.row)};
    }
    const ir::Type& type = types()[builder().PointeeOf(whole.pointer)];
    if (type.order != MatrixOrder::kColumnMajor) {
      return {ElementPtr(whole.pointer, index)};
    }
    const Place row = {whole.pointer, index};
    return type.count == 1 ? Element(row, module().U32(0)) : row;
  }

  Place Part(Place whole, TypeId type, uint32_t index) {
    if (types().kind(type) == TypeKind::kStruct) return {FieldPtr(whole.pointer, index)};
    return Element(whole, module().U32(index));
  }

  bool NeedsLoop(TypeId type) {
    return types().kind(type) == TypeKind::kArray &&
           layout_.AccessCount(type) > kMaxUnrolledAccesses;
  }

  void LoadUsedParts(InstId old, Place place) {
    const TypeId type = source()[old].type;
    Uses& uses = uses_[old];
    uses.is_loaded = true;
    if (uses.needs_whole || !ir::IsAggregate(types().kind(type))) {
      Bind(old, Load(place, type));
      return;
    }
    for (const InstId extract : std::exchange(uses.extracts, {})) {
      LoadUsedParts(extract, Part(place, type, source()[extract].imm));
    }
  }

  Value Load(Place place, TypeId type) {
    if (!place.row && !ir::IsAggregate(types().kind(type))) {
      return builder().Convert(type, builder().Load(place.pointer));
    }
    if (NeedsLoop(type)) {
      const Value copy = builder().Var(type);
      CopyOut(place, copy);
      return builder().Load(copy);
    }
    ir::Values parts(types().PartCount(type));
    for (uint32_t i = 0; i < parts.size(); ++i) {
      parts[i] = Load(Part(place, type, i), types().PartType(type, i));
    }
    return builder().Construct(type, parts);
  }

  void Store(Place place, Value value) {
    const TypeId type = builder().TypeOf(value);
    if (!place.row && !ir::IsAggregate(types().kind(type))) {
      builder().Store(place.pointer, builder().Convert(builder().PointeeOf(place.pointer), value));
    } else if (NeedsLoop(type)) {
      const Value copy = builder().Var(type);
      builder().Store(copy, value);
      CopyIn(place, copy);
    } else {
      for (uint32_t i = 0; i < types().PartCount(type); ++i) {
        const Place part = Part(place, type, i);
        Store(part, builder().Extract(value, i));
      }
    }
  }

  // From external memory to the function memory at `local`.
  void CopyOut(Place place, Value local) {
    ForEachPiece(place, local, [&](Place from, Value to) {
      builder().Store(to, Load(from, builder().PointeeOf(to)));
    });
  }

  void CopyIn(Place place, Value local) {
    ForEachPiece(place, local, [&](Place to, Value from) { Store(to, builder().Load(from)); });
  }

  // Emits loops that visit matching pieces of `place` and `local`, each small enough to unroll.
  void ForEachPiece(Place place, Value local, absl::FunctionRef<void(Place, Value)> visit) {
    const TypeId type = builder().PointeeOf(local);
    if (NeedsLoop(type)) {
      builder().CountedLoop(types()[type].count, [&](Value index) {
        const Place element = Element(place, index);
        ForEachPiece(element, builder().ElementPtr(local, index), visit);
      });
    } else if (layout_.AccessCount(type) > kMaxUnrolledAccesses) {
      for (uint32_t i = 0; i < types().PartCount(type); ++i) {
        const Place field = Part(place, type, i);
        ForEachPiece(field, builder().PartPtr(local, i), visit);
      }
    } else {
      visit(place, local);
    }
  }

  ModuleLayout& layout_;
  absl::flat_hash_map<InstId, Value> rows_;
  absl::flat_hash_map<InstId, Uses> uses_;
};

LayoutRules ModuleLayout::RulesFor(AddressSpace space) const {
  Layout layout = options_.layout;
  if (layout == Layout::kDxUniform && space != AddressSpace::kUniform) layout = Layout::kScalar;
  if (layout == Layout::kStd430 && space == AddressSpace::kUniform) layout = Layout::kStd140;
  if (layout == Layout::kStd430 && space == AddressSpace::kDevice) layout = Layout::kScalar;
  // Behind a pointer, a type keeps its `sizeof`.
  return {layout, options_.matrix_order, space != AddressSpace::kDevice};
}

TypeId ModuleLayout::RawType(TypeId type) {
  const Layout layout = options_.layout == Layout::kPlainC ? Layout::kPlainC : Layout::kScalar;
  return layout_.LayOut(type, {layout, options_.matrix_order, false});
}

TypeId ModuleLayout::MapType(TypeId type) {
  if (type.index >= mapped_.size()) mapped_.resize(types_.size());
  if (!mapped_[type]) {
    const TypeId result = ComputeType(type);
    mapped_[type] = result;
  }
  return mapped_[type];
}

TypeId ModuleLayout::ComputeType(TypeId id) {
  const ir::Type& old = types_[id];
  if (old.kind == TypeKind::kPointer) {
    return types_.Pointer(old.space, ir::IsExternal(old.space)
                                         ? layout_.LayOut(old.element, RulesFor(old.space))
                                         : MapType(old.element));
  }
  if (!old.holds_resource) return id;
  if (old.kind == TypeKind::kBuffer) {
    const bool is_block = old.buffer_kind == ir::BufferKind::kConstant;
    LayoutRules rules = RulesFor(is_block ? AddressSpace::kUniform : AddressSpace::kStorage);
    if (old.buffer_kind == ir::BufferKind::kTyped) rules.layout = Layout::kPlainC;
    return layout_.LayOutBuffer(old, rules);
  }
  ir::Type type = old;
  if (type.kind == TypeKind::kArray) type.element = MapType(old.element);
  for (ir::Field& field : type.fields) field.type = MapType(field.type);
  return types_.Intern(std::move(type));
}

ConstantId ModuleLayout::MapConstant(ConstantId id) {
  const ir::Constant& constant = module_.constants[id];
  const TypeId type = MapType(constant.type);
  if (type == constant.type) return id;
  std::vector<ConstantId> parts = constant.parts;
  for (ConstantId& part : parts) part = MapConstant(part);
  return module_.constants.Composite(type, parts);
}

uint64_t ModuleLayout::AccessCount(TypeId id) {
  const ir::Type& type = types_[id];
  if (!ir::IsAggregate(type.kind)) return 1;
  if (const auto found = access_counts_.find(id); found != access_counts_.end()) {
    return found->second;
  }
  // An empty struct counts too, or a long array of them would be unrolled.
  uint64_t count = type.kind == TypeKind::kArray ? type.count * AccessCount(type.element) : 0;
  for (const ir::Field& field : type.fields) count += AccessCount(field.type);
  return access_counts_[id] = std::clamp<uint64_t>(count, 1, kMaxUnrolledAccesses + 1);
}

Signature ModuleLayout::DefaultSignature(const Function& function) {
  Signature signature;
  for (const InstId param : function.params()) {
    signature.emplace_back(MapType(function[param].type), false);
  }
  return signature;
}

FunctionId ModuleLayout::Instance(FunctionId callee, const Signature& signature) {
  if (signature == DefaultSignature(module_[callee])) return callee;
  const auto [entry, is_new] = instances_.try_emplace({callee, signature});
  if (is_new) {
    entry->second = module_.AddFunction({});
    jobs_.push_back({callee, entry->second, signature});
  }
  return entry->second;
}

bool ModuleLayout::Changes(const Function& function) {
  const auto changes = [&](Value value) {
    if (value.is_global()) return static_cast<bool>(is_global_affected_[value.global()]);
    const TypeId type = module_.TypeOf(function, value);
    return MapType(type) != type;
  };
  bool found = MapType(function.result) != function.result ||
               std::ranges::any_of(function.params(), changes);
  ir::Walk(function, [&](InstId id) {
    if (found) return;
    const Op op = function[id].op;
    if (op == Op::kLoad || op == Op::kStore) {
      const ir::Type& pointer = types_[module_.TypeOf(function, function.operand(id, 0))];
      found = ir::IsExternal(pointer.space) && ir::IsAggregate(types_.kind(pointer.element));
    }
    found = found || op == Op::kBufferStride || changes(id) ||
            std::ranges::any_of(function.operands(id), changes) ||
            std::ranges::any_of(function.results(id), changes);
  });
  return found;
}

void ModuleLayout::LayOutGlobals() {
  for (ir::Global& global : module_.globals) {
    const TypeId old = global.type;
    global.type = MapType(old);
    const bool has_new_default = global.type != old;
    if (global.kind == ir::GlobalKind::kPushConstants) {
      // Vulkan's defaults treat them as a buffer, and Direct3D's as a block.
      const bool is_block = options_.layout == Layout::kDxUniform;
      global.type = types_.Pointer(
          AddressSpace::kUniform,
          layout_.LayOut(types_[old].element,
                         RulesFor(is_block ? AddressSpace::kUniform : AddressSpace::kStorage)));
    }
    if (global.initializer) global.initializer = MapConstant(global.initializer);
    is_global_affected_.Add(has_new_default || global.type != old);
  }
}

void ModuleLayout::Run() {
  LayOutGlobals();
  for (size_t i = 0; i < module_.functions.size(); ++i) {
    const FunctionId id(i);
    if (Changes(module_[id])) jobs_.push_back({id, id, DefaultSignature(module_[id])});
  }
  // The old bodies stay until the end, since any may be the source of one more instance.
  std::deque<Function> results;
  while (results.size() < jobs_.size()) {
    const Job& job = jobs_[results.size()];
    ir::Builder builder(module_, results.emplace_back(module_[job.source].EmptyCopy()));
    LayoutRewriter(module_[job.source], builder, *this).Run(job.signature);
  }
  for (size_t i = 0; i < jobs_.size(); ++i) module_[jobs_[i].destination] = std::move(results[i]);
}

}  // namespace

void ApplyLayout(ir::Module& module, const LayoutOptions& options, Diagnostics& diagnostics) {
  ModuleLayout(module, options, diagnostics).Run();
}

}  // namespace argot::passes
