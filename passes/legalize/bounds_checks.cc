#include "passes/legalize/bounds_checks.h"

#include <algorithm>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "ir/rewriter.h"
#include "support/check.h"

namespace argot::passes {
namespace {

using ir::AddressSpace;
using ir::Function;
using ir::InstId;
using ir::Op;
using ir::TypeId;
using ir::Value;

bool IsRoot(Op op) { return op == Op::kBufferElement || op == Op::kBufferAt; }

bool NeedsClamp(const ir::Module& module, const Function& function, InstId id) {
  if (function[id].op != Op::kElementPtr) return false;
  const ir::Type& pointer = module.types[module.TypeOf(function, function.operand(id, 0))];
  if (pointer.space != AddressSpace::kStorage && pointer.space != AddressSpace::kUniform) {
    return false;
  }
  const auto known = module.AsInteger(function.operand(id, 1));
  return !known || static_cast<uint64_t>(*known) >= module.types[pointer.element].count;
}

class BoundsChecker final : public ir::Rewriter {
 public:
  BoundsChecker(const Function& source, ir::Builder& builder)
      : Rewriter(source, builder), facts_(source.inst_count()) {
    Survey(source.body);
  }

 private:
  struct Facts {
    InstId next;     // In its block.
    InstId root;     // Of a storage pointer, or of an access through one.
    Value in_range;  // Of a root.
    bool is_done = false;
  };

  static bool IsAccess(Op op) { return op == Op::kLoad || op == Op::kStore || ir::IsAtomic(op); }

  void Survey(ir::BlockId block) {
    InstId previous;
    for (const InstId id : source()[block].insts) {
      if (previous) facts_[previous].next = id;
      previous = id;
      const Op op = source()[id].op;
      if (IsRoot(op)) facts_[id].root = id;
      if (IsAccess(op) || op == Op::kFieldPtr || op == Op::kElementPtr) {
        const Value pointer = source().operand(id, 0);
        if (types()[SourceType(pointer)].space == AddressSpace::kStorage) {
          // A texel has no root: a target that takes textures checks them itself.
          facts_[id].root = facts_[pointer.inst()].root;
          ARGOT_CHECK(source()[pointer.inst()].op != Op::kParam,
                      "a storage pointer is a parameter");
        }
      }
      for (const ir::BlockId child : source().blocks(id)) Survey(child);
    }
  }

  Value Rewrite(InstId old) override {
    if (facts_[old].is_done) return {};
    const Op op = source()[old].op;
    if (IsAccess(op) && facts_[old].root) {
      GuardRun(old);
      return {};
    }
    if (IsRoot(op)) facts_[old].in_range = InRange(old);
    if (!NeedsClamp(module(), source(), old)) return Copy(old);
    const Value pointer = MapOperand(old, 0);
    const Value index = MapOperand(old, 1);
    const TypeId type = types()[builder().TypeOf(index)].size == 8 ? ir::kU64 : ir::kU32;
    const Value last = module().Integer(type, types()[builder().PointeeOf(pointer)].count - 1);
    const Value clamped = builder().Binary(Op::kMin, builder().Convert(type, index), last);
    return builder().ElementPtr(pointer, clamped);
  }

  Value InRange(InstId root) {
    ir::Builder& b = builder();
    const Value index = MapOperand(root, 1);
    const Value length = b.Emit(Op::kBufferLength, ir::kU64, {MapOperand(root, 0)});
    const Value start = b.Convert(ir::kU64, index);
    if (source()[root].op == Op::kBufferElement) return b.Binary(Op::kLt, start, length);
    // Unlike the end of the access, this limit can't wrap, and is the same for every index.
    const uint64_t bytes = types()[types()[source()[root].type].element].size;
    const Value tail = b.Binary(Op::kMin, length, module().constants.Scalar(ir::kU64, bytes - 1));
    return b.Binary(Op::kLt, start, b.Binary(Op::kSub, length, tail));
  }

  // Guards `first` and the accesses to its element that follow with only pure instructions between
  // them. Of those, the ones that use a loaded value wait until after the `if`, where they see the
  // zeros too, and the rest go ahead of it.
  void GuardRun(InstId first) {
    constexpr int kMaxGap = 16;  // Keeps the search linear.
    const InstId root = facts_[first].root;
    std::vector<InstId> accesses;
    std::vector<InstId> ahead;
    absl::flat_hash_set<Value> loaded;
    size_t needed = 0;
    int gap = 0;
    for (InstId id = first; gap++ < kMaxGap; id = facts_[id].next) {
      if (facts_[id].is_done) continue;
      const Op op = source()[id].op;
      const bool waits =
          std::ranges::any_of(source().operands(id), [&](Value v) { return loaded.contains(v); });
      if (IsAccess(op) && facts_[id].root == root && !waits) {
        accesses.push_back(id);
        loaded.insert(id);
        needed = ahead.size();
        gap = 0;
      } else if (!ir::IsPure(op)) {
        break;
      } else if (waits) {
        loaded.insert(id);
      } else {
        ahead.push_back(id);
      }
    }
    for (const InstId id : std::span(ahead).first(needed)) {
      if (source()[id].loc) builder().set_loc(source()[id].loc);
      Bind(id, Rewrite(id));
      facts_[id].is_done = true;
    }
    EmitGuard(facts_[root].in_range, accesses);
  }

  void EmitGuard(Value in_range, std::span<const InstId> accesses) {
    const InstId guard = builder().If(in_range);
    ir::Values zeros;
    {
      const ir::InBlock inside(builder(), guard, 0);
      ir::Values values;
      for (const InstId id : accesses) {
        if (source()[id].loc) builder().set_loc(source()[id].loc);
        const Value value = Copy(id);
        facts_[id].is_done = true;
        if (source()[id].type == ir::kVoid) continue;
        values.push_back(value);
        zeros.push_back(module().Zero(source()[id].type));
        Bind(id, builder().function().AddResult(guard, source()[id].type));
      }
      builder().Exit(guard, values);
    }
    const ir::InBlock outside(builder(), guard, 1);
    builder().Exit(guard, zeros);
  }

  IdVector<InstId, Facts> facts_;
};

}  // namespace

bool AddBoundsChecks(ir::Module& module) {
  bool changed = false;
  for (Function& function : module.functions) {
    if (!function.MayHave(Op::kBufferElement, Op::kBufferAt, Op::kElementPtr)) continue;
    bool has_work = false;
    ir::Walk(function, [&](InstId id) {
      has_work = has_work || IsRoot(function[id].op) || NeedsClamp(module, function, id);
    });
    if (has_work) ir::RewriteInPlace<BoundsChecker>(module, function);
    changed = changed || has_work;
  }
  return changed;
}

}  // namespace argot::passes
