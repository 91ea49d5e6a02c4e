// Which types have derivatives, and the `Differential` of a struct that declares none.

#include <vector>

#include "frontend/check/checker.h"

namespace argot::frontend {

bool Checker::IsDifferentiable(Type type) {
  return !type->has_error && !type->is_pack() && IsA(type, "IDifferentiable");
}

Type Checker::DifferentialOf(Type type, Pairing pairing) {
  Decl& interface =
      CoreDecl(pairing == Pairing::kPointer ? "IDifferentiablePtrType" : "IDifferentiable");
  return MemberTerm(*interface.members[0], {&type, 1});
}

std::optional<uint32_t> Checker::DifferentialSlot(Type structure, uint32_t index) {
  const Storage::Slot& slot = StorageOf(*structure->decl).slots[index];
  const Type part = Substitute(slot.type, ArgsOf(structure));
  if (!IsDifferentiable(structure) || !IsDifferentiable(part)) return std::nullopt;
  const Type differential = DifferentialOf(structure);
  if (!differential->is_plain_struct()) return std::nullopt;
  const Storage& storage = StorageOf(*differential->decl);
  const auto if_fits = [&](uint32_t at) {
    const bool fits =
        Substitute(storage.slots[at].type, ArgsOf(differential)) == DifferentialOf(part);
    return fits ? std::optional(at) : std::nullopt;
  };
  if (slot.field == nullptr) return storage.base != nullptr ? if_fits(0) : std::nullopt;
  if (IsNoDiff(*slot.field)) return std::nullopt;

  // An extension may declare the field again, to say where its derivative goes.
  Name name = slot.field->name;
  for (const Found& found : LookupMember(structure, slot.field->name)) {
    const Attribute* member = found.decl->FindAttribute("DerivativeMember");
    if (member != nullptr && !member->arguments.empty()) name = member->arguments[0]->name;
  }
  const NameMap& names = *differential->decl->info->members->names;
  const auto named = names.find(name);
  if (named == names.end() || !storage.positions.contains(named->second)) return std::nullopt;
  return if_fits(storage.positions.at(named->second).slot);
}

// A struct of the fields that have derivatives. Null if the type itself will do.
Decl* Checker::SynthesizeDifferential(Decl& origin) {
  const Type self = SelfType(origin);
  if (!self->is_plain_struct() || origin.info->is_synthesized) return nullptr;
  Body body{.function = &origin};  // So that its equalities apply.
  const Within within(*this, {origin.info->members, &origin, &body});

  bool is_own = true;
  Terms bases;
  std::vector<Decl*> fields;
  Terms types;
  for (const Storage::Slot& slot : StorageOf(*self->decl).slots) {
    const Type type = Substitute(slot.type, ArgsOf(self));
    if (type->decl == self->decl || !IsDifferentiable(type) ||
        (slot.field != nullptr && IsNoDiff(*slot.field))) {
      is_own = false;
      continue;
    }
    const Type differential = DifferentialOf(type);
    is_own &= ApplyEqualities(differential) == ApplyEqualities(type);
    if (slot.field != nullptr) {
      fields.push_back(NewDecl(DeclKind::kVariable, slot.field->loc, slot.field->name));
      types.push_back(differential);
    } else if (differential->is_plain_struct()) {
      bases.push_back(differential);
    }
  }
  if (is_own) return nullptr;

  Decl* made = NewDecl(DeclKind::kStruct, origin.loc, names_.Intern("Differential"));
  made->members = arena_.Copy(fields);
  Declare(*made, origin, *origin.info->members);
  made->info->is_synthesized = true;
  if (AccessOf(*self->decl) != Access::kPublic) made->modifiers |= kInternal;
  for (size_t i = 0; i < fields.size(); ++i) {
    SetType(*fields[i], types[i]);
    fields[i]->info->is_synthesized = true;
  }
  bases.push_back(CoreType("IDifferentiable"));
  made->info->bases = arena_.Copy(bases);
  made->info->bases_progress = Progress::kDone;
  return made;
}

}  // namespace argot::frontend
