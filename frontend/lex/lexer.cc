#include "frontend/lex/lexer.h"

#include <array>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace argot::frontend {
namespace {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsNewline(char c) { return c == '\n' || c == '\r'; }

// Bytes past ASCII belong to identifiers.
constexpr bool IsWordByte(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || IsDigit(c) || c == '_' || (c & 0x80) != 0;
}

struct Punctuator {
  std::string_view text;
  Tok kind;
};

constexpr Punctuator kAllPunctuators[] = {
#define ARGOT_PUNCTUATOR(name, text) {text, Tok::k##name},
    ARGOT_PUNCTUATORS(ARGOT_PUNCTUATOR)
#undef ARGOT_PUNCTUATOR
};

// For each first byte, the punctuators that start with it.
constexpr auto kPunctuators = [] {
  std::array<std::array<Tok, 5>, 128> table{};
  for (const size_t length : {3, 2, 1}) {
    for (const Punctuator& punctuator : kAllPunctuators) {
      if (punctuator.text.size() != length) continue;
      Tok* slot = table[punctuator.text[0]].data();
      while (*slot != Tok::kEnd) ++slot;
      *slot = punctuator.kind;
    }
  }
  return table;
}();

// Most punctuators are one byte, with nothing after it that a longer one has second.
constexpr auto kAlone = [] {
  std::array<Tok, 128> table{};
  for (const auto& [text, kind] : kAllPunctuators) {
    if (text.size() == 1) table[text[0]] = kind;
  }
  return table;
}();
constexpr auto kMayContinue = [] {
  std::array<bool, 128> table{};
  for (const auto& [text, kind] : kAllPunctuators) {
    if (text.size() > 1) table[text[1]] = true;
  }
  return table;
}();

}  // namespace

Lexer::Lexer(std::string_view text, SourceLoc start, NameTable& names, SourceManager& sources)
    : text_(text), start_(start), names_(names), sources_(sources) {
  if (text_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  Advance();
  token_.starts_line = true;
}

void Lexer::Advance() {
  token_ = {};
  SkipBlanks(token_);
  Read(token_);
  token_.starts_line |= token_.Is(Tok::kEnd);
}

bool Lexer::SkipContinuation() {
  if (Peek() != '\\' || !IsNewline(Peek(1))) return false;
  at_ += Peek(1) == '\r' && Peek(2) == '\n' ? 3 : 2;
  return true;
}

// Moves on one byte, and past continuations inside a word.
void Lexer::AdvanceInWord() {
  ++at_;
  if (Peek() != '\\') return;
  const size_t end = at_;
  while (SkipContinuation()) {
  }
  if (IsWordByte(Peek())) {
    is_spliced_ = true;
  } else {
    at_ = end;
  }
}

void Lexer::SkipBlanks(Token& token) {
  const size_t begin = at_;
  while (!AtEnd()) {
    const char c = Peek();
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      token.starts_line |= IsNewline(c);
      ++at_;
    } else if (c == '/' && Peek(1) == '/') {
      while (!AtEnd() && !IsNewline(Peek())) {
        if (!SkipContinuation()) ++at_;
      }
    } else if (c == '/' && Peek(1) == '*') {
      const size_t close = text_.find("*/", at_ + 2);
      if (close == std::string_view::npos) break;
      at_ = close + 2;
    } else if (c == '\xC2' && Peek(1) == '\xA0') {  // A no-break space, as pasted from the web.
      at_ += 2;
    } else if (!SkipContinuation()) {
      break;
    }
  }
  token.follows_space = at_ != begin;
}

void Lexer::Read(Token& token) {
  const size_t begin = at_;
  token.loc = start_ ? SourceLoc{start_.raw + static_cast<uint32_t>(begin)} : start_;
  is_spliced_ = false;
  token.kind = AtEnd() ? Tok::kEnd : Scan();
  token.text = text_.substr(begin, at_ - begin);
  if (is_spliced_) {
    token.text = sources_.Keep(
        absl::StrReplaceAll(token.text, {{"\\\r\n", ""}, {"\\\n", ""}, {"\\\r", ""}}));
  }
  if (token.Is(Tok::kIdentifier)) token.name = names_.Intern(token.text);
}

Tok Lexer::Scan() {
  const char c = Peek();
  if (IsDigit(c) || (c == '.' && IsDigit(Peek(1)))) return ScanNumber();
  if (c == 'R' && Peek(1) == '"') return ScanRawString();
  if (IsWordByte(c)) {
    while (IsWordByte(Peek())) AdvanceInWord();
    return Tok::kIdentifier;
  }
  if (c == '"' || c == '\'') return ScanQuoted(c);
  if (c == '/' && Peek(1) == '*') {
    at_ = text_.size();
    return Tok::kInvalid;
  }
  if (const Tok alone = kAlone[c]; alone != Tok::kEnd && !kMayContinue[Peek(1) & 0x7F]) {
    ++at_;
    return alone;
  }
  const std::string_view rest = text_.substr(at_);
  for (const Tok kind : kPunctuators[c]) {
    if (kind == Tok::kEnd) break;
    if (const std::string_view text = Spelling(kind); rest.starts_with(text)) {
      at_ += text.size();
      return kind;
    }
  }
  ++at_;
  return Tok::kInvalid;
}

// In `1.xxx` and `2.0.xy` the last dot starts a swizzle.
bool Lexer::DotBelongsToNumber() const { return Peek(1) != 'x' && Peek(1) != 'r'; }

Tok Lexer::ScanNumber() {
  const bool is_hex = Peek() == '0' && (Peek(1) | 0x20) == 'x';
  bool has_dot = false;
  while (true) {
    const char c = Peek();
    if (c == '.' && !has_dot && DotBelongsToNumber()) {
      has_dot = true;
    } else if (c == '#' && has_dot && text_.substr(at_).starts_with("#INF")) {
      ++at_;
    } else if (!IsWordByte(c)) {
      return Tok::kNumber;
    } else if ((c | 0x20) == (is_hex ? 'p' : 'e') && (Peek(1) == '+' || Peek(1) == '-')) {
      has_dot = true;
      ++at_;
    }
    AdvanceInWord();
  }
}

Tok Lexer::ScanQuoted(char quote) {
  for (++at_; !AtEnd() && !IsNewline(Peek());) {
    if (SkipContinuation()) {
      is_spliced_ = true;
      continue;
    }
    const char c = text_[at_++];
    if (c == quote) return quote == '"' ? Tok::kString : Tok::kCharacter;
    if (c == '\\' && !AtEnd()) ++at_;
  }
  return Tok::kInvalid;
}

Tok Lexer::ScanRawString() {
  const size_t open = text_.find('(', at_);
  size_t close = open;
  std::string closer;
  if (open != std::string_view::npos) {
    closer = absl::StrCat(")", text_.substr(at_ + 2, open - at_ - 2), "\"");
    close = text_.find(closer, open);
  }
  at_ = close == std::string_view::npos ? text_.size() : close + closer.size();
  return close == std::string_view::npos ? Tok::kInvalid : Tok::kString;
}

std::vector<Token> Lex(std::string_view text, SourceLoc start, NameTable& names,
                       SourceManager& sources) {
  std::vector<Token> tokens;
  tokens.reserve(text.size() / 3 + 1);
  for (Lexer lexer(text, start, names, sources);; lexer.Advance()) {
    if (tokens.emplace_back(lexer.token()).Is(Tok::kEnd)) return tokens;
  }
}

void ReportInvalid(const Token& token, Diagnostics& diagnostics) {
  const char first = token.text[0];
  if (first == '/') {
    diagnostics.Error(token.loc, "this comment is never closed");
  } else if (first == '"' || first == '\'' || first == 'R') {
    diagnostics.Error(token.loc, "this literal has no closing quote");
  } else if (absl::ascii_isprint(first)) {
    diagnostics.Error(token.loc, "stray '$0' in the program", token.text);
  } else {
    diagnostics.Error(token.loc, "stray byte 0x$0 in the program; source files are UTF-8 text",
                      absl::Hex(first, absl::kZeroPad2));
  }
}

}  // namespace argot::frontend
