#include "passes/invariant_params.h"

#include <utility>

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Value;

// Inner constructs go first, so the inputs of a merged value are settled when it is looked at.
class Copies {
 public:
  Copies(const ir::Function& function, const Structure& structure)
      : function_(function), structure_(structure), originals_(function.inst_count()) {}

  IdVector<InstId, bool> Run() && {
    IdVector<InstId, bool> is_copy(function_.inst_count());
    Visit(function_.body);
    for (const InstId id : is_copy.ids()) is_copy[id] = static_cast<bool>(originals_[id]);
    return is_copy;
  }

 private:
  void Visit(ir::BlockId block) {
    for (const InstId id : function_[block].insts) {
      const std::span<const ir::BlockId> blocks = function_.blocks(id);
      if (blocks.empty()) continue;
      for (const ir::BlockId child : blocks) {
        if (child != blocks[0]) Settle(function_[child].params);
        Visit(child);
      }
      Settle(function_[blocks[0]].params);
      Settle(function_.results(id));
    }
  }

  [[gnu::noinline]] void Settle(std::span<const InstId> values) {
    for (const InstId merged : values) {
      Value only;
      bool is_copy = true;
      structure_.ForEachInput(merged, [&](Value input) {
        const Value original = Find(input);
        if (original == merged) return;
        is_copy &= !only || only == original;
        only = original;
      });
      if (is_copy) originals_[merged] = only;
    }
  }

  Value Find(Value value) {
    Value root = value;
    while (root.is_inst() && originals_[root.inst()]) root = originals_[root.inst()];
    while (value != root) value = std::exchange(originals_[value.inst()], root);
    return root;
  }

  const ir::Function& function_;
  const Structure& structure_;
  IdVector<InstId, Value> originals_;
};

}  // namespace

IdVector<InstId, bool> FindInvariantParams(const ir::Function& function,
                                           const Structure& structure) {
  return Copies(function, structure).Run();
}

}  // namespace argot::passes
