#include "passes/remove_dead_code.h"

#include <utility>
#include <vector>

#include "passes/structure.h"

namespace argot::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using ir::Value;

class DeadCode {
 public:
  DeadCode(const ir::Module& module, ir::Function& function)
      : module_(module), function_(function), structure_(function), nodes_(function.inst_count()) {}

  void Mark(const Effects& effects) {
    ir::Walk(function_, [&](InstId id) {
      const ir::Inst& inst = function_[id];
      const InstId variable =
          inst.op == Op::kStore ? RootVariable(function_, function_.operand(id, 0)) : InstId();
      if (variable) {
        nodes_[id].store = std::exchange(nodes_[variable].store, id);
      } else if ((effects.Of(function_, id) & ir::kWrites) != 0 || inst.op == Op::kReturn ||
                 IsEndless(id)) {
        Need(id);
      }
    });
    // Most inputs come before their users, so one backward sweep does most of the work. Following
    // each chain of values to its start would go through a long function's memory many times.
    for (size_t index = nodes_.size(); index-- > 0;) {
      cursor_ = InstId(index);
      if (IsLive(cursor_)) NeedInputsOf(cursor_);
      while (!worklist_.empty()) {
        const InstId id = worklist_.back();
        worklist_.pop_back();
        NeedInputsOf(id);
      }
    }
  }

  void Sweep(BlockId block) {
    std::erase_if(function_[block].insts,
                  [&](InstId id) { return !IsLive(id) && !ir::IsTerminator(function_[id].op); });
    for (const InstId id : function_[block].insts) {
      if (!ir::IsConstruct(function_[id].op)) continue;
      DropDeadValues(id);
      for (const BlockId child : function_.blocks(id)) Sweep(child);
    }
  }

 private:
  struct Node {
    bool is_live = false;
    InstId store;  // A variable's first; a store's next.
  };

  bool IsLive(InstId id) const { return nodes_[id].is_live; }

  bool IsEndless(InstId id) const {
    if (function_[id].op != Op::kLoop) return false;
    const InstId repeat = function_[function_.blocks(id)[1]].terminator();
    return module_.AsInteger(function_.operand(repeat, 0)) == 1 &&
           !structure_.HasJump(id, Op::kExit);
  }

  void Need(Value value) {
    if (!value.is_inst() || std::exchange(nodes_[value.inst()].is_live, true)) return;
    if (value.inst() > cursor_) worklist_.push_back(value.inst());
  }

  // A jump matters if its target does, and passes only the values that the target needs.
  void NeedInputsOf(InstId id) {
    const Op op = function_[id].op;
    const InstId parent = structure_.parent(id);
    if (parent) Need(parent);
    if (op == Op::kParam || op == Op::kResult) {
      if (parent) structure_.ForEachInput(id, [&](Value input) { Need(input); });
    } else if (op == Op::kVar) {
      for (InstId store = nodes_[id].store; store; store = nodes_[store].store) Need(store);
    } else if (op == Op::kRepeat) {
      Need(function_.operand(id, 0));
    } else if (op != Op::kLoop && op != Op::kExit && op != Op::kContinue) {
      for (const Value operand : function_.operands(id)) Need(operand);
    }
    if (ir::IsConstruct(op)) structure_.ForEachJump(id, [&](InstId jump) { Need(jump); });
  }

  // After `fixed` operands that stay, `user` has one for each of `first` and then of `second`.
  void DropOperands(InstId user, uint32_t fixed, std::span<const InstId> first,
                    std::span<const InstId> second = {}) {
    const std::span<Value> operands = function_.operands(user);
    uint32_t kept = fixed;
    uint32_t next = fixed;
    for (const std::span<const InstId> targets : {first, second}) {
      for (const InstId target : targets) {
        if (IsLive(target)) operands[kept++] = operands[next];
        ++next;
      }
    }
    function_[user].operand_count = kept;
  }

  [[gnu::noinline]] void DropDeadValues(InstId construct) {
    const std::span<const BlockId> blocks = function_.blocks(construct);
    const std::span<const InstId> results = function_.results(construct);
    structure_.ForEachJump(construct, [&](InstId jump) {
      const Op op = function_[jump].op;
      if (op == Op::kExit) DropOperands(jump, 0, results);
      if (op == Op::kContinue) DropOperands(jump, 0, function_[blocks[1]].params);
      if (op == Op::kRepeat) DropOperands(jump, 1, function_[blocks[0]].params, results);
    });
    if (function_[construct].op == Op::kLoop)
      DropOperands(construct, 0, function_[blocks[0]].params);
    const auto is_dead = [&](InstId id) { return !IsLive(id); };
    for (const BlockId block : blocks) std::erase_if(function_[block].params, is_dead);
    std::erase_if(function_.mutable_results(construct), is_dead);
  }

  const ir::Module& module_;
  ir::Function& function_;
  const Structure structure_;
  IdVector<InstId, Node> nodes_;
  InstId cursor_;                 // Of the sweep. Before it starts, none, which is the greatest id.
  std::vector<InstId> worklist_;  // What turned out to be live after the sweep had passed it.
};

}  // namespace

void RemoveDeadCode(ir::Module& module, ir::Function& function, const Effects& effects) {
  DeadCode dead_code(module, function);
  dead_code.Mark(effects);
  dead_code.Sweep(function.body);
}

}  // namespace argot::passes
