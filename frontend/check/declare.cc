// Gives each declaration its place: its parent, its scopes and its generic parameters. Nothing is
// resolved yet, so the order of declarations doesn't matter.

#include <algorithm>

#include "frontend/check/builtin_names.h"
#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

constexpr std::pair<std::string_view, Builtin> kBuiltins[] = {
    {"vector", Builtin::kVector},         {"matrix", Builtin::kMatrix},
    {"array", Builtin::kArray},           {"pointer", Builtin::kPointer},
    {"optional", Builtin::kOptional},     {"tuple", Builtin::kTuple},
    {"block", Builtin::kBlock},           {"buffer", Builtin::kBuffer},
    {"raw_buffer", Builtin::kRawBuffer},  {"atomic", Builtin::kAtomic},
    {"string", Builtin::kString},         {"none", Builtin::kNoneLiteral},
    {"null", Builtin::kNullLiteral},      {"opaque", Builtin::kOpaque},
    {"descriptor", Builtin::kDescriptor}, {"texture", Builtin::kTexture},
    {"sampler", Builtin::kSampler},
};

// The attributes that only the core library has.
void ReadCoreTraits(Decl& decl) {
  DeclInfo& info = *decl.info;
  for (const Attribute& attribute : decl.attributes) {
    if (attribute.name == "__intrinsic") info.intrinsic = attribute.arguments[0]->name->text;
    if (attribute.name == "__unsupported") info.intrinsic = "unsupported";
    if (attribute.name == "__elementwise") info.is_elementwise = true;
    if (attribute.name == "__builtin") {
      const std::string_view text = attribute.arguments[0]->name->text;
      info.builtin =
          std::ranges::find(kBuiltins, text, &std::pair<std::string_view, Builtin>::first)->second;
    }
  }
  if (const auto numeric =
          decl.Is(DeclKind::kStruct) ? ReadNumericName(decl.name->text) : std::nullopt) {
    info.scalar = numeric->scalar;
    info.builtin = info.scalar == ir::TypeKind::kVoid ? Builtin::kVoid : Builtin::kScalar;
  }
}

}  // namespace

Scope* Checker::NewScope(Scope* parent, NameMap* names) {
  return arena_.New<Scope>(Scope{parent, names != nullptr ? names : arena_.New<NameMap>()});
}

Decl* Checker::NewDecl(DeclKind kind, SourceLoc loc, Name name, uint32_t modifiers) {
  return arena_.New<Decl>(Decl{.kind = kind, .loc = loc, .name = name, .modifiers = modifiers});
}

void Checker::SetType(Decl& decl, Type type) {
  decl.info->type = type;
  decl.info->type_progress = Progress::kDone;
}

Decl* Checker::NewParameter(Decl& function, Name name, Type type, uint32_t modifiers) {
  Decl* parameter = NewDecl(DeclKind::kParameter, function.loc, name, modifiers);
  Declare(*parameter, function, *function.info->scope);
  if (type != nullptr) SetType(*parameter, type);
  return parameter;
}

void Checker::DeclareFile(Decl& file, Unit& unit) {
  file.info = arena_.New<DeclInfo>();
  file.info->unit = &unit;
  file.info->scope = file.info->members = NewScope(nullptr, &global_names_);
  DeclareMembers(file);
}

void Checker::DeclareMembers(Decl& decl) {
  Scope& scope = *decl.info->members;
  std::vector<Decl*> usings;
  for (uint32_t index = 0; Decl* member : decl.members) {
    Declare(*member, decl, scope);
    member->info->index = index++;
    Enter(*member, scope);
    if (member->Is(DeclKind::kUsing)) usings.push_back(member);
  }
  scope.usings = arena_.Copy(usings);
  if (decl.Is(DeclKind::kNamespace))
    std::ranges::copy(usings, std::back_inserter(namespace_usings_[scope.names]));
}

void Checker::Declare(Decl& decl, Decl& parent, Scope& scope) {
  DeclInfo& info = *(decl.info = arena_.New<DeclInfo>());
  info.parent = &parent;
  info.unit = parent.info->unit;
  info.scope = &scope;
  info.environment = parent.info->environment;
  info.all_generics = parent.info->all_generics;
  info.is_local =
      decl.Is(DeclKind::kParameter) || (decl.Is(DeclKind::kVariable) && IsCallable(parent));
  if (decl.Has(kPublic | kPrivate | kInternal)) info.unit->is_legacy = info.unit->is_core;
  if (info.unit->is_core) ReadCoreTraits(decl);
  if (std::ranges::any_of(decl.attributes, IsAboutDerivatives))
    unread_derivatives_.push_back(&decl);
  DeclareGenerics(decl);

  if (IsTypeContainer(decl)) {
    info.members = NewScope(info.scope);
    info.members->members_of = &decl;
    DeclareMembers(decl);
    if (decl.Is(DeclKind::kExtension)) unindexed_extensions_.push_back(&decl);
  } else if (decl.Is(DeclKind::kNamespace)) {
    const auto earlier = scope.names->find(decl.name);
    const bool reopens = earlier != scope.names->end() && earlier->second->Is(DeclKind::kNamespace);
    info.members = NewScope(&scope, reopens ? earlier->second->info->members->names : nullptr);
    DeclareMembers(decl);
  } else if (IsCallable(decl) || decl.Is(DeclKind::kProperty)) {
    DeclareParameters(decl);
  }
}

void Checker::DeclareGenerics(Decl& decl) {
  const bool is_interface = decl.Is(DeclKind::kInterface);
  if (decl.generics.empty() && decl.constraints.empty() && !is_interface) return;
  DeclInfo& info = *decl.info;
  info.environment = &decl;
  info.scope = NewScope(info.scope);
  info.bounds = arena_.Copy(std::vector<Bound>(decl.constraints.size()));

  std::vector<Decl*> all(info.all_generics.begin(), info.all_generics.end());
  const size_t first = all.size();
  all.insert(all.end(), decl.generics.begin(), decl.generics.end());
  if (is_interface)
    all.push_back(NewDecl(DeclKind::kTypeParameter, decl.loc, names_.Intern("This")));
  info.all_generics = arena_.Copy(all);
  for (size_t index = first; index < all.size(); ++index) {
    Declare(*all[index], decl, *info.scope);
    all[index]->info->index = index;
    Enter(*all[index], *info.scope);
  }
}

// Parameters are entered only for the body, so that they hide nothing from the signature.
void Checker::DeclareParameters(Decl& decl) {
  DeclInfo& info = *decl.info;
  std::vector<Decl*> parameters;
  if (IsAccessor(decl))
    parameters.assign(info.parent->parameters.begin(), info.parent->parameters.end());
  for (Decl* parameter : decl.parameters) {
    Declare(*parameter, decl, *info.scope);
    parameters.push_back(parameter);
  }
  if (decl.Is(DeclKind::kSetter) && decl.parameters.empty()) {
    parameters.push_back(NewParameter(decl, names_.Intern("newValue"), nullptr, 0));
  }
  info.parameters = arena_.Copy(parameters);
  const bool is_constructor = decl.Is(DeclKind::kConstructor) && ContainerOf(decl) != nullptr;
  if (IsInstanceMember(decl) || is_constructor) {
    const bool is_writable = IsMutating(decl) || decl.Is(DeclKind::kRefGetter);
    uint32_t modifiers = is_writable || decl.Has(kByReference) ? kIn | kOut : 0;
    if (!is_writable && !is_constructor) modifiers |= kLet;
    if (decl.FindAttribute("NoDiffThis") != nullptr) modifiers |= kNoDiff;
    info.self = NewParameter(decl, this_name_, nullptr, is_constructor ? 0 : modifiers);
  }
  for (Decl* accessor : decl.members) Declare(*accessor, decl, *info.scope);
}

void Checker::Enter(Decl& decl, Scope& scope) {
  const auto add = [&](Decl& named) {
    Decl*& slot = (*scope.names)[named.name];
    if (slot != nullptr && slot->Is(DeclKind::kNamespace) && named.Is(DeclKind::kNamespace)) return;
    if (slot != nullptr) {
      const bool is_other_unit = slot->info->unit != named.info->unit;
      named.info->earlier_units = slot->info->earlier_units + (is_other_unit ? 1 : 0);
      if (is_other_unit) last_in_unit_[{scope.names, named.name, slot->info->unit}] = slot;
    }
    named.info->previous = std::exchange(slot, &named);
  };
  if (decl.Is(DeclKind::kVariable) && decl.Has(kTransparent)) {
    // The block's own name is not in scope, but its fields are.
    for (Decl* field : decl.members) {
      field->info->parent->info->partner = &decl;
      if (field->name != nullptr) add(*field);
    }
    return;
  }
  if (decl.name == nullptr || decl.Is(DeclKind::kImport) || decl.Is(DeclKind::kInclude)) return;
  add(decl);
  for (Decl* enumerator : IsUnscopedEnum(decl) ? decl.members : std::span<Decl*>()) {
    // The case is in its enum's list of names already, so the outer scope gets a stand-in.
    Decl* alias =
        NewDecl(DeclKind::kEnumCase, enumerator->loc, enumerator->name, decl.modifiers & kPublic);
    Declare(*alias, *decl.info->parent, scope);
    alias->info->partner = enumerator;
    add(*alias);
  }
  if (decl.info->unit->is_core) return;
  if (decl.name->text.starts_with("operator")) user_operators_.insert(decl.name);
  if (ReadNumericName(decl.name->text)) hidden_builtins_.insert(decl.name);
}

const Term* Checker::ParameterTerm(Decl& parameter) {
  return terms_.Make(TermKind::kParameter, &parameter, {}, parameter.info->index);
}

Args Checker::Identity(Decl* decl) {
  Decl* generic = decl->info->environment;
  if (generic == nullptr) return terms_.NoArgs();
  if (generic->info->identity == nullptr) {
    Terms args;
    for (Decl* parameter : generic->info->all_generics) args.push_back(ParameterTerm(*parameter));
    generic->info->identity = terms_.List(args);
  }
  return generic->info->identity;
}

}  // namespace argot::frontend
