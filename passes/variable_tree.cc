#include "passes/variable_tree.h"

#include <algorithm>
#include <optional>

namespace argot::passes {
namespace {

using ir::InstId;
using ir::Op;
using Fate = Place::Fate;

// Loading or storing a split array whole takes an instruction for each element.
constexpr uint32_t kMaxSplitElements = 256;
// An aggregate that is only ever used whole is split up to this size, so that constructs merge its
// parts one by one and those that never change drop out.
constexpr uint32_t kMaxEagerLeaves = 32;

}  // namespace

VariableTree::VariableTree(const ir::Module& module, const ir::Function& function)
    : module_(module), function_(function), targets_(function.inst_count()) {
  ir::Walk(function, [&](InstId id) { Observe(id); });
  for (const InstId id : pointers_) {
    Target& target = targets_[id];
    if (function[id].op == Op::kVar) {
      Decide(target.place, target.place);
      changes_something_ |= places_[target.place].fate != Fate::kMemory;
    }
    while (places_[target.place].fate == Fate::kInside) target = {places_[target.place].parent};
  }
}

void VariableTree::Observe(InstId id) {
  const ir::Inst& inst = function_[id];
  if (inst.op == Op::kVar) {
    targets_[id] = {places_.Add({module_.types[inst.type].element}), true};
    pointers_.push_back(id);
  } else if (inst.op == Op::kFieldPtr || inst.op == Op::kElementPtr) {
    const Target base = TargetOf(function_.operand(id, 0));
    if (!base.place) return;
    targets_[id] = {base.place};
    pointers_.push_back(id);
    if (!base.is_whole) return;
    const std::optional<int64_t> index =
        inst.op == Op::kFieldPtr ? inst.imm : module_.AsInteger(function_.operand(id, 1));
    const ir::TypeId type = places_[base.place].type;
    if (!index) {
      places_[base.place].is_indexed = true;
    } else if (module_.types.kind(type) != ir::TypeKind::kVector) {
      places_[base.place].has_parts = true;
      const uint64_t last = module_.types.PartCount(type) - 1;
      targets_[id] = {AddPart(base.place, std::min<uint64_t>(*index, last)), true};
    }
  } else if (inst.op == Op::kStore) {
    auto [place, is_whole] = TargetOf(function_.operand(id, 0));
    if (!place) return;
    for (; places_[place].parent; place = places_[place].parent) is_whole = false;
    ++places_[place].stores;
    places_[place].is_stored_whole |= is_whole;
  } else if (inst.op == Op::kCall) {
    for (const ir::Value argument : function_.operands(id)) {
      PlaceId place = TargetOf(argument).place;
      if (place) places_[place].escapes = true;
      for (; place; place = places_[place].parent) places_[place].holds_escape = true;
    }
  }
}

PlaceId VariableTree::AddPart(PlaceId whole, uint32_t index) {
  PlaceId& part = parts_[{whole, index}];
  if (!part) part = places_.Add({module_.types.PartType(places_[whole].type, index), whole});
  return part;
}

// Stops counting once past `limit`.
uint32_t VariableTree::CountLeaves(ir::TypeId type, uint32_t limit) const {
  if (!ir::IsAggregate(module_.types.kind(type))) return 1;
  uint32_t count = 0;
  for (uint32_t i = 0; i < module_.types.PartCount(type) && count <= limit; ++i) {
    count += CountLeaves(module_.types.PartType(type, i), limit - count);
  }
  return std::max(count, 1U);
}

Fate VariableTree::Choose(const Place& place, const Place& variable) const {
  const ir::Type& type = module_.types[place.type];
  if (place.escapes) return Fate::kMemory;
  if (!ir::IsAggregate(type.kind)) return Fate::kValue;
  // What is written just once, and whole, can be read in any way as a value.
  const bool is_set_once =
      variable.stores == 0 || (variable.stores == 1 && variable.is_stored_whole);
  if (is_set_once && !place.holds_escape) return Fate::kValue;
  if (place.is_indexed) return Fate::kMemory;
  if (place.has_parts) return type.count > kMaxSplitElements ? Fate::kMemory : Fate::kSplit;
  return CountLeaves(place.type, kMaxEagerLeaves) <= kMaxEagerLeaves ? Fate::kSplit : Fate::kValue;
}

void VariableTree::Decide(PlaceId id, PlaceId variable) {
  places_[id].fate = Choose(places_[id], places_[variable]);
  places_[id].first_leaf = leaves_.size();
  if (places_[id].fate == Fate::kSplit) {
    const uint32_t count = module_.types.PartCount(places_[id].type);
    for (uint32_t i = 0; i < count; ++i) Decide(AddPart(id, i), variable);
  } else {
    leaves_.push_back(id);
  }
  places_[id].end_leaf = leaves_.size();
}

}  // namespace argot::passes
