#include "passes/legalize/dynamic_indexing.h"

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "ir/rewriter.h"

namespace argot::passes {
namespace {

using ir::Function;
using ir::InstId;
using ir::Op;
using ir::Value;

using Tables = absl::flat_hash_map<ir::ConstantId, ir::GlobalId>;

// The aggregate that an `extract_at` reads part of, and where that is in memory.
struct Anchor {
  enum Kind : uint8_t { kTable, kOrigin, kCopy };

  Value whole;
  Kind kind;
};

struct Plan {
  absl::flat_hash_map<InstId, Anchor> anchors;
  absl::flat_hash_map<InstId, std::vector<Value>> copies_before;
};

class Planner {
 public:
  Planner(const ir::Module& module, const Function& function)
      : module_(module), function_(function), definitions_(function.inst_count()) {}

  Plan Run() && {
    Visit(function_.body);
    return std::move(plan_);
  }

 private:
  struct Definition {
    uint32_t depth = 0;   // Of its block.
    uint32_t writes = 0;  // The count of possible writes before it.
  };

  void Visit(ir::BlockId block) {
    const auto define = [&](InstId id, size_t depth) {
      definitions_[id] = {static_cast<uint32_t>(depth), writes_};
    };
    const size_t depth = path_.size();
    for (const InstId param : function_[block].params) define(param, depth);
    for (const InstId id : function_[block].insts) {
      const Op op = function_[id].op;
      path_.push_back(id);
      // A loop counts as a write because its later instructions run before its earlier ones.
      if (ir::HasFlag(op, ir::kWrites) || op == Op::kLoop) ++writes_;
      define(id, depth);
      if (op == Op::kExtractAt) Place(id);
      for (const ir::BlockId child : function_.blocks(id)) Visit(child);
      for (const InstId result : function_.results(id)) define(result, depth);
      path_.pop_back();
    }
  }

  bool IsOp(Value value, Op op) const {
    return value.is_inst() && function_[value.inst()].op == op;
  }
  const ir::Type& TypeOf(Value value) const {
    return module_.types[module_.TypeOf(function_, value)];
  }

  void Place(InstId id) {
    Value root = function_.operand(id, 0);
    if (TypeOf(root).kind != ir::TypeKind::kArray) return;
    Value outermost = root;  // Of the arrays on the way that are indexed by a value.
    while (IsOp(root, Op::kExtract) || IsOp(root, Op::kExtractAt)) {
      const bool is_dynamic = IsOp(root, Op::kExtractAt);
      root = function_.operand(root.inst(), 0);
      if (is_dynamic) outermost = root;
    }
    if (root.is_global()) return;
    if (root.is_constant() && !TypeOf(root).holds_resource) {
      plan_.anchors[id] = {root, Anchor::kTable};
    } else if (IsOp(root, Op::kLoad) && definitions_[root.inst()].writes == writes_) {
      plan_.anchors[id] = {root, Anchor::kOrigin};
    } else {
      plan_.anchors[id] = {outermost, Anchor::kCopy};
      // In the array's own block, the copy is outside any loop that the array is outside.
      const InstId before = path_[outermost.is_inst() ? definitions_[outermost.inst()].depth : 0];
      plan_.copies_before[before].push_back(outermost);
    }
  }

  const ir::Module& module_;
  const Function& function_;
  IdVector<InstId, Definition> definitions_;
  std::vector<InstId> path_;  // The enclosing constructs, then the current instruction.
  uint32_t writes_ = 0;
  Plan plan_;
};

class IndexingRewriter final : public ir::Rewriter {
 public:
  IndexingRewriter(const Function& source, ir::Builder& builder, const Plan& plan, Tables& tables)
      : Rewriter(source, builder), plan_(plan), tables_(tables) {}

 private:
  Value Rewrite(InstId old) override {
    if (const auto due = plan_.copies_before.find(old); due != plan_.copies_before.end()) {
      for (const Value array : due->second) {
        Value& copy = copies_[array];
        if (copy) continue;
        copy = builder().Var(SourceType(array));
        builder().Store(copy, Map(array));
      }
    }
    const auto anchor = plan_.anchors.find(old);
    if (anchor == plan_.anchors.end()) return Copy(old);
    return builder().Load(PointerTo(old, anchor->second));
  }

  Value PointerTo(Value old, const Anchor& anchor) {
    if (old == anchor.whole) {
      if (anchor.kind == Anchor::kTable) return Table(old.constant());
      return anchor.kind == Anchor::kOrigin ? MapOperand(old.inst(), 0) : copies_.at(old);
    }
    const ir::Inst& part = source()[old.inst()];
    const Value whole = PointerTo(source().operand(old.inst(), 0), anchor);
    return part.op == Op::kExtract ? builder().PartPtr(whole, part.imm)
                                   : builder().ElementPtr(whole, MapOperand(old.inst(), 1));
  }

  ir::GlobalId Table(ir::ConstantId contents) {
    ir::GlobalId& table = tables_[contents];
    if (!table) {
      table = module().globals.Add({
          .name = absl::StrCat("table", tables_.size()),
          .type = types().Pointer(ir::AddressSpace::kConstant, module().constants[contents].type),
          .initializer = contents,
          .loc = builder().loc(),
      });
    }
    return table;
  }

  const Plan& plan_;
  Tables& tables_;
  absl::flat_hash_map<Value, Value> copies_;
};

}  // namespace

bool LowerDynamicIndexing(ir::Module& module) {
  Tables tables;
  bool changed = false;
  for (Function& function : module.functions) {
    if (!function.MayHave(Op::kExtractAt)) continue;
    const Plan plan = Planner(module, function).Run();
    if (plan.anchors.empty()) continue;
    ir::RewriteInPlace<IndexingRewriter>(module, function, plan, tables);
    changed = true;
  }
  return changed;
}

}  // namespace argot::passes
