#include "frontend/lower/parameter_attributes.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace argot::frontend {
namespace {

constexpr std::string_view kChannels[] = {"r", "rg", "", "rgba"};

// `register(t3, space1)`.
void ReadRegister(const Attribute& attribute, Claim& claim) {
  for (const Expr* argument : attribute.arguments) {
    if (argument->kind != ExprKind::kName) continue;
    std::string_view text = argument->name->text;
    uint32_t number = 0;
    if (absl::ConsumePrefix(&text, "space") && absl::SimpleAtoi(text, &number)) {
      claim.set = number;
    } else if (absl::SimpleAtoi(text.substr(1), &number)) {
      claim.register_class = static_cast<char>(text[0] | 0x20);
      claim.binding = number;
    }
  }
}

}  // namespace

std::optional<uint32_t> NumberIn(Checker& checker, Decl& decl, std::string_view name,
                                 size_t index) {
  const Attribute* attribute = decl.FindAttribute(name);
  if (attribute == nullptr || index >= attribute->arguments.size()) return std::nullopt;
  return checker.AttributeConstant(decl, *attribute->arguments[index])->value;
}

bool IsPushConstants(const Decl& decl) {
  return decl.FindAttribute("vk_push_constant") != nullptr ||
         decl.FindAttribute("push_constant") != nullptr ||
         decl.FindAttribute("layout_push_constant") != nullptr;
}

Claim ReadClaim(Checker& checker, Decl& variable, bool takes_register) {
  for (const std::string_view name : {"vk_binding", "gl_binding"}) {
    if (const std::optional<uint32_t> binding = NumberIn(checker, variable, name))
      return {.set = NumberIn(checker, variable, name, 1).value_or(0), .binding = binding};
  }
  Claim claim{.set = NumberIn(checker, variable, "layout_set"),
              .binding = NumberIn(checker, variable, "layout_binding")};
  const Attribute* in_register = variable.FindAttribute("register");
  if (takes_register && in_register != nullptr && !claim.binding) ReadRegister(*in_register, claim);
  return claim;
}

std::string StatedImageFormat(Checker& checker, Decl& variable, Type type) {
  for (const Attribute& attribute : variable.attributes) {
    std::string_view name = attribute.name;
    const bool is_format = name == "format" || name == "vk_image_format";
    if (is_format && !attribute.arguments.empty() && attribute.arguments[0]->name != nullptr)
      return attribute.arguments[0]->name->text;
    if (absl::ConsumePrefix(&name, "layout_") && name.starts_with('r') &&
        name.find_first_of("0123456789") != std::string_view::npos)
      return std::string(name);
  }
  const uint32_t qualifiers = checker.QualifiersOf(variable);
  if ((qualifiers & (kUnorm | kSnorm)) == 0) return "";
  const int64_t count = type->args[0]->Is(Builtin::kVector) ? type->args[0]->args[1]->value : 1;
  if (count == 3) return "";
  return absl::StrCat(kChannels[count - 1], "8", (qualifiers & kSnorm) != 0 ? "_snorm" : "");
}

std::string GuessImageFormat(const ir::TypeTable& types, ir::TypeId texel) {
  const ir::TypeKind scalar = types.ScalarKind(texel);
  const std::string_view channels = kChannels[types.Components(texel) - 1];
  if (scalar == ir::TypeKind::kF32 || channels.empty()) return "";
  const std::string_view integer = ir::IsSigned(scalar) ? "i" : "ui";
  return absl::StrCat(channels, ir::BitWidth(scalar), ir::IsFloat(scalar) ? "f" : integer);
}

}  // namespace argot::frontend
