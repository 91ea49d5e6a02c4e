#include "compiler/json.h"

#include <bit>
#include <nlohmann/json.hpp>
#include <utility>

#include "support/half.h"

namespace argot::compiler {
namespace {

using ir::TypeKind;
using Json = nlohmann::ordered_json;

constexpr int kReflectionVersion = 1;
constexpr int kDiagnosticVersion = 1;

std::string Dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json Number(uint64_t bits, TypeKind kind) {
  if (kind == TypeKind::kF64) return std::bit_cast<double>(bits);
  if (kind == TypeKind::kF32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (kind == TypeKind::kF16) return HalfToDouble(static_cast<uint16_t>(bits));
  const uint32_t unused = 64 - ir::BitWidth(kind);
  return ir::IsSigned(kind) ? Json(static_cast<int64_t>(bits << unused) >> unused) : Json(bits);
}

std::string_view LayoutName(ir::Layout layout) {
  switch (layout) {
    case ir::Layout::kStd430:
      return "vulkan";
    case ir::Layout::kScalar:
      return "scalar";
    case ir::Layout::kC:
      return "strict_c";
    case ir::Layout::kDxUniform:
      return "dx";
    default:
      return "c";
  }
}

class TypeWriter {
 public:
  explicit TypeWriter(const ir::TypeTable& types) : types_(types) {}

  // The u64 values in the field `address` are pointers.
  Json Write(ir::TypeId id, const ir::Field* address = nullptr) const {
    const ir::Type& type = types_[id];
    if (ir::IsHandle(type.kind)) return Handle(type);
    Json json = Data(type, address);
    if (!type.holds_resource) json["size"] = type.size;
    return json;
  }

  Json Pointer(Pointee pointee) const {
    if (!pointee.type) return {{"kind", "pointer"}};
    return {{"kind", "pointer"}, {"stride", pointee.stride}, {"element", Write(pointee.type)}};
  }

 private:
  Json Data(const ir::Type& type, const ir::Field* address) const {
    if (type.is_matrix) return Matrix(type);
    switch (type.kind) {
      case TypeKind::kVector:
        return {{"kind", "vector"}, {"scalar", Scalar(type.element)}, {"count", type.count}};
      case TypeKind::kArray: {
        Json json = {{"kind", "array"}, {"count", type.count}};
        if (type.unbounded) json["unbounded"] = true;
        if (!type.holds_resource) json["stride"] = type.stride;
        json["element"] = Write(type.element, address);
        return json;
      }
      case TypeKind::kStruct:
        return {{"kind", "struct"}, {"name", type.name}, {"fields", Fields(type)}};
      default:
        if (address == nullptr) return {{"kind", "scalar"}, {"scalar", ir::Name(type.kind)}};
        return Pointer(address->pointee ? PointeeOf(types_, *address) : Pointee{});
    }
  }

  Json Matrix(const ir::Type& type) const {
    const bool by_columns = type.order == ir::MatrixOrder::kColumnMajor;
    const uint32_t inner = types_.Components(type.element);
    return {{"kind", "matrix"},
            {"scalar", Scalar(type.element)},
            {"rows", by_columns ? inner : type.count},
            {"columns", by_columns ? type.count : inner},
            {"order", by_columns ? "column_major" : "row_major"},
            {"stride", type.stride}};
  }

  Json Fields(const ir::Type& type) const {
    Json fields = Json::array();
    for (const ir::Field& field : type.fields) {
      Json json = {{"name", field.name},
                   {"offset", field.offset},
                   {"type", Write(field.type, field.is_address ? &field : nullptr)}};
      if (field.specialization) {
        json["constant_id"] = field.specialization->id;
        json["default"] = Number(field.specialization->default_bits, types_.kind(field.type));
      }
      fields.push_back(std::move(json));
    }
    return fields;
  }

  Json Handle(const ir::Type& type) const {
    if (type.kind == TypeKind::kSampler) return {{"kind", "sampler"}, {"compares", type.compares}};
    if (type.kind == TypeKind::kTexture) {
      constexpr const char* kShapes[] = {"1d", "2d", "3d", "cube"};
      return {{"kind", "texture"},
              {"writable", type.writable},
              {"shape", kShapes[static_cast<size_t>(type.shape)]},
              {"arrayed", type.arrayed},
              {"element", Write(type.element)}};
    }
    if (type.buffer_kind == ir::BufferKind::kRaw) {
      return {{"kind", "raw_buffer"}, {"writable", type.writable}};
    }
    if (type.buffer_kind == ir::BufferKind::kConstant) {
      return {{"kind", "constant_buffer"}, {"element", Write(type.element)}};
    }
    const bool is_typed = type.buffer_kind == ir::BufferKind::kTyped;
    return {{"kind", is_typed ? "typed_buffer" : "structured_buffer"},
            {"writable", type.writable},
            {"stride", type.stride},
            {"element", Write(type.element)}};
  }

  std::string_view Scalar(ir::TypeId id) const { return ir::Name(types_.ScalarKind(id)); }

  const ir::TypeTable& types_;
};

Json Parameter(const ir::TypeTable& types, const ir::Global& parameter) {
  const bool is_resource = parameter.kind == ir::GlobalKind::kResource;
  const ir::TypeId type = is_resource ? parameter.type : types[parameter.type].element;
  Json json = {{"name", parameter.name}, {"kind", is_resource ? "resource" : "uniforms"}};
  if (parameter.kind != ir::GlobalKind::kPushConstants) {
    json["set"] = parameter.set;
    json["binding"] = parameter.binding;
  } else if (const auto& fields = types[type].fields; !fields.empty() && fields[0].specialization) {
    json["kind"] = "specialization_constants";
  } else {
    json["kind"] = "push_constants";
  }
  if (!parameter.entry_point.empty()) json["entry_point"] = parameter.entry_point;
  if (parameter.is_coherent) json["coherent"] = true;
  if (!parameter.image_format.empty()) json["format"] = parameter.image_format;
  json["type"] = TypeWriter(types).Write(type);
  return json;
}

Json EntryPoint(const Reflection::EntryPoint& entry) {
  Json json = {{"name", entry.name}, {"group_size", entry.group_size}};
  if (entry.group_size_ids != decltype(entry.group_size_ids){}) {
    for (const std::optional<uint32_t> id : entry.group_size_ids) {
      json["group_size_ids"].push_back(id ? Json(*id) : Json());
    }
  }
  if (entry.wave_size != 0) json["wave_size"] = entry.wave_size;
  Json& uses = json["uses"] = Json::array();
  for (const Reflection::Use& use : entry.uses) uses.push_back(use.parameter);
  return json;
}

void AddMessage(SourceLoc loc, const std::string& message, const SourceManager& sources,
                Json& json) {
  if (const Position at = sources.Resolve(loc); at.file != nullptr) {
    json["file"] = at.path;
    json["line"] = at.line;
    json["column"] = at.column;
  }
  json["message"] = message;
}

}  // namespace

std::string ReflectionJson(const Program& program) {
  const Reflection& reflection = program.reflection;
  Json parameters = Json::array();
  for (const ir::Global& parameter : reflection.parameters) {
    parameters.push_back(Parameter(reflection.types, parameter));
  }
  Json entry_points = Json::array();
  for (const Reflection::EntryPoint& entry : reflection.entry_points) {
    entry_points.push_back(EntryPoint(entry));
  }
  Json json = {{"version", kReflectionVersion},        {"target", program.target},
               {"architecture", program.architecture}, {"layout", LayoutName(program.layout)},
               {"parameters", std::move(parameters)},  {"entry_points", std::move(entry_points)}};
  for (const auto& [hash, text] : reflection.strings) json["strings"][std::to_string(hash)] = text;
  return Dump(json, 2);
}

std::string TypeJson(const ir::TypeTable& types, ir::TypeId type) {
  return Dump(TypeWriter(types).Write(type), -1);
}

std::string PointerJson(const ir::TypeTable& types, Pointee pointee) {
  Json json = TypeWriter(types).Pointer(pointee);
  json["size"] = sizeof(uint64_t);
  return Dump(json, -1);
}

std::string DiagnosticJson(const Diagnostic& diagnostic, const SourceManager& sources) {
  Json json = {{"version", kDiagnosticVersion}, {"severity", SeverityName(diagnostic.severity)}};
  AddMessage(diagnostic.loc, diagnostic.message, sources, json);
  if (!diagnostic.origin.empty()) json["target"] = diagnostic.origin;
  Json& notes = json["notes"] = Json::array();
  for (const Diagnostic::Remark& note : diagnostic.notes) {
    AddMessage(note.loc, note.message, sources, notes.emplace_back(Json::object()));
  }
  return Dump(json, -1);
}

}  // namespace argot::compiler
