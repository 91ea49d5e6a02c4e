#include "frontend/declarations.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "absl/strings/match.h"

namespace argot::frontend {
namespace {

using Json = nlohmann::json;

constexpr int kVersion = 1;

void Gather(std::span<Decl* const> members, std::vector<Decl*>& out) {
  for (Decl* decl : members) {
    if (decl->Is(DeclKind::kNamespace)) Gather(decl->members, out);
    if (decl->name != nullptr) out.push_back(decl);
  }
}

std::vector<Decl*> DeclarationsOf(const Unit& unit) {
  std::vector<Decl*> all;
  for (const Decl* file : unit.files) Gather(file->members, all);
  return all;
}

std::string QualifiedName(const Decl& decl) {
  const Decl& parent = *decl.info->parent;
  return parent.Is(DeclKind::kNamespace) ? QualifiedName(parent) + "." + decl.name->text
                                         : decl.name->text;
}

// Types are listed once each and referred to by index, since one can be exponentially longer to
// write than to store.
class Writer {
 public:
  explicit Writer(Checker& checker) : checker_(checker) {}

  Json Write(const std::deque<Unit>& units) {
    const std::vector<Decl*> own = DeclarationsOf(units.front());

    Json functions = Json::array();
    for (Decl* decl : own) {
      if (decl->Is(DeclKind::kFunction) && decl->body != nullptr) {
        functions.push_back(Function(*decl));
      }
    }
    Json parameters = Json::array();
    for (const Unit& unit : units) {
      for (Decl* decl : DeclarationsOf(unit)) AddShaderParameter(*decl, parameters);
    }
    return {{"version", kVersion},
            {"functions", std::move(functions)},
            {"parameters", std::move(parameters)},
            {"types", types_}};
  }

 private:
  Json Function(Decl& decl) {
    Json json = {{"name", QualifiedName(decl)},
                 {"entry_point", absl::EqualsIgnoreCase(StageOf(decl), "compute")},
                 {"differentiable", checker_.HasDerivative(decl, ir::DerivativeMode::kForward)},
                 {"generics", Json::array()},
                 {"parameters", Json::array()},
                 {"result", Variable("", decl, checker_.TypeOf(decl))}};
    for (const Decl* generic : decl.generics) json["generics"].push_back(Generic(decl, *generic));
    for (Decl* parameter : decl.parameters) {
      Json entry = Variable(parameter->name != nullptr ? parameter->name->text : "", *parameter,
                            checker_.TypeOf(*parameter));
      const bool is_in = parameter->Has(kIn | kRef);
      entry["direction"] = !parameter->Has(kOut) ? "in" : is_in ? "inout" : "out";
      entry["has_default"] = parameter->value != nullptr;
      if (parameter->semantic != nullptr) entry["semantic"] = parameter->semantic->text;
      json["parameters"].push_back(std::move(entry));
    }
    return json;
  }

  Json Generic(const Decl& function, const Decl& generic) {
    Json json = {{"name", generic.name->text},
                 {"has_default", generic.value != nullptr},
                 {"kind", generic.Has(kPack)                     ? "pack"
                          : generic.Is(DeclKind::kTypeParameter) ? "type"
                                                                 : "value"}};
    if (!generic.Is(DeclKind::kTypeParameter)) return json;
    Json& scalars = json["scalars"] = Json::array();
    for (int i = static_cast<int>(ir::TypeKind::kBool); i <= static_cast<int>(ir::TypeKind::kF64);
         ++i) {
      const auto kind = static_cast<ir::TypeKind>(i);
      const auto rules_out = [&](const Bound& bound) {
        return bound.kind == Constraint::Kind::kConforms && !bound.is_optional &&
               bound.subject != nullptr && bound.subject->decl == &generic &&
               !bound.bound->is_dependent && !checker_.Conforms(checker_.Scalar(kind), bound.bound);
      };
      if (std::ranges::none_of(function.info->bounds, rules_out)) scalars.push_back(ir::Name(kind));
    }
    return json;
  }

  void AddShaderParameter(Decl& decl, Json& parameters) {
    if (!IsShaderParameter(decl)) return;
    const Type type = checker_.TypeOf(decl);
    parameters.push_back(Variable(QualifiedName(decl), decl, type));
    if (decl.Has(kTransparent)) {
      AddFields(type->Is(Builtin::kBlock) ? type->args[0] : type, parameters);
    }
  }

  Json Variable(const std::string& name, const Decl& decl, Type type) {
    return {{"name", name}, {"type", IndexOf(type)}, {"no_diff", decl.Has(kNoDiff)}};
  }

  void AddFields(Type type, Json& fields) {
    const Storage& storage = checker_.StorageOf(*type->decl);
    const Args args = checker_.ArgsOf(type);
    if (storage.base != nullptr) AddFields(checker_.Substitute(storage.base, args), fields);
    for (Decl* field : storage.fields) {
      if (field->name == nullptr) continue;
      fields.push_back(
          Variable(field->name->text, *field, checker_.Substitute(checker_.TypeOf(*field), args)));
    }
  }

  // A struct that is behind a pointer or in a resource may hold that very thing, at ever larger
  // generic arguments, so it is given by name alone.
  size_t IndexOf(Type type, bool is_indirect = false) {
    if (type->Is(Builtin::kAtomic)) return IndexOf(type->args[0], is_indirect);
    const std::pair key(type, is_indirect);
    if (const auto known = indices_.find(key); known != indices_.end()) return known->second;
    Json json = Describe(type, is_indirect);
    json["name"] = checker_.Describe(type);
    types_.push_back(std::move(json));
    return indices_[key] = types_.size() - 1;
  }

  Json Describe(Type type, bool is_indirect) {
    if (type->Is(TermKind::kParameter)) return {{"kind", "generic"}};
    if (type->Is(DeclKind::kEnum)) {
      const Type tag = checker_.Substitute(checker_.TypeOf(*type->decl), checker_.ArgsOf(type));
      return {{"kind", "enum"}, {"scalar", ir::Name(tag->scalar)}};
    }
    if (type->is_plain_struct() && !is_indirect) {
      Json fields = Json::array();
      AddFields(type, fields);
      return {{"kind", "struct"},
              {"differentiable", checker_.Conforms(type, checker_.CoreType("IDifferentiable"))},
              {"fields", std::move(fields)}};
    }
    switch (type->builtin) {
      case Builtin::kVoid:
        return {{"kind", "void"}};
      case Builtin::kScalar:
        return {{"kind", "scalar"}, {"scalar", ir::Name(type->scalar)}};
      case Builtin::kVector:
        return Shaped("vector", type, is_indirect);
      case Builtin::kMatrix:
        return Shaped("matrix", type, is_indirect);
      case Builtin::kArray:
        return Shaped("array", type, is_indirect);
      case Builtin::kTuple:
        return Tuple(type, is_indirect);
      case Builtin::kPointer:
        return {{"kind", "pointer"},
                {"writable", type->args[1]->value == 0},
                {"element", IndexOf(type->args[0], true)}};
      case Builtin::kBuffer:
        return {{"kind", "buffer"}, {"element", IndexOf(type->args[0], true)}};
      case Builtin::kTexture:
        return {{"kind", "texture"}, {"element", IndexOf(type->args[0], true)}};
      case Builtin::kBlock:
        return {{"kind", "block"}, {"element", IndexOf(type->args[0], is_indirect)}};
      default:
        return {{"kind", "other"}};
    }
  }

  Json Shaped(std::string_view kind, Type type, bool is_indirect) {
    Json shape = Json::array();
    for (const Term* count : type->args.subspan(1)) {
      shape.push_back(type->is_unsized_array()         ? Json()
                      : count->Is(TermKind::kConstant) ? Json(count->value)
                                                       : Json(checker_.Describe(count)));
    }
    return {{"kind", kind},
            {"element", IndexOf(type->args[0], is_indirect)},
            {"shape", std::move(shape)}};
  }

  Json Tuple(Type type, bool is_indirect) {
    if (!HasKnownLength(type->args[0])) return {{"kind", "other"}};
    Json fields = Json::array();
    for (const Type part : type->args[0]->args) {
      fields.push_back({{"name", "_" + std::to_string(fields.size())},
                        {"type", IndexOf(part, is_indirect)},
                        {"no_diff", false}});
    }
    return {{"kind", "tuple"}, {"fields", std::move(fields)}};
  }

  Checker& checker_;

  absl::flat_hash_map<std::pair<Type, bool>, size_t> indices_;
  Json types_ = Json::array();
};

}  // namespace

std::string_view StageOf(const Decl& decl) {
  std::string_view stage;
  for (const Attribute& attribute : decl.attributes) {
    if (absl::EqualsIgnoreCase(attribute.name, "numthreads") && stage.empty()) stage = "compute";
    if (absl::EqualsIgnoreCase(attribute.name, "shader") && !attribute.arguments.empty() &&
        attribute.arguments[0]->name != nullptr) {
      stage = attribute.arguments[0]->name->text;
    }
  }
  return stage;
}

std::string DeclarationsJson(Checker& checker, const std::deque<Unit>& units) {
  return Writer(checker).Write(units).dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace argot::frontend
