#include "passes/value_table.h"

#include <algorithm>

namespace argot::passes {

using ir::AddressSpace;
using ir::Op;
using ir::Value;

ValueTable::Key ValueTable::KeyOf(Op op, ir::TypeId type, uint32_t detail,
                                  std::span<const Value> operands) {
  Key key = {static_cast<uint32_t>(op), type, detail, {}};
  std::ranges::copy(operands, key.operands.begin());
  return key;
}

Value ValueTable::Emit(Candidate candidate, uint16_t effects) {
  auto& [op, type, operands, imm] = candidate;
  if (op == Op::kSelect) operands[0] = Known(operands[0]);
  if (const Value same = Peephole(builder_, candidate)) return same;

  if (op == Op::kStore) {
    NoteStore(operands[0], operands[1]);
  } else if ((effects & (ir::kWrites | ir::kConvergent)) != 0) {
    ForgetMemory();
  }
  const bool is_repeatable =
      op == Op::kLoad ? effects == ir::kReads : (effects & ~(ir::kEach | ir::kCommutes)) == 0;
  if (!is_repeatable || operands.size() > Key().operands.size()) {
    return builder_.Emit(op, type, operands, imm);
  }
  const Key key = KeyOf(op, type, op == Op::kLoad ? VersionOf(operands[0]) : imm, operands);
  const auto [entry, is_new] = known_.try_emplace(key);
  if (is_new) {
    entry->second = builder_.Emit(op, type, operands, imm);
    log_.push_back(key);
  }
  return entry->second;
}

uint32_t& ValueTable::VersionOf(Value pointer) {
  // An address may point into a buffer.
  const AddressSpace space = builder_.types()[builder_.TypeOf(pointer)].space;
  return versions_[static_cast<size_t>(std::min(space, AddressSpace::kStorage))];
}

void ValueTable::NoteStore(Value pointer, Value value) {
  const uint32_t version = ++VersionOf(pointer);
  // Elsewhere the store may be out of range, or lose to another invocation's.
  if (builder_.types()[builder_.TypeOf(pointer)].space <= AddressSpace::kPrivate) {
    Learn(KeyOf(Op::kLoad, builder_.TypeOf(value), version, {&pointer, 1}), value);
  }
}

void ValueTable::ForgetMemory() {
  for (size_t space = 0; space < versions_.size(); ++space) {
    if (!ir::IsImmutable(static_cast<AddressSpace>(space))) ++versions_[space];
  }
}

void ValueTable::Assume(Value condition, bool truth) {
  Learn(KeyOf(Op::kIf, ir::kBool, 0, {&condition, 1}), builder_.module().Bool(truth));
}

Value ValueTable::Known(Value condition) const {
  const auto found = known_.find(KeyOf(Op::kIf, ir::kBool, 0, {&condition, 1}));
  return found == known_.end() ? condition : found->second;
}

void ValueTable::Learn(const Key& key, Value value) {
  if (known_.emplace(key, value).second) log_.push_back(key);
}

void ValueTable::Restore(size_t mark) {
  for (; log_.size() > mark; log_.pop_back()) known_.erase(log_.back());
}

}  // namespace argot::passes
