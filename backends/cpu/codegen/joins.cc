#include "backends/cpu/codegen/joins.h"

#include <array>

#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

namespace argot::cpu {

using llvm::Value;

Joins::Slots Joins::NewSlots(std::span<const Shape> shapes, std::span<const Leaf> leaves) {
  Slots slots;
  for (size_t i = 0; i < shapes.size(); ++i) {
    llvm::Type* type = b_.CarrierType(shapes[i], leaves[i].kind);
    allocas_.push_back(b_.Allocate(type));
    b_.CreateStore(llvm::Constant::getNullValue(type), allocas_.back());
    slots.push_back({shapes[i], allocas_.back()});
  }
  return slots;
}

Joins::Slots Joins::NewMaskSlot() {
  return NewSlots(std::array{Shape::Varying()}, std::array{Leaf{ir::TypeKind::kBool, 0}});
}

Value* Joins::Read(const Slot& slot) {
  return b_.CreateLoad(slot.memory->getAllocatedType(), slot.memory);
}

Parts Joins::Read(const Slots& slots) {
  Parts parts;
  for (const Slot& slot : slots) parts.push_back(Lanes::Of(slot.shape, Read(slot)));
  return parts;
}

void Joins::Write(const Slots& slots, std::span<const Lanes> parts) {
  for (size_t i = 0; i < slots.size(); ++i) {
    b_.CreateStore(b_.Carrier(slots[i].shape, parts[i]), slots[i].memory);
  }
}

void Joins::WriteMask(const Slots& slot, Value* mask) {
  Write(slot, std::array{Lanes::Varying(mask)});
}

void Joins::MakePhis() {
  llvm::DominatorTree dominators(b_.function());
  llvm::PromoteMemToReg(allocas_, dominators);
}

void Joins::Open(Place place, Value* mask, std::span<const Leaf> leaves) {
  const Join& join = variant_.join(place);
  targets_[place] = {.block = b_.NewBlock(),
                     .entry_mask = mask,
                     .mask = join.leaks ? NewMaskSlot() : Slots(),
                     .values = NewSlots(join.shapes, leaves),
                     .loop_depth = loop_depth_};
}

llvm::BasicBlock* Joins::OpenArmEnd(ir::InstId construct) {
  return targets_[{Place::kArmEnd, construct}].block = b_.NewBlock();
}

llvm::BasicBlock* Joins::BlockOf(Place place) const {
  return targets_.at(place ? place : Place{Place::kReturn}).block;
}

void Joins::Deliver(Place place, Value* mask, const Parts& parts) {
  const Join& join = variant_.join(place);
  Target& target = targets_.at(place);
  const bool has_company =
      join.gathers && (target.last_delivery != 0 || loop_depth_ > target.loop_depth);
  // Only the values of lanes that have arrived need keeping, and an older mask is ready sooner.
  const bool is_first_since_split =
      split_.loop_depth == loop_depth_ && target.last_delivery <= split_.deliveries;
  Value* overwritten = is_first_since_split ? split_.mask : mask;
  target.last_delivery = ++deliveries_;
  if (join.leaks) {
    WriteMask(target.mask, has_company ? b_.CreateOr(ReadMask(target.mask), mask) : mask);
  }
  Parts merged = parts;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (!has_company || !join.blends[i]) continue;
    Value* arriving = b_.Vector(parts[i]);
    merged[i] = Lanes::Varying(b_.Blend(overwritten, arriving, Read(target.values[i])));
  }
  Write(target.values, merged);
}

Value* Joins::MaskAt(Place place) {
  const Target& target = targets_.at(place);
  return target.mask.empty() ? target.entry_mask : ReadMask(target.mask);
}

}  // namespace argot::cpu
