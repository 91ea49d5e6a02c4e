// What may be written to. Asking also notes that the variable changes, so that lowering can keep
// the others out of memory.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {

bool Checker::RequireWritable(Node* place, std::string_view purpose) {
  if (place->type->has_error) return false;
  const std::string reason = WhyNotWritable(place);
  if (!reason.empty()) diagnostics_.Error(place->loc, "cannot $0: $1", purpose, reason);
  return reason.empty();
}

std::string Checker::WhyVariableNotWritable(Decl& variable) {
  const std::string_view name =
      variable.name != nullptr ? std::string_view(variable.name->text) : "it";
  if (variable.name == this_name_ && variable.Has(kLet))
    return "'this' is immutable in a method that is not [mutating]";
  if (variable.Has(kConst | kLet)) return absl::Substitute("'$0' is immutable", name);
  if (IsShaderParameter(variable))
    return absl::Substitute("'$0' is a shader parameter; declare it 'static' to write to it", name);
  if (context_.body != nullptr && std::ranges::count(context_.body->captures, &variable) != 0) {
    return absl::Substitute("a lambda holds only a copy of '$0'", name);
  }
  variable.info->is_mutated = true;
  return {};
}

std::string Checker::WhyNotWritable(Node* place) {
  Node* base = place->operands.empty() ? nullptr : place->operands[0];
  switch (place->kind) {
    case NodeKind::kError:
      return {};
    case NodeKind::kVariable:
      return WhyVariableNotWritable(*place->decl);
    case NodeKind::kField: {
      const bool is_constructing =
          context_.body != nullptr && context_.body->function->Is(DeclKind::kConstructor);
      if (place->decl->Has(kConst | kLet) && !is_constructing)
        return absl::Substitute("'$0' is immutable", place->decl->name->text);
      return WhyNotWritable(base);
    }
    case NodeKind::kPart:
    case NodeKind::kEach:
    case NodeKind::kExpand:
      return WhyNotWritable(base);
    case NodeKind::kSwizzle: {
      const std::span<const uint32_t> indices = *place->indices;
      const bool repeats = std::ranges::any_of(
          indices, [&](uint32_t index) { return std::ranges::count(indices, index) > 1; });
      return repeats ? "the swizzle names a component twice" : WhyNotWritable(base);
    }
    case NodeKind::kIndex: {
      const Type type = base->type;
      if (!type->Is(Builtin::kBuffer) && !type->Is(Builtin::kPointer)) return WhyNotWritable(base);
      const bool is_writable = type->Is(Builtin::kBuffer)
                                   ? type->decl->FindAttribute("__writable") != nullptr
                                   : type->args[1]->value == 0;
      return is_writable ? "" : absl::Substitute("'$0' is read-only", Describe(type));
    }
    case NodeKind::kAccess: {
      const Decl* writer = FindAccessor(*place->decl, DeclKind::kSetter);
      if (writer == nullptr) writer = FindAccessor(*place->decl, DeclKind::kRefGetter);
      if (writer == nullptr) {
        return place->decl->Is(DeclKind::kSubscript)
                   ? "the subscript has no setter"
                   : absl::Substitute("'$0' has no setter", place->decl->name->text);
      }
      return place->has_object && !writer->Has(kNonmutating) ? WhyNotWritable(base) : "";
    }
    case NodeKind::kCall:
      if (place->decl->info->returns_place || place->decl->info->intrinsic == "raw" ||
          place->decl->info->intrinsic == "texel_ptr")
        return {};
      return "it is a value, not a variable";
    case NodeKind::kConvert:
      if (base->type == place->type) return WhyNotWritable(base);
      if (base->type->Is(Builtin::kBlock)) return "a constant buffer is read-only";
      [[fallthrough]];
    default:
      return "it is a value, not a variable";
  }
}

}  // namespace argot::frontend
