// Finding a generic's arguments: those written, those that its use implies, and its defaults.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {

struct Checker::Inference {
  struct Slot {
    const Term* value = nullptr;
    Node* source = nullptr;  // The argument that gave it, while a wider type may replace it.
    const Term* fallback = nullptr;
  };

  Inference(Decl& generic, Args outer) : generic(generic), first(outer->args.size()) {
    for (const Term* arg : outer->args) slots.push_back({arg});
    slots.resize(first + generic.generics.size());
  }
  Slot* SlotOf(const Term* term) {
    return term->Is(TermKind::kParameter) && term->value < std::ssize(slots) ? &slots[term->value]
                                                                             : nullptr;
  }
  ptrdiff_t unknown() const { return std::ranges::count(slots, nullptr, &Slot::value); }

  Decl& generic;
  size_t first;
  absl::InlinedVector<Slot, 4> slots;
};

namespace {

template <typename... Values>
bool Refuse(std::string* why_not, std::string_view format, const Values&... values) {
  if (why_not != nullptr) *why_not = absl::Substitute(format, values...);
  return false;
}

bool IsValue(const Term* term) {
  if (term->Is(TermKind::kPack)) return !term->args.empty() && IsValue(term->args[0]);
  if (term->Is(TermKind::kExpand) || term->Is(TermKind::kEach) || term->Is(TermKind::kPackEnd) ||
      term->Is(TermKind::kPackRest))
    return IsValue(term->args[0]);
  if (term->Is(TermKind::kParameter)) return term->decl->Is(DeclKind::kValueParameter);
  if (term->Is(TermKind::kMember)) return term->decl->Is(DeclKind::kVariable);
  return term->kind >= TermKind::kConstant && term->kind <= TermKind::kCountOf;
}

}  // namespace

bool Checker::BindWritten(Inference& inference, const Term* written, std::string* why_not) {
  std::span<const Term* const> rest =
      written != nullptr ? written->args : std::span<const Term* const>();
  const std::span<Decl*> generics = inference.generic.generics;
  size_t packs =
      std::ranges::count_if(generics, [](const Decl* parameter) { return parameter->Has(kPack); });
  for (size_t i = 0; i < generics.size() && !rest.empty(); ++i) {
    const Decl& parameter = *generics[i];
    size_t count = 1;
    if (parameter.Has(kPack)) {
      if (rest.size() % packs != 0) return Refuse(why_not, "its packs must be equally long");
      count = rest.size() / packs--;
    }
    for (const Term* arg : rest.first(count)) {
      const bool is_empty_pack = arg->Is(TermKind::kPack) && arg->args.empty();
      if (!arg->has_error && !is_empty_pack &&
          IsValue(arg) != parameter.Is(DeclKind::kValueParameter)) {
        return Refuse(why_not, "'$0' needs a $1", parameter.name->text,
                      IsValue(arg) ? "type, not a value" : "value, not a type");
      }
      if (arg->is_pack() && !parameter.Has(kPack))
        return Refuse(why_not, "'$0' cannot take a pack", parameter.name->text);
    }
    inference.slots[inference.first + i].value =
        parameter.Has(kPack) ? terms_.Pack(rest.first(count)) : rest[0];
    rest = rest.subspan(count);
  }
  // `max<float, 3>` and `matrix<T, R, C, layout>` name what Argot doesn't need.
  const bool takes_extras =
      inference.generic.info->is_elementwise || inference.generic.info->builtin == Builtin::kMatrix;
  return rest.empty() || (takes_extras && std::ranges::all_of(rest, IsValue)) ||
         Refuse(why_not, "it takes $0 generic argument(s), not $1", generics.size(),
                written->args.size());
}

// With an `argument`, the two need only be convertible; without, they must be equal.
void Checker::Bind(const Term* parameter, const Term* actual, Inference& inference,
                   Node* argument) {
  Inference::Slot* slot = inference.SlotOf(parameter);
  if (slot == nullptr || (slot->value != nullptr && slot->source == nullptr)) return;
  if (slot->value == nullptr || argument == nullptr) {
    slot->value = actual;
    slot->source = argument;
    return;
  }
  const auto stand_in = [&](Node* node, Type type) {
    return node->type == type ? node : AnyOf(type);
  };
  Node* earlier = stand_in(slot->source, slot->value);
  if (const Type common = CommonType(earlier, stand_in(argument, actual))) {
    if (common != slot->value || (common == actual && earlier->Is(NodeKind::kLiteral)))
      slot->source = argument;
    slot->value = common;
  }
}

void Checker::Unify(const Term* pattern, const Term* actual, Inference& inference, Node* argument) {
  if (!pattern->is_dependent) return;
  switch (pattern->kind) {
    case TermKind::kParameter:
      return Bind(pattern, actual, inference, argument);
    case TermKind::kNominal:
      return UnifyNominal(pattern, actual, inference, argument);
    case TermKind::kExpand:
    case TermKind::kPack:
      return UnifyPack(pattern, actual->Is(TermKind::kPack) ? actual->args : std::span(&actual, 1),
                       inference);
    case TermKind::kEach:
      return Bind(pattern->args[0], actual, inference, nullptr);
    default:
      return;
  }
}

void Checker::UnifyNominal(Type pattern, Type actual, Inference& inference, Node* argument) {
  const bool is_numeric = pattern->Is(Builtin::kVector) || pattern->Is(Builtin::kMatrix);
  if (actual->decl != pattern->decl || !actual->Is(TermKind::kNominal)) {
    if (argument == nullptr) return;
    if (actual->Is(Builtin::kBlock))
      return UnifyNominal(pattern, actual->args[0], inference, argument);
    if (pattern->Is(Builtin::kOptional) && !actual->Is(Builtin::kNoneLiteral))
      return Unify(pattern->args[0], actual, inference, argument);
    if (is_numeric && IsScalarLike(actual)) {
      Inference::Slot* count =
          pattern->Is(Builtin::kVector) ? inference.SlotOf(pattern->args[1]) : nullptr;
      if (count != nullptr) count->fallback = terms_.Constant(1);
      return Unify(pattern->args[0], actual, inference, argument);
    }
    const std::optional<Facet> facet = FindFacet(actual, pattern->decl);
    if (!facet) return;
    actual = facet->type;
  }
  // The elements of vectors convert, and so does what a lambda returns.
  const bool first_converts =
      is_numeric || (pattern->Is(DeclKind::kInterface) && pattern->decl == &CoreDecl("IFunc"));
  for (size_t i = 0; i < pattern->args.size(); ++i) {
    Unify(pattern->args[i], actual->args[i], inference,
          i == 0 && first_converts ? argument : nullptr);
  }
}

void Checker::UnifyPack(const Term* pattern, std::span<const Term* const> actual,
                        Inference& inference) {
  if (pattern->Is(TermKind::kParameter))
    return Bind(pattern, terms_.Pack(actual), inference, nullptr);
  if (pattern->Is(TermKind::kPack)) {
    const size_t packs = std::ranges::count_if(pattern->args, &Term::is_pack);
    if (actual.size() + packs < pattern->args.size()) return;
    const size_t share = packs == 0 ? 0 : (actual.size() + packs - pattern->args.size()) / packs;
    for (const Term* part : pattern->args) {
      part->is_pack() ? UnifyPack(part, actual.first(share), inference)
                      : Unify(part, actual[0], inference, nullptr);
      actual = actual.subspan(part->is_pack() ? share : 1);
    }
    return;
  }
  // Match the pattern against each element on its own, then gather what each pack got.
  Terms packs;
  CollectPacks(pattern->args[0], packs);
  for (const Term* pack : packs) {
    if (inference.SlotOf(pack) == nullptr) continue;
    Terms gathered;
    for (const Term* element : actual) {
      Inference one = inference;
      *one.SlotOf(pack) = {};
      Unify(pattern->args[0], element->is_pack() ? terms_.Each(element) : element, one, nullptr);
      const Term* value = one.SlotOf(pack)->value;
      if (value == nullptr) return;
      gathered.push_back(element->is_pack() ? terms_.Expand(value, element) : value);
    }
    Bind(pack, terms_.Pack(gathered), inference, nullptr);
  }
}

// From `T : IFoo<U>` and `T.A == U`, once T is known; and `sqrt(2)` takes its 2 as a float.
void Checker::InferFromBounds(Inference& inference) {
  const auto known = [&](const Term* term) -> const Term* {
    Terms args;
    for (const Inference::Slot& slot : inference.slots)
      args.push_back(slot.value != nullptr ? slot.value : terms_.Error());
    const Term* value = Substitute(term, terms_.List(args));
    return value->has_error ? nullptr : value;
  };
  for (const Bound& bound : BoundsOf(inference.generic)) {
    if (bound.subject == nullptr || bound.is_optional) continue;
    Inference::Slot* slot = inference.SlotOf(bound.subject);
    const Term* subject = slot != nullptr ? slot->value : known(bound.subject);
    if (bound.kind == Constraint::Kind::kEqual && !bound.subject->Is(TermKind::kCountOf) &&
        !bound.subject->is_pack()) {
      if (subject != nullptr) {
        Unify(bound.bound, subject, inference, nullptr);
      } else if (const Term* other = known(bound.bound)) {
        Unify(bound.subject, other, inference, nullptr);
      }
    }
    if (bound.kind != Constraint::Kind::kConforms || subject == nullptr) continue;
    if (bound.bound->is_dependent) {
      const std::optional<Facet> facet = FindFacet(subject, bound.bound->decl);
      if (facet) Unify(bound.bound, facet->type, inference, nullptr);
    } else if (slot != nullptr && slot->source != nullptr && !Conforms(subject, bound.bound)) {
      if (subject->Is(Builtin::kBlock)) slot->value = subject->args[0];
      const std::optional<Shape> shape = ShapeOf(subject);
      const bool is_core = bound.bound->decl != nullptr && bound.bound->decl->info->unit->is_core;
      if (!is_core || !shape || shape->scalar->is_dependent || ir::IsFloat(shape->scalar->scalar))
        continue;
      for (const Type wider : {Scalar(ir::TypeKind::kF32), Int()}) {
        if (Conforms(Reshape(*shape, wider), bound.bound)) slot->value = Reshape(*shape, wider);
      }
    }
  }
}

Args Checker::Infer(Inference& inference, std::string* why_not) {
  for (ptrdiff_t before = -1;
       !inference.generic.constraints.empty() && before != inference.unknown() && before != 0;) {
    before = inference.unknown();
    InferFromBounds(inference);
  }
  Terms args;
  for (const Inference::Slot& slot : inference.slots) {
    const Term* value = slot.value;
    Decl* parameter =
        value == nullptr ? inference.generic.generics[args.size() - inference.first] : nullptr;
    if (value == nullptr && parameter->value != nullptr) {
      DeclInfo& info = *parameter->info;
      if (Begin(info.constant_progress, *parameter)) {
        const Within within(*this, *parameter);
        info.constant = AsGenericArgument(Check(parameter->value));
        info.constant_progress = Progress::kDone;
      }
      value =
          info.constant != nullptr ? Substitute(info.constant, terms_.List(args)) : terms_.Error();
    }
    if (value == nullptr) value = parameter->Has(kPack) ? terms_.Pack({}) : slot.fallback;
    if (value == nullptr) {
      Refuse(why_not, "nothing gives its generic parameter '$0'", parameter->name->text);
      return nullptr;
    }
    args.push_back(value);
  }
  return terms_.List(args);
}

Args Checker::InferWritten(const Found& found, const Term* written, std::string* why_not) {
  Inference inference(*found.decl, found.args);
  if (!BindWritten(inference, written, why_not)) return nullptr;
  if (inference.unknown() != 0) return Infer(inference, why_not);
  Terms args;
  for (const Inference::Slot& slot : inference.slots) args.push_back(slot.value);
  return terms_.List(args);
}

// The type that `Generic(arguments)` makes: a constructor's parameters, or else the fields, say.
Type Checker::DeduceType(const Found& generic, std::span<Node* const> arguments, SourceLoc loc) {
  Decl& decl = *generic.decl;
  std::vector<std::span<Decl* const>> signatures;
  for (const Decl* member : decl.members) {
    if (member->Is(DeclKind::kConstructor)) signatures.emplace_back(member->parameters);
  }
  if (decl.Is(DeclKind::kStruct) && decl.info->builtin == Builtin::kNone)
    signatures.emplace_back(StorageOf(decl).fields);
  for (const std::span<Decl* const> parameters : signatures) {
    if (parameters.size() != arguments.size() || arguments.empty()) continue;
    Inference inference(decl, generic.args);
    for (size_t i = 0; i < arguments.size(); ++i)
      Unify(TypeOf(*parameters[i]), arguments[i]->type, inference, arguments[i]);
    if (const Args args = Infer(inference, nullptr))
      return TypeNamedBy(generic, terms_.List(args->args.subspan(inference.first)), loc);
  }
  return TypeNamedBy(generic, nullptr, loc);
}

Args Checker::InferExtension(Decl& extension, Type type) {
  const Type target = TypeOf(extension);
  Inference inference(extension, Identity(extension.info->parent));
  Unify(target, type, inference, nullptr);
  const Args args = Infer(inference, nullptr);
  return args != nullptr && Substitute(target, args) == type && Satisfies(extension, args, nullptr)
             ? args
             : nullptr;
}

Args Checker::InferCall(const Found& found, const Term* written, std::span<Node* const> arguments,
                        bool is_lifted, std::string* why_not) {
  Decl& callable = *found.decl;
  if (callable.generics.empty() && written == nullptr)
    return Satisfies(callable, found.args, why_not) ? found.args : nullptr;
  Inference inference(callable, found.args);
  if (!BindWritten(inference, written, why_not)) return nullptr;
  const std::span<Decl*> parameters = callable.info->parameters;
  const size_t packs =
      std::ranges::count_if(parameters, [&](Decl* p) { return TypeOf(*p)->is_pack(); });
  const size_t share = packs == 0 || arguments.size() + packs < parameters.size()
                           ? 0
                           : (arguments.size() + packs - parameters.size()) / packs;
  for (Decl* parameter : parameters) {
    const Type pattern = TypeOf(*parameter);
    if (pattern->is_pack()) {
      Terms types;
      for (const Node* argument : arguments.first(std::min(share, arguments.size())))
        types.push_back(argument->type);
      UnifyPack(pattern, types, inference);
      arguments = arguments.subspan(types.size());
    } else if (!arguments.empty()) {
      Node* argument = arguments[0];
      arguments = arguments.subspan(1);
      Type type = argument->Is(NodeKind::kOverloads) ? FunctionType(*argument) : argument->type;
      if (argument->Is(NodeKind::kList) || type == nullptr) continue;
      if (const std::optional<Shape> shape = is_lifted ? ShapeOf(type) : std::nullopt)
        type = shape->scalar;
      const bool keeps_type =
          parameter->Has(kIn) && parameter->Has(kOut) && pattern->Is(TermKind::kParameter);
      Unify(pattern, type, inference, keeps_type ? nullptr : argument);
    }
  }
  const Args args = Infer(inference, why_not);
  return args != nullptr && Satisfies(callable, args, why_not) ? args : nullptr;
}

bool Checker::IsAssumed(Constraint::Kind kind, const Term* subject, const Term* limit) {
  return std::ranges::any_of(Assumptions(), [&](const Bound& given) {
    return given.kind == kind && given.subject == subject && given.bound == limit;
  });
}

bool Checker::Holds(Constraint::Kind kind, const Term* subject, const Term* limit) {
  switch (kind) {
    case Constraint::Kind::kConforms:
      return Conforms(subject, limit);
    case Constraint::Kind::kNonEmpty:
      if (subject->Is(TermKind::kExpand)) return Holds(kind, subject->args[1], limit);
      return IsKnownNonEmpty(subject) || IsAssumed(kind, subject, subject) ||
             std::ranges::count(nonempty_packs_, subject) != 0;
    case Constraint::Kind::kConverts:
      return CostOf(limit, subject) < kImpossible ||
             !BestMatches(ConstructorsOf(subject), nullptr, Nodes{AnyOf(limit)}).empty();
    case Constraint::Kind::kEqual:
      if (subject->Is(TermKind::kPack) && !limit->is_pack()) {
        return std::ranges::all_of(
            subject->args, [&](const Term* element) { return Holds(kind, element, limit); });
      }
      if (subject->Is(TermKind::kExpand) && !limit->is_pack())
        return Holds(kind, subject->args[0], limit);
      return ApplyEqualities(subject) == ApplyEqualities(limit) || IsAssumed(kind, subject, limit);
  }
  return false;
}

bool Checker::Satisfies(Decl& generic, Args args, std::string* why_not) {
  for (const Bound& bound : BoundsOf(generic)) {
    if (bound.subject == nullptr || bound.is_optional) continue;
    Terms packs;
    CollectPacks(bound.subject, packs);
    const Term* subject =
        Substitute(packs.empty() ? bound.subject : terms_.Expand(bound.subject, packs[0]), args);
    const Term* limit = Substitute(bound.bound, args);
    if (subject->has_error || limit->has_error || Holds(bound.kind, subject, limit)) continue;
    if (why_not == nullptr) return false;
    constexpr std::string_view kFormats[] = {"'$0' does not conform to '$1'", "'$0' is not '$1'",
                                             "'$1' does not convert to '$0'",
                                             "its pack must not be empty"};
    return Refuse(why_not, kFormats[static_cast<int>(bound.kind)], Describe(subject),
                  Describe(limit));
  }
  return true;
}

bool Checker::IsConstrained(Decl& decl, uint32_t index) {
  Decl& parameter = *decl.info->all_generics[index];
  return IsSelfParameter(parameter) ||
         std::ranges::any_of(BoundsOf(*parameter.info->parent), [&](const Bound& bound) {
           return bound.kind == Constraint::Kind::kConforms &&
                  bound.subject == ParameterTerm(parameter);
         });
}

Args Checker::Specialize(Decl& decl, std::span<Expr* const> written, const Unit& unit) {
  const Within within(*this, *unit.files[0]);
  Terms given;
  for (Expr* expr : written) given.push_back(AsGenericArgument(Check(expr)));
  std::string why_not;
  const Args args = InferWritten({&decl, terms_.NoArgs()}, terms_.List(given), &why_not);
  if (args != nullptr && Satisfies(decl, args, &why_not)) return args->has_error ? nullptr : args;
  diagnostics_.Error(decl.loc, "cannot specialize '$0' (see -specialize): $1", decl.name->text,
                     why_not);
  return nullptr;
}

}  // namespace argot::frontend
