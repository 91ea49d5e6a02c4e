#include "passes/value_table.h"

#include <algorithm>

namespace argot::passes {

using ir::AddressSpace;
using ir::Op;
using ir::Value;

ValueTable::ValueTable(ir::Builder& builder, size_t expected_size)
    : builder_(builder), first_(expected_size) {
  log_.reserve(expected_size);
}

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
  if (const Value known = Find(key)) return known;
  const Value value = builder_.Emit(op, type, operands, imm);
  // What folds at once is quicker to fold again than to look up.
  if (value.is_inst()) Add(key, value);
  return value;
}

ir::InstId ValueTable::AnchorOf(const Key& key) {
  Value newest;
  for (const Value operand : key.operands) {
    if (operand.is_inst()) newest = std::max(newest, operand);
  }
  return newest ? newest.inst() : ir::InstId();
}

Value ValueTable::Find(const Key& key) const {
  if (const ir::InstId anchor = AnchorOf(key)) {
    if (anchor.index >= first_.size() || first_[anchor] == 0) return {};
    if (const Entry& first = log_[first_[anchor] - 1]; first.key == key) return first.value;
  }
  const auto found = others_.find(key);
  return found == others_.end() ? Value() : found->second;
}

void ValueTable::Add(const Key& key, Value value) {
  log_.push_back({key, value});
  const ir::InstId anchor = AnchorOf(key);
  if (anchor && anchor.index >= first_.size()) first_.resize(2 * size_t{anchor.index} + 1);
  if (anchor && first_[anchor] == 0) {
    first_[anchor] = log_.size();
  } else {
    others_.emplace(key, value);
  }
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
  const Value known = Find(KeyOf(Op::kIf, ir::kBool, 0, {&condition, 1}));
  return known ? known : condition;
}

void ValueTable::Learn(const Key& key, Value value) {
  if (!Find(key)) Add(key, value);
}

void ValueTable::Restore(size_t mark) {
  for (; log_.size() > mark; log_.pop_back()) {
    const ir::InstId anchor = AnchorOf(log_.back().key);
    if (anchor && first_[anchor] == log_.size()) {
      first_[anchor] = 0;
    } else {
      others_.erase(log_.back().key);
    }
  }
}

}  // namespace argot::passes
