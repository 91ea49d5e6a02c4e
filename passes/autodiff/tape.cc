#include "passes/autodiff/tape.h"

#include <algorithm>
#include <ranges>

namespace argot::passes::autodiff {

using ir::InstId;
using ir::Value;
using Trips = LoopPlan::Trips;

void Tape::CloseFrame(InstId loop) {
  const Frame frame = std::move(frames_.extract(loop).mapped());
  std::vector<InstId>& insts = b_.function()[frame.block].insts;
  insts.insert(insts.begin(), frame.variables.begin(), frame.variables.end());
}

Value Tape::Declare(InstId loop, ir::TypeId type) {
  while (loop && !plan_[loop].reruns_body) loop = primal_.positions.loop(loop);
  return frames_.at(loop).variables.emplace_back(b_.function().AddInst(
      ir::Op::kVar, b_.types().Pointer(ir::AddressSpace::kFunction, type), {}, 0, b_.loc()));
}

Tape::Slot Tape::MakeSlot(Item item, InstId of, InstId variable) {
  const ir::Function& source = primal_.function;
  const Positions& positions = primal_.positions;
  Slot slot{item, of, {}, source[of].type, 1, {}};
  if (item == Item::kPassed || item == Item::kContinued) slot.type = ir::kBool;
  if (item == Item::kLastTrip) slot.type = ir::kU32;
  if (item == Item::kSnapshot) slot.type = b_.types()[source[variable].type].element;

  const InstId innermost = item == Item::kContinued ? of : positions.loop(of);
  // A body's parameters come first in its loop, and are stored even if the body is run again.
  const bool is_carried =
      source[of].op == ir::Op::kParam &&
      positions.of(of) <= positions.of(innermost) + source[innermost].operand_count;
  for (InstId loop = innermost; loop && item != Item::kMark; loop = positions.loop(loop)) {
    const LoopPlan& plan = plan_[loop];
    if (plan.trips == Trips::kInOrder || (plan.reruns_body && !(is_carried && loop == innermost)))
      break;
    slot.loops.push_back(loop);
    slot.copies *= plan.length;
    if (plan.trips == Trips::kWindow) break;
  }

  ir::TypeId whole = slot.type;
  if (item == Item::kMark) {
    slot.copies = plan_[innermost].marks;
    whole = b_.types().Array(whole, plan_[innermost].marks);
  }
  // One that is too large is either dead or refused, so it needs only a valid type.
  const bool fits = slot.copies * static_cast<double>(b_.types()[slot.type].size) <= kMaxSlotBytes;
  for (const InstId loop : slot.loops)
    whole = b_.types().Array(whole, fits ? plan_[loop].length : 1);
  slot.variable = Declare(is_carried ? positions.loop(innermost) : innermost, whole).inst();
  return slot;
}

Value Tape::At(Item item, InstId of, InstId variable) {
  const auto [entry, is_new] = positions_.try_emplace({item, of, variable}, slots_.size());
  if (is_new) slots_.push_back(MakeSlot(item, of, variable));
  const Slot& slot = slots_[entry->second];
  Value pointer = slot.variable;
  for (const InstId loop : std::views::reverse(slot.loops))
    pointer = b_.ElementPtr(pointer, indices_.at(loop));
  return pointer;
}

}  // namespace argot::passes::autodiff
