#include "passes/autodiff/adjoints.h"

#include <vector>

namespace argot::passes::autodiff {
namespace {

using ir::InstId;
using ir::Op;
using ir::Value;

// Longer arrays are added by a loop.
constexpr uint32_t kMaxListedElements = 16;

}  // namespace

bool Adjoints::IsZero(Value term) const {
  return !term || (term.is_constant() && b_.module().constants[term.constant()].is_zero()) ||
         !ir::HoldsFloats(b_.types(), b_.TypeOf(term));
}

bool Adjoints::IsInWhole(InstId id) const {
  const ir::Inst& inst = primal_.function[id];
  return (inst.op == Op::kExtract || inst.op == Op::kExtractAt) &&
         ir::IsAggregate(b_.types().kind(inst.type));
}

void Adjoints::Add(Value to, Value term) {
  if (!primal_.activity.IsActive(to) || IsZero(term)) return;
  Node& node = nodes_[to.inst()];
  const bool is_plain = !node.variable && node.home == b_.block() && !IsInWhole(to.inst());
  if (is_plain && !node.sum) {
    node.sum = term;
  } else if (is_plain && !ir::IsAggregate(b_.types().kind(b_.TypeOf(term)))) {
    node.sum = b_.Binary(Op::kAdd, node.sum, term);
  } else {
    AddAt(PlaceOf(to.inst()), term);
  }
}

Value Adjoints::Take(InstId id) {
  const Node& node = nodes_[id];
  return node.variable ? b_.Load(node.variable) : node.sum;
}

Value Adjoints::TakeOrZero(InstId id) {
  const Value sum = Take(id);
  return sum ? sum : b_.module().Zero(primal_.function[id].type);
}

Value Adjoints::PlaceOf(InstId id) {
  if (IsInWhole(id)) return PlaceInWhole(id);
  Node& node = nodes_[id];
  if (node.variable) return node.variable;
  const ir::Inst& inst = primal_.function[id];
  const ir::TypeId type = inst.op == Op::kVar ? b_.types()[inst.type].element : inst.type;

  // It goes before the construct that is open in its own block, if one is.
  const InstId open = node.home != b_.block() ? b_.function()[node.home].insts.back() : InstId();
  if (open) b_.function()[node.home].insts.pop_back();
  const ir::InBlock at_home(b_, node.home);
  node.variable = b_.Var(type);
  b_.Store(node.variable, node.sum ? node.sum : b_.module().Zero(type));
  if (open) b_.function()[node.home].insts.push_back(open);
  return node.variable;
}

Value Adjoints::PlaceInWhole(InstId part) {
  const ir::Function& source = primal_.function;
  const Value whole = PlaceOf(source.operand(part, 0).inst());
  if (source[part].op == Op::kExtract) return b_.PartPtr(whole, source[part].imm);
  const Value index = source.operand(part, 1);
  return b_.ElementPtr(whole, index.is_inst() ? known_[index.inst()] : index);
}

void Adjoints::AddAt(Value pointer, Value term) {
  if (IsZero(term)) return;
  const ir::TypeId type = b_.TypeOf(term);
  if (!ir::IsAggregate(b_.types().kind(type)))
    return b_.Store(pointer, b_.Binary(Op::kAdd, b_.Load(pointer), term));
  const uint32_t count = b_.types().PartCount(type);
  if (b_.types().kind(type) == ir::TypeKind::kArray && count > kMaxListedElements &&
      !b_.IsOp(term, Op::kConstruct)) {
    return b_.CountedLoop(
        count, [&](Value at) { AddAt(b_.ElementPtr(pointer, at), b_.ExtractAt(term, at)); });
  }
  for (uint32_t i = 0; i < count; ++i) {
    const Value part = b_.Extract(term, i);
    if (!IsZero(part)) AddAt(b_.PartPtr(pointer, i), part);
  }
}

}  // namespace argot::passes::autodiff
