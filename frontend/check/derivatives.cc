// `fwd_diff` and `bwd_diff`, and the attributes that give a function its derivatives. A derivative
// is declared as a function of its own, so calling one is like calling any other.

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

using ir::DerivativeMode;

std::string_view KeywordOf(DerivativeMode mode) {
  return mode == DerivativeMode::kForward ? "fwd_diff" : "bwd_diff";
}

// What the function does with the parameter.
uint32_t DirectionOf(const Decl* parameter) {
  return parameter->Has(kOut) ? parameter->modifiers & (kIn | kOut) : 0;
}

}  // namespace

Node* Checker::CheckDerivative(Expr& expr) {
  has_derivatives_ = true;
  const DerivativeMode mode =
      expr.name->keyword == Keyword::kFwdDiff ? DerivativeMode::kForward : DerivativeMode::kReverse;
  if (expr.operands.size() > 1) return Fail(expr.loc, "'$0' takes one function", KeywordOf(mode));
  Node* function = Check(expr.operands[0]);
  if (function->type->has_error) return function;
  if (function->is_value()) {
    FoundList operators = LookupMember(function->type, call_name_);
    if (!operators.empty()) function = Refer(std::move(operators), function, function->loc);
  }
  if (!function->Is(NodeKind::kOverloads) || !(*function->found)[0].decl->Is(DeclKind::kFunction))
    return Fail(expr.operands[0]->loc, "'$0' needs a function", KeywordOf(mode));

  FoundList derivatives;
  for (Found found : *function->found) {
    if (!found.decl->Is(DeclKind::kFunction)) continue;
    Decl& primal = Definition(*found.decl);
    const auto is_pack = [&](Decl* parameter) { return TypeOf(*parameter)->is_pack(); };
    TypeOf(primal);
    if (ThrownBy(primal) != nullptr || primal.info->returns_place ||
        std::ranges::any_of(primal.info->parameters, is_pack))
      continue;
    found.decl = &DerivativeOf(primal, mode, /*takes_this=*/false);
    derivatives.push_back(found);
    if (!IsInstanceMember(primal) || !function->operands.empty()) continue;
    found.decl = &DerivativeOf(primal, mode, /*takes_this=*/true);
    derivatives.push_back(found);
  }
  if (derivatives.empty()) {
    return Postpone(expr.loc,
                    absl::StrCat("'", KeywordOf(mode),
                                 "' of a function that throws, returns a 'Ref' or takes a pack"));
  }
  Node* overloads = NewNode(NodeKind::kOverloads, expr.loc, Void(), function->operands);
  overloads->found = arena_.New<std::span<const Found>>(arena_.Copy(derivatives));
  overloads->term = function->term;
  return overloads;
}

Pairing Checker::PairingOf(Decl& function, Decl& input) {
  const Within within(*this, function);
  const Type type = TypeOf(input);
  const bool is_result = &input == &function;
  if (IsNoDiff(is_result && IsAccessor(input) ? *input.info->parent : input) || type->has_error)
    return Pairing::kNone;
  // A built-in that takes any number is differentiated for floats.
  if (IsDifferentiable(type) || (function.info->unit->is_core && type->is_dependent))
    return Pairing::kValue;
  return !is_result && !input.Has(kOut) && !type->is_pack() && IsA(type, "IDifferentiablePtrType")
             ? Pairing::kPointer
             : Pairing::kNone;
}

Decl& Checker::DerivativeOf(Decl& primal, DerivativeMode mode, bool takes_this) {
  const std::tuple key(&primal, mode, takes_this);
  if (const auto known = derivatives_.find(key); known != derivatives_.end()) return *known->second;
  const Within within(*this, primal);
  const Type result = TypeOf(primal);
  const bool is_forward = mode == DerivativeMode::kForward;
  const bool has_this = IsInstanceMember(primal);

  Decl& made = *NewDecl(DeclKind::kFunction, primal.loc,
                        names_.Intern(absl::StrCat(KeywordOf(mode), "(", primal.name->text, ")")),
                        has_this && !takes_this          ? primal.modifiers & kMutating
                        : ContainerOf(primal) != nullptr ? uint32_t{kStatic}
                                                         : 0);
  if (const Attribute* rank = primal.FindAttribute("OverloadRank"))
    made.attributes = arena_.Copy(std::array{*rank});
  made.generics = primal.generics;
  DeclInfo& info = *(made.info = arena_.New<DeclInfo>());
  info.parent = IsAccessor(primal) ? ContainerOf(primal) : primal.info->parent;
  info.unit = primal.info->unit;
  info.scope = primal.info->scope;
  info.environment = primal.info->environment;
  info.all_generics = primal.info->all_generics;
  info.is_synthesized = true;
  if (has_this && !takes_this) info.self = primal.info->self;
  // With no constraint, the scalar of an elementwise function may be a vector.
  if (!primal.info->is_elementwise) {
    made.constraints = primal.constraints;
    info.bounds = primal.info->bounds;
  }

  const auto differential = [&](Type type) {
    return info.unit->is_core && type->is_dependent ? type : DifferentialOf(type);
  };
  std::vector<Decl*> parameters;
  std::vector<Pairing> pairings;
  const auto add = [&](Name name, Type type, uint32_t direction) {
    parameters.push_back(NewParameter(made, name, type, direction));
  };
  const auto add_input = [&](Decl& input) {
    const Type type = TypeOf(input);
    const uint32_t direction = input.Has(kLet) ? 0 : DirectionOf(&input);
    const Pairing pairing = pairings.emplace_back(PairingOf(primal, input));
    if (pairing == Pairing::kPointer) {
      add(input.name, CoreType("DifferentialPtrPair", {type}), 0);
    } else if (pairing == Pairing::kNone) {
      if (is_forward || direction != kOut) add(input.name, type, is_forward ? direction : 0);
    } else if (is_forward || direction != kOut) {
      add(input.name, CoreType("DifferentialPair", {type}), is_forward ? direction : kIn | kOut);
    } else {
      add(input.name, differential(type), 0);
    }
  };
  if (has_this) takes_this ? add_input(*primal.info->self) : pairings.push_back(Pairing::kNone);
  for (Decl* parameter : primal.info->parameters) add_input(*parameter);

  const Pairing of_result = PairingOf(primal, primal);
  if (is_forward) {
    SetType(made, of_result == Pairing::kValue ? CoreType("DifferentialPair", {result}) : result);
  } else {
    SetType(made, Void());
    if (of_result == Pairing::kValue) add(nullptr, differential(result), 0);
  }
  made.parameters = info.parameters = arena_.Copy(parameters);
  info.derivative = arena_.New<DerivativeInfo>(
      DerivativeInfo{&primal, mode, takes_this, arena_.Copy(pairings), of_result});
  return *(derivatives_[key] = &made);
}

bool Checker::HasDerivative(Decl& function, DerivativeMode mode) {
  if (function.info->unit->is_core || function.info->is_synthesized) return true;
  const DerivativeRules rules = RulesOf(function);
  return rules.is_marked[mode] || rules.HasAny() || rules.is_derivative;
}

void Checker::RequireDerivative(const DerivativeInfo& derivative, SourceLoc loc) {
  Decl& primal = *derivative.primal;
  if (primal.info->derivative != nullptr) return RequireDerivative(*primal.info->derivative, loc);
  if (HasDerivative(primal, derivative.mode)) return;
  diagnostics_
      .Error(loc, "'$0' needs a differentiable function, but '$1' is $2",
             KeywordOf(derivative.mode), primal.name->text,
             HasDerivative(primal, DerivativeMode::kForward) ? "only [ForwardDifferentiable]"
                                                             : "not marked [Differentiable]")
      .Note(primal.loc, "it is declared here");
}

DerivativeRules Checker::RulesOf(Decl& function) {
  ReadDerivativeAttributes();
  const auto found = derivative_rules_.find(&Definition(function));
  return found != derivative_rules_.end() ? found->second : DerivativeRules();
}

// One at a time, since reading one may come back here.
void Checker::ReadDerivativeAttributes() {
  while (!unread_derivatives_.empty()) {
    Decl& decl = *unread_derivatives_.front();
    unread_derivatives_.pop_front();
    for (const Attribute& attribute : decl.attributes) {
      if (!IsAboutDerivatives(attribute)) continue;
      if (attribute.name.ends_with("Differentiable")) {
        MarkDifferentiable(decl, attribute.name);
      } else {
        LinkRule(decl, attribute);
      }
    }
  }
}

// On an interface, a property or a subscript, the attribute is for all that is in it.
void Checker::MarkDifferentiable(Decl& decl, std::string_view attribute) {
  DerivativeRules& rules = derivative_rules_[&Definition(decl)];
  rules.is_marked[DerivativeMode::kForward] = true;
  rules.is_marked[DerivativeMode::kReverse] |= attribute != "ForwardDifferentiable";
  rules.is_constant |= attribute == "TreatAsDifferentiable";
  if (decl.Is(DeclKind::kStruct) || decl.Is(DeclKind::kExtension)) return;
  for (Decl* member : decl.members) MarkDifferentiable(*member, attribute);
}

// The one of `candidates` that has the signature of `wanted`, in the context of `primal`.
Found Checker::MatchRule(Decl& primal, Decl& wanted, const FoundList& candidates) {
  const Within within(*this, primal);
  FoundList fitting = candidates;
  EraseIf(fitting, [&](const Found& found) {
    return !found.decl->Is(DeclKind::kFunction) ||
           IsInstanceMember(*found.decl) != IsInstanceMember(wanted) ||
           !std::ranges::equal(found.decl->info->parameters, wanted.info->parameters, {},
                               DirectionOf, DirectionOf);
  });
  Nodes arguments;
  for (Decl* parameter : wanted.info->parameters) arguments.push_back(AnyOf(TypeOf(*parameter)));
  // Generic arguments that the signature doesn't imply are the primal's own.
  const Args own = terms_.List(Identity(&primal)->args.last(primal.generics.size()));
  for (const Args written : {Args{}, own}) {
    for (const Match& match : BestMatches(fitting, written, arguments)) {
      const Type result = Substitute(TypeOf(*match.found.decl), match.args);
      if (match.cost == 0 && Holds(Constraint::Kind::kEqual, result, TypeOf(wanted)))
        return {match.found.decl, match.args};
    }
  }
  return {};
}

// Reads [ForwardDerivative], [BackwardDerivative] or [PrimalSubstitute], or its form with `Of`.
void Checker::LinkRule(Decl& decl, const Attribute& attribute) {
  const Within within(*this, decl);
  if (!IsCallable(decl) || decl.Is(DeclKind::kSubscript) || attribute.arguments.size() != 1) {
    diagnostics_.Error(attribute.loc,
                       "'$0' belongs on a function or an accessor, and names another",
                       attribute.name);
    return;
  }
  const Node* named = Check(attribute.arguments[0]);
  if (named->type->has_error) return;
  if (!named->Is(NodeKind::kOverloads) || !IsOverloadable(*(*named->found)[0].decl)) {
    diagnostics_.Error(attribute.arguments[0]->loc, "'$0' needs a function", attribute.name);
    return;
  }
  const bool is_substitute = attribute.name.starts_with("Primal");
  const DerivativeMode mode =
      attribute.name.starts_with("Forward") ? DerivativeMode::kForward : DerivativeMode::kReverse;

  std::string needed;
  const auto link = [&](Decl& primal, const FoundList& candidates) {
    Found rule = {};
    for (const bool takes_this : {true, false}) {
      if (rule.decl != nullptr || (takes_this && (is_substitute || !IsInstanceMember(primal))))
        continue;
      Decl& wanted = is_substitute ? primal : DerivativeOf(primal, mode, takes_this);
      needed = Describe(wanted, Identity(&primal));
      rule = MatchRule(primal, wanted, candidates);
    }
    if (rule.decl == nullptr) return false;
    if (!is_substitute) derivative_rules_[&Definition(*rule.decl)].is_derivative = true;
    DerivativeRules& rules = derivative_rules_[&primal];
    Found& slot = is_substitute ? rules.substitute : rules.custom[mode];
    if (slot.decl != nullptr && slot.decl != rule.decl) {
      diagnostics_.Error(attribute.loc, "'$0' has one of these already", primal.name->text)
          .Note(slot.decl->loc, "it is this");
    }
    slot = rule;
    return true;
  };

  if (!attribute.name.ends_with("Of")) {
    if (link(Definition(decl), FoundList(named->found->begin(), named->found->end()))) return;
  } else {
    for (const Found& found : *named->found) {
      Decl& primal = Definition(*found.decl);
      if (!IsOverloadable(primal) || primal.info->unit->is_core) continue;
      // As a member of the primal's own type, it has that type's generic arguments.
      const Within at_primal(*this, primal);
      FoundList self;
      if (Decl* container = ContainerOf(primal))
        self = LookupMember(SelfType(*container), decl.name);
      EraseIf(self, [&](const Found& member) { return member.decl != &decl; });
      if (self.empty() && (decl.info->parent == primal.info->parent ||
                           decl.info->parent->info->all_generics.empty()))
        self.push_back({&decl, Identity(decl.info->parent)});
      if (link(primal, self)) return;
    }
  }
  if (needed.empty()) {
    diagnostics_.Error(attribute.loc, "the derivative of a built-in cannot be replaced; wrap it");
  } else {
    diagnostics_.Error(attribute.loc, "'$0' needs a function with the signature of '$1'",
                       attribute.name, needed);
  }
}

}  // namespace argot::frontend
