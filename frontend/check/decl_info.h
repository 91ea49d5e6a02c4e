#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "frontend/check/derivative_info.h"
#include "frontend/check/node.h"
#include "frontend/check/term.h"
#include "frontend/parse/ast.h"

namespace argot::frontend {

// A module: a file, with those that it includes.
struct Unit {
  std::vector<Decl*> files;
  absl::flat_hash_set<const Unit*> imports;
  std::vector<const Unit*> exports;
  int language_version = 0;
  bool is_core = false;
  bool is_hlsl = false;
  // It has no `module` line and no access modifier, so all of it is public.
  bool is_legacy = true;
  bool is_public = false;
};

// Each name's latest declaration; DeclInfo::previous leads to the others.
using NameMap = absl::flat_hash_map<Name, Decl*>;

struct Scope {
  Scope* parent = nullptr;
  NameMap* names = nullptr;    // Shared by all files, and by all openings of a namespace.
  Decl* members_of = nullptr;  // A type or extension, whose bases and extensions count too.
  std::span<Decl*> usings = {};
};

enum class Progress : uint8_t { kNotStarted, kStarted, kDone };

// A constraint with its terms resolved.
struct Bound {
  Constraint::Kind kind = Constraint::Kind::kConforms;
  const Term* subject = nullptr;  // Null until it is resolved, and after an error.
  const Term* bound = nullptr;
  bool is_optional = false;
  Progress progress = Progress::kNotStarted;
};

// What the checker knows of a declaration. Most of it is worked out on first use: read it through
// the Checker's methods.
struct DeclInfo {
  Decl* parent = nullptr;
  Unit* unit = nullptr;
  Scope* scope = nullptr;       // Where its signature is resolved.
  Scope* members = nullptr;     // Of a type, extension or namespace.
  Decl* previous = nullptr;     // With the same name in the same scope.
  Decl* environment = nullptr;  // The nearest with generic parameters, itself included.
  std::span<Decl*> all_generics;
  std::span<Decl*> parameters;  // An accessor's include those of its subscript.
  Decl* self = nullptr;         // `this`
  // What it stands for: a prototype's or `extern`'s definition, the namespace of a `using`, the
  // variable of a cbuffer's struct, the case that an unscoped enum shows outside.
  Decl* partner = nullptr;

  // A variable's type, a function's result, an alias's or extension's target, an enum's tag.
  Type type = nullptr;
  Type thrown = nullptr;
  Args identity = nullptr;
  std::span<Type> bases;
  std::span<Bound> bounds;
  Node* body = nullptr;         // Or initializer.
  Node* unsupported = nullptr;  // The first thing in that which Argot lacks.
  const Term* constant = nullptr;
  std::span<Decl*> captures;  // Of a closure's struct.
  const DerivativeInfo* derivative = nullptr;
  std::string_view intrinsic;

  uint32_t index = 0;  // Of a generic parameter among all, or of a member among its siblings.
  uint32_t earlier_units = 0;  // How many other modules `previous` leads through.
  Builtin builtin = Builtin::kNone;
  ir::TypeKind scalar = ir::TypeKind::kVoid;
  Progress type_progress = Progress::kNotStarted;
  Progress bases_progress = Progress::kNotStarted;
  Progress body_progress = Progress::kNotStarted;
  Progress constant_progress = Progress::kNotStarted;
  bool is_linked = false;
  bool is_finite = false;  // A struct that is known not to contain itself.
  bool is_local = false;
  bool is_mutated = false;
  bool is_elementwise = false;
  bool returns_place = false;  // A `ref` accessor, or a function whose result is a `Ref`.
  bool is_closure = false;
  bool is_synthesized = false;
};

inline bool IsTypeContainer(const Decl& decl) {
  return decl.kind >= DeclKind::kStruct && decl.kind <= DeclKind::kExtension;
}
inline bool IsAccessor(const Decl& decl) {
  return decl.kind >= DeclKind::kGetter && decl.kind <= DeclKind::kRefGetter;
}
inline bool IsOverloadable(const Decl& decl) {
  return decl.kind >= DeclKind::kFunction && decl.kind <= DeclKind::kSubscript;
}
inline bool IsCallable(const Decl& decl) { return IsOverloadable(decl) || IsAccessor(decl); }
inline bool IsGenericParameter(const Decl& decl) {
  return decl.Is(DeclKind::kTypeParameter) || decl.Is(DeclKind::kValueParameter);
}
// The `This` of an interface.
inline bool IsSelfParameter(const Decl& decl) {
  const Decl& parent = *decl.info->parent;
  return parent.Is(DeclKind::kInterface) && parent.info->all_generics.back() == &decl;
}

// The type or extension that `decl` is a member of, or null.
inline Decl* ContainerOf(const Decl& decl) {
  Decl* parent = IsAccessor(decl) ? decl.info->parent->info->parent : decl.info->parent;
  return parent != nullptr && IsTypeContainer(*parent) && !IsGenericParameter(decl) ? parent
                                                                                    : nullptr;
}
// With its type's, if it is a member.
inline std::string NameOf(const Decl& decl) {
  const Decl* container = ContainerOf(decl);
  const std::string own = decl.name != nullptr ? decl.name->text : "";
  return container != nullptr && container->name != nullptr ? container->name->text + "." + own
                                                            : own;
}
inline bool IsInInterface(const Decl& decl) {
  const Decl* container = ContainerOf(decl);
  return container != nullptr && container->Is(DeclKind::kInterface);
}
// Whether using `decl` takes an object.
inline bool IsInstanceMember(const Decl& decl) {
  const bool may_be = decl.Is(DeclKind::kVariable) || decl.Is(DeclKind::kProperty) ||
                      (IsCallable(decl) && !decl.Is(DeclKind::kConstructor));
  return may_be && ContainerOf(decl) != nullptr &&
         !(IsAccessor(decl) ? *decl.info->parent : decl).Has(kStatic);
}
inline bool IsField(const Decl& decl) {
  return decl.Is(DeclKind::kVariable) && IsInstanceMember(decl);
}
inline bool IsMutating(const Decl& decl) {
  return decl.Has(kMutating) || (decl.Is(DeclKind::kSetter) && !decl.Has(kNonmutating));
}
inline bool HasImplementation(const Decl& decl) {
  return decl.body != nullptr || !decl.info->intrinsic.empty() || decl.info->is_synthesized;
}
inline bool IsSpecializationConstant(const Decl& decl) {
  return decl.FindAttribute("vk_constant_id") != nullptr ||
         decl.FindAttribute("SpecializationConstant") != nullptr ||
         decl.FindAttribute("vk_specialization_constant") != nullptr ||
         decl.FindAttribute("layout_constant_id") != nullptr;
}
// A global that the host supplies.
inline bool IsShaderParameter(const Decl& decl) {
  if (!decl.Is(DeclKind::kVariable) || decl.info->is_local || ContainerOf(decl) != nullptr)
    return false;
  return !decl.Has(kStatic | kGroupshared) &&
         (decl.Has(kUniform) || decl.value == nullptr || !decl.Has(kConst | kLet) ||
          IsSpecializationConstant(decl));
}
inline bool IsUnscopedEnum(const Decl& decl) {
  return decl.Is(DeclKind::kEnum) &&
         (decl.FindAttribute("UnscopedEnum") != nullptr || decl.info->unit->is_hlsl);
}
inline Decl* FindAccessor(const Decl& storage, DeclKind kind) {
  for (Decl* accessor : storage.members) {
    if (accessor->Is(kind)) return accessor;
  }
  return nullptr;
}

}  // namespace argot::frontend
