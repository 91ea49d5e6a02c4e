#include "passes/unroll_candidates.h"

#include <algorithm>
#include <span>
#include <utility>

#include "support/work_counter.h"

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;

// Follows what may be a constant in the first iteration of each loop. It errs toward "may".
class Finder {
 public:
  Finder(const ir::Module& module, const ir::Function& function, uint32_t max_size)
      : module_(module),
        function_(function),
        max_size_(max_size),
        may_fold_(function.inst_count()),
        is_countable_(function.inst_count()) {}

  IdVector<InstId, bool> Run() && {
    Visit(function_.body);
    return std::move(is_countable_);
  }

 private:
  // Running totals, whose differences describe a block.
  struct Counts {
    uint32_t size = 0;
    uint32_t calls = 0;
    uint32_t decisions = 0;
  };

  void Visit(ir::BlockId block) {
    CountWork<"instructions walked">(function_[block].insts.size());
    counts_.size += function_[block].insts.size();
    for (const InstId id : function_[block].insts) {
      Observe(id);
      const std::span<const ir::BlockId> blocks = function_.blocks(id);
      if (function_[id].op != Op::kLoop) {
        for (const ir::BlockId child : blocks) Visit(child);
        continue;
      }
      const Counts before = counts_;
      Visit(blocks[0]);
      const bool is_small =
          counts_.size - before.size <= max_size_ && counts_.calls == before.calls;
      Visit(blocks[1]);
      is_countable_[id] = is_small && counts_.decisions != before.decisions;
    }
  }

  bool MayFold(Value value) const {
    return value.is_inst() ? may_fold_[value.inst()] != 0 : value.is_constant();
  }

  void Decide(Value condition) {
    if (condition.is_inst() && MayFold(condition)) ++counts_.decisions;
  }

  void Pass(std::span<const Value> values, std::span<const InstId> receivers) {
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (MayFold(values[i])) may_fold_[receivers[i]] = 1;
    }
  }

  [[gnu::noinline]] void Observe(InstId id) {
    const ir::Inst& inst = function_[id];
    const std::span<const Value> operands = function_.operands(id);
    switch (inst.op) {
      case Op::kCall:
        ++counts_.calls;
        return;
      case Op::kIf:
      case Op::kSwitch:
        return Decide(operands[0]);
      case Op::kLoop:
        return Pass(operands, function_[function_.blocks(id)[0]].params);
      case Op::kExit:
        return Pass(operands, function_.results(inst.target()));
      case Op::kContinue:
        return Pass(operands, function_[function_.blocks(inst.target())[1]].params);
      case Op::kRepeat: {
        Decide(operands[0]);
        const std::span<const InstId> results = function_.results(inst.target());
        return Pass(operands.last(results.size()), results);
      }
      default:
        may_fold_[id] = MayFoldWith(inst, operands) ? 1 : 0;
        // One term may be the bound in `i < 4 && more`.
        if (inst.type == ir::kBool && (inst.op == Op::kAnd || inst.op == Op::kOr)) {
          for (const Value term : operands) Decide(term);
        }
    }
  }

  bool MayFoldWith(const ir::Inst& inst, std::span<const Value> operands) const {
    const auto may_fold = [&](Value operand) { return MayFold(operand); };
    switch (inst.op) {
      case Op::kLoad:  // It may see a store.
        return module_.types[module_.TypeOf(function_, operands[0])].space <=
               ir::AddressSpace::kPrivate;
      case Op::kConstruct:
      case Op::kInsert:
        return std::ranges::any_of(operands, may_fold);
      case Op::kSelect:
        return MayFold(operands[0]) && (MayFold(operands[1]) || MayFold(operands[2]));
      default:
        return !operands.empty() && std::ranges::all_of(operands, may_fold);
    }
  }

  const ir::Module& module_;
  const ir::Function& function_;
  const uint32_t max_size_;
  IdVector<InstId, uint8_t> may_fold_;
  IdVector<InstId, bool> is_countable_;
  Counts counts_;
};

}  // namespace

IdVector<InstId, bool> FindCountableLoops(const ir::Module& module, const ir::Function& function,
                                          uint32_t max_size) {
  return Finder(module, function, max_size).Run();
}

}  // namespace argot::passes
