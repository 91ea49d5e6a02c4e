#pragma once

#include <cstdint>
#include <string_view>

#include "frontend/lex/names.h"
#include "support/source_loc.h"

// ARGOT_PUNCTUATORS(X) calls X(Name, "text") for each.
// clang-format off
#define ARGOT_PUNCTUATORS(X) \
  X(LeftParen, "(") X(RightParen, ")") X(LeftBracket, "[") X(RightBracket, "]") \
  X(LeftBrace, "{") X(RightBrace, "}") X(Comma, ",") X(Semicolon, ";") X(Colon, ":") \
  X(Scope, "::") X(Dot, ".") X(Ellipsis, "...") X(Arrow, "->") X(FatArrow, "=>") \
  X(Question, "?") X(Hash, "#") X(HashHash, "##") X(Tilde, "~") X(Bang, "!") X(Increment, "++") \
  X(Decrement, "--") X(AndAnd, "&&") X(OrOr, "||") X(Equal, "==") X(NotEqual, "!=") \
  X(Less, "<") X(Greater, ">") X(LessEqual, "<=") X(GreaterEqual, ">=") X(Plus, "+") \
  X(Minus, "-") X(Star, "*") X(Slash, "/") X(Percent, "%") X(Amp, "&") X(Pipe, "|") \
  X(Caret, "^") X(ShiftLeft, "<<") X(ShiftRight, ">>") X(Assign, "=") X(PlusAssign, "+=") \
  X(MinusAssign, "-=") X(StarAssign, "*=") X(SlashAssign, "/=") X(PercentAssign, "%=") \
  X(AmpAssign, "&=") X(PipeAssign, "|=") X(CaretAssign, "^=") X(ShiftLeftAssign, "<<=") \
  X(ShiftRightAssign, ">>=")
// clang-format on

namespace argot::frontend {

enum class Tok : uint8_t {
  kEnd,
  kIdentifier,
  kNumber,
  kString,
  kCharacter,
  // An error only if it survives preprocessing.
  kInvalid,
#define ARGOT_PUNCTUATOR(name, text) k##name,
  ARGOT_PUNCTUATORS(ARGOT_PUNCTUATOR)
#undef ARGOT_PUNCTUATOR
};

struct Token {
  bool Is(Tok other) const { return kind == other; }
  bool Is(Keyword other) const { return keyword() == other; }
  Keyword keyword() const { return name != nullptr ? name->keyword : Keyword::kNone; }

  Tok kind = Tok::kEnd;
  bool starts_line = false;
  bool follows_space = false;
  bool is_painted = false;  // Named a macro while that was being expanded, and so never expands.
  SourceLoc loc;
  std::string_view text;
  Name name = nullptr;  // Of an identifier.
};

// Of a punctuator.
std::string_view Spelling(Tok kind);

// How tightly a binary operator binds, from 1 for `||`; 0 for any other token.
int Precedence(Tok kind);

constexpr bool IsAssignment(Tok kind) { return kind >= Tok::kAssign; }

// `+` for `+=`.
constexpr Tok WithoutAssignment(Tok kind) {
  return static_cast<Tok>(static_cast<int>(kind) - static_cast<int>(Tok::kPlusAssign) +
                          static_cast<int>(Tok::kPlus));
}
static_assert(WithoutAssignment(Tok::kShiftRightAssign) == Tok::kShiftRight);

}  // namespace argot::frontend
