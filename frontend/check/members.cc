// Reaching into a value or a type: members, swizzles, subscripts and pointers.

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

using Indices = absl::InlinedVector<uint32_t, 4>;

constexpr int64_t kMaxArrayLength = int64_t{1} << 28;

bool IsBelow(uint32_t index, const Term* count) {
  return count == nullptr ? index == 0 : !count->Is(TermKind::kConstant) || index < count->value;
}

// `xyzw` or `rgba`.
std::optional<Indices> ReadVectorSwizzle(std::string_view text, const Term* count) {
  Indices indices;
  for (const char letter : text) {
    const size_t at = std::string_view("xyzwrgba").find(letter);
    if (at == std::string_view::npos || !IsBelow(at % 4, count)) return std::nullopt;
    indices.push_back(at % 4);
  }
  return indices.size() <= 4 ? std::optional(indices) : std::nullopt;
}

// `_m00_m11` counts from 0, and `_11_22` from 1.
std::optional<Indices> ReadMatrixSwizzle(std::string_view text, Shape shape) {
  if (!text.starts_with('_')) return std::nullopt;
  Indices indices;
  for (std::string_view part : absl::StrSplit(text.substr(1), '_')) {
    const char first = part.starts_with('m') ? '0' : '1';
    if (first == '0') part.remove_prefix(1);
    if (part.size() != 2) return std::nullopt;
    const auto row = static_cast<uint32_t>(part[0] - first);
    const auto column = static_cast<uint32_t>(part[1] - first);
    if (row > 3 || column > 3 || !IsBelow(row, shape.rows) || !IsBelow(column, shape.columns))
      return std::nullopt;
    indices.push_back(4 * row + column);
  }
  return indices.size() <= 4 ? std::optional(indices) : std::nullopt;
}

// `_0_2`.
std::optional<Indices> ReadTupleSwizzle(std::string_view text, const Term* pack) {
  if (!text.starts_with('_') || !pack->Is(TermKind::kPack)) return std::nullopt;
  const size_t known = std::ranges::find_if(pack->args, &Term::is_pack) - pack->args.begin();
  Indices indices;
  for (const std::string_view part : absl::StrSplit(text.substr(1), '_')) {
    if (!absl::SimpleAtoi(part, &indices.emplace_back()) || indices.back() >= known)
      return std::nullopt;
  }
  return indices;
}

}  // namespace

Node* Checker::CheckMember(Expr& expr) {
  Node* base = Check(expr.operands[0]);
  if (base->type->has_error) return Invalid(expr.loc);
  if (base->Is(NodeKind::kNamespace)) {
    FoundList found;
    LookupInNamespace(*base->decl, expr.name, 0, found);
    if (found.empty())
      return Fail(expr.loc, "the namespace '$0' has nothing named '$1'", base->decl->name->text,
                  expr.name->text);
    return Refer(std::move(found), nullptr, expr.loc);
  }
  if (base->Is(NodeKind::kType) || base->Is(NodeKind::kOverloads)) {
    const Type type = AsType(base);
    if (type->has_error || expr.name->keyword == Keyword::kThisType) return NewType(expr.loc, type);
    if (type->is_unsupported()) return PostponeUseOf(type, expr.loc);
    FoundList found = LookupMember(type, expr.name);
    if (found.empty() && expr.name->text == "Handle" && type->builtin >= Builtin::kBlock)
      return NewType(expr.loc, CoreType("DescriptorHandle", {type}));
    if (found.empty()) return FailUnknown(expr.name, expr.loc, type);
    const bool has_object =
        base->Is(NodeKind::kType) && !base->operands.empty() && !IsInstanceMember(*found[0].decl);
    return Refer(std::move(found), has_object ? base->operands[0] : nullptr, expr.loc);
  }
  base = AsValue(base);
  if (expr.op == Tok::kArrow && !base->type->Is(Builtin::kPointer) &&
      !base->type->Is(Builtin::kBlock)) {
    return Fail(expr.loc, "'->' needs a pointer, not '$0'", Describe(base->type));
  }
  return Member(base, expr.name, expr.loc);
}

Node* Checker::Member(Node* base, Name name, SourceLoc loc) {
  base = Unwrap(base);
  if (base->type->has_error) return Invalid(loc);
  if (Node* swizzle = Swizzle(base, name->text, loc)) return swizzle;
  if (name->keyword == Keyword::kThisType) return NewType(loc, base->type);
  FoundList found = LookupMember(base->type, name);
  if (!found.empty()) return Refer(std::move(found), base, loc);
  return base->type->Is(Builtin::kPointer) ? Member(Dereference(base, loc), name, loc)
                                           : FailUnknown(name, loc, base->type);
}

Node* Checker::Swizzle(Node* base, std::string_view text, SourceLoc loc) {
  const bool is_tuple = base->type->Is(Builtin::kTuple);
  const std::optional<Shape> shape = ShapeOf(base->type);
  if (!is_tuple && !shape) return nullptr;
  const std::optional<Indices> indices = is_tuple ? ReadTupleSwizzle(text, base->type->args[0])
                                         : shape->rows != nullptr
                                             ? ReadMatrixSwizzle(text, *shape)
                                             : ReadVectorSwizzle(text, shape->columns);
  if (!indices) return nullptr;
  Terms types;
  for (const uint32_t index : *indices)
    types.push_back(is_tuple ? base->type->args[0]->args[index] : shape->scalar);
  const Type type = types.size() == 1 ? types[0]
                    : is_tuple ? CoreType("Tuple", {terms_.Pack(types)})
                               : Reshape({nullptr, terms_.Constant(std::ssize(types))}, types[0]);
  Node* swizzle = NewNode(NodeKind::kSwizzle, loc, type, {base});
  swizzle->indices = arena_.New<std::span<const uint32_t>>(arena_.Copy(*indices));
  return swizzle;
}

Node* Checker::CheckIndex(Expr& expr) {
  Node* base = Check(expr.operands[0]);
  const Nodes indices = CheckArguments(expr.operands.subspan(1));
  if (base->Is(NodeKind::kType) || base->Is(NodeKind::kOverloads))
    return ArrayType(AsType(base), indices, expr.loc);
  return Index(AsValue(base), indices, expr.loc);
}

Node* Checker::ArrayType(Type element, const Nodes& bounds, SourceLoc loc) {
  if (bounds.size() > 1) return Fail(loc, "an array has one length; write '[a][b]' for two");
  if (element->Is(Builtin::kVoid)) return Fail(loc, "an array cannot hold 'void'");
  if (bounds.empty()) return NewType(loc, ArrayOf(element, terms_.Constant(kUnsized)));
  const Term* count = RequireConstant(AsValue(bounds[0]), "an array's length");
  if (count->Is(TermKind::kConstant) && (count->value < 0 || count->value > kMaxArrayLength)) {
    return Fail(bounds[0]->loc, "an array's length is from 0 to $0, not $1", kMaxArrayLength,
                count->value);
  }
  return NewType(loc, ArrayOf(element, count));
}

Node* Checker::Index(Node* base, const Nodes& indices, SourceLoc loc) {
  base = Unwrap(base);
  const Type type = base->type;
  if (type->has_error || AnyHasError(indices)) return Invalid(loc);
  const bool is_counted =
      type->Is(Builtin::kArray) || type->Is(Builtin::kVector) || type->Is(Builtin::kMatrix);
  const bool is_builtin = is_counted || type->Is(Builtin::kBuffer) || type->Is(Builtin::kPointer);
  const bool takes_index =
      is_builtin && indices.size() == 1 &&
      (indices[0]->type->Is(DeclKind::kEnum) || IsScalarLike(indices[0]->type) ||
       CostOf(indices[0], Int()) < kExplicitOnly);
  if (!takes_index) {
    FoundList found = LookupMember(type, subscript_name_);
    if (!found.empty())
      return KeepAccessible(found, loc) ? Resolve(found, nullptr, base, indices, loc)
                                        : Invalid(loc);
    return Fail(loc, is_builtin ? "'$0' takes one integer index" : "'$0' cannot be indexed",
                Describe(type));
  }
  Node* index = ir::IsInteger(indices[0]->type->scalar) ? indices[0] : Cast(indices[0], Int());
  if (is_counted && type->args[1]->Is(TermKind::kConstant) && !type->is_unsized_array()) {
    const Term* known =
        index->Is(NodeKind::kLiteral) || index->Is(NodeKind::kTerm) ? Fold(index) : nullptr;
    if (known != nullptr && known->Is(TermKind::kConstant) &&
        (known->value < 0 || known->value >= type->args[1]->value)) {
      return Fail(index->loc, "index $0 is out of range for '$1'", known->value, Describe(type));
    }
  }
  const Type element =
      type->Is(Builtin::kMatrix) ? Reshape({nullptr, type->args[2]}, type->args[0]) : type->args[0];
  return NewNode(NodeKind::kIndex, loc, element, {base, index});
}

Node* Checker::Dereference(Node* pointer, SourceLoc loc) {
  if (pointer->type->Is(Builtin::kBlock)) return Unwrap(pointer);
  if (!pointer->type->Is(Builtin::kPointer))
    return Fail(loc, "'*' needs a pointer, not '$0'", Describe(pointer->type));
  return Index(pointer, {NewLiteral(loc, ir::TypeKind::kI32, 0)}, loc);
}

Node* Checker::AddressOf(Node* place, SourceLoc loc) {
  if (place->type->has_error) return place;
  const Node* root = place;
  while (root->Is(NodeKind::kField) || root->Is(NodeKind::kPart) || root->Is(NodeKind::kSwizzle) ||
         (root->Is(NodeKind::kIndex) && !root->operands[0]->type->Is(Builtin::kPointer) &&
          !root->operands[0]->type->Is(Builtin::kBuffer))) {
    root = root->operands[0];
  }
  const Type plain = PointerTo(place->type);
  Terms args(plain->args.begin(), plain->args.end());
  if (root->Is(NodeKind::kIndex) && root->operands[0]->type->Is(Builtin::kPointer)) {
    std::ranges::copy(root->operands[0]->type->args.subspan(1), args.begin() + 1);
    return NewNode(NodeKind::kAddressOf, loc, terms_.Nominal(plain->decl, args), {place});
  }
  const bool is_returned =
      (root->Is(NodeKind::kCall) && root->decl->info->returns_place) ||
      (root->Is(NodeKind::kAccess) && FindAccessor(*root->decl, DeclKind::kRefGetter) != nullptr);
  if (root->Is(NodeKind::kVariable)) {
    root->decl->info->is_mutated = true;
    if (root->decl->Has(kGroupshared)) args[2] = terms_.Constant(kGroupSharedSpace);
  } else if (!root->Is(NodeKind::kIndex) && !is_returned) {
    return Fail(loc, "this value is not in memory, so it has no address");
  }
  constexpr int64_t kReadAccess = 1;
  if (!WhyNotWritable(place).empty()) args[1] = terms_.Constant(kReadAccess);
  return NewNode(NodeKind::kAddressOf, loc, terms_.Nominal(plain->decl, args), {place});
}

}  // namespace argot::frontend
