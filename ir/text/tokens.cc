#include "ir/text/tokens.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "ir/text/syntax.h"

namespace argot::ir::text {
namespace {

class Lexer {
 public:
  explicit Lexer(const SourceFile& file) : file_(file) {}

  Token Next() {
    SkipWhile(absl::ascii_isspace);
    while (file_.text.substr(at_).starts_with("//")) {
      SkipWhile([](char c) { return c != '\n'; });
      SkipWhile(absl::ascii_isspace);
    }
    const size_t start = at_;
    const TokenKind kind = Scan();
    return {kind, file_.LocAt(start), file_.text.substr(start, at_ - start)};
  }

 private:
  char Peek() const { return at_ < file_.text.size() ? file_.text[at_] : '\0'; }

  template <typename Predicate>
  void SkipWhile(Predicate holds) {
    while (at_ < file_.text.size() && holds(file_.text[at_])) ++at_;
  }

  TokenKind Scan() {
    if (at_ == file_.text.size()) return TokenKind::kEnd;
    if (Peek() == '"') {
      SkipString();
      return TokenKind::kString;
    }
    const char first = file_.text[at_++];
    if (first == '-' && Peek() == '>') {
      ++at_;
      return TokenKind::kPunctuation;
    }
    if (first == '@' || first == '$') {
      if (Peek() == '"') SkipString();
      SkipWhile([](char c) { return IsNameCharacter(c) || c == '#'; });
      return first == '@' ? TokenKind::kSymbol : TokenKind::kStruct;
    }
    if (first != '%' && first != '^' && first != '-' && !IsNameCharacter(first)) {
      return TokenKind::kPunctuation;
    }
    SkipWhile(IsNameCharacter);
    if (first == '%') return TokenKind::kValue;
    if (first == '^') return TokenKind::kLabel;
    if (first != '-' && !absl::ascii_isdigit(first)) return TokenKind::kWord;
    if (file_.text[at_ - 1] == 'e' && (Peek() == '-' || Peek() == '+')) {
      ++at_;
      SkipWhile(IsNameCharacter);
    }
    return TokenKind::kNumber;
  }

  void SkipString() {
    const size_t start = at_++;
    while (at_ < file_.text.size() && Peek() != '"' && Peek() != '\n')
      at_ += Peek() == '\\' ? 2 : 1;
    if (Peek() != '"') throw SyntaxError{file_.LocAt(start), "this string has no closing quote"};
    ++at_;
  }

  const SourceFile& file_;
  size_t at_ = 0;
};

}  // namespace

void Fail(const Token& at, std::string message) { throw SyntaxError{at.loc, std::move(message)}; }

std::string NameOf(const Token& token) {
  std::string_view text = token.text;
  if (token.kind == TokenKind::kSymbol || token.kind == TokenKind::kStruct) text.remove_prefix(1);
  if (!text.starts_with('"')) return std::string(text.substr(0, text.find('#')));
  std::string name;
  std::string problem;
  if (!absl::CUnescape(text.substr(1, text.rfind('"') - 1), &name, &problem)) Fail(token, problem);
  return name;
}

Tokens::Tokens(const SourceFile& file) {
  Lexer lexer(file);
  do {
    tokens_.push_back(lexer.Next());
  } while (tokens_.back().kind != TokenKind::kEnd);
}

const Token& Tokens::Next() { return At(TokenKind::kEnd) ? Peek() : tokens_[position_++]; }

bool Tokens::Accept(std::string_view text) {
  if (!At(text)) return false;
  Next();
  return true;
}

std::optional<size_t> Tokens::AcceptOneOf(std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, Peek().text);
  if (found == words.end() || At(TokenKind::kEnd)) return std::nullopt;
  Next();
  return found - words.begin();
}

void Tokens::Expect(std::string_view text) {
  if (!Accept(text)) FailExpected(absl::StrCat("'", text, "'"));
}

const Token& Tokens::Expect(TokenKind kind, std::string_view what) {
  if (!At(kind)) FailExpected(what);
  return Next();
}

uint64_t Tokens::ExpectNumber(uint64_t limit) {
  uint64_t number = 0;
  if (!absl::SimpleAtoi(Peek().text, &number) || number > limit) {
    FailExpected(absl::StrCat("a number from 0 to ", limit));
  }
  Next();
  return number;
}

void Tokens::FailExpected(std::string_view what) const {
  Fail(Peek(), At(TokenKind::kEnd)
                   ? absl::StrCat("expected ", what, " before the end of the file")
                   : absl::StrCat("expected ", what, ", found '", Peek().text, "'"));
}

void Tokens::SkipBraces() {
  const Token& open = Peek();
  Expect("{");
  for (size_t depth = 1; depth != 0; Next()) {
    if (At(TokenKind::kEnd)) Fail(open, "this '{' has no matching '}'");
    if (At("{")) ++depth;
    if (At("}")) --depth;
  }
}

}  // namespace argot::ir::text
