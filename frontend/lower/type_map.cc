#include "frontend/lower/type_map.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "frontend/lower/words.h"
#include "ir/derivatives.h"

namespace argot::frontend {
namespace {

constexpr int kMaxDepth = 512;
constexpr uint64_t kMaxSize = uint64_t{1} << 31;
constexpr uint64_t kMaxFields = 1 << 16;
constexpr uint64_t kMaxExposedSize = 1 << 16;

// `packoffset(c2.y)`.
std::optional<uint32_t> ReadPackOffset(const Attribute* attribute) {
  if (attribute == nullptr || attribute->arguments.empty()) return std::nullopt;
  const Expr* place = attribute->arguments[0];
  size_t component = 0;
  if (place->kind == ExprKind::kMember) {
    component = std::string_view("xyzw").find(place->name->text) % 4;
    place = place->operands[0];
  }
  uint32_t slot = 0;
  if (place->kind != ExprKind::kName || !absl::SimpleAtoi(place->name->text.substr(1), &slot))
    return std::nullopt;
  return 16 * slot + 4 * component;
}

ir::MatrixOrder MatrixOrderIn(uint32_t qualifiers) {
  if ((qualifiers & kRowMajor) != 0) return ir::MatrixOrder::kRowMajor;
  return (qualifiers & kColumnMajor) != 0 ? ir::MatrixOrder::kColumnMajor
                                          : ir::MatrixOrder::kDefault;
}

}  // namespace

StatedLayout LayoutOf(Type argument) {
  constexpr std::pair<std::string_view, ir::Layout> kLayouts[] = {
      {"CDataLayout", ir::Layout::kC},
      {"ScalarDataLayout", ir::Layout::kScalar},
      {"Std140DataLayout", ir::Layout::kStd140},
      {"Std430DataLayout", ir::Layout::kStd430}};
  if (!argument->Is(DeclKind::kStruct)) return {};
  const std::string_view name = argument->decl->name->text;
  if (name == "__RowMajor") return {LayoutOf(argument->args[0]).layout, ir::MatrixOrder::kRowMajor};
  if (name == "__ColumnMajor")
    return {LayoutOf(argument->args[0]).layout, ir::MatrixOrder::kColumnMajor};
  for (const auto& [known, layout] : kLayouts) {
    if (name == known) return {layout};
  }
  return {};
}

bool IsTexel(const ir::TypeTable& types, ir::TypeId id) {
  const ir::TypeKind kind = types.ScalarKind(id);
  return (ir::IsInteger(kind) || ir::IsFloat(kind)) && ir::BitWidth(kind) <= 32;
}

ir::TypeId TypeMap::Refuse(SourceLoc use, std::string_view message) {
  throw Refusal{use, std::string(message)};
}

ir::TypeId TypeMap::Of(Type type, SourceLoc use) {
  if (type->Is(Builtin::kScalar)) return ir::ScalarType(type->scalar);
  if (const auto [known, is_new] = types_.try_emplace(type); !is_new) {
    return known->second
               ? known->second
               : Refuse(use, absl::Substitute("'$0' contains itself", checker_.Describe(type)));
  }
  ++depth_;
  ir::TypeId id =
      depth_ > kMaxDepth
          ? Refuse(use, absl::Substitute("types nest deeper than the limit of $0", kMaxDepth))
          : Make(type, use);
  --depth_;
  if (module_.types[id].size > kMaxSize)
    id = Refuse(
        use, absl::Substitute("'$0' is larger than the limit of 2 GiB", checker_.Describe(type)));
  if (CountFields(id) > kMaxFields) {
    id = Refuse(use, absl::Substitute("'$0' has more than $1 fields, with those of its parts",
                                      checker_.Describe(type), kMaxFields));
  }
  return types_[type] = id;
}

// An array counts as one element, since it is copied by a loop, and a struct field by field.
uint64_t TypeMap::CountFields(ir::TypeId id) {
  const ir::Type& type = module_.types[id];
  if (type.kind == ir::TypeKind::kArray) return CountFields(type.element);
  if (type.fields.empty()) return 0;
  if (const auto known = field_counts_.find(id); known != field_counts_.end()) return known->second;
  uint64_t count = 0;
  for (const ir::Field& field : type.fields) count += 1 + CountFields(field.type);
  return field_counts_[id] = count;
}

Type TypeMap::Underlying(Type type) {
  if (type->Is(DeclKind::kEnum))
    return checker_.Substitute(checker_.TypeOf(*type->decl), checker_.ArgsOf(type));
  if (type->Is(Builtin::kPointer) || type->Is(Builtin::kNullLiteral))
    return checker_.Scalar(ir::TypeKind::kU64);
  if (type->Is(Builtin::kDescriptor))
    return checker_.Reshape({nullptr, checker_.terms().Constant(2)},
                            checker_.Scalar(ir::TypeKind::kU32));
  if (type->Is(Builtin::kString)) return checker_.Scalar(ir::TypeKind::kU32);  // Its hash.
  return type->Is(Builtin::kAtomic) || type->Is(Builtin::kBlock) ? Underlying(type->args[0]) : type;
}

ir::TypeId TypeMap::Make(Type type, SourceLoc use) {
  ir::TypeTable& types = module_.types;
  if (type->has_error || type->is_dependent)
    return Refuse(use,
                  absl::Substitute("the type '$0' cannot be worked out", checker_.Describe(type)));
  if (type->is_dynamic()) return MakeUnion(type, use);
  if (const Type underlying = Underlying(type); underlying != type) return Of(underlying, use);
  switch (type->builtin) {
    case Builtin::kVoid:
    case Builtin::kNoneLiteral:
      return Empty();
    case Builtin::kVector:
    case Builtin::kMatrix: {
      const ir::TypeId scalar = Of(type->args[0], use);
      const auto fits = [](const Term* count) { return count->value >= 1 && count->value <= 4; };
      if (!ir::IsScalar(types.kind(scalar)) || !std::ranges::all_of(type->args.subspan(1), fits)) {
        return Refuse(use,
                      absl::Substitute(
                          "'$0' is not supported: a vector or matrix has 1 to 4 scalars each way",
                          checker_.Describe(type)));
      }
      return type->Is(Builtin::kVector)
                 ? types.Vector(scalar, type->args[1]->value)
                 : types.Matrix(scalar, type->args[1]->value, type->args[2]->value);
    }
    case Builtin::kArray: {
      const int64_t count = type->is_unsized_array() ? 1 : type->args[1]->value;
      if (count < 0 || count > static_cast<int64_t>(kMaxSize))
        return Refuse(use, absl::Substitute("an array cannot have $0 elements", count));
      return count == 0 ? Empty() : ArrayLike(type, Of(type->args[0], use));
    }
    case Builtin::kBuffer:
    case Builtin::kRawBuffer:
      return MakeBuffer(type, use);
    case Builtin::kTexture:
      return MakeTexture(type, use);
    case Builtin::kSampler:
      return types.Sampler(type->args[0]->value != 0);
    case Builtin::kOpaque:
      if (type->decl->FindAttribute("__resource") != nullptr) return Empty();
      return Refuse(use, absl::Substitute("'$0' is not supported", checker_.Describe(type)));
    default:
      break;
  }
  if (type->Is(TermKind::kNominal) && type->decl->Has(kExtern)) {
    return Refuse(use, absl::Substitute("no module exports the link-time type '$0'",
                                        checker_.Describe(type)));
  }
  return MakeStruct(type, use);
}

ir::TypeId TypeMap::ArrayLike(Type array, ir::TypeId element) {
  ir::TypeTable& types = module_.types;
  if (!array->is_unsized_array()) return types.Array(element, array->args[1]->value);
  if (!types[element].holds_resource) return types.Array(element, 1);
  ir::Type open = types[types.Array(element, resource_array_length_)];
  open.unbounded = true;
  return types.Intern(std::move(open));
}

ir::TypeId TypeMap::BufferBehind(Type pointer, SourceLoc use) {
  ir::Type buffer = module_.types[module_.types.Buffer(ir::BufferKind::kStructured,
                                                       Of(pointer->args[0], use), false)];
  buffer.layout = LayoutOf(pointer->args[3]).layout;
  if (buffer.layout == ir::Layout::kDefault) buffer.layout = ir::Layout::kPointee;
  return module_.types.Intern(std::move(buffer));
}

std::pair<Type, Type> TypeMap::CountedParts(Type buffer) {
  return {checker_.CoreType("__Uncounted", {buffer->args[0], buffer->args[1]}),
          checker_.CoreType("__Uncounted", {checker_.Scalar(ir::TypeKind::kU32),
                                            checker_.CoreType("DefaultDataLayout")})};
}

ir::TypeId TypeMap::MakeBuffer(Type type, SourceLoc use) {
  if (HasCounter(type)) {
    const auto [elements, counter] = CountedParts(type);
    return module_.types.Struct("", {{.name = "elements", .type = Of(elements, use)},
                                     {.name = "counter", .type = Of(counter, use)}});
  }
  const bool is_writable = type->decl->FindAttribute("__writable") != nullptr;
  if (type->Is(Builtin::kRawBuffer))
    return module_.types.Buffer(ir::BufferKind::kRaw, ir::kU32, is_writable);
  ir::TypeId element = Of(type->args[0], use);
  if (module_.types[element].holds_resource)
    element = Refuse(use, "a buffer cannot hold a resource");
  const bool is_typed = type->decl->FindAttribute("__typed") != nullptr &&
                        ir::IsScalar(module_.types.ScalarKind(element));
  const StatedLayout stated = type->args.size() > 1 ? LayoutOf(type->args[1]) : StatedLayout{};
  ir::Type buffer = module_.types[module_.types.Buffer(
      is_typed ? ir::BufferKind::kTyped : ir::BufferKind::kStructured, element, is_writable,
      stated.order)];
  buffer.layout = stated.layout;
  return module_.types.Intern(std::move(buffer));
}

ir::TypeId TypeMap::MakeTexture(Type type, SourceLoc use) {
  const ir::TypeId texel = Of(type->args[0], use);
  if (!IsTexel(module_.types, texel))
    return Refuse(use,
                  absl::Substitute("a texture cannot hold '$0'", checker_.Describe(type->args[0])));
  return module_.types.Texture(static_cast<ir::TextureShape>(type->args[1]->value - 1),
                               type->args[2]->value != 0, texel, type->args[3]->value != 0);
}

const std::vector<Type>& TypeMap::PartsOf(Type type) {
  if (const auto known = parts_.find(type); known != parts_.end()) return *known->second;
  auto& parts = *arena_.New<std::vector<Type>>();
  if (type->Is(Builtin::kOptional)) {
    parts = {type->args[0], checker_.Scalar(ir::TypeKind::kBool)};
  } else if (type->is_plain_struct()) {
    for (const Storage::Slot& slot : checker_.StorageOf(*type->decl).slots)
      parts.push_back(checker_.Substitute(slot.type, checker_.ArgsOf(type)));
  } else if (type->Is(Builtin::kTuple) || type->Is(TermKind::kPack)) {
    const Term* pack = type->Is(Builtin::kTuple) ? type->args[0] : type;
    parts.assign(pack->args.begin(), pack->args.end());
  }
  return *(parts_[type] = &parts);
}

ir::Field TypeMap::DescribeVariable(Decl& variable, Type type) {
  ir::Field field{.name = variable.name != nullptr ? variable.name->text : "", .type = {}};
  field.order = MatrixOrderIn(checker_.QualifiersOf(variable));
  field.pinned_offset = ReadPackOffset(variable.FindAttribute("packoffset"));
  if (const Attribute* offset = variable.FindAttribute("vk_offset");
      offset != nullptr && !offset->arguments.empty()) {
    field.pinned_offset = checker_.AttributeConstant(variable, *offset->arguments[0])->value;
  }
  field.is_address = type->Is(Builtin::kPointer);
  // A struct that points to its own kind, however indirectly, is left undescribed.
  const Type pointee = field.is_address ? type->args[0] : nullptr;
  if (pointee != nullptr && !pointee->Is(Builtin::kVoid) && checker_.ExtentOf(pointee) &&
      (depth_ == 0 || checker_.ShapeOf(pointee))) {
    field.pointee = LayoutOf(type->args[3]).layout == ir::Layout::kDefault
                        ? Of(pointee, variable.loc)
                        : BufferBehind(type, variable.loc);
  }
  return field;
}

ir::Field TypeMap::DescribePart(Type type, uint32_t index) {
  Decl* variable =
      type->is_plain_struct() ? checker_.StorageOf(*type->decl).slots[index].field : nullptr;
  ir::Field field =
      variable != nullptr ? DescribeVariable(*variable, PartsOf(type)[index]) : ir::Field{};
  if (type->Is(Builtin::kOptional)) field.name = index == 0 ? "value" : "hasValue";
  if (field.name.empty()) field.name = absl::Substitute("_$0", index);
  return field;
}

ir::TypeId TypeMap::MakeStruct(Type type, SourceLoc use) {
  std::vector<ir::Field> fields;
  for (const Type part : PartsOf(type)) {
    fields.push_back(DescribePart(type, fields.size()));
    fields.back().type = Of(part, use);
  }
  // A tuple has no name, so that it is the same as the pack of its elements.
  const bool is_named = type->is_plain_struct() && !type->decl->Has(kTransparent);
  return module_.types.Struct(is_named ? type->decl->name->text : "", std::move(fields));
}

// What `[anyValueSize]` says, which is a promise to the host.
uint64_t TypeMap::ExposedSize(Type dynamic, uint64_t largest, SourceLoc use) {
  const Attribute* stated =
      dynamic->decl != nullptr ? dynamic->decl->FindAttribute("anyValueSize") : nullptr;
  if (stated == nullptr || stated->arguments.empty()) return largest;
  const int64_t size = checker_.AttributeConstant(*dynamic->decl, *stated->arguments[0])->value;
  if (std::cmp_less(size, largest) || std::cmp_greater(size, kMaxExposedSize)) {
    Refuse(stated->loc ? stated->loc : use,
           absl::Substitute(
               "the 'anyValueSize' of '$0' must be from $1, which its largest type needs, to $2",
               checker_.Describe(dynamic), largest, kMaxExposedSize));
  }
  return size;
}

ir::TypeId TypeMap::MakeUnion(Type type, SourceLoc use) {
  Union& layout = *(unions_[type] = arena_.New<Union>());
  layout.conformers = discoveries_.conformers[type];
  const bool is_exposed = layout.conformers.is_exposed;
  const bool is_differentiated = !is_exposed && IsDifferentiated(type);
  std::vector<ir::Field> fields = {{.name = "tag", .type = ir::kU32},
                                   {.name = "words", .type = {}}};
  if (is_exposed) {
    fields.insert(fields.begin() + 1, {.name = "unused", .type = ir::kU32});
    fields.insert(fields.begin(), {.name = "rtti", .type = module_.types.Vector(ir::kU32, 2)});
    layout.tag_field = 1;
    layout.words_field = 3;
  }
  uint64_t size = 0;
  for (const Type member : layout.conformers.members) {
    if (is_exposed) Expose(member);
    const ir::TypeId id = Of(member, use);
    const bool is_boxed = module_.types[id].holds_resource ||
                          (is_differentiated && ir::HoldsFloats(module_.types, id));
    if (is_boxed && is_exposed) {
      Refuse(use, absl::Substitute(
                      "'$0' holds a resource, so it can't be the '$1' of a shader parameter",
                      checker_.Describe(member), checker_.Describe(type)));
    }
    layout.field_of[member] = is_boxed ? fields.size() : layout.words_field;
    if (is_boxed) fields.push_back({.name = absl::Substitute("_$0", fields.size()), .type = id});
    if (!is_boxed) size = std::max(size, PackedSize(module_.types, id));
  }
  const uint64_t count =
      ((is_exposed ? ExposedSize(type, size, use) : std::max<uint64_t>(size, 1)) + 3) / 4;
  // The elements of an array would be 16 bytes apart in a constant buffer.
  std::vector<ir::Field> words;
  while (is_exposed && words.size() < count)
    words.push_back({.name = absl::Substitute("_$0", words.size()), .type = ir::kU32});
  fields[layout.words_field].type = is_exposed ? module_.types.Struct("", std::move(words))
                                               : module_.types.Array(ir::kU32, count);
  return module_.types.Struct(checker_.Describe(type), std::move(fields));
}

const Union& TypeMap::UnionOf(Type dynamic, SourceLoc use) {
  Of(dynamic, use);
  return *unions_.at(dynamic);
}

const Union* TypeMap::Admit(Type dynamic, Type member, SourceLoc use) {
  const Union& layout = UnionOf(dynamic, use);
  if (layout.field_of.contains(member)) return &layout;
  discoveries_.has_grown |= discoveries_.conformers[dynamic].Add(member);
  return nullptr;
}

void TypeMap::Expose(Type type) {
  if (type->Is(Builtin::kScalar) || !exposed_.insert(type).second) return;
  if (type->is_dynamic()) return discoveries_.Learn(discoveries_.conformers[type].is_exposed);
  if (type->Is(Builtin::kArray)) return Expose(type->args[0]);
  for (const Type part : PartsOf(type)) Expose(part);
}

}  // namespace argot::frontend
