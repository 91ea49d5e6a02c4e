#include "frontend/check/builtin_names.h"

#include <algorithm>

namespace argot::frontend {
namespace {

using ir::TypeKind;

struct Named {
  std::string_view name;
  TypeKind kind;
};

// The first name of each kind is its own.
constexpr Named kScalars[] = {
    {"float", TypeKind::kF32},      {"uint", TypeKind::kU32},      {"int", TypeKind::kI32},
    {"bool", TypeKind::kBool},      {"half", TypeKind::kF16},      {"double", TypeKind::kF64},
    {"void", TypeKind::kVoid},      {"int8_t", TypeKind::kI8},     {"int16_t", TypeKind::kI16},
    {"int64_t", TypeKind::kI64},    {"uint8_t", TypeKind::kU8},    {"uint16_t", TypeKind::kU16},
    {"uint64_t", TypeKind::kU64},   {"int32_t", TypeKind::kI32},   {"uint32_t", TypeKind::kU32},
    {"float16_t", TypeKind::kF16},  {"float32_t", TypeKind::kF32}, {"float64_t", TypeKind::kF64},
    {"intptr_t", TypeKind::kI64},   {"uintptr_t", TypeKind::kU64}, {"size_t", TypeKind::kU64},
    {"usize_t", TypeKind::kU64},    {"ssize_t", TypeKind::kI64},   {"dword", TypeKind::kU32},
    {"min16float", TypeKind::kF32}, {"min16int", TypeKind::kI32},  {"min16uint", TypeKind::kU32},
};

bool IsDimension(char c) { return c >= '1' && c <= '4'; }

}  // namespace

std::optional<NumericName> ReadNumericName(std::string_view name) {
  NumericName result{TypeKind::kVoid};
  if (!name.empty() && IsDimension(name.back())) {
    result.columns = name.back() - '0';
    name.remove_suffix(1);
    if (name.size() > 2 && name.back() == 'x' && IsDimension(name.end()[-2])) {
      result.rows = name.end()[-2] - '0';
      name.remove_suffix(2);
    }
  }
  const Named* found = std::ranges::find(kScalars, name, &Named::name);
  if (found == std::end(kScalars) || (found->kind == TypeKind::kVoid && result.columns != 0))
    return std::nullopt;
  result.scalar = found->kind;
  return result;
}

std::string_view ScalarName(TypeKind kind) {
  return std::ranges::find(kScalars, kind, &Named::kind)->name;
}

}  // namespace argot::frontend
