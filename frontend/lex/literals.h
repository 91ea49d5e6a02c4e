#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "frontend/lex/token.h"
#include "ir/types.h"
#include "support/diagnostics.h"

namespace argot::frontend {

// An integer holds its value. A float of any kind holds the bits of a double, so that a literal
// with no suffix can become a double or a half without being rounded twice.
struct Number {
  ir::TypeKind kind = ir::TypeKind::kI32;
  uint64_t bits = 0;
  bool has_suffix = false;
};

// Of a Tok::kNumber or Tok::kCharacter. `is_negated` lets the least int be written.
std::optional<Number> ReadNumber(const Token& token, Diagnostics& diagnostics,
                                 bool is_negated = false);

// The bytes of a Tok::kString or Tok::kCharacter, with escapes replaced.
std::string ReadString(const Token& token, Diagnostics& diagnostics);

}  // namespace argot::frontend
