#include "spelling.h"

#include <array>
#include <charconv>
#include <cmath>

namespace opencl {
namespace {

std::string SpaceName(uint32_t space) {
  if (space == ARGOT_IR_SPACE_GROUP) return "__local";
  return space == ARGOT_IR_SPACE_CONSTANT ? "__constant" : "__private";
}

std::string FloatLiteral(const ir::Constant& constant) {
  const double number = constant.AsDouble();
  const char* sign = std::signbit(number) ? "-" : "";
  if (std::isnan(number)) return "(0.0f / 0.0f)";
  if (std::isinf(number)) return Cat("(", sign, "INFINITY)");
  std::array<char, 32> digits = {};
  std::to_chars(digits.data(), &digits.back(), std::abs(number), std::chars_format::hex);
  return Cat("(", sign, "0x", digits.data(), constant.type->kind == ARGOT_IR_TYPE_F32 ? "f)" : ")");
}

std::string Literal(const ir::Constant& constant, bool in_table) {
  const uint32_t kind = constant.type->kind;
  if (!ir::IsScalar(kind)) {
    if (constant.parts.empty()) return "{0}";
    const std::string parts = List(
        constant.parts.size(), [&](uint32_t i) { return Literal(*constant.parts[i], in_table); });
    return constant.type->is_struct() ? Cat("{", parts, "}") : Cat("{{", parts, "}}");
  }
  const std::string name = ScalarName(kind);
  if (kind != ARGOT_IR_TYPE_F32 && kind != ARGOT_IR_TYPE_F64) {
    return Cat("((", name, ")", constant.bits, ir::BitWidth(kind) == 64 ? "ul)" : "u)");
  }
  // as_float keeps the bits of a NaN, but a table can't use it.
  if (std::isfinite(constant.AsDouble()) || in_table) return FloatLiteral(constant);
  return Cat("as_", name, "((", BitsName(kind), ")", constant.bits, "ul)");
}

}  // namespace

std::string ScalarName(uint32_t kind) {
  constexpr std::array kNames = {"void",   "bool", "char",  "short",  "int",   "long",  "uchar",
                                 "ushort", "uint", "ulong", "ushort", "float", "double"};
  return kNames.at(kind);
}

std::string BitsName(uint32_t kind) {
  const uint32_t width = ir::BitWidth(kind);
  return width == 64 ? "ulong" : width == 32 ? "uint" : width == 16 ? "ushort" : "uchar";
}

std::string TypeName(const ir::Type& type) {
  if (type.is_void() || ir::IsScalar(type.kind)) return ScalarName(type.kind);
  if (type.kind == ARGOT_IR_TYPE_BUFFER) return "Buffer";
  if (type.kind != ARGOT_IR_TYPE_POINTER) return Cat("T", type.id);
  if (IsLaidOut(type)) return "__global uchar*";
  return Cat(SpaceName(type.space), " ", TypeName(*type.element), "*");
}

std::string TypeDefinition(const ir::Type& type) {
  if (type.kind < ARGOT_IR_TYPE_VECTOR || type.kind > ARGOT_IR_TYPE_STRUCT) return "";
  std::string members;
  if (!type.is_struct()) {
    members = Cat(TypeName(*type.element), " e[", type.count == 0 ? 1 : type.count, "]; ");
  }
  for (size_t i = 0; i < type.fields.size(); ++i) {
    members += Cat(TypeName(*type.fields[i].type), " m", i, "; ");
  }
  return Cat("typedef struct { ", members.empty() ? "char none; " : members, "} T", type.id, ";");
}

std::string Member(const ir::Type& type, uint32_t part) {
  return type.is_struct() ? Cat(".m", part) : Cat(".e[", part, "]");
}

bool IsLaidOut(const ir::Type& pointer) {
  return pointer.space == ARGOT_IR_SPACE_UNIFORM || pointer.space == ARGOT_IR_SPACE_STORAGE ||
         pointer.space == ARGOT_IR_SPACE_DEVICE;
}

std::string Spell(const ir::Value& value) {
  if (value.constant != nullptr) {
    const std::string literal = Literal(*value.constant, /*in_table=*/false);
    return ir::IsScalar(value.type->kind) ? literal
                                          : Cat("((", TypeName(*value.type), ")", literal, ")");
  }
  if (value.global == nullptr) return Cat("v", value.id);
  if (value.global->kind == ARGOT_IR_GLOBAL_RESOURCE) return Cat("(*g->v", value.id, ")");
  return value.type->space == ARGOT_IR_SPACE_CONSTANT ? Cat("(&v", value.id, ")")
                                                      : Cat("g->v", value.id);
}

std::string Initializer(const ir::Constant& constant) {
  return Literal(constant, /*in_table=*/true);
}

}  // namespace opencl
