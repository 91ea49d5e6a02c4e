#pragma once

#include <string_view>
#include <vector>

#include "frontend/lex/names.h"
#include "frontend/lex/token.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace argot::frontend {

// Reads the tokens of `text`, whose first byte is at `start`, one at a time. What is malformed
// becomes Tok::kInvalid, because `#if 0` may hold anything. `sources` keeps the text of tokens that
// span a line continuation.
class Lexer {
 public:
  Lexer(std::string_view text, SourceLoc start, NameTable& names, SourceManager& sources);

  // Tok::kEnd, which starts a line, once there are no more.
  const Token& token() const { return token_; }
  void Advance();
  void SkipToEnd() {
    at_ = text_.size();
    Advance();
  }

 private:
  char Peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : 0; }
  bool AtEnd() const { return at_ >= text_.size(); }
  bool SkipContinuation();
  void AdvanceInWord();
  void SkipBlanks(Token& token);
  void Read(Token& token);
  Tok Scan();
  bool DotBelongsToNumber() const;
  Tok ScanNumber();
  Tok ScanQuoted(char quote);
  Tok ScanRawString();

  std::string_view text_;
  SourceLoc start_;
  NameTable& names_;
  SourceManager& sources_;
  Token token_;
  size_t at_ = 0;
  bool is_spliced_ = false;
};

// All the tokens, closed by Tok::kEnd.
std::vector<Token> Lex(std::string_view text, SourceLoc start, NameTable& names,
                       SourceManager& sources);

// Says what is wrong with a Tok::kInvalid.
void ReportInvalid(const Token& token, Diagnostics& diagnostics);

}  // namespace argot::frontend
