#include "passes/legalize/localize_globals.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "ir/call_graph.h"
#include "ir/rewriter.h"

namespace argot::passes {
namespace {

using ir::AddressSpace;
using ir::Function;
using ir::FunctionId;
using ir::GlobalId;
using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::Value;

// The private globals that each function uses, itself or through calls, in ascending order.
using Needs = IdVector<FunctionId, std::vector<GlobalId>>;

bool IsPrivate(const ir::Type& type) {
  return type.kind == ir::TypeKind::kPointer && type.space == AddressSpace::kPrivate;
}

class Localizer final : public ir::Rewriter {
 public:
  Localizer(const Function& source, ir::Builder& builder, const Needs& needs)
      : Rewriter(source, builder), needs_(needs) {}

  void Run(FunctionId id, bool is_entry_point) {
    Function& function = builder().function();
    for (const InstId param : source().params()) {
      Bind(param, function.AddParam(function.body, MapType(source()[param].type)));
    }
    for (const GlobalId global : needs_[id]) {
      const ir::Global& declared = module().globals[global];
      if (!is_entry_point) {
        pointers_[global] = function.AddParam(function.body, MapType(declared.type));
        continue;
      }
      builder().set_loc(declared.loc);
      const Value variable = pointers_[global] = builder().Var(types()[declared.type].element);
      if (declared.initializer) builder().Store(variable, declared.initializer);
    }
    RewriteInstructions(source().body);
  }

 private:
  TypeId MapType(TypeId id) override {
    const ir::Type& type = types()[id];
    return IsPrivate(type) ? types().Pointer(AddressSpace::kFunction, type.element) : id;
  }

  Value MapModuleValue(Value value) override {
    const auto found = pointers_.find(value);
    return found == pointers_.end() ? value : found->second;
  }

  Value Rewrite(InstId old) override {
    if (source()[old].op != Op::kCall) return Copy(old);
    ir::Values arguments = MapOperands(old);
    for (const GlobalId global : needs_[source()[old].callee()]) arguments.push_back(Map(global));
    return builder().Append(Op::kCall, source()[old].type, arguments, source()[old].imm);
  }

  const Needs& needs_;
  absl::flat_hash_map<Value, Value> pointers_;
};

std::vector<GlobalId> NeedsOf(const ir::Module& module, const Function& function,
                              const Needs& needs) {
  std::vector<GlobalId> used;
  ir::Walk(function, [&](InstId id) {
    for (const Value operand : function.operands(id)) {
      if (operand.is_global() && IsPrivate(module.types[module.globals[operand.global()].type])) {
        used.push_back(operand.global());
      }
    }
    if (function[id].op != Op::kCall) return;
    const std::vector<GlobalId>& indirect = needs[function[id].callee()];
    used.insert(used.end(), indirect.begin(), indirect.end());
  });
  std::ranges::sort(used);
  used.erase(std::ranges::unique(used).begin(), used.end());
  return used;
}

}  // namespace

bool LocalizeGlobals(ir::Module& module) {
  const auto is_private = [&](const ir::Global& g) { return IsPrivate(module.types[g.type]); };
  if (std::ranges::none_of(module.globals, is_private)) return false;

  IdVector<FunctionId, bool> is_entry_point(module.functions.size());
  for (const ir::EntryPoint& entry : module.entry_points) is_entry_point[entry.function] = true;
  Needs needs(module.functions.size());
  bool changed = false;
  for (const FunctionId id : ir::CalleesFirst(module)) {
    Function& function = module[id];
    needs[id] = NeedsOf(module, function, needs);
    const bool takes_private = std::ranges::any_of(
        function.params(), [&](InstId p) { return IsPrivate(module.types[function[p].type]); });
    if (needs[id].empty() && !takes_private) continue;
    Function result = function.EmptyCopy();
    ir::Builder builder(module, result);
    Localizer(function, builder, needs).Run(id, is_entry_point[id]);
    function = std::move(result);
    changed = true;
  }
  return changed;
}

}  // namespace argot::passes
