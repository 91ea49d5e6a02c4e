#include "frontend/check/lost_derivatives.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/large_stack.h"

namespace argot::frontend {
namespace {

// Builds a graph of where values come from, in one walk.
class Flow {
 public:
  Flow(Checker& checker, Decl& function, Diagnostics& diagnostics)
      : checker_(checker), function_(function), diagnostics_(diagnostics) {}

  void Run() {
    const auto start = [&](Decl* input) {
      if (checker_.PairingOf(function_, *input) != Pairing::kValue) return;
      if (input->Has(kOut)) outputs_.insert(input);
      if (input->Has(kIn) || !input->Has(kOut)) held_[input] = Add({.varies = true});
    };
    if (IsInstanceMember(function_)) start(function_.info->self);
    std::ranges::for_each(function_.info->parameters, start);
    Visit(function_.info->body);

    for (const Source& source : std::views::reverse(sources_)) {
      if (!source.is_needed) continue;
      sources_[source.first].is_needed = sources_[source.second].is_needed = true;
    }
    for (const Source& source : sources_) {
      if (source.call == nullptr || !source.is_needed) continue;
      diagnostics_.Error(source.call->loc,
                         "a derivative is lost in the call to '$0'; mark it [Differentiable], or "
                         "write 'no_diff' before the call",
                         NameOf(*source.call->decl));
    }
  }

 private:
  // An index into `sources_`; 0 is a value with no derivative.
  using SourceId = uint32_t;

  struct Source {
    SourceId first = 0;
    SourceId second = 0;
    const Node* call = nullptr;  // It takes a derivative and gives none.
    bool varies = false;
    bool is_needed = false;
  };

  SourceId Add(Source source) {
    sources_.push_back(source);
    return sources_.size() - 1;
  }

  SourceId Join(SourceId a, SourceId b) {
    if (a == 0 || b == 0) return a + b;
    return Add({.first = a, .second = b, .varies = sources_[a].varies || sources_[b].varies});
  }

  SourceId Visit(const Node* node) {
    if (node == nullptr || IsStackLow()) return 0;
    const SourceId source = VisitKind(*node);
    return source != 0 && checker_.IsDifferentiable(node->type) ? source : 0;
  }

  SourceId VisitKind(const Node& node) {
    switch (node.kind) {
      case NodeKind::kVariable:
        return held_[node.decl];
      case NodeKind::kField:
        return IsNoDiff(*node.decl) ? 0 : Visit(node.operands[0]);
      case NodeKind::kNoDiff:
        if (node.operands[0]->Is(NodeKind::kCall)) Call(*node.operands[0], /*is_stopped=*/true);
        return 0;
      case NodeKind::kCall:
        return Call(node, /*is_stopped=*/false);
      case NodeKind::kAccess:
      case NodeKind::kClosure:
      case NodeKind::kInContext:
        return 0;
      case NodeKind::kDeclare:
        return held_[node.decl] = IsNoDiff(*node.decl) ? 0 : Visit(node.operands[0]);
      case NodeKind::kAssign:
        return Assign(node);
      case NodeKind::kComma:
        Visit(node.operands[0]);
        return Visit(node.operands[1]);
      case NodeKind::kReturn: {
        const SourceId result = Visit(node.operands[0]);
        sources_[result].is_needed |= checker_.PairingOf(function_, function_) == Pairing::kValue;
        return 0;
      }
      default:
        break;
    }
    const bool branches = node.kind > NodeKind::kDeclare || node.Is(NodeKind::kConditional);
    SourceId all = 0;
    for (const Node* operand : node.operands) {
      const size_t mark = written_.size();
      all = Join(all, Visit(operand));
      for (; branches && written_.size() > mark; written_.pop_back()) held_[written_.back()] = 0;
    }
    return all;
  }

  SourceId Call(const Node& node, bool is_stopped) {
    Decl& callee = *node.decl;
    const auto input_at = [&](size_t i) -> Decl* {
      if (node.has_object && i-- == 0) return callee.info->self;
      return i < callee.info->parameters.size() ? callee.info->parameters[i] : nullptr;
    };
    SourceId given = 0;
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const SourceId argument = Visit(node.operands[i]);
      const Decl* input = input_at(i);
      if (input != nullptr && !IsNoDiff(*input) && (input->Has(kIn) || !input->Has(kOut)))
        given = Join(given, argument);
    }
    constexpr std::string_view kFlat[] = {"detach", "floor", "ceil", "round", "trunc"};
    if (is_stopped || IsNoDiff(callee) || checker_.RulesOf(callee).is_constant ||
        std::ranges::count(kFlat, callee.info->intrinsic) != 0) {
      given = 0;
    } else if (!checker_.HasDerivative(callee, ir::DerivativeMode::kForward)) {
      given = sources_[given].varies ? Add({.call = &node}) : 0;
    }
    for (size_t i = 0; i < node.operands.size(); ++i) {
      const Decl* input = input_at(i);
      if (input != nullptr && input->Has(kOut) && !input->Has(kLet)) Write(*node.operands[i], 0);
    }
    return given;
  }

  SourceId Assign(const Node& node) {
    SourceId value = Visit(node.operands[1]);
    if (node.op != Tok::kAssign) value = Join(value, Visit(node.operands[0]));
    if (!Write(*node.operands[0], value) && sources_[value].varies) {
      diagnostics_.Error(node.loc,
                         "a derivative is lost, since this place cannot hold one; write "
                         "'detach' around the value if that is meant");
    }
    return value;
  }

  // False if the place can't hold a derivative.
  bool Write(const Node& place, SourceId value) {
    const Node* root = &place;
    while (root->Is(NodeKind::kField) || root->Is(NodeKind::kPart) ||
           root->Is(NodeKind::kSwizzle) || root->Is(NodeKind::kIndex)) {
      const Type whole = root->operands[0]->type;
      if (whole->Is(Builtin::kBuffer) || whole->Is(Builtin::kPointer) ||
          (root->Is(NodeKind::kField) &&
           (IsNoDiff(*root->decl) || !checker_.IsDifferentiable(whole))))
        return false;
      root = root->operands[0];
    }
    if (!root->Is(NodeKind::kVariable)) return true;
    const Decl* variable = root->decl;
    if (!variable->info->is_local || variable->Has(kStatic | kGroupshared)) return false;
    if (IsNoDiff(*variable)) return !variable->Has(kOut);
    const SourceId next = root == &place ? value : Join(held_[variable], value);
    held_[variable] = next;
    written_.push_back(variable);
    sources_[next].is_needed |= outputs_.contains(variable);
    return true;
  }

  Checker& checker_;
  Decl& function_;
  Diagnostics& diagnostics_;
  std::vector<Source> sources_ = {{}};
  absl::flat_hash_map<const Decl*, SourceId> held_;
  absl::flat_hash_set<const Decl*> outputs_;
  std::vector<const Decl*> written_;
};

}  // namespace

void ReportLostDerivatives(Checker& checker, Decl& function, Diagnostics& diagnostics) {
  const DerivativeRules rules = checker.RulesOf(function);
  if (rules.is_marked[ir::DerivativeMode::kForward] && !rules.is_constant && !rules.HasAny())
    Flow(checker, function, diagnostics).Run();
}

}  // namespace argot::frontend
