// Visits all that a module declares, so that code which nothing uses is checked too, and enforces
// the rules that no use would come across.

#include <algorithm>

#include "frontend/check/checker.h"
#include "frontend/check/lost_derivatives.h"

namespace argot::frontend {

void Checker::Validate(const Unit& unit) {
  ReadDerivativeAttributes();
  for (Decl* file : unit.files) {
    for (Decl* decl : file->members) ValidateDecl(*decl);
  }
  ValidateObligations();
}

void Checker::ValidateCore(std::span<const std::string_view> names) {
  for (const std::string_view name : names) LookupCore(names_.Intern(name));
  for (Decl* decl : core_members_) ValidateDecl(*decl);
}

void Checker::ValidateObligations() {
  while (!obligations_.empty()) {
    for (const auto& [generic, args, loc, owner] : std::exchange(obligations_, {})) {
      Body body{.function = owner};  // So that the owner's equalities apply.
      const Within within(*this, {owner->info->scope, owner, &body});
      std::string why_not;
      if (generic->info->builtin == Builtin::kVector ||
          generic->info->builtin == Builtin::kMatrix) {
        for (const Term* count : args->args.subspan(1)) {
          if (count->Is(TermKind::kConstant) && (count->value < 1 || count->value > 4))
            why_not = "its dimensions are from 1 to 4";
        }
      }
      if (!why_not.empty() || !Satisfies(*generic, args, &why_not))
        diagnostics_.Error(loc, "cannot use '$0': $1", generic->name->text, why_not);
    }
  }
}

void Checker::ValidateDecl(Decl& decl) {
  const Within within(*this, decl);
  ValidateAttributes(decl);
  BoundsOf(decl);
  for (bool follows_pack = false; Decl* parameter : decl.generics) {
    ValidateUniqueness(*parameter);
    if (follows_pack && !parameter->Has(kPack))
      diagnostics_.Error(parameter->loc,
                         "only another pack can follow a pack among generic parameters");
    follows_pack = parameter->Has(kPack);
    for (const Bound& bound :
         parameter->value != nullptr ? BoundsOf(decl) : std::span<const Bound>()) {
      if (bound.kind != Constraint::Kind::kConforms || bound.subject != ParameterTerm(*parameter) ||
          bound.bound->is_dependent || bound.is_optional)
        continue;
      const Type fallback = ResolveType(parameter->value);
      if (!Conforms(fallback, bound.bound))
        diagnostics_.Error(parameter->value->loc, "'$0' does not conform to '$1'",
                           Describe(fallback), Describe(bound.bound));
    }
    if (!parameter->Is(DeclKind::kValueParameter)) continue;
    const Type type = TypeOf(*parameter);
    if (ir::IsFloat(type->scalar) ||
        (ConstantKind(type) == ir::TypeKind::kVoid && !type->has_error && !type->is_dependent)) {
      diagnostics_.Error(parameter->loc,
                         "a generic value must be an integer, a bool or an enum, not '$0'",
                         Describe(type));
    }
  }
  switch (decl.kind) {
    case DeclKind::kImport:
    case DeclKind::kInclude:
      return;
    case DeclKind::kNamespace:
      for (Decl* member : decl.members) ValidateDecl(*member);
      return;
    case DeclKind::kAssertion: {
      const Node* call = CheckValue(decl.value);
      if (call->Is(NodeKind::kCall) && Fold(call->operands[0]) == terms_.Constant(0)) {
        diagnostics_.Error(
            decl.loc, "static assertion failed: $0",
            call->operands[1]->Is(NodeKind::kString) ? call->operands[1]->name->text : "");
      }
      return;
    }
    case DeclKind::kEnumCase:
      ConstantOf(decl);
      break;
    case DeclKind::kAssociatedType:
      BasesOf(decl);
      if (!IsInInterface(decl))
        diagnostics_.Error(decl.loc, "'associatedtype' belongs in an interface");
      break;
    case DeclKind::kVariable:
      CheckInitializer(decl);
      ValidateVariable(decl);
      break;
    case DeclKind::kUsing:
    case DeclKind::kTypeAlias:
      TypeOf(decl);
      break;
    default:
      IsTypeContainer(decl) ? ValidateType(decl) : ValidateCallable(decl);
  }
  ValidateUniqueness(decl);
  ValidateAccess(decl);
}

// Only declarations are searched: what a generic holds at other arguments is found when it is
// instantiated.
bool Checker::Contains(Type type, const Decl& structure, absl::flat_hash_set<const Decl*>& seen) {
  while (type->Is(Builtin::kArray) || type->Is(Builtin::kOptional) || type->Is(Builtin::kBlock))
    type = type->args[0];
  if (!type->is_plain_struct()) return false;
  if (type->decl == &structure && !seen.empty()) return true;
  return !type->decl->info->is_finite && seen.insert(type->decl).second &&
         std::ranges::any_of(StorageOf(*type->decl).slots, [&](const Storage::Slot& slot) {
           return Contains(slot.type, structure, seen);
         });
}

void Checker::ValidateType(Decl& decl) {
  BasesOf(decl);
  if (decl.Is(DeclKind::kExtension)) {
    // Its members can't be checked, nor used.
    if (TypeOf(decl)->is_unsupported()) return;
    if (TypeOf(decl)->is_interface()) {
      diagnostics_.Error(decl.loc, "an interface cannot be extended; write 'extension<T : $0> T'",
                         Describe(TypeOf(decl)));
    }
  } else if (decl.Is(DeclKind::kEnum)) {
    const Type tag = TypeOf(decl);
    if (!ir::IsInteger(tag->scalar) && tag != Bool() && !tag->has_error) {
      diagnostics_.Error(decl.bases[0]->loc, "an enum's tag must be an integer type, not '$0'",
                         Describe(tag));
    }
  } else if (decl.Is(DeclKind::kStruct)) {
    const Storage& storage = StorageOf(decl);
    if (absl::flat_hash_set<const Decl*> seen; Contains(SelfType(decl), decl, seen))
      diagnostics_.Error(decl.loc, "'$0' contains itself", decl.name->text);
    decl.info->is_finite = true;
    for (Decl* field : storage.fields) {
      const Type type = TypeOf(*field);
      if (field != storage.fields.back() && type->is_unsized_array() &&
          type->args[0]->builtin < Builtin::kBlock) {
        diagnostics_.Error(field->loc, "an array with no length must be the last field");
      }
    }
  }
  for (Decl* member : decl.members) {
    // An extension may name a field again, to give it a [DerivativeMember].
    if (IsField(*member) && !decl.Is(DeclKind::kStruct) &&
        member->FindAttribute("DerivativeMember") == nullptr) {
      diagnostics_.Error(member->loc,
                         "only a struct can declare a field; use a property or 'static const'");
    }
    ValidateDecl(*member);
  }
  if (!decl.Is(DeclKind::kInterface) && !decl.Has(kExtern) && !decl.bases.empty() &&
      &Definition(decl) == &decl)
    CheckConformances(decl);
}

void Checker::ValidateVariable(Decl& decl) {
  // A local may be named for what a backward derivative gives, which is nothing.
  if (TypeOf(decl)->Is(Builtin::kVoid) && (decl.type != nullptr || !decl.info->is_local))
    diagnostics_.Error(decl.loc, "a variable cannot have the type 'void'");
  if (NamesRef(decl.type))
    diagnostics_.Error(decl.loc, "only a result can be a 'Ref'; use a pointer");
  const bool is_constant = decl.Has(kStatic) && decl.Has(kConst);
  if (is_constant && decl.value == nullptr && !decl.Has(kExtern) && !IsInInterface(decl)) {
    diagnostics_.Error(decl.loc, "the constant '$0' needs an initializer", decl.name->text);
  }
  if (decl.bit_width != nullptr && !IsField(decl))
    diagnostics_.Error(decl.loc, "only a field can have a width in bits");
  if (is_constant) ConstantOf(decl);
}

void Checker::ValidateCallable(Decl& decl) {
  TypeOf(decl);
  if (ThrownBy(decl) != nullptr && decl.info->returns_place)
    diagnostics_.Error(decl.loc, "a function that throws and returns a 'Ref' is not supported");
  bool has_default = false;
  for (Decl* parameter : decl.parameters) {
    if (TypeOf(*parameter)->Is(Builtin::kVoid))
      diagnostics_.Error(parameter->loc, "a parameter cannot have the type 'void'");
    if (NamesRef(parameter->type))
      diagnostics_.Error(parameter->loc, "only a result can be a 'Ref'; use 'inout'");
    CheckInitializer(*parameter);
    if (parameter->value != nullptr && parameter->Has(kOut)) {
      diagnostics_.Error(parameter->loc, "an 'out' or 'inout' parameter cannot have a default");
    } else if (parameter->value == nullptr && has_default && !TypeOf(*parameter)->is_pack()) {
      diagnostics_.Error(parameter->loc,
                         "this parameter follows one with a default, so it needs one too");
    }
    has_default |= parameter->value != nullptr;
  }
  if (IsAccessor(decl) && decl.parameters.size() > (decl.Is(DeclKind::kSetter) ? 1 : 0)) {
    diagnostics_.Error(decl.parameters.back()->loc,
                       "a setter takes one parameter, and a getter none");
  }
  Decl* container = ContainerOf(decl);
  if (container == nullptr && (decl.Is(DeclKind::kConstructor) || decl.Is(DeclKind::kSubscript))) {
    diagnostics_.Error(decl.loc, "'$0' belongs in a type", decl.name->text);
    return;
  }
  if (decl.Has(kOverride) && container != nullptr &&
      LookupMember(SelfType(*container), decl.name).size() < 2) {
    diagnostics_.Error(decl.loc, "'$0' is marked 'override', but overrides nothing",
                       decl.name->text);
  }
  for (Decl* accessor : decl.members) ValidateDecl(*accessor);
  const size_t errors = diagnostics_.error_count();
  if (IsCallable(decl) && BodyOf(decl) != nullptr && derivative_rules_.contains(&decl) &&
      errors == diagnostics_.error_count())
    ReportLostDerivatives(*this, decl, diagnostics_);
}

void Checker::ValidateUniqueness(Decl& decl) {
  if (decl.name == nullptr || IsAccessor(decl) || decl.Has(kTransparent) ||
      decl.info->unit->is_core)
    return;
  Decl* clash = nullptr;
  const Scope* members = decl.info->parent->info->members;
  if (IsOverloadable(decl) && members != nullptr &&
      members->names->at(decl.name)->info->previous != nullptr) {
    const void* place = members->names == &global_names_ ? static_cast<const void*>(decl.info->unit)
                                                         : members->names;
    const auto [entry, is_new] =
        signatures_.try_emplace({place, decl.name, SignatureKey(decl)}, &decl);
    Decl& other = *entry->second;
    if (decl.body != nullptr) entry->second = &decl;
    // The generic arguments of an unsupported type are dropped, and may be all that differs.
    const bool is_comparable = std::ranges::none_of(
        decl.parameters, [&](Decl* p) { return TypeOf(*p)->is_unsupported(); });
    if (!is_new && is_comparable && decl.Has(kStatic) == other.Has(kStatic) && !decl.Has(kExtern) &&
        !other.Has(kExtern)) {
      const bool results_differ = decl.generics.empty() && TypeOf(decl) != TypeOf(other);
      if (results_differ || (decl.body != nullptr && other.body != nullptr)) clash = &other;
    }
  }
  // Each need only be compared with its neighbour, which is compared with the next.
  Decl* other = decl.info->previous;
  if (other != nullptr && other->info->unit == decl.info->unit &&
      !(IsOverloadable(decl) && IsOverloadable(*other)) && !decl.Has(kExtern) &&
      !other->Has(kExtern) && &Definition(decl) != &Definition(*other))
    clash = other;
  if (clash == nullptr) return;
  diagnostics_
      .Error(decl.loc, "'$0' is already declared$1", decl.name->text,
             IsOverloadable(*clash) && IsOverloadable(decl) ? " with these parameters" : "")
      .Note(clash->loc, "it is declared here");
}

void Checker::ValidateAccess(Decl& decl) {
  if (decl.info->unit->is_legacy || decl.name == nullptr || IsAccessor(decl) ||
      IsCallable(*decl.info->parent))
    return;
  const Decl* container = ContainerOf(decl);
  const bool is_in_public = container == nullptr || AccessOf(*container) == Access::kPublic;
  if (decl.Has(kPrivate) && (container == nullptr || container->Is(DeclKind::kInterface))) {
    diagnostics_.Error(decl.loc, "only a member of a struct or extension can be private");
  } else if (decl.Has(kPublic) && !is_in_public && !container->Is(DeclKind::kExtension)) {
    diagnostics_.Error(decl.loc, "'$0' cannot be public, since '$1' is not", decl.name->text,
                       container->name->text);
  } else if (AccessOf(decl) == Access::kPublic && !IsTypeContainer(decl) && is_in_public) {
    absl::flat_hash_set<const Term*> seen;
    if (decl.info->type != nullptr) ValidateExposure(decl, decl.info->type, seen);
    for (Decl* parameter : decl.parameters) ValidateExposure(decl, TypeOf(*parameter), seen);
  }
}

void Checker::ValidateExposure(const Decl& decl, const Term* term,
                               absl::flat_hash_set<const Term*>& seen) {
  if (!seen.insert(term).second) return;
  if (term->Is(TermKind::kNominal) && !term->decl->Has(kTransparent) &&
      AccessOf(*term->decl) < Access::kPublic) {
    diagnostics_.Error(decl.loc, "'$0' is public, but its type mentions '$1', which is not",
                       decl.name->text, term->decl->name->text);
    return;
  }
  for (const Term* arg : term->args) ValidateExposure(decl, arg, seen);
}

}  // namespace argot::frontend
