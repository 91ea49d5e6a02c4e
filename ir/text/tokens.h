#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace argot::ir::text {

enum class TokenKind : uint8_t {
  kEnd,
  kWord,
  kNumber,
  kString,
  kValue,   // %name
  kLabel,   // ^name
  kSymbol,  // @name
  kStruct,  // $name
  kPunctuation,
};

struct Token {
  TokenKind kind;
  SourceLoc loc;
  std::string_view text;
};

// Thrown at the first mistake, and caught by Parse.
struct SyntaxError {
  SourceLoc loc;
  std::string message;
};

[[noreturn]] void Fail(const Token& at, std::string message);

// The name that a word, string, symbol or struct token stands for.
std::string NameOf(const Token& token);

// A cursor over the tokens of a file.
class Tokens {
 public:
  explicit Tokens(const SourceFile& file);

  const Token& Peek() const { return tokens_[position_]; }
  const Token& Next();
  size_t position() const { return position_; }
  void Seek(size_t position) { position_ = position; }

  bool At(TokenKind kind) const { return Peek().kind == kind; }
  bool At(std::string_view text) const { return Peek().text == text; }
  bool Accept(std::string_view text);
  // Takes one of `words`, if it is next, and gives its index.
  std::optional<size_t> AcceptOneOf(std::span<const std::string_view> words);
  void Expect(std::string_view text);
  const Token& Expect(TokenKind kind, std::string_view what);
  uint64_t ExpectNumber(uint64_t limit = UINT32_MAX);
  [[noreturn]] void FailExpected(std::string_view what) const;
  // Moves past the `}` that matches the next `{`.
  void SkipBraces();

  // Calls `parse_item` for each of the comma-separated items before `close`, and takes that too.
  template <typename ParseItem>
  void ListUntil(std::string_view close, ParseItem parse_item) {
    if (Accept(close)) return;
    do {
      parse_item();
    } while (Accept(","));
    Expect(close);
  }

 private:
  std::vector<Token> tokens_;
  size_t position_ = 0;
};

}  // namespace argot::ir::text
