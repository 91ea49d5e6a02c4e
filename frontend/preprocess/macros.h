#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "frontend/lex/names.h"
#include "frontend/lex/token.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace argot::frontend {

// The macros of one translation unit, expanded by C's rules.
class Macros {
 public:
  // Where the tokens to expand come from. Both give Tok::kEnd when there are no more.
  class Input {
   public:
    virtual ~Input() = default;
    virtual const Token& Peek() = 0;
    virtual Token Next() = 0;
  };

  Macros(NameTable& names, SourceManager& sources, Diagnostics& diagnostics);

  // `line` is what follows `#define`.
  void Define(std::span<const Token> line, SourceLoc directive);
  void Undefine(Name name) { defined_.erase(name); }
  bool IsDefined(Name name) const;

  // In a condition, `defined X` becomes 0 or 1.
  void Expand(Input& input, std::vector<Token>& out, bool is_condition = false);
  std::vector<Token> Expand(std::span<const Token> tokens, bool is_condition = false);

 private:
  struct Macro {
    Name name;
    SourceLoc loc;
    bool takes_arguments = false;
    bool is_variadic = false;
    bool is_expanding = false;
    std::vector<Name> parameters = {};
    std::vector<Token> body = {};
  };
  class Stream;
  using Arguments = std::vector<std::vector<Token>>;

  bool ReadParameters(std::span<const Token>& rest, Macro& macro);
  bool CheckBody(const Macro& macro);
  Token EvaluateDefined(const Token& keyword, Stream& stream);
  std::optional<Arguments> ReadArguments(const Macro& macro, const Token& use, Stream& stream);
  std::vector<Token> Substitute(const Macro& macro, const Token& use, const Arguments& arguments);
  void Paste(std::vector<Token>& out, const Token& right);
  Token MakeToken(Tok kind, std::string text, SourceLoc loc);
  bool Spend(size_t tokens, const Token& use);

  NameTable& names_;
  SourceManager& sources_;
  Diagnostics& diagnostics_;
  Name line_macro_, file_macro_;
  std::deque<Macro> storage_;  // A macro outlives its #undef, which may come mid-expansion.
  absl::flat_hash_map<Name, Macro*> defined_;
  size_t tokens_made_ = 0;
  size_t text_made_ = 0;  // The bytes that '#' and '##' gave.
  int depth_ = 0;
};

}  // namespace argot::frontend
