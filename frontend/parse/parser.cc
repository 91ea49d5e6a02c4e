#include "frontend/parse/parser.h"

#include <utility>

#include "absl/strings/str_cat.h"

namespace argot::frontend {
namespace {

bool Opens(Tok kind) {
  return kind == Tok::kLeftParen || kind == Tok::kLeftBracket || kind == Tok::kLeftBrace;
}
bool Closes(Tok kind) {
  return kind == Tok::kRightParen || kind == Tok::kRightBracket || kind == Tok::kRightBrace;
}

bool IntroducesType(Keyword keyword) {
  return keyword == Keyword::kStruct || keyword == Keyword::kEnum || keyword == Keyword::kClass ||
         keyword == Keyword::kInterface || keyword == Keyword::kTypealias ||
         keyword == Keyword::kAssociatedType;
}

}  // namespace

void ParseFile(std::vector<Token> tokens, const ParseContext& context, Decl& file) {
  Parser(std::move(tokens), context).ParseFile(file);
}

Expr* ParseGenericArgument(std::vector<Token> tokens, const ParseContext& context) {
  return Parser(std::move(tokens), context).ParseWholeGenericArgument();
}

Parser::Parser(std::vector<Token> tokens, const ParseContext& context)
    : tokens_(std::move(tokens)), context_(context), arena_(context.arena) {
  // A type may be used above its declaration.
  for (size_t i = 1; i < tokens_.size(); ++i) {
    if (tokens_[i].name != nullptr && IntroducesType(tokens_[i - 1].keyword())) {
      tokens_[i].name->names_a_type = true;
    }
  }
}

void Parser::ParseFile(Decl& file) {
  file_ = &file;
  Decls members;
  ParseDeclarations(Place::kFile, Tok::kEnd, members);
  file.members = arena_.Copy(members);
}

Expr* Parser::ParseWholeGenericArgument() {
  Expr* argument = ParseGenericArgument();
  if (!Peek().Is(Tok::kEnd)) Fail("one type or value");
  return argument;
}

void Parser::FailTooDeep() {
  FailAt(Peek().loc, absl::StrCat("this nests deeper than the limit of ", kMaxNesting));
}

Parser::VariableScope::~VariableScope() {
  for (; parser_.variables_.size() > size_; parser_.variables_.pop_back()) {
    --parser_.variables_.back()->variables_in_scope;
  }
}

void Parser::DeclareVariable(Name name) {
  if (name == nullptr) return;
  ++name->variables_in_scope;
  variables_.push_back(name);
}

const Token& Parser::Next() {
  const Token& token = Peek();
  if (!token.Is(Tok::kEnd)) ++at_;
  return token;
}

bool Parser::AcceptWord(std::string_view word) {
  return Peek().text == word && Accept(Tok::kIdentifier);
}

bool Parser::Until(Tok closer) {
  if (Accept(closer)) return false;
  if (Peek().Is(Tok::kEnd)) Expect(closer);
  return !failed_;
}

void Parser::Expect(Tok kind) {
  if (!Accept(kind)) Fail(absl::StrCat("'", Spelling(kind), "'"));
}

Name Parser::ExpectName(std::string_view what) {
  if (Peek().Is(Tok::kIdentifier)) return Next().name;
  Fail(what);
  return context_.names.Intern("");
}

bool Parser::AcceptGreater() {
  if (Accept(Tok::kGreater)) return true;
  const Tok kind = Peek().kind;
  const Tok rest = kind == Tok::kShiftRight         ? Tok::kGreater
                   : kind == Tok::kGreaterEqual     ? Tok::kAssign
                   : kind == Tok::kShiftRightAssign ? Tok::kGreaterEqual
                                                    : Tok::kEnd;
  if (rest == Tok::kEnd) return false;
  tokens_[at_].kind = rest;
  tokens_[at_].text.remove_prefix(1);
  return true;
}

void Parser::Fail(std::string_view expected) {
  const Token& token = Peek();
  if (token.text == "$")
    return FailAt(token.loc, Peek(1).Is(Keyword::kFor) ? "'$for' is not supported"
                                                       : "stray '$' in the program");
  FailAt(token.loc, token.Is(Tok::kEnd)
                        ? absl::StrCat("expected ", expected, " before the end of the file")
                        : absl::StrCat("expected ", expected, ", found '", token.text, "'"));
}

void Parser::FailAt(SourceLoc loc, std::string_view message) {
  if (!failed_) context_.diagnostics.Error(loc, "$0", message);
  failed_ = true;
}

// Skips the statement or declaration that began at `start`: to a `;` or a `}` that ends it.
void Parser::Recover(size_t start) {
  const size_t error = at_;
  if (!failed_ || At(error).Is(Tok::kEnd) || depth_ >= kMaxNesting / 2) return;
  int braces = 0;
  int parentheses = 0;
  const bool is_for = At(start).Is(Keyword::kFor);
  for (at_ = start; !At(at_).Is(Tok::kEnd); ++at_) {
    const Tok kind = At(at_).kind;
    if (kind == Tok::kRightBrace && braces == 0 && at_ > start) break;
    braces += kind == Tok::kLeftBrace ? 1 : kind == Tok::kRightBrace ? -1 : 0;
    parentheses += kind == Tok::kLeftParen ? 1 : kind == Tok::kRightParen ? -1 : 0;
    const bool ends =
        kind == Tok::kRightBrace || (kind == Tok::kSemicolon && (!is_for || parentheses <= 0));
    if (at_ >= error && braces <= 0 && ends &&
        !(At(start).Is(Keyword::kIf) && At(at_ + 1).Is(Keyword::kElse))) {
      ++at_;
      break;
    }
  }
  failed_ = At(at_).Is(Tok::kEnd);
}

// From an opening bracket to just past its partner.
size_t Parser::SkipBalanced(size_t index) const {
  int depth = 0;
  do {
    const Tok kind = At(index++).kind;
    if (kind == Tok::kEnd) break;
    depth += Opens(kind) ? 1 : Closes(kind) ? -1 : 0;
  } while (depth > 0);
  return index;
}

// From a `<` to just past its `>`, if what lies between could be generic arguments. A `>>` that
// also closes an outer list counts as that list's.
std::optional<size_t> Parser::SkipGenericArguments(size_t index, bool in_type) const {
  for (int depth = 0; depth <= kMaxNesting;) {
    const Tok kind = At(index).kind;
    if (kind == Tok::kLeftParen || kind == Tok::kLeftBracket) {
      index = SkipBalanced(index);
      continue;
    }
    const bool is_logical = kind == Tok::kAndAnd || kind == Tok::kOrOr || kind == Tok::kQuestion ||
                            kind == Tok::kColon || kind == Tok::kEqual || kind == Tok::kNotEqual;
    if (kind == Tok::kEnd || kind == Tok::kSemicolon || kind == Tok::kLeftBrace || Closes(kind) ||
        IsAssignment(kind) || (is_logical && !in_type)) {
      break;
    }
    depth += kind == Tok::kLess         ? 1
             : kind == Tok::kGreater    ? -1
             : kind == Tok::kShiftRight ? -2
                                        : 0;
    if (depth < 0) return in_generic_arguments_ ? std::optional(index) : std::nullopt;
    ++index;
    if (depth == 0) return index;
  }
  return std::nullopt;
}

// Past what could be a type.
std::optional<size_t> Parser::SkipType(size_t index) const {
  if (At(index).Is(Tok::kScope)) ++index;
  while (true) {
    if (!At(index++).Is(Tok::kIdentifier)) return std::nullopt;
    if (IsPackOperator(At(index - 1).keyword())) index = SkipBalanced(index);
    if (At(index).Is(Tok::kLess)) {
      const std::optional<size_t> end =
          SkipGenericArguments(index, At(index - 1).name->names_a_type);
      if (!end) return std::nullopt;
      index = *end;
    }
    if (!At(index).Is(Tok::kDot) && !At(index).Is(Tok::kScope)) break;
    ++index;
  }
  while (At(index).Is(Tok::kStar) || At(index).Is(Tok::kLeftBracket)) index = SkipBalanced(index);
  return index;
}

bool Parser::NamesAType(const Token& token) const {
  return token.name != nullptr && token.name->variables_in_scope == 0 &&
         (token.name->names_a_type || token.Is(Keyword::kThisType) ||
          context_.hooks.IsBuiltinType(token.name));
}

}  // namespace argot::frontend
