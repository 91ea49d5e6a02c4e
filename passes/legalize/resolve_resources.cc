#include "passes/legalize/resolve_resources.h"

#include <algorithm>
#include <set>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "ir/rewriter.h"

namespace argot::passes {
namespace {

using ir::ConstantId;
using ir::Function;
using ir::FunctionId;
using ir::GlobalId;
using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;
using ir::Values;

using Globals = std::set<GlobalId>;

bool TakesHandle(Op op) {
  return op == Op::kBufferElement || op == Op::kBufferAt || op == Op::kBufferLength ||
         op == Op::kBufferStride || ir::IsTextureOp(op);
}

bool IsExtraction(Op op) { return op == Op::kExtract || op == Op::kExtractAt; }

// The resource that `value` is or is an element of, if the instruction itself shows that.
GlobalId NamedResource(const ir::Module& module, const Function& function, Value value) {
  if (!module.types[module.TypeOf(function, value)].holds_resource) return {};
  while (value.is_inst() && IsExtraction(function[value.inst()].op)) {
    value = function.operand(value.inst(), 0);
  }
  return value.is_global() ? value.global() : GlobalId();
}

bool MentionsResource(const ir::TypeTable& types, TypeId type) {
  return types[types.kind(type) == TypeKind::kPointer ? types[type].element : type].holds_resource;
}

uint32_t HandleCount(const ir::TypeTable& types, TypeId type) {
  return types.kind(type) == TypeKind::kArray
             ? types[type].count * HandleCount(types, types[type].element)
             : 1;
}

// How one function uses handles.
struct Usage {
  bool has_handle_values = false;
  Globals escaping_globals;  // Used as values, themselves or their elements.
  absl::flat_hash_set<InstId> escaping_elements;
  std::vector<FunctionId> callees;
};

Usage FindUsage(const ir::Module& module, const Function& function) {
  Usage usage;
  const auto note = [&](Value value) {
    usage.has_handle_values |= MentionsResource(module.types, module.TypeOf(function, value));
  };
  usage.has_handle_values = MentionsResource(module.types, function.result);
  std::ranges::for_each(function.params(), note);
  ir::Walk(function, [&](InstId id) {
    const Op op = function[id].op;
    if (op == Op::kCall) usage.callees.push_back(function[id].callee());
    if (!NamedResource(module, function, id)) note(id);
    std::ranges::for_each(function.results(id), note);
    for (const Value operand : function.operands(id)) {
      const GlobalId global = NamedResource(module, function, operand);
      if (global && (TakesHandle(op) || IsExtraction(op))) continue;
      note(operand);
      if (!global) continue;
      usage.escaping_globals.insert(global);
      if (operand.is_inst()) usage.escaping_elements.insert(operand.inst());
    }
  });
  return usage;
}

// For each function, the globals that become values anywhere under an entry point that calls it.
// Those of other entry points are left out, so that a kernel gains no parameters from them.
std::vector<Globals> FindCandidates(const ir::Module& module, const std::vector<Usage>& usages) {
  std::vector<Globals> candidates(usages.size());
  const auto spread = [&](std::vector<FunctionId> reached) {
    absl::flat_hash_set<FunctionId> seen(reached.begin(), reached.end());
    Globals globals;
    for (size_t i = 0; i < reached.size(); ++i) {
      const Usage& usage = usages[reached[i].index];
      globals.insert(usage.escaping_globals.begin(), usage.escaping_globals.end());
      for (const FunctionId callee : usage.callees) {
        if (seen.insert(callee).second) reached.push_back(callee);
      }
    }
    for (const FunctionId id : reached) {
      if (!usages[id.index].has_handle_values) continue;
      candidates[id.index].insert(globals.begin(), globals.end());
    }
  };
  for (const ir::EntryPoint& entry : module.entry_points) spread({entry.function});
  return candidates;
}

// Turns handles, in types and constants, into pairs: one more than the index of the global, so
// that zero stays the empty buffer, and the position among that global's handles.
class Numbering {
 public:
  explicit Numbering(ir::Module& module)
      : module_(module), types_(module.types), pair_(types_.Vector(ir::kU32, 2)) {}

  TypeId MapType(TypeId id) {
    if (!MentionsResource(types_, id)) return id;
    if (const auto found = mapped_.find(id); found != mapped_.end()) return found->second;
    const TypeId result = ComputeType(types_[id]);
    return mapped_[id] = result;
  }

  ConstantId MapConstant(ConstantId id) {
    const ir::Constant& constant = module_.constants[id];
    if (!types_[constant.type].holds_resource) return id;
    std::vector<ConstantId> parts = constant.parts;
    for (ConstantId& part : parts) part = MapConstant(part);
    return module_.constants.Composite(MapType(constant.type), parts);
  }

  ConstantId Number(GlobalId global) { return module_.U32(global.index + 1); }

 private:
  TypeId ComputeType(const ir::Type& type) {
    if (ir::IsHandle(type.kind)) return pair_;
    if (type.kind == TypeKind::kPointer) return types_.Pointer(type.space, MapType(type.element));
    if (type.kind == TypeKind::kArray) return types_.Array(MapType(type.element), type.count);
    std::vector<ir::Field> fields = type.fields;
    for (ir::Field& field : fields) field.type = MapType(field.type);
    return types_.Struct(type.name, std::move(fields));
  }

  ir::Module& module_;
  ir::TypeTable& types_;
  TypeId pair_;
  absl::flat_hash_map<TypeId, TypeId> mapped_;
};

class ResourceRewriter final : public ir::Rewriter {
 public:
  ResourceRewriter(const Function& source, ir::Builder& builder, Numbering& numbering,
                   const Usage& usage, const Globals& candidates)
      : Rewriter(source, builder), numbering_(numbering), usage_(usage), candidates_(candidates) {}

 private:
  TypeId MapType(TypeId type) override { return numbering_.MapType(type); }
  Value MapModuleValue(Value value) override {
    if (value.is_constant()) return numbering_.MapConstant(value.constant());
    return IsNamed(value) ? Pairs(value) : value;
  }

  Value Rewrite(InstId old) override {
    const ir::Inst& inst = source()[old];
    if (IsNamed(old)) return usage_.escaping_elements.contains(old) ? Pairs(old) : Value();
    if (inst.op == Op::kBufferStride) {
      return module().U32(types()[SourceType(source().operand(old, 0))].stride);
    }
    const bool is_pointer = types().kind(inst.type) == TypeKind::kPointer;
    if (TakesHandle(inst.op)) {
      if (!is_pointer) return EmitAccess(old, {});
      const Value handle = source().operand(old, 0);
      if (IsNamed(handle)) return Replay(old, Named(handle));
      deferred_[old] = handle;
      return {};
    }
    const auto is_deferred = [&](Value v) { return static_cast<bool>(HandleBehind(v)); };
    if (std::ranges::none_of(source().operands(old), is_deferred)) return Copy(old);
    if (is_pointer) {
      const Value handle = HandleBehind(source().operand(old, 0));
      deferred_[old] = handle;
      return {};
    }
    return EmitAccess(old, {});
  }

  bool IsNamed(Value old) const {
    return static_cast<bool>(NamedResource(module(), source(), old));
  }

  // If `old` points into a buffer that is chosen at run time, that handle.
  Value HandleBehind(Value old) const {
    const auto found = old.is_inst() ? deferred_.find(old.inst()) : deferred_.end();
    return found == deferred_.end() ? Value() : found->second;
  }

  // Emits `old` in its original type, with `first` for its first operand.
  Value Replay(InstId old, Value first) {
    Values operands = {first};
    for (const Value operand : source().operands(old).subspan(1)) operands.push_back(Map(operand));
    return builder().Emit(source()[old].op, source()[old].type, operands, source()[old].imm);
  }

  Value Named(Value old) {
    return old.is_global() ? old : Replay(old.inst(), Named(source().operand(old.inst(), 0)));
  }

  Value PointerInto(Value buffer, InstId old) {
    if (TakesHandle(source()[old].op)) return Replay(old, buffer);
    return Replay(old, PointerInto(buffer, source().operand(old, 0).inst()));
  }

  // Emits `old`, whose first operands are settled, once for each choice of the others' handles.
  Value EmitAccess(InstId old, Values operands) {
    const ir::Inst& inst = source()[old];
    while (operands.size() < inst.operand_count) {
      const Value operand = source().operand(old, operands.size());
      const bool is_handle = TakesHandle(inst.op) && types()[SourceType(operand)].holds_resource;
      const Value handle = is_handle ? operand : HandleBehind(operand);
      if (!handle || IsNamed(handle)) {
        operands.push_back(handle ? Named(handle) : Map(operand));
        continue;
      }
      return Dispatch(handle, MapType(inst.type), [&](Value chosen) {
        Values more = operands;
        more.push_back(is_handle ? chosen : PointerInto(chosen, operand.inst()));
        return EmitAccess(old, std::move(more));
      });
    }
    return builder().Emit(inst.op, MapType(inst.type), operands, inst.imm);
  }

  // A switch with a case for each global that `handle` could be. The empty buffer gives zero.
  Value Dispatch(Value handle, TypeId type, absl::FunctionRef<Value(Value)> emit) {
    Function& function = builder().function();
    const Value pair = Map(handle);
    const Value position = builder().Extract(pair, 1);
    const InstId choice = builder().Switch(builder().Extract(pair, 0));
    const auto leave = [&](Value value) {
      builder().Exit(choice, std::span(&value, type == ir::kVoid ? 0 : 1));
    };
    for (const GlobalId global : candidates_) {
      TypeId element = module().globals[global].type;
      while (types().kind(element) == TypeKind::kArray) element = types()[element].element;
      if (element != SourceType(handle)) continue;
      const ir::InBlock inside(builder(), function.AddBlockTo(choice));
      function[builder().block()].cases = {numbering_.Number(global)};
      leave(emit(HandleAt(global, position)));
    }
    const ir::InBlock otherwise(builder(), function.AddBlockTo(choice));
    leave(type == ir::kVoid ? Value() : module().Zero(type));
    return type == ir::kVoid ? Value() : function.AddResult(choice, type);
  }

  Value HandleAt(Value whole, Value position) {
    const ir::Type& type = types()[builder().TypeOf(whole)];
    if (ir::IsHandle(type.kind)) return whole;
    const Value step = module().U32(HandleCount(types(), type.element));
    const Value element = builder().ExtractAt(whole, builder().Binary(Op::kDiv, position, step));
    if (ir::IsHandle(types().kind(type.element))) return element;
    return HandleAt(element, builder().Binary(Op::kRem, position, step));
  }

  // The position of the first handle in the named `old`.
  Value Position(Value old) {
    if (old.is_global()) return module().U32(0);
    const ir::Inst& inst = source()[old.inst()];
    const Value index = inst.op == Op::kExtract
                            ? module().U32(inst.imm)
                            : builder().Convert(ir::kU32, MapOperand(old.inst(), 1));
    const Value offset =
        builder().Binary(Op::kMul, index, module().U32(HandleCount(types(), inst.type)));
    return builder().Binary(Op::kAdd, Position(source().operand(old.inst(), 0)), offset);
  }

  Value Pairs(Value old) {
    return Pairs(SourceType(old), NamedResource(module(), source(), old), Position(old));
  }

  Value Pairs(TypeId type, GlobalId global, Value position) {
    if (ir::IsHandle(types().kind(type))) {
      return builder().Construct(MapType(type), Values{numbering_.Number(global), position});
    }
    const TypeId element = types()[type].element;
    Values parts(types()[type].count);
    for (uint32_t i = 0; i < parts.size(); ++i) {
      const Value offset = module().U32(i * HandleCount(types(), element));
      parts[i] = Pairs(element, global, builder().Binary(Op::kAdd, position, offset));
    }
    return builder().Construct(MapType(type), parts);
  }

  Numbering& numbering_;
  const Usage& usage_;
  const Globals& candidates_;
  // Pointers can't be merged, so those with no known buffer are made again at each access.
  absl::flat_hash_map<InstId, Value> deferred_;
};

}  // namespace

void ResolveResources(ir::Module& module) {
  std::vector<Usage> usages;
  usages.reserve(module.functions.size());
  for (const Function& function : module.functions) usages.push_back(FindUsage(module, function));
  if (std::ranges::none_of(usages, &Usage::has_handle_values)) return;

  const std::vector<Globals> candidates = FindCandidates(module, usages);
  Numbering numbering(module);
  for (ir::Global& global : module.globals) {
    if (global.is_parameter()) continue;
    global.type = numbering.MapType(global.type);
    if (global.initializer) global.initializer = numbering.MapConstant(global.initializer);
  }
  for (size_t i = 0; i < usages.size(); ++i) {
    if (!usages[i].has_handle_values) continue;
    ir::RewriteInPlace<ResourceRewriter>(module, module.functions[i], numbering, usages[i],
                                         candidates[i]);
  }
}

}  // namespace argot::passes
