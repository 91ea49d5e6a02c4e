#include "passes/specialize/sensitivity.h"

#include <map>

#include "support/work_counter.h"

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;

// These bound the work at each call.
constexpr size_t kMaxInputs = 63;
constexpr size_t kMaxDecisions = 64;
// Savings multiply along a chain of calls in loops.
constexpr int64_t kMaxSaving = int64_t{1} << 30;

// Among the needs of a value that no constant arguments would make constant.
constexpr Sensitivity::Inputs kNever = uint64_t{1} << kMaxInputs;

// The part of `whole`, if the caller's code shows it.
Value PartOf(ir::Module& module, const ir::Function& caller, Value whole, uint32_t index) {
  constexpr int kMaxInserts = 32;
  for (int step = 0; step < kMaxInserts && whole.is_inst(); ++step) {
    const ir::Inst& inst = caller[whole.inst()];
    if (inst.op == Op::kConstruct) return caller.operand(whole.inst(), index);
    if (inst.op != Op::kInsert) break;
    if (inst.imm == index) return caller.operand(whole.inst(), 1);
    whole = caller.operand(whole.inst(), 0);
  }
  return whole.is_constant() ? module.Part(whole.constant(), index) : Value();
}

}  // namespace

// Finds the inputs that each value needs to be constant, in one walk.
class Sensitivity::Finder {
 public:
  Finder(const ir::Function& function, std::span<const Sensitivity> others, Sensitivity& result)
      : function_(function),
        others_(others),
        inputs_(result.inputs_),
        decisions_(result.decisions_),
        needs_(function.inst_count(), kNever),
        positions_(function.inst_count(), kNone) {}

  void Run() {
    for (uint32_t i = 0; i < function_.params().size(); ++i) AddInput({function_.params()[i], i});
    Visit(function_.body, 1);
    for (const auto& [needs, saving] : savings_) decisions_.push_back({needs, saving});
  }

 private:
  void AddInput(Input input) {
    if (inputs_.size() == kMaxInputs) return;
    positions_[input.inst] = inputs_.size();
    needs_[input.inst] = Inputs{1} << inputs_.size();
    inputs_.push_back(input);
  }

  Inputs NeedsOf(Value value) const {
    return value.is_inst() ? needs_[value.inst()] : value.is_constant() ? 0 : kNever;
  }

  void Decide(Inputs needs, int64_t saving = 0) {
    if (needs == 0 || (needs & kNever) != 0) return;
    if (savings_.size() == kMaxDecisions && !savings_.contains(needs)) return;
    int64_t& total = savings_[needs];
    total = std::min(total + saving, kMaxSaving);
  }

  // Gives the block's weighted size.
  int64_t Visit(ir::BlockId block, int64_t weight) {
    CountWork<"instructions walked">(function_[block].insts.size());
    int64_t time = 0;
    for (const InstId id : function_[block].insts) {
      const Op op = function_[id].op;
      Observe(id, weight);
      int64_t inside = 0;
      for (const ir::BlockId child : function_.blocks(id)) {
        inside += Visit(child, WeightInside(op, weight));
      }
      if (op == Op::kIf || op == Op::kSwitch) {
        const int64_t one_block = inside / std::ssize(function_.blocks(id));
        Decide(NeedsOf(function_.operand(id, 0)), weight + inside - one_block);
      }
      time += weight + inside;
    }
    return time;
  }

  [[gnu::noinline]] void Observe(InstId id, int64_t weight) {
    const ir::Inst& inst = function_[id];
    const std::span<const Value> operands = function_.operands(id);
    if (inst.op == Op::kExtract && operands[0].is_inst() &&
        positions_[operands[0].inst()] != kNone) {
      return AddInput({id, inst.imm, positions_[operands[0].inst()]});
    }
    if (ir::IsElementwise(inst.op) || (inst.op >= Op::kConstruct && inst.op <= Op::kExtractAt)) {
      needs_[id] = 0;
      for (const Value operand : operands) needs_[id] |= NeedsOf(operand);
    }
    switch (inst.op) {
      case Op::kLoop:
        for (uint32_t i = 0; i < operands.size(); ++i) {
          needs_[function_[function_.blocks(id)[0]].params[i]] = NeedsOf(operands[i]);
        }
        return;
      case Op::kCall:
        return ObserveCall(others_[inst.imm], operands, weight);
      case Op::kRepeat:
      case Op::kSelect:
        return Decide(NeedsOf(operands[0]), weight);
      case Op::kDiv:
      case Op::kRem:
      case Op::kPow:
      case Op::kElementPtr:
      case Op::kExtractAt:
        return Decide(NeedsOf(operands[1]));
      case Op::kAnd:
      case Op::kOr:
        if (inst.type != ir::kBool) return;
        for (const Value term : operands) Decide(NeedsOf(term), weight);
        return;
      default:
        if (inst.op >= Op::kSqrt && inst.op <= Op::kAtanh) Decide(needs_[id], weight);
    }
  }

  void ObserveCall(const Sensitivity& callee, std::span<const Value> arguments, int64_t weight) {
    // A part of an argument is taken to need the whole.
    std::vector<Inputs> needs;
    needs.reserve(callee.inputs_.size());
    for (const Input& input : callee.inputs_) {
      needs.push_back(input.whole == kNone ? NeedsOf(arguments[input.index]) : needs[input.whole]);
    }
    for (const Decision& decision : callee.decisions_) {
      Inputs all = 0;
      for (size_t i = 0; i < needs.size(); ++i) {
        if ((decision.needs >> i & 1) != 0) all |= needs[i];
      }
      Decide(all, weight * decision.saving);
    }
  }

  const ir::Function& function_;
  std::span<const Sensitivity> others_;
  std::vector<Input>& inputs_;
  std::vector<Decision>& decisions_;
  IdVector<InstId, Inputs> needs_;
  IdVector<InstId, uint32_t> positions_;  // In `inputs_`.
  std::map<Inputs, int64_t> savings_;
};

Sensitivity::Sensitivity(const ir::Function& function, std::span<const Sensitivity> others) {
  if (!function.params().empty()) Finder(function, others, *this).Run();
}

Sensitivity::Known Sensitivity::KnownAt(ir::Module& module, const ir::Function& caller,
                                        InstId call) const {
  ir::Values values;
  Known known;
  known.reserve(inputs_.size());
  for (const Input& input : inputs_) {
    const Value value = input.whole == kNone
                            ? caller.operand(call, input.index)
                            : PartOf(module, caller, values[input.whole], input.index);
    values.push_back(value);
    known.push_back(value.is_constant() ? value.constant() : ir::ConstantId());
  }
  return known;
}

Sensitivity::Inputs Sensitivity::InputsOf(const Known& known) {
  Inputs inputs = 0;
  for (size_t i = 0; i < known.size(); ++i) {
    if (known[i]) inputs |= Inputs{1} << i;
  }
  return inputs;
}

Sensitivity::Known Sensitivity::Deciding(Known known) const {
  const Inputs given = InputsOf(known);
  Inputs needed = 0;
  for (const Decision& decision : decisions_) {
    if ((decision.needs & ~given) == 0) needed |= decision.needs;
  }
  for (size_t i = 0; i < known.size(); ++i) {
    if ((needed >> i & 1) == 0) known[i] = {};
  }
  return known;
}

int64_t Sensitivity::Saving(Inputs known) const {
  int64_t saving = 0;
  for (const Decision& decision : decisions_) {
    if ((decision.needs & ~known) == 0) saving += decision.saving;
  }
  return std::min(saving, kMaxSaving);
}

}  // namespace argot::passes
