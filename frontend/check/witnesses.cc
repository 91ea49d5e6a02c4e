// How a type meets an interface's requirements. Each is settled once, where the conformance is
// declared. A member that doesn't match exactly is wrapped in a function that does.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

bool IsRequirement(const Decl& member) {
  return IsOverloadable(member) || member.Is(DeclKind::kProperty) ||
         member.Is(DeclKind::kAssociatedType) || member.Is(DeclKind::kVariable);
}

// Whether a member of an interface brings its own definition.
bool HasDefault(const Decl& member) {
  if (member.Is(DeclKind::kAssociatedType) || member.Is(DeclKind::kTypeAlias))
    return member.type != nullptr;
  if (member.Is(DeclKind::kVariable)) return member.value != nullptr;
  return HasImplementation(member.members.empty() ? member : *member.members[0]);
}

constexpr Found kNoWitness = {nullptr, nullptr};

}  // namespace

Found Checker::Witness(Decl& requirement, Args args) {
  Decl& interface = *ContainerOf(requirement);
  const size_t count = interface.info->all_generics.size();
  const Facet* facet =
      FacetsOf(args->args[count - 1]).Find(terms_.Nominal(&interface, args->args.first(count - 1)));
  if (facet == nullptr || facet->origin == nullptr) return {&requirement, args};
  const Found witness = WitnessIn(*facet->origin, facet->declared, requirement);
  if (witness.decl == nullptr) return witness;
  return {witness.decl,
          Join(Substitute(witness.args, facet->origin_args), args->args.subspan(count))};
}

Found Checker::WitnessIn(Decl& origin, Type interface, Decl& requirement) {
  const std::tuple key(&origin, interface, &requirement);
  // The empty entry is what a witness that needs itself finds.
  if (const auto [known, is_new] = witnesses_.try_emplace(key, kNoWitness); !is_new) {
    if (known->second.args == nullptr) ++provisional_uses_;
    return known->second;
  }
  const Within within(*this, {origin.info->members, &origin});
  Found witness = FindWitness(origin, interface, requirement);
  if (witness.args == nullptr) witness.args = terms_.NoArgs();
  return witnesses_.at(key) = witness;
}

Found Checker::FindWitness(Decl& origin, Type interface, Decl& requirement) {
  const Type self = SelfType(origin);
  const Found wanted{&requirement, Join(ArgsOf(interface), {&self, 1}), interface};
  const Decl& named = IsAccessor(requirement) ? *requirement.info->parent : requirement;
  FoundList candidates = LookupMember(self, requirement.name);
  EraseIf(candidates, [&](const Found& f) {
    return f.decl == &named || (IsInInterface(*f.decl) && !HasDefault(*f.decl));
  });
  // The declaration that claims the conformance has the first say.
  for (Found& candidate : candidates) {
    if (candidate.decl->info->parent == &origin) candidate.distance = 0;
  }
  std::ranges::stable_sort(candidates, {}, &Found::distance);

  if (requirement.Is(DeclKind::kAssociatedType)) return FindTypeWitness(origin, wanted, candidates);
  if (candidates.empty() && HasDefault(requirement)) return wanted;
  if (const Found exact = FindExactWitness(origin, wanted, candidates); exact.decl != nullptr)
    return exact;

  // Errors in a wrapper only mean that the requirement is not met.
  Decl* thunk = NewThunk(origin, wanted);
  Diagnostics kept = std::exchange(diagnostics_, {});
  thunk->info->body = ThunkBody(*thunk, requirement, candidates);
  const Diagnostics tried = std::exchange(diagnostics_, std::move(kept));
  if (thunk->info->body != nullptr && !tried.has_errors()) return {thunk, Identity(&origin)};
  if (HasDefault(requirement)) return wanted;
  FailWitness(origin, wanted, candidates, tried.has_errors() ? tried.all().back().message : "");
  return kNoWitness;
}

Found Checker::FindTypeWitness(Decl& origin, const Found& requirement,
                               const FoundList& candidates) {
  for (const Found& candidate : candidates) {
    if (IsTypeContainer(*candidate.decl) || candidate.decl->Is(DeclKind::kTypeAlias))
      return candidate;
  }
  if (requirement.owner->decl->info->unit->is_core &&
      requirement.owner->decl->name->text == "IDifferentiable") {
    if (Decl* differential = SynthesizeDifferential(origin))
      return {differential, Identity(&origin)};
  }
  if (HasDefault(*requirement.decl)) return requirement;
  FailWitness(origin, requirement, candidates, "");
  return kNoWitness;
}

Found Checker::FindExactWitness(Decl& origin, const Found& requirement,
                                const FoundList& candidates) {
  Decl& wanted = *requirement.decl;
  if (!wanted.generics.empty() || wanted.throws != nullptr ||
      std::ranges::any_of(wanted.info->parameters,
                          [&](Decl* p) { return TypeOf(*p)->is_pack(); })) {
    return kNoWitness;
  }
  for (const Found& candidate : candidates) {
    Decl& decl = *candidate.decl;
    if (decl.kind != wanted.kind || decl.Has(kStatic) != wanted.Has(kStatic) ||
        !decl.generics.empty() || IsMutating(decl) != IsMutating(wanted) ||
        decl.throws != nullptr || !decl.constraints.empty()) {
      continue;
    }
    const Type owner = SelfType(*ContainerOf(decl));
    const bool is_inherited =
        owner->Is(TermKind::kNominal) && owner->decl != SelfType(origin)->decl;
    const auto direction = [](const Decl* parameter) {
      return parameter->Has(kOut) ? parameter->modifiers & (kIn | kOut) : 0;
    };
    if (is_inherited ||
        Substitute(TypeOf(decl), candidate.args) != Substitute(TypeOf(wanted), requirement.args) ||
        !std::ranges::equal(decl.info->parameters, wanted.info->parameters, {}, direction,
                            direction) ||
        ParameterTypes(decl, candidate.args) != ParameterTypes(wanted, requirement.args)) {
      continue;
    }
    if (HasDefault(wanted) && IsOverloadable(decl) && !decl.Has(kOverride) &&
        !wanted.info->unit->is_core && decl.info->parent == &origin) {
      diagnostics_.Error(decl.loc, "'$0' replaces a default implementation, so it needs 'override'",
                         decl.name->text);
    }
    if (AccessOf(decl) == Access::kPrivate)
      diagnostics_.Error(decl.loc, "'$0' meets a requirement, so it cannot be private",
                         decl.name->text);
    return candidate;
  }
  return kNoWitness;
}

// A member of `origin` with the signature of the requirement, and generic parameters of its own.
Decl* Checker::NewThunk(Decl& origin, const Found& requirement) {
  Decl& wanted = *requirement.decl;
  Decl& named = IsAccessor(wanted) ? *wanted.info->parent : wanted;
  const bool is_constant = wanted.Is(DeclKind::kVariable);
  Decl* thunk =
      NewDecl(is_constant ? DeclKind::kVariable : DeclKind::kFunction, origin.loc, wanted.name);
  if (!IsInstanceMember(wanted)) thunk->modifiers |= kStatic;
  if (IsMutating(wanted)) thunk->modifiers |= kMutating;
  if (is_constant) thunk->modifiers |= kConst;
  if (wanted.Is(DeclKind::kRefGetter)) thunk->modifiers |= kMutating;
  std::vector<Decl*> generics;
  for (const Decl* parameter : named.generics)
    generics.push_back(
        NewDecl(parameter->kind, parameter->loc, parameter->name, parameter->modifiers));
  thunk->generics = arena_.Copy(generics);
  Declare(*thunk, origin, *origin.info->members);
  DeclInfo& info = *thunk->info;
  info.is_synthesized = true;
  info.body_progress = Progress::kDone;
  info.environment = thunk;
  info.returns_place = wanted.Is(DeclKind::kRefGetter);

  const Within within(*this, *thunk);
  const Args args = Join(requirement.args, Identity(thunk)->args.last(generics.size()));
  for (size_t i = 0; i < generics.size(); ++i) {
    if (generics[i]->Is(DeclKind::kValueParameter))
      SetType(*generics[i], TypeOf(*named.generics[i]));
  }
  // Each bound is in force as soon as it is known, since the next may need it.
  const std::span<const Bound> bounds = BoundsOf(named);
  info.bounds = arena_.Copy(std::vector<Bound>(bounds.size()));
  for (size_t i = 0; i < bounds.size(); ++i) {
    if (bounds[i].subject == nullptr) continue;
    info.bounds[i] = {bounds[i].kind, Substitute(bounds[i].subject, args),
                      Substitute(bounds[i].bound, args), bounds[i].is_optional};
    facets_.erase({info.bounds[i].subject, thunk});
  }

  SetType(*thunk, Substitute(TypeOf(wanted), args));
  if (ThrownBy(wanted) != nullptr) info.thrown = Substitute(ThrownBy(wanted), args);
  std::vector<Decl*> parameters;
  for (Decl* parameter : wanted.info->parameters) {
    parameters.push_back(NewParameter(*thunk, parameter->name, Substitute(TypeOf(*parameter), args),
                                      parameter->modifiers & (kIn | kOut | kRef)));
  }
  info.parameters = arena_.Copy(parameters);
  return thunk;
}

Node* Checker::ThunkBody(Decl& thunk, const Decl& requirement, const FoundList& candidates) {
  const SourceLoc loc = thunk.loc;
  const Type result = thunk.info->type;
  Body body{.function = &thunk, .self = thunk.info->self};
  const Within within(*this, {thunk.info->scope, &thunk, &body});
  Node* object = body.self != nullptr ? CheckThis(loc) : nullptr;
  Nodes arguments;
  for (Decl* parameter : thunk.info->parameters) {
    Node* whole = ReferToVariable(*parameter, nullptr, loc);
    whole->type = ApplyEqualities(whole->type);
    if (!HasKnownLength(whole->type)) arguments.push_back(whole);
    for (size_t i = 0; HasKnownLength(whole->type) && i < whole->type->args.size(); ++i) {
      arguments.emplace_back(NewNode(NodeKind::kPart, loc, whole->type->args[i], {whole}))->bits =
          i;
    }
  }
  Node* new_value = requirement.Is(DeclKind::kSetter) ? arguments.back() : nullptr;
  if (new_value != nullptr) arguments.pop_back();

  Node* value = nullptr;
  const Type self = SelfType(*thunk.info->parent);
  const bool is_subscript = requirement.name == subscript_name_;
  if (requirement.Is(DeclKind::kConstructor)) {
    value = Construct(self, arguments, loc);
  } else if (is_subscript && candidates.empty() && !self->Is(Builtin::kNone)) {
    value = Index(object, arguments, loc);
  } else if (candidates.empty()) {
    return nullptr;
  } else if (requirement.Is(DeclKind::kFunction) || is_subscript) {
    const Term* written = thunk.generics.empty()
                              ? nullptr
                              : terms_.List(Identity(&thunk)->args.last(thunk.generics.size()));
    if (written != nullptr && BestMatches(candidates, written, arguments).empty())
      written = nullptr;
    context_.in_try = true;
    value = Resolve(candidates, written, object, arguments, loc);
  } else {
    value = AsValue(ReferToOne(candidates[0], object, loc));
  }
  if (value->Is(NodeKind::kCall)) {
    const auto writes = [](const Decl* parameter) { return parameter->Has(kOut); };
    // What is `inout` may be only read.
    const auto must_write = [](const Decl* parameter) {
      return parameter->Has(kOut) && !parameter->Has(kIn);
    };
    const auto written = std::ranges::count_if(value->decl->parameters, writes);
    if (written > std::ranges::count_if(requirement.parameters, writes) ||
        written < std::ranges::count_if(requirement.parameters, must_write)) {
      return Fail(loc, "its parameters differ in 'out' or 'inout'");
    }
    if (const Type thrown = ThrownBy(*value->decl)) {
      value = FindHandler(Substitute(thrown, value->term), loc,
                          *NewNode(NodeKind::kTry, loc, value->type, {value}));
    }
  }
  if (new_value != nullptr) return Assign(Tok::kAssign, value, new_value, loc);
  if (result->Is(Builtin::kVoid) && !value->type->Is(Builtin::kVoid))
    return Fail(loc, "it returns '$0'", Describe(value->type));
  value = Coerce(value, result);
  if (thunk.info->returns_place) RequireWritable(value, "return a reference to this");
  return requirement.Is(DeclKind::kVariable) ? value
                                             : NewNode(NodeKind::kReturn, loc, Void(), {value});
}

void Checker::FailWitness(Decl& origin, const Found& requirement, const FoundList& candidates,
                          const std::string& reason) {
  Decl& named = IsAccessor(*requirement.decl) ? *requirement.decl->info->parent : *requirement.decl;
  const std::string signature = Describe(named, requirement.args);
  // A member that comes close is the likely mistake.
  const bool is_close = candidates.size() == 1 && candidates[0].decl->info->parent == &origin;
  Diagnostic& error = diagnostics_.Error(is_close ? candidates[0].decl->loc : origin.loc,
                                         "'$0' does not conform to '$1'",
                                         Describe(SelfType(origin)), Describe(requirement.owner));
  error.Note(named.loc, "'$0' is required here$1", signature,
             requirement.decl->Is(DeclKind::kSetter) ? ", with a setter" : "");
  if (!reason.empty() && !candidates.empty())
    error.Note(candidates[0].decl->loc, "this does not fit: $0", reason);
}

void Checker::CheckConformances(Decl& origin) {
  const Within within(*this, {origin.info->members, &origin});
  const Type self = SelfType(origin);
  FacetList claimed;
  AddBases(self, origin, Identity(&origin), claimed);
  for (const Facet& facet : claimed) {
    if (facet.origin != &origin || !facet.decl->Is(DeclKind::kInterface)) continue;
    // An inherited interface that the type conforms to some other way needs nothing more.
    if (const Facet* chosen = FacetsOf(self).Find(facet.type);
        chosen != nullptr && chosen->origin != &origin)
      continue;
    for (Decl* member : facet.decl->members) {
      if (!IsRequirement(*member)) continue;
      for (Decl* requirement : member->members.empty() ? std::span(&member, 1) : member->members) {
        if (WitnessIn(origin, facet.type, *requirement).decl == nullptr) break;
      }
      if (member->Is(DeclKind::kAssociatedType)) CheckAssociatedType(origin, facet, *member);
    }
  }
}

void Checker::CheckAssociatedType(Decl& origin, const Facet& facet, Decl& requirement) {
  const Type chosen = MemberTerm(requirement, facet.args->args);
  std::string why_not;
  for (const Type base : BasesOf(requirement)) {
    const Type bound = Substitute(base, facet.args);
    if (!Conforms(chosen, bound))
      why_not =
          absl::Substitute("'$0' does not conform to '$1'", Describe(chosen), Describe(bound));
  }
  if (why_not.empty() && Satisfies(requirement, facet.args, &why_not)) return;
  const Decl* witness = WitnessIn(origin, facet.type, requirement).decl;
  diagnostics_
      .Error(witness != nullptr && witness->info->parent == &origin ? witness->loc : origin.loc,
             "cannot use this as '$0': $1", requirement.name->text, why_not)
      .Note(requirement.loc, "it is required here");
}

}  // namespace argot::frontend
