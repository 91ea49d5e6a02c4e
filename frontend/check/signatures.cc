// The types of declarations: what can be known without looking at a function's body.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

// Declarations that each need the next one first, as in a chain of constants.
constexpr int kMaxDependencyDepth = 4096;

}  // namespace

bool Checker::Begin(Progress& progress, const Decl& decl) {
  if (progress == Progress::kDone) return false;
  const std::string_view name =
      decl.name != nullptr ? std::string_view(decl.name->text) : "this declaration";
  if (progress == Progress::kStarted) {
    diagnostics_.Error(decl.loc, "'$0' is defined in terms of itself", name);
  } else if (nesting_ > kMaxDependencyDepth) {
    diagnostics_.Error(decl.loc, "'$0' ends too long a chain of declarations that need each other",
                       name);
  } else {
    progress = Progress::kStarted;
    return true;
  }
  progress = Progress::kDone;
  return false;
}

Type Checker::TypeOf(Decl& decl) {
  DeclInfo& info = *decl.info;
  if (Begin(info.type_progress, decl)) {
    const Within within(*this, decl);
    const Type type = ComputeType(decl);
    SetType(decl, info.type != nullptr ? info.type : type);
  }
  if (info.type == nullptr) info.type = terms_.Error();
  return info.type;
}

Type Checker::ComputeType(Decl& decl) {
  Decl& parent = *decl.info->parent;
  switch (decl.kind) {
    case DeclKind::kUsing: {
      const Node* target = Check(decl.type);
      if (target->Is(NodeKind::kNamespace)) {
        decl.info->partner = target->decl;
      } else if (!target->Is(NodeKind::kError)) {
        diagnostics_.Error(decl.loc, "'using' needs a namespace");
      }
      return Void();
    }
    case DeclKind::kEnum: {
      const Type first = decl.bases.empty() ? nullptr : ResolveType(decl.bases[0]);
      return first != nullptr && !first->is_interface() ? first : Int();
    }
    case DeclKind::kEnumCase:
      return SelfType(parent);
    case DeclKind::kConstructor:
      return IsTypeContainer(parent) ? SelfType(parent) : terms_.Error();
    case DeclKind::kGetter:
    case DeclKind::kRefGetter:
      decl.info->returns_place = decl.Is(DeclKind::kRefGetter);
      return TypeOf(parent);
    case DeclKind::kValueParameter:
      return decl.type != nullptr ? ResolveType(decl.type) : Int();
    case DeclKind::kParameter:
      if (decl.type != nullptr) return ResolveType(decl.type);
      return &decl == parent.info->self ? SelfType(*ContainerOf(parent))
                                        : TypeOf(*parent.info->parent);
    case DeclKind::kVariable: {
      const Type written = decl.type != nullptr ? ResolveType(decl.type) : nullptr;
      return written != nullptr && !written->is_unsized_array() ? written
                                                                : InferVariable(decl, written);
    }
    default:
      decl.info->returns_place = decl.Is(DeclKind::kFunction) && NamesRef(decl.type);
      if (decl.info->returns_place && IsInInterface(decl))
        diagnostics_.Error(decl.loc, "a requirement that returns a 'Ref' is not supported");
      return decl.type != nullptr ? ResolveType(decl.type) : Void();
  }
}

bool Checker::NamesRef(const Expr* type) {
  if (type == nullptr || type->kind != ExprKind::kApply) return false;
  const Expr& generic = *type->operands[0];
  return generic.kind == ExprKind::kName && generic.name->text == "Ref" &&
         Lookup(generic.name)[0].decl->info->unit->is_core;
}

// Checks the initializer, which may supply the type or an array's length.
Type Checker::InferVariable(Decl& variable, Type written) {
  if (variable.value == nullptr) {
    return written != nullptr
               ? written
               : Fail(variable.loc, "'$0' needs a type or an initializer", variable.name->text)
                     ->type;
  }
  DeclInfo& info = *variable.info;
  info.body_progress = Progress::kStarted;
  info.body =
      written != nullptr ? Coerce(Check(variable.value), written) : CheckValue(variable.value);
  info.body_progress = Progress::kDone;
  if (!info.is_local)
    info.body =
        UnlessUnsupported(variable, info.body, written != nullptr ? written : info.body->type);
  if (written != nullptr && !written->is_unsized_array()) return written;
  if (info.body->type->is_unsized_array() && info.body->Is(NodeKind::kConvert))
    info.body = info.body->operands[0];
  return info.body->type;
}

void Checker::CheckInitializer(Decl& variable) {
  const Type type = TypeOf(variable);
  DeclInfo& info = *variable.info;
  if (variable.value == nullptr || !Begin(info.body_progress, variable)) return;
  const Within within(*this, variable);
  info.body = UnlessUnsupported(variable, Coerce(Check(variable.value), type), type);
  info.body_progress = Progress::kDone;
}

Type Checker::ThrownBy(Decl& function) {
  if (function.throws != nullptr && function.info->thrown == nullptr) {
    const Within within(*this, function);
    function.info->thrown = ResolveType(function.throws);
  }
  return function.info->thrown;
}

Type Checker::SelfType(Decl& container) {
  if (container.Is(DeclKind::kExtension)) return TypeOf(container);
  const Args identity = Identity(&container);
  return container.Is(DeclKind::kInterface) ? identity->args.back()
                                            : terms_.Nominal(&container, identity->args);
}

std::span<const Type> Checker::BasesOf(Decl& decl) {
  DeclInfo& info = *decl.info;
  if (info.bases_progress == Progress::kStarted) ++provisional_uses_;
  if (info.bases_progress != Progress::kNotStarted || !Begin(info.bases_progress, decl))
    return info.bases;
  const Within within(*this, decl);
  Terms bases;
  for (Expr* expr : decl.bases) {
    const Type base = ResolveType(expr);
    const bool is_first = expr == decl.bases[0];
    if (base->has_error || (decl.Is(DeclKind::kEnum) && is_first && !base->is_interface()))
      continue;
    const bool is_struct = base->is_plain_struct() && decl.Is(DeclKind::kStruct);
    if (!base->is_interface() && !(is_struct && is_first)) {
      diagnostics_.Error(
          expr->loc, "'$0' is not an interface$1", Describe(base),
          is_struct || decl.Is(DeclKind::kEnum) ? ", so it must be listed first" : "");
      continue;
    }
    // Resolving the base's own bases now is what finds a cycle.
    if (base->decl != nullptr && !decl.Is(DeclKind::kAssociatedType)) {
      BasesOf(*base->decl);
      if (base->decl->info->bases_progress == Progress::kStarted) {
        diagnostics_.Error(expr->loc, "'$0' inherits from itself", base->decl->name->text);
        continue;
      }
    }
    bases.push_back(base);
  }
  if (decl.Is(DeclKind::kEnum)) bases.push_back(CoreType("__EnumType"));
  info.bases = arena_.Copy(bases);
  info.bases_progress = Progress::kDone;
  return info.bases;
}

// A constraint may need others, as `U : I<T.A>` needs those on T, whatever their order. One on a
// member, such as `T.A : I`, waits until no other is half resolved.
std::span<const Bound> Checker::BoundsOf(Decl& decl) {
  const std::span<Bound> bounds = decl.info->bounds;
  if (decl.constraints.empty() ||
      std::ranges::count(bounds, Progress::kDone, &Bound::progress) == std::ssize(bounds))
    return bounds;
  const bool is_nested =
      std::ranges::count(bounds, Progress::kStarted, &Bound::progress) != 0 ||
      (decl.Is(DeclKind::kAssociatedType) && decl.info->bases_progress == Progress::kStarted);
  if (is_nested) ++provisional_uses_;
  for (size_t i = 0; i < bounds.size(); ++i) {
    const Constraint& constraint = decl.constraints[i];
    const bool is_simple = constraint.subject->kind == ExprKind::kName &&
                           constraint.kind == Constraint::Kind::kConforms &&
                           constraint.bound->kind == ExprKind::kName;
    if (bounds[i].progress != Progress::kNotStarted || (is_nested && !is_simple)) continue;
    bounds[i].progress = Progress::kStarted;
    const Within within(*this, decl);
    ResolveBound(constraint, bounds[i]);
    bounds[i].progress = Progress::kDone;
  }
  return bounds;
}

void Checker::ResolveBound(const Constraint& constraint, Bound& bound) {
  const bool conforms = constraint.kind == Constraint::Kind::kConforms;
  const auto resolve = [&](Expr* expr) {
    return conforms ? ResolveType(expr) : AsGenericArgument(Check(expr));
  };
  const Term* subject = resolve(constraint.subject);
  const Term* limit = constraint.bound != nullptr ? resolve(constraint.bound) : subject;
  if (subject->has_error || limit->has_error) return;
  if (limit->is_unsupported()) {
    diagnostics_.Error(constraint.subject->loc, "'$0' is not supported", Describe(limit));
    return;
  }
  if (conforms && !limit->is_interface()) {
    diagnostics_.Error(constraint.bound->loc,
                       "a constraint needs an interface, but '$0' is not one", Describe(limit));
    return;
  }
  if (conforms && subject->Is(TermKind::kExpand)) subject = subject->args[0];
  // An equality rewrites its left side, so that must be the one that says less.
  const auto vagueness = [](const Term* term) {
    const bool is_open = term->Is(TermKind::kParameter) || term->Is(TermKind::kMember) ||
                         term->Is(TermKind::kCountOf);
    return std::tuple(is_open, term->depth, term->value);
  };
  if (constraint.kind == Constraint::Kind::kEqual && vagueness(subject) < vagueness(limit))
    std::swap(subject, limit);
  bound = {constraint.kind, subject, limit, constraint.is_optional, bound.progress};
}

Type Checker::AsType(Node* node) {
  if (node->Is(NodeKind::kType)) return node->term;
  if (node->type->has_error) return terms_.Error();
  if (node->Is(NodeKind::kOverloads) && !IsOverloadable(*(*node->found)[0].decl)) {
    const Decl& generic = *(*node->found)[0].decl;
    if (generic.generics[0]->Has(kPack))
      return Fail(node->loc, "'$0' needs generic arguments, if only '<>'", generic.name->text)
          ->type;
    return ApplyEqualities(TypeNamedBy((*node->found)[0], node->term, node->loc));
  }
  return Fail(node->loc, "expected a type, but this is $0",
              node->Is(NodeKind::kNamespace)   ? "a namespace"
              : node->Is(NodeKind::kOverloads) ? "a function"
                                               : "a value")
      ->type;
}

Type Checker::ResolveWritten(Expr& type, const Unit& unit) {
  const Within within(*this, *unit.files[0]);
  return ResolveType(&type);
}

const Term* Checker::AsGenericArgument(Node* node) {
  if (node->Is(NodeKind::kType) || node->Is(NodeKind::kOverloads) || node->Is(NodeKind::kNamespace))
    return AsType(node);
  return RequireConstant(AsValue(node), "a generic argument");
}

Type Checker::TypeNamedBy(const Found& found, const Term* written, SourceLoc loc) {
  Decl& decl = Definition(*found.decl);
  if (decl.Is(DeclKind::kTypeParameter)) return ParameterTerm(decl);
  if (decl.Is(DeclKind::kAssociatedType))
    return IsInInterface(decl) ? MemberTerm(decl, found.args->args) : terms_.Error();
  Args args = found.args;
  if (!decl.generics.empty()) {
    std::string why_not;
    args = InferWritten({&decl, found.args}, written, &why_not);
    if (args == nullptr) {
      diagnostics_.Error(loc, "cannot use '$0': $1", decl.name->text, why_not)
          .Note(decl.loc, "it is declared here");
      return terms_.Error();
    }
    // Checked once everything is declared, since a type may conform by way of itself.
    const bool has_proofs = context_.body != nullptr && !context_.body->proven.empty();
    const bool has_rules = !decl.constraints.empty() || decl.info->builtin == Builtin::kVector ||
                           decl.info->builtin == Builtin::kMatrix;
    if (loc && !CurrentUnit().is_core && has_rules && !has_proofs && nonempty_packs_.empty())
      obligations_.push_back({&decl, args, loc, context_.owner});
  }
  return decl.Is(DeclKind::kTypeAlias) ? Substitute(TypeOf(decl), args)
                                       : terms_.Nominal(&decl, args->args);
}

Terms Checker::ParameterTypes(Decl& callable, Args args) {
  Terms types;
  for (Decl* parameter : callable.info->parameters)
    types.push_back(Substitute(TypeOf(*parameter), args));
  return types;
}

// Equal for two declarations that a call could not tell apart.
Type Checker::SignatureKey(Decl& callable) {
  const Within within(*this, callable);
  Terms positions;
  for (Decl* parameter : callable.info->all_generics) {
    const bool is_own = parameter->info->parent == &callable;
    Decl* stand_in =
        is_own ? CoreDecl("__Positions").generics[parameter->Has(kPack) ? 1 : 0] : parameter;
    positions.push_back(terms_.Make(TermKind::kParameter, stand_in, {}, parameter->info->index));
  }
  const Args args = terms_.List(positions);
  Terms key = ParameterTypes(callable, args);
  for (const Decl* parameter : callable.info->parameters)
    key.push_back(terms_.Constant(parameter->modifiers & (kOut | kRef)));
  for (const Decl* parameter : callable.generics)
    key.push_back(terms_.Constant(static_cast<int64_t>(parameter->kind)));
  for (const Bound& bound : BoundsOf(callable)) {
    if (bound.subject != nullptr)
      key.insert(key.end(), {Substitute(bound.subject, args), Substitute(bound.bound, args)});
  }
  return terms_.List(key);
}

// A prototype stands for the function with its signature and a body, `struct S;` for the struct
// with one, and an `extern` declaration for the one that some module exports.
Decl& Checker::Definition(Decl& decl) {
  DeclInfo& info = *decl.info;
  const bool is_prototype =
      decl.Has(kBodyless) ||
      (decl.Is(DeclKind::kFunction) && !HasImplementation(decl) && !IsInInterface(decl));
  if (!is_prototype && !decl.Has(kExtern)) return decl;
  if (!std::exchange(info.is_linked, true) && info.parent->info->members != nullptr) {
    for (Decl* other = info.parent->info->members->names->at(decl.name); other != nullptr;
         other = other->info->previous) {
      const bool is_offered =
          other->Has(kExport) || (is_prototype && other->info->unit == info.unit);
      if (other == &decl || !is_offered || (other->Has(kBodyless) && !other->Has(kExport)) ||
          other->Is(DeclKind::kFunction) != decl.Is(DeclKind::kFunction))
        continue;
      if (!decl.Is(DeclKind::kFunction) ||
          (HasImplementation(*other) && SignatureKey(*other) == SignatureKey(decl)))
        info.partner = other;
    }
  }
  return info.partner != nullptr ? *info.partner : decl;
}

}  // namespace argot::frontend
