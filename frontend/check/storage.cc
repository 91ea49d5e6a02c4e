// How a value is stored: a struct's slots, and sizes under C's layout.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {

const Storage& Checker::StorageOf(Decl& structure) {
  if (const auto known = storages_.find(&structure); known != storages_.end())
    return *known->second;
  Storage& storage = *(storages_[&structure] = arena_.New<Storage>());
  if (const auto bases = BasesOf(structure); !bases.empty() && bases[0]->Is(DeclKind::kStruct)) {
    storage.base = bases[0];
    storage.slots.push_back({storage.base, nullptr});
  }
  uint32_t bits_used = 0;  // Of the last slot, while it holds bit fields.
  uint32_t bits_held = 0;
  for (Decl* field : structure.info->is_closure ? structure.info->captures : structure.members) {
    if (!structure.info->is_closure && !IsField(*field)) continue;
    const Type type = TypeOf(*field);
    storage.fields.push_back(field);
    if (field->bit_width == nullptr) {
      storage.positions[field] = {static_cast<uint32_t>(storage.slots.size())};
      storage.slots.push_back({type, field});
      bits_used = bits_held = 0;
      continue;
    }
    const Term* written = AttributeConstant(*field, *field->bit_width);
    const ir::TypeKind kind = ConstantKind(type);
    const uint32_t limit = kind == ir::TypeKind::kBool ? 8 : ir::BitWidth(kind);
    uint32_t width = 0;
    if (!ir::IsInteger(kind) && kind != ir::TypeKind::kBool) {
      diagnostics_.Error(field->loc, "a bit field must be an integer, not '$0'", Describe(type));
    } else if (!written->has_error &&
               (written->is_dependent || written->value < 0 || written->value > limit)) {
      diagnostics_.Error(field->loc, "a bit field of '$0' is from 0 to $1 bits wide",
                         Describe(type), limit);
    } else {
      width = written->value;
    }
    // A group is as wide as its widest member's type. A field of no width closes it.
    if (width == 0 || bits_held == 0 || bits_used + width > std::max(bits_held, limit)) {
      bits_used = bits_held = 0;
      if (width != 0) storage.slots.push_back({nullptr, nullptr});
    }
    storage.positions[field] = {static_cast<uint32_t>(storage.slots.size() - 1), bits_used, width};
    if (width == 0) continue;
    bits_used += width;
    bits_held = std::max(bits_held, limit);
    storage.slots.back().type = Scalar(ir::IntegerKind(bits_held, false));
  }
  return storage;
}

std::optional<Extent> Checker::ExtentOfParts(std::span<const Type> parts) {
  Extent whole;
  for (const Type part : parts) {
    const std::optional<Extent> extent = ExtentOf(part);
    if (!extent) return std::nullopt;
    whole.size = ir::AlignUp(whole.size, extent->align) + extent->size;
    whole.align = std::max(whole.align, extent->align);
    whole.unpadded = ir::AlignUp(whole.unpadded, extent->align) + extent->unpadded;
  }
  whole.size = ir::AlignUp(whole.size, whole.align);
  return whole;
}

std::optional<Extent> Checker::ExtentOf(Type type) {
  if (type->is_dependent || type->has_error) return std::nullopt;
  // The empty entry is what a type that contains itself finds.
  if (const auto [known, is_new] = extents_.try_emplace(type); !is_new) return known->second;
  std::optional<Extent> extent;
  switch (type->builtin) {
    case Builtin::kVoid:
      extent = Extent{};
      break;
    case Builtin::kScalar: {
      const uint64_t size =
          type->scalar == ir::TypeKind::kBool ? 4 : ir::BitWidth(type->scalar) / 8;
      extent = Extent{size, size};
      break;
    }
    case Builtin::kNullLiteral:
    case Builtin::kPointer:
      extent = Extent{8, 8};
      break;
    case Builtin::kDescriptor:
      extent = Extent{8, 4};
      break;
    case Builtin::kAtomic:
      extent = ExtentOf(type->args[0]);
      break;
    case Builtin::kOptional:
      extent = ExtentOfParts(Terms{type->args[0], Bool()});
      break;
    case Builtin::kTuple:
      extent = ExtentOfParts(type->args[0]->args);
      break;
    case Builtin::kVector:
    case Builtin::kMatrix:
    case Builtin::kArray:
      extent = ExtentOf(type->args[0]);
      for (const Term* count : type->args.subspan(1)) {
        if (!extent) break;
        const uint64_t length = std::max<int64_t>(count->value, 0);
        extent->size *= length;
        extent->unpadded =
            length == 0
                ? 0
                : ir::AlignUp(extent->unpadded, extent->align) * (length - 1) + extent->unpadded;
      }
      break;
    case Builtin::kNone:
      if (type->Is(DeclKind::kEnum)) {
        extent = ExtentOf(Substitute(TypeOf(*type->decl), ArgsOf(type)));
      } else if (type->Is(DeclKind::kStruct)) {
        Terms parts;
        for (const Storage::Slot& slot : StorageOf(*type->decl).slots)
          parts.push_back(Substitute(slot.type, ArgsOf(type)));
        extent = ExtentOfParts(parts);
      }
      break;
    default:
      break;
  }
  return extents_[type] = extent;
}

}  // namespace argot::frontend
