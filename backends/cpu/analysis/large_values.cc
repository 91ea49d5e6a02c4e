#include "backends/cpu/analysis/large_values.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "backends/cpu/analysis/leaves.h"
#include "ir/rewriter.h"

namespace argot::cpu {
namespace {

using ir::AddressSpace;
using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::TypeKind;
using ir::Value;
using ir::Values;

struct Shared {
  bool IsLarge(TypeId type) const {
    return ir::IsAggregate(module.types.kind(type)) && leaves.Count(type) > max_leaves;
  }

  ir::Module& module;
  uint64_t max_leaves;
  Leaves leaves{module.types};
  absl::flat_hash_map<ir::ConstantId, ir::GlobalId> tables = {};
};

// A large value becomes a pointer to memory that doesn't change while the value is visible.
class Lowering : public ir::Rewriter {
 public:
  Lowering(const ir::Function& source, ir::Builder& builder, Shared& shared)
      : Rewriter(source, builder), b_(builder), shared_(shared) {}

  void Run() {
    ir::Function& function = b_.function();
    const auto add_parameter = [&](TypeId type) {
      return function.AddParam(
          function.body, IsLarge(type) ? types().Pointer(AddressSpace::kFunction, type) : type);
    };
    for (const InstId id : source().params()) Bind(id, add_parameter(source()[id].type));
    if (IsLarge(function.result)) {
      result_ = add_parameter(function.result);
      function.result = ir::kVoid;
    }
    RewriteInstructions(source().body);
  }

 private:
  bool IsLarge(TypeId type) const { return shared_.IsLarge(type); }

  // ---- Copying ----

  // Calls `visit` with an index for each part of `type`, in a loop if it is an array.
  void ForEachPart(TypeId type, absl::FunctionRef<void(Value)> visit) {
    if (types().kind(type) == TypeKind::kArray) return b_.CountedLoop(types()[type].count, visit);
    for (uint32_t i = 0; i < types().PartCount(type); ++i) visit(module().U32(i));
  }
  Value PartPtr(Value pointer, Value index) {
    const std::optional<int64_t> known = module().AsInteger(index);
    return known ? b_.PartPtr(pointer, *known) : b_.ElementPtr(pointer, index);
  }

  void CopyMemory(Value to, Value from) {
    if (!IsLarge(b_.PointeeOf(to))) return b_.Store(to, b_.Load(from));
    ForEachPart(b_.PointeeOf(to), [&](Value index) {
      const Value part = PartPtr(to, index);
      CopyMemory(part, PartPtr(from, index));
    });
  }

  void Clear(Value to) {
    const TypeId type = b_.PointeeOf(to);
    if (!IsLarge(type)) return b_.Store(to, module().Zero(type));
    ForEachPart(type, [&](Value index) { Clear(PartPtr(to, index)); });
  }

  // Writes the source's value `old`, of any size.
  void Assign(Value to, Value old) {
    const TypeId type = SourceType(old);
    if (!IsLarge(type)) return b_.Store(to, Map(old));
    if (old.is_constant() && module().constants[old.constant()].is_zero()) return Clear(to);
    if (!old.is_global()) return CopyMemory(to, InMemory(old));
    ForEachPart(type, [&](Value index) {
      const Value part = b_.ElementPtr(to, index);
      b_.Store(part, b_.ExtractAt(old, index));
    });
  }

  Value Snapshot(Value old) {
    const Value copy = b_.Var(SourceType(old));
    Assign(copy, old);
    return copy;
  }

  Value InMemory(Value old) {
    if (old.is_inst()) return Map(old);
    if (old.is_global() || module().constants[old.constant()].is_zero()) return Snapshot(old);
    ir::GlobalId& table = shared_.tables[old.constant()];
    if (!table) {
      table =
          module().globals.Add({.type = types().Pointer(AddressSpace::kConstant, SourceType(old)),
                                .initializer = old.constant()});
    }
    return table;
  }

  // ---- Control flow ----

  // Reserve binds the large parameters or results to variables; this, the rest to what `add` makes.
  void Declare(std::span<const InstId> values, absl::FunctionRef<InstId(TypeId)> add) {
    for (const InstId id : values) {
      if (!IsLarge(source()[id].type)) Bind(id, add(source()[id].type));
    }
  }
  void Reserve(std::span<const InstId> values) {
    for (const InstId id : values) {
      if (IsLarge(source()[id].type)) Bind(id, b_.Var(source()[id].type));
    }
  }

  // Copies the large ones of `values` to their `receivers`, and appends the others to `operands`.
  void Pass(std::span<const Value> values, std::span<const InstId> receivers, Values& operands,
            bool may_overlap = false) {
    std::vector<std::pair<Value, Value>> postponed;
    for (size_t i = 0; i < values.size(); ++i) {
      if (!IsLarge(SourceType(values[i]))) {
        operands.push_back(Map(values[i]));
      } else if (!may_overlap) {
        Assign(Map(receivers[i]), values[i]);
      } else if (values[i] != Value(receivers[i])) {
        postponed.emplace_back(Map(receivers[i]), Snapshot(values[i]));
      }
    }
    for (const auto& [to, from] : postponed) CopyMemory(to, from);
  }

  const std::vector<InstId>& ParamsOf(InstId loop, uint32_t block) const {
    return source()[source().blocks(loop)[block]].params;
  }

  Value RewriteConstruct(InstId old) {
    const ir::Inst& inst = source()[old];
    ir::Function& function = b_.function();
    Reserve(source().results(old));
    for (const ir::BlockId block : source().blocks(old)) Reserve(source()[block].params);
    Values operands;
    Pass(source().operands(old), ParamsOf(old, 0), operands);

    const InstId construct = b_.Append(inst.op, ir::kVoid, operands, inst.imm);
    Bind(old, construct);
    Declare(source().results(old), [&](TypeId t) { return function.AddResult(construct, t); });
    for (const ir::BlockId from : source().blocks(old)) {
      const ir::BlockId to = function.AddBlockTo(construct);
      function[to].cases = source()[from].cases;
      Declare(source()[from].params, [&](TypeId t) { return function.AddParam(to, t); });
      const ir::InBlock inside(b_, to);
      RewriteInstructions(from);
    }
    return construct;
  }

  Value RewriteJump(InstId old) {
    const ir::Inst& inst = source()[old];
    const InstId target = inst.target();
    const std::span<const Value> values = source().operands(old);
    Values operands;
    if (inst.op == Op::kRepeat) {
      const size_t carried = ParamsOf(target, 0).size();
      // The results go first, since they may be the parameters that are about to change.
      Values results;
      Pass(values.subspan(1 + carried), source().results(target), results);
      operands.push_back(Map(values[0]));
      Pass(values.subspan(1, carried), ParamsOf(target, 0), operands, true);
      operands.insert(operands.end(), results.begin(), results.end());
    } else if (inst.op == Op::kContinue) {
      Pass(values, ParamsOf(target, 1), operands);
    } else {
      Pass(values, source().results(target), operands);
    }
    return b_.Append(inst.op, ir::kVoid, operands, Map(target).inst().index);
  }

  Value RewriteCall(InstId old) {
    const ir::Inst& inst = source()[old];
    Values arguments;
    for (const Value value : source().operands(old)) {
      const bool is_ready = !IsLarge(SourceType(value)) ||
                            (value.is_inst() && SpaceOf(Map(value)) == AddressSpace::kFunction);
      arguments.push_back(is_ready ? Map(value) : Snapshot(value));
    }
    if (!IsLarge(inst.type)) return b_.Append(Op::kCall, inst.type, arguments, inst.imm);
    arguments.push_back(b_.Var(inst.type));
    b_.Append(Op::kCall, ir::kVoid, arguments, inst.imm);
    return arguments.back();
  }

  // ---- Values ----

  AddressSpace SpaceOf(Value pointer) const { return types()[b_.TypeOf(pointer)].space; }

  Value Rewrite(InstId old) override {
    const ir::Inst& inst = source()[old];
    const std::span<const Value> in = source().operands(old);
    if (ir::IsConstruct(inst.op)) return RewriteConstruct(old);
    if (ir::Info(inst.op).immediate == ir::Immediate::kConstruct) return RewriteJump(old);
    if (inst.op == Op::kCall) return RewriteCall(old);
    if (inst.op == Op::kReturn && result_) {
      Assign(result_, in[0]);
      return b_.Append(Op::kReturn, ir::kVoid, {});
    }
    if (inst.op == Op::kStore) {
      Assign(Map(in[0]), in[1]);
      return {};
    }
    if (inst.op == Op::kExtract || inst.op == Op::kExtractAt) {
      if (!IsLarge(SourceType(in[0])) || in[0].is_global()) return Copy(old);
      const Value index = inst.op == Op::kExtract ? module().U32(inst.imm) : Map(in[1]);
      const Value whole = InMemory(in[0]);
      const Value part =
          inst.op == Op::kExtract ? PartPtr(whole, index) : b_.ElementPtr(whole, index);
      return IsLarge(inst.type) ? part : b_.Load(part);
    }
    if (!IsLarge(inst.type)) return Copy(old);
    if (inst.op == Op::kLoad && ir::IsImmutable(SpaceOf(Map(in[0])))) return Map(in[0]);

    const Value copy = b_.Var(inst.type);
    if (inst.op == Op::kLoad) {
      CopyMemory(copy, Map(in[0]));
    } else if (inst.op == Op::kInsert) {
      Assign(copy, in[0]);
      Assign(b_.PartPtr(copy, inst.imm), in[1]);
    } else {
      for (uint32_t i = 0; i < in.size(); ++i) Assign(b_.PartPtr(copy, i), in[i]);
    }
    return copy;
  }

  ir::Builder& b_;
  Shared& shared_;
  Value result_;
};

bool HasLargeValues(const Shared& shared, const ir::Function& function) {
  const auto is_large = [&](Value value) {
    return shared.IsLarge(shared.module.TypeOf(function, value));
  };
  const auto any = [&](const auto& values) { return std::ranges::any_of(values, is_large); };
  bool found = shared.IsLarge(function.result) || any(function.params());
  ir::Walk(function, [&](InstId id) {
    found = found || is_large(id) || any(function.operands(id)) || any(function.results(id));
    for (const ir::BlockId block : function.blocks(id)) found |= any(function[block].params);
  });
  return found;
}

}  // namespace

void LowerLargeValues(ir::Module& module, uint64_t max_leaves) {
  Shared shared = {module, max_leaves};
  for (ir::Function& function : module.functions) {
    if (!HasLargeValues(shared, function)) continue;
    ir::Function result = function.EmptyCopy();
    ir::Builder builder(module, result);
    Lowering(function, builder, shared).Run();
    function = std::move(result);
  }
}

}  // namespace argot::cpu
