// Statements, as structured constructs.

#include <algorithm>
#include <iterator>

#include "frontend/lower/function_lowering.h"

namespace argot::frontend {
namespace {

// Whether control never runs off the end of `node`.
bool Jumps(const Node* node) {
  if (node == nullptr) return false;
  if (node->Is(NodeKind::kBlock)) return std::ranges::any_of(node->operands, Jumps);
  if (node->Is(NodeKind::kIf)) return Jumps(node->operands[1]) && Jumps(node->operands[2]);
  return node->Is(NodeKind::kBreak) || node->Is(NodeKind::kContinue) ||
         node->Is(NodeKind::kReturn) || node->Is(NodeKind::kThrow);
}

// Some labels of a switch, and the statements up to the next.
struct Arm {
  std::vector<ir::ConstantId> cases;
  bool is_default = false;
  std::span<Node* const> body;
};

// Arms of which each but the last falls into the next. They share a block of the IR's switch.
using Run = std::span<const Arm>;

std::vector<Run> RunsOf(std::span<const Arm> arms) {
  std::vector<Run> runs;
  for (size_t first = 0, i = 0; i < arms.size(); ++i) {
    if (i + 1 < arms.size() && std::ranges::none_of(arms[i].body, Jumps)) continue;
    runs.push_back(arms.subspan(first, i + 1 - first));
    first = i + 1;
  }
  return runs;
}

// For each arm of `run` but the last, whether `selector`, which chose the run, starts there or
// before.
ir::Values Reaches(ir::Builder& b, ir::Value selector, Run run) {
  const auto is_label_of = [&](const Arm& arm, ir::Value found) {
    for (const ir::ConstantId label : arm.cases)
      found = b.Binary(ir::Op::kOr, found, b.Binary(ir::Op::kEq, selector, label));
    return found;
  };
  ir::Values reaches(run.size() - 1);
  const auto fallback =
      static_cast<size_t>(std::ranges::find(run, true, &Arm::is_default) - run.begin());
  ir::Value is_earlier = b.module().Bool(false), is_later = is_earlier;
  for (size_t i = 0; i < std::min(fallback, reaches.size()); ++i)
    reaches[i] = is_earlier = is_label_of(run[i], is_earlier);
  for (size_t i = reaches.size(); i > fallback; --i) {
    is_later = is_label_of(run[i], is_later);
    reaches[i - 1] = b.Unary(ir::Op::kNot, is_later);
  }
  return reaches;
}

}  // namespace

void FunctionLowering::Statement(const Node* node) {
  if (node == nullptr || b_.is_terminated()) return;
  Locate(*node);
  switch (node->kind) {
    case NodeKind::kBlock:
      if (!node->is_open) return Statements(node->operands);
      for (const Node* declaration : node->operands) Statement(declaration);
      return;
    case NodeKind::kDeclare:
      return Declare(*node);
    case NodeKind::kIf:
      return If(*node);
    case NodeKind::kLoop:
      return Loop(*node);
    case NodeKind::kSwitch:
      return Switch(*node);
    case NodeKind::kCatch:
      return Catch(*node);
    case NodeKind::kDefer:
      return defers_.push_back(node->operands[0]);
    case NodeKind::kLabel:
      return InScope(*node, [&](ir::InstId) { Statement(node->operands[0]); });
    case NodeKind::kThrow:
      return Throw(node->target, Snapshot(Evaluate(*node->operands[0])));
    case NodeKind::kReturn:
      return Return(node->operands[0] != nullptr ? Lower(*node->operands[0]) : Value());
    case NodeKind::kBreak:
    case NodeKind::kContinue: {
      const Target target = targets_.at(node->target);
      RunDefers(target.defers);
      return node->Is(NodeKind::kBreak) ? b_.Exit(target.construct) : b_.Continue(target.construct);
    }
    default:
      // A getter may do something, even if its value is dropped.
      if (const Place place = Evaluate(*node); place.kind == Place::Kind::kAccess) Load(place);
  }
}

void FunctionLowering::Statements(std::span<Node* const> nodes) {
  const size_t outer = defers_.size();
  for (const Node* node : nodes) Statement(node);
  if (!b_.is_terminated()) RunDefers(outer);
  defers_.resize(outer);
}

void FunctionLowering::RunDefers(size_t down_to) {
  const std::vector<const Node*> pending(defers_.begin() + static_cast<ptrdiff_t>(down_to),
                                         defers_.end());
  for (const Node* deferred : std::views::reverse(pending)) Statement(deferred);
}

void FunctionLowering::Return(Value result) {
  RunDefers(0);
  const ir::TypeId type = b_.function().result;
  if (decl_->Is(DeclKind::kConstructor) && !result) result = Load(locals_.at(decl_->info->self));
  if (result && IsNoDiff(IsAccessor(*decl_) ? *decl_->info->parent : *decl_))
    result = Detach(result);
  if (checker_.ThrownBy(*decl_) != nullptr) {
    result = result ? b_.Insert(module_.Zero(type), 1, result) : Value();
  }
  b_.Return(type == ir::kVoid ? Value() : result ? result : module_.Zero(type));
}

void FunctionLowering::Throw(const Node* handler, const Place& error) {
  if (handler == nullptr) {
    RunDefers(0);
    const Value failed = b_.Insert(module_.Zero(b_.function().result), 0, module_.Bool(true));
    return b_.Return(b_.Insert(failed, 2, Load(error, Concrete(checker_.ThrownBy(*decl_)))));
  }
  const Target target = targets_.at(handler);
  if (target.error) b_.Store(target.error, Load(error, Concrete(checker_.TypeOf(*handler->decl))));
  RunDefers(target.defers);
  b_.Exit(target.construct);
}

// A variable that never changes is its first value, and keeps whatever that says of its real type.
void FunctionLowering::Bind(Decl& variable, const Place& initial) {
  module_.precise |= variable.Has(kPrecise);
  Place place = initial.kind == Place::Kind::kValue && IsNoDiff(variable)
                    ? WithoutDerivative(initial)
                    : initial;
  if (variable.info->is_mutated) {
    const Place first = place;
    const Type declared = Concrete(checker_.TypeOf(variable));
    place = Variable(variable, declared->is_unsized_array() ? initial.type : declared);
    Store(place, Load(first, place.type));
  } else if (place.kind == Place::Kind::kValue && place.value && variable.Is(DeclKind::kVariable)) {
    program_.CheckSize(variable, b_.TypeOf(place.value), has_locations_ ? variable.loc : Here());
  }
  Name(variable, place);
}

void FunctionLowering::Name(const Decl& variable, const Place& place) {
  locals_.insert_or_assign(&variable, place);
  if (place.kind == Place::Kind::kPointer && place.value.is_inst())
    roots_.try_emplace(place.value.inst(), &variable);
}

void FunctionLowering::Declare(const Node& node) {
  Decl& variable = *node.decl;
  const Type type = Concrete(checker_.TypeOf(variable));
  const Node* initializer =
      node.operands[0] != nullptr ? node.operands[0] : checker_.DefaultOf(type);
  if (variable.Has(kStatic | kGroupshared)) return DeclareStatic(variable, initializer);
  if (type->is_unsized_array() && initializer == nullptr)
    Refuse(type, "a local array needs a length");
  if (const auto hoisted = hoisted_.find(&variable); hoisted != hoisted_.end()) {
    const Place place = hoisted->second;
    if (initializer != nullptr && place.kind == Place::Kind::kPointer)
      Store(place, Lower(*initializer));
  } else if (initializer != nullptr) {
    Bind(variable, Snapshot(Evaluate(*initializer)));
  } else {
    module_.precise |= variable.Has(kPrecise);
    Name(variable, Variable(variable, type));
  }
}

void FunctionLowering::DeclareStatic(Decl& variable, const Node* initializer) {
  if (variable.Has(kConst | kLet)) return Bind(variable, Snapshot(Evaluate(*initializer)));
  const Program::Static memory = program_.StaticOf(variable, args_, Here());
  if (!memory.guard) return;
  b_.IfThen(b_.Unary(ir::Op::kNot, b_.Load(memory.guard)), [&] {
    b_.Store(memory.pointer, Lower(*initializer));
    b_.Store(memory.guard, module_.Bool(true));
  });
}

void FunctionLowering::If(const Node& node) {
  const Value condition = Lower(*node.operands[0]);
  // The other side may not even make sense at these generic arguments.
  if (const auto known = module_.AsInteger(condition))
    return Statement(node.operands[*known != 0 ? 1 : 2]);
  Locate(node);
  const ir::InstId branch = b_.If(condition);
  for (const uint32_t side : {0, 1}) {
    const ir::InBlock inside(b_, branch, side);
    Statement(node.operands[side + 1]);
    if (!b_.is_terminated()) b_.Exit(branch);
  }
}

void FunctionLowering::Loop(const Node& node) {
  const Node* condition = node.operands[0];
  const ir::InstId loop = b_.Loop({}, static_cast<ir::Unroll>(node.bits));
  targets_[&node] = {loop, defers_.size()};
  {
    const ir::InBlock body(b_, loop, 0);
    if (node.term != nullptr && checker_.has_derivatives()) MarkLoopBound(node);
    if (condition != nullptr && !node.tests_last)
      b_.IfThen(b_.Unary(ir::Op::kNot, Lower(*condition)), [&] { b_.Exit(loop); });
    Statement(node.operands[2]);
    if (!b_.is_terminated()) b_.Continue(loop);
  }
  const ir::InBlock continuing(b_, loop, 1);
  Statement(node.operands[1]);
  b_.Repeat(loop, node.tests_last ? Lower(*condition) : module_.Bool(true));
}

void FunctionLowering::InScope(const Node& node, absl::FunctionRef<void(ir::InstId)> fill) {
  const ir::InstId scope = b_.Scope();
  targets_.try_emplace(&node).first->second = {scope, defers_.size()};
  const ir::InBlock inside(b_, scope, 0);
  fill(scope);
  if (!b_.is_terminated()) b_.Exit(scope);
}

// A variable that one case declares is in scope in the later ones.
void FunctionLowering::HoistDeclarations(std::span<Node* const> nodes) {
  for (const Node* node : nodes) {
    if (node->Is(NodeKind::kBlock) && node->is_open) HoistDeclarations(node->operands);
    if (!node->Is(NodeKind::kDeclare) || node->decl->Has(kStatic | kGroupshared)) continue;
    const Node* initializer = node->operands[0];
    const bool is_known = !node->decl->info->is_mutated && initializer != nullptr &&
                          (initializer->Is(NodeKind::kLiteral) || initializer->Is(NodeKind::kTerm));
    const Place place = is_known ? Evaluate(*initializer)
                                 : Variable(*node->decl, Concrete(checker_.TypeOf(*node->decl)));
    hoisted_.insert_or_assign(node->decl, place);
    Name(*node->decl, place);
  }
}

void FunctionLowering::Switch(const Node& node) {
  const Value selector = Lower(*node.operands[0]);
  const std::span<Node* const> items = node.operands.subspan(1);
  HoistDeclarations(items);
  std::vector<Arm> arms;
  absl::flat_hash_set<ir::ConstantId> seen;
  for (size_t i = 0; i < items.size(); ++i) {
    if (!items[i]->Is(NodeKind::kCase)) {
      if (!arms.empty())
        arms.back().body = items.subspan(i - arms.back().body.size(), arms.back().body.size() + 1);
      continue;
    }
    if (arms.empty() || !arms.back().body.empty()) arms.emplace_back();
    arms.back().is_default |= items[i]->term == nullptr;
    if (items[i]->term == nullptr) continue;
    const ir::ConstantId label = module_.Integer(
        b_.TypeOf(selector), checker_.Substitute(items[i]->term, args_, pack_index_)->value);
    if (seen.insert(label).second) arms.back().cases.push_back(label);
  }
  std::erase_if(arms, [](const Arm& arm) { return arm.cases.empty() && !arm.is_default; });

  Locate(node);
  const ir::InstId choice = b_.Switch(selector);
  targets_[&node] = {choice, defers_.size()};
  const auto add = [&](Run run, bool is_default) {
    const ir::BlockId block = b_.function().AddBlockTo(choice);
    for (const Arm& arm : is_default ? Run() : run)
      std::ranges::copy(arm.cases, std::back_inserter(b_.function()[block].cases));
    const ir::InBlock inside(b_, block);
    if (!run.empty()) {
      Locate(node);
      const ir::Values reaches = Reaches(b_, selector, run);
      for (size_t i = 0; i < reaches.size(); ++i)
        b_.IfThen(reaches[i], [&] { Statements(run[i].body); });
      Statements(run.back().body);
    }
    if (!b_.is_terminated()) b_.Exit(choice);
  };
  // The IR's last block is the default.
  Run fallback;
  for (const Run run : RunsOf(arms))
    std::ranges::any_of(run, &Arm::is_default) ? void(fallback = run) : add(run, false);
  add(fallback, true);
}

void FunctionLowering::Catch(const Node& node) {
  Value error;
  if (node.decl != nullptr) {
    const Place variable = Variable(*node.decl, Concrete(checker_.TypeOf(*node.decl)));
    Name(*node.decl, variable);
    error = variable.value;
  }
  InScope(node, [&](ir::InstId done) {
    InScope(node, [&](ir::InstId) {
      targets_.at(&node).error = error;
      Statement(node.operands[0]);
      if (!b_.is_terminated()) b_.Exit(done);
    });
    Statement(node.operands[1]);
  });
}

}  // namespace argot::frontend
