#include "runtime/slot.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "support/status_macros.h"

namespace argot::runtime {
namespace {

using ir::TypeKind;

// One part of a name: `.field` or `[index]`.
struct Step {
  friend bool operator==(const Step&, const Step&) = default;
  bool is_index() const { return field.empty(); }

  std::string_view field;
  uint32_t index = 0;
};

std::optional<std::vector<Step>> ParseSteps(std::string_view name) {
  std::vector<Step> steps;
  while (!name.empty()) {
    Step step;
    if (!steps.empty() && name.front() == '[') {
      const size_t close = name.find(']');
      if (close == name.npos || !absl::SimpleAtoi(name.substr(1, close - 1), &step.index)) {
        return std::nullopt;
      }
      name.remove_prefix(close + 1);
    } else {
      if (!steps.empty()) {
        if (name.front() != '.') return std::nullopt;
        name.remove_prefix(1);
      }
      step.field = name.substr(0, name.find_first_of(".[]"));
      if (step.field.empty()) return std::nullopt;
      name.remove_prefix(step.field.size());
    }
    steps.push_back(step);
  }
  return steps;
}

// Looks for one name in one parameter after another. A status of NotFound means that the name is
// not this parameter's, though it may yet be another's.
class Search {
 public:
  Search(const ir::TypeTable& types, std::string_view name, std::span<const Step> steps)
      : types_(types), name_(name), steps_(steps) {}

  absl::StatusOr<Slot> In(const ir::Global& parameter) const {
    const std::vector<Step> own = ParseSteps(parameter.name).value_or(std::vector<Step>());
    if (parameter.kind == ir::GlobalKind::kResource) return InResource(parameter, own);

    const ir::TypeId block = types_[parameter.type].element;
    if (parameter.is_transparent && FindField(block, steps_.front()) != nullptr) {
      return InBlock(block, steps_);
    }
    if (own.empty() || std::ranges::mismatch(own, steps_).in1 != own.end()) return Elsewhere();
    return InBlock(block, steps_.subspan(own.size()));
  }

 private:
  static absl::Status Elsewhere() { return absl::NotFoundError(""); }

  const ir::Field* FindField(ir::TypeId type, Step step) const {
    const std::vector<ir::Field>& fields = types_[type].fields;
    const auto found = std::ranges::find(fields, step.field, &ir::Field::name);
    return step.is_index() || found == fields.end() ? nullptr : &*found;
  }

  absl::Status OutOfRange(uint32_t index, uint32_t count, std::string_view hint = "") const {
    return absl::OutOfRangeError(absl::StrCat("index ", index, " in '", name_,
                                              "' is out of range; there are ", count, hint));
  }

  // The resources in an array of structs are one array, so `a[1].b` is element 1 of `a.b`.
  absl::StatusOr<Slot> InResource(const ir::Global& parameter, std::span<const Step> own) const {
    std::vector<uint32_t> indices;
    std::span<const Step> rest = steps_;
    const ir::Type& handle = types_[FlattenHandles(types_, parameter.type).handle];
    const bool is_block = handle.buffer_kind == ir::BufferKind::kConstant;
    for (; !rest.empty(); rest = rest.subspan(1)) {
      const Step step = rest.front();
      if (is_block && own.empty() && !step.is_index()) break;
      if (!own.empty() && own.front() == step) {
        own = own.subspan(1);
      } else if (step.is_index() && (own.empty() || !own.front().is_index())) {
        indices.push_back(step.index);
      } else {
        return Elsewhere();
      }
    }
    if (!own.empty()) return Elsewhere();

    Slot slot{.handle = parameter.type};
    for (const uint32_t index : indices) {
      const ir::Type& array = types_[slot.handle];
      if (array.kind != TypeKind::kArray) {
        return absl::InvalidArgumentError(absl::StrCat(
            "'", name_, "' indexes a ", ir::Name(array.kind), ", which is bound whole"));
      }
      if (index >= array.count) {
        return OutOfRange(index, array.count,
                          array.unbounded ? " (see -resource-array-length)" : "");
      }
      slot.position = slot.position * array.count + index;
      slot.handle = array.element;
    }
    const ir::Type& type = types_[slot.handle];
    switch (type.kind) {
      case TypeKind::kArray:
        return absl::InvalidArgumentError(absl::StrCat("'", name_, "' is an array of ", type.count,
                                                       "; name one, as in '", name_, "[0]'"));
      case TypeKind::kSampler:
        slot.kind = Slot::Kind::kSampler;
        return slot;
      case TypeKind::kTexture:
        slot.kind = Slot::Kind::kTexture;
        slot.type = type.element;
        slot.stride = types_[type.element].size;
        return slot;
      default:
        if (is_block) {
          ARGOT_ASSIGN_OR_RETURN(Slot inside, InBlock(type.element, rest));
          inside.position += slot.position * type.stride;
          return inside;
        }
        slot.kind = Slot::Kind::kBuffer;
        if (type.buffer_kind == ir::BufferKind::kRaw) return slot;
        slot.type = type.element;
        slot.stride = type.stride;
        return slot;
    }
  }

  absl::StatusOr<Slot> InBlock(ir::TypeId block, std::span<const Step> steps) const {
    Slot slot{.type = block};
    const ir::Field* field = nullptr;
    for (const Step step : steps) {
      const ir::Type& type = types_[slot.type];
      if (!step.is_index()) {
        field = FindField(slot.type, step);
        if (field == nullptr) return NoSuchField(slot.type, step.field);
        slot.position += field->offset;
        slot.type = field->type;
      } else if (type.is_matrix && type.order == ir::MatrixOrder::kColumnMajor) {
        return absl::InvalidArgumentError(
            absl::StrCat("'", name_, "' indexes a column-major matrix, which is bound whole"));
      } else if (type.kind == TypeKind::kArray || type.kind == TypeKind::kVector) {
        if (step.index >= type.count) return OutOfRange(step.index, type.count);
        slot.position += types_.PartOffset(slot.type, step.index);
        slot.type = type.element;
      } else {
        return absl::InvalidArgumentError(
            absl::StrCat("'", name_, "' indexes a value of type ", TypeName(types_, slot.type)));
      }
    }
    if (field != nullptr && field->is_address && slot.type == ir::kU64) {
      slot.kind = Slot::Kind::kPointer;
      const auto [type, stride] =
          field->pointee ? compiler::PointeeOf(types_, *field) : compiler::Pointee{};
      slot.type = type;
      slot.stride = stride;
      return slot;
    }
    slot.stride = types_[slot.type].size;
    return slot;
  }

  absl::Status NoSuchField(ir::TypeId type, std::string_view field) const {
    const std::string fields = absl::StrJoin(
        types_[type].fields, ", ", [](std::string* out, const ir::Field& f) { *out += f.name; });
    return absl::NotFoundError(
        absl::StrCat("no field '", field, "' in '", name_, "'",
                     fields.empty() ? "" : "; the fields there are: ", fields));
  }

  const ir::TypeTable& types_;
  std::string_view name_;
  std::span<const Step> steps_;
};

std::string ListNames(const compiler::Reflection& reflection, std::span<const uint32_t> visible) {
  std::vector<std::string_view> names;
  for (const uint32_t index : visible) {
    const ir::Global& parameter = reflection.parameters[index];
    if (!parameter.name.empty()) names.emplace_back(parameter.name);
    if (!parameter.is_transparent) continue;
    const ir::Type& block = reflection.types[reflection.types[parameter.type].element];
    for (const ir::Field& field : block.fields) names.emplace_back(field.name);
  }
  std::ranges::sort(names);
  return names.empty() ? "the kernel has none"
                       : absl::StrCat("the parameters are: ", absl::StrJoin(names, ", "));
}

}  // namespace

absl::StatusOr<Slot> FindSlot(const compiler::Reflection& reflection, std::string_view entry_point,
                              std::string_view name) {
  const std::optional<std::vector<Step>> steps = ParseSteps(name);
  if (!steps || steps->empty()) {
    return absl::InvalidArgumentError(
        absl::StrCat("'", name, "' is not a parameter's name, such as a, a.b or a[1]"));
  }
  std::vector<uint32_t> visible;
  for (const std::string_view scope : {entry_point, std::string_view()}) {
    for (uint32_t i = 0; i < reflection.parameters.size(); ++i) {
      if (reflection.parameters[i].entry_point == scope) visible.push_back(i);
    }
  }

  const Search search(reflection.types, name, *steps);
  absl::Status closest;
  for (const uint32_t index : visible) {
    absl::StatusOr<Slot> slot = search.In(reflection.parameters[index]);
    if (slot.ok()) {
      slot->name = name;
      slot->parameter = index;
      return slot;
    }
    if (!absl::IsNotFound(slot.status())) return slot;
    if (!slot.status().message().empty()) closest.Update(slot.status());
  }
  ARGOT_RETURN_IF_ERROR(closest);
  return absl::NotFoundError(
      absl::StrCat("no parameter '", name, "'; ", ListNames(reflection, visible)));
}

HandleArray FlattenHandles(const ir::TypeTable& types, ir::TypeId resource) {
  HandleArray array{.handle = resource};
  for (; types.kind(array.handle) == TypeKind::kArray; array.handle = types[array.handle].element) {
    array.count *= types[array.handle].count;
  }
  return array;
}

std::string TypeName(const ir::TypeTable& types, ir::TypeId id) {
  const ir::Type& type = types[id];
  if (type.is_matrix) {
    uint32_t rows = type.count;
    uint32_t columns = types.Components(type.element);
    if (type.order == ir::MatrixOrder::kColumnMajor) std::swap(rows, columns);
    return absl::StrCat(TypeName(types, types.ScalarOf(type.element)), rows, "x", columns);
  }
  switch (type.kind) {
    case TypeKind::kVector:
      return absl::StrCat(TypeName(types, type.element), type.count);
    case TypeKind::kArray: {
      std::string name = TypeName(types, type.element);
      return name.insert(std::min(name.find('['), name.size()), absl::StrCat("[", type.count, "]"));
    }
    case TypeKind::kTexture: {
      constexpr std::string_view kShapes[] = {"1D", "2D", "3D", "Cube"};
      return absl::StrCat(type.writable ? "RW" : "", "Texture",
                          kShapes[static_cast<size_t>(type.shape)], type.arrayed ? "Array<" : "<",
                          TypeName(types, type.element), ">");
    }
    case TypeKind::kSampler:
      return type.compares ? "SamplerComparisonState" : "SamplerState";
    case TypeKind::kStruct:
      return type.name.empty() ? "struct" : type.name;
    default:
      return std::string(ir::IsScalar(type.kind) ? ScalarName(type.kind) : ir::Name(type.kind));
  }
}

std::string Describe(const ir::TypeTable& types, const Slot& slot) {
  const std::string type = slot.type ? TypeName(types, slot.type) : "bytes";
  switch (slot.kind) {
    case Slot::Kind::kBuffer:
      return absl::StrCat("a buffer of ", type);
    case Slot::Kind::kTexture:
    case Slot::Kind::kSampler:
      return absl::StrCat("a ", TypeName(types, slot.handle));
    case Slot::Kind::kPointer:
      return absl::StrCat("a pointer to ", type);
    case Slot::Kind::kUniform:
      return absl::StrCat("a uniform ", type);
  }
}

std::string_view ScalarName(TypeKind kind) {
  constexpr std::string_view kNames[] = {"void",    "bool",    "int8_t",   "int16_t", "int",
                                         "int64_t", "uint8_t", "uint16_t", "uint",    "uint64_t",
                                         "half",    "float",   "double"};
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace argot::runtime
