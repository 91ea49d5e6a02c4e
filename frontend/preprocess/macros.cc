#include "frontend/preprocess/macros.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "frontend/lex/lexer.h"

namespace argot::frontend {
namespace {

constexpr size_t kMaxExpandedTokens = 4'000'000;
constexpr size_t kMaxTextMade = 16 << 20;
constexpr int kMaxArgumentDepth = 256;

class SpanInput : public Macros::Input {
 public:
  explicit SpanInput(std::span<const Token> tokens) : tokens_(tokens) {}

  const Token& Peek() override { return at_ < tokens_.size() ? tokens_[at_] : end_; }
  Token Next() override { return at_ < tokens_.size() ? tokens_[at_++] : end_; }

 private:
  std::span<const Token> tokens_;
  size_t at_ = 0;
  Token end_;
};

std::string Quote(std::string_view text) {
  return absl::StrCat("\"", absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}}), "\"");
}

std::string Stringize(std::span<const Token> tokens) {
  std::string text;
  for (const Token& token : tokens) {
    absl::StrAppend(&text, token.follows_space && !text.empty() ? " " : "", token.text);
  }
  return Quote(text);
}

}  // namespace

// An input, with the replacements that are being read stacked on top of it.
class Macros::Stream {
 public:
  explicit Stream(Input& input) : input_(input) {}

  const Token& Peek() {
    return HasReplacement() ? stack_.back().tokens[stack_.back().at] : input_.Peek();
  }
  Token Next() {
    return HasReplacement() ? stack_.back().tokens[stack_.back().at++] : input_.Next();
  }
  void Push(Macro& macro, std::vector<Token> tokens) {
    macro.is_expanding = true;
    stack_.push_back({&macro, std::move(tokens)});
  }

 private:
  struct Replacement {
    Macro* macro;
    std::vector<Token> tokens;
    size_t at = 0;
  };

  bool HasReplacement() {
    while (!stack_.empty() && stack_.back().at == stack_.back().tokens.size()) {
      stack_.back().macro->is_expanding = false;
      stack_.pop_back();
    }
    return !stack_.empty();
  }

  Input& input_;
  std::vector<Replacement> stack_;
};

Macros::Macros(NameTable& names, SourceManager& sources, Diagnostics& diagnostics)
    : names_(names),
      sources_(sources),
      diagnostics_(diagnostics),
      line_macro_(names.Intern("__LINE__")),
      file_macro_(names.Intern("__FILE__")) {
  line_macro_->was_macro = file_macro_->was_macro = true;
}

bool Macros::IsDefined(Name name) const {
  return defined_.contains(name) || name == line_macro_ || name == file_macro_;
}

void Macros::Define(std::span<const Token> line, SourceLoc directive) {
  if (line.empty() || !line[0].Is(Tok::kIdentifier)) {
    diagnostics_.Error(line.empty() ? directive : line[0].loc, "expected the name of a macro");
    return;
  }
  Macro macro{line[0].name, line[0].loc};
  std::span<const Token> rest = line.subspan(1);
  macro.takes_arguments = !rest.empty() && rest[0].Is(Tok::kLeftParen) && !rest[0].follows_space;
  if (macro.takes_arguments && !ReadParameters(rest, macro)) return;
  macro.body.assign(rest.begin(), rest.end());
  if (!CheckBody(macro)) return;

  Macro*& slot = defined_[macro.name];
  if (slot != nullptr &&
      !std::ranges::equal(slot->body, macro.body, {}, &Token::text, &Token::text)) {
    diagnostics_.Warning(macro.loc, "the macro '$0' is redefined", macro.name->text)
        .Note(slot->loc, "it was defined here");
  }
  macro.name->was_macro = true;
  slot = &storage_.emplace_back(std::move(macro));
}

bool Macros::ReadParameters(std::span<const Token>& rest, Macro& macro) {
  size_t at = 1;
  const auto accept = [&](Tok kind) { return at < rest.size() && rest[at].Is(kind) && ++at != 0; };
  const auto fail = [&](std::string_view message) {
    diagnostics_.Error(rest[std::min(at, rest.size() - 1)].loc, "$0", message);
    return false;
  };
  while (!accept(Tok::kRightParen)) {
    if (macro.is_variadic) return fail("'...' must be a macro's last parameter");
    if (!macro.parameters.empty() && !accept(Tok::kComma)) {
      return fail("expected ',' or ')' in the macro's parameters");
    }
    const bool is_named = accept(Tok::kIdentifier);
    const Name name = is_named ? rest[at - 1].name : names_.Intern("__VA_ARGS__");
    macro.is_variadic = accept(Tok::kEllipsis);
    if (!is_named && !macro.is_variadic) return fail("expected the name of a macro parameter");
    if (std::ranges::count(macro.parameters, name) != 0) {
      return fail(absl::StrCat("the macro has two parameters named '", name->text, "'"));
    }
    macro.parameters.push_back(name);
  }
  rest = rest.subspan(at);
  return true;
}

bool Macros::CheckBody(const Macro& macro) {
  const std::vector<Token>& body = macro.body;
  for (size_t i = 0; i < body.size(); ++i) {
    const bool is_last = i + 1 == body.size();
    if (body[i].Is(Tok::kHashHash) && (i == 0 || is_last)) {
      diagnostics_.Error(body[i].loc, "'##' needs a token on each side");
      return false;
    }
    if (body[i].Is(Tok::kHash) && macro.takes_arguments &&
        (is_last || std::ranges::count(macro.parameters, body[i + 1].name) == 0)) {
      diagnostics_.Error(body[i].loc, "'#' must be followed by a parameter of the macro");
      return false;
    }
  }
  return true;
}

std::vector<Token> Macros::Expand(std::span<const Token> tokens, bool is_condition) {
  SpanInput input(tokens);
  std::vector<Token> out;
  Expand(input, out, is_condition);
  return out;
}

void Macros::Expand(Input& input, std::vector<Token>& out, bool is_condition) {
  Stream stream(input);
  for (Token token = stream.Next(); !token.Is(Tok::kEnd); token = stream.Next()) {
    if (is_condition && token.Is(Keyword::kDefined)) token = EvaluateDefined(token, stream);
    if (token.name == nullptr || !token.name->was_macro || token.is_painted) {
      out.push_back(token);
      continue;
    }
    const auto found = defined_.find(token.name);
    Macro* macro = found == defined_.end() ? nullptr : found->second;
    if (macro == nullptr && token.name == line_macro_) {
      token = MakeToken(Tok::kNumber, absl::StrCat(sources_.Resolve(token.loc).line), token.loc);
    } else if (macro == nullptr && token.name == file_macro_) {
      token = MakeToken(Tok::kString, Quote(sources_.Resolve(token.loc).path), token.loc);
    }
    token.is_painted = macro != nullptr && macro->is_expanding;
    if (macro == nullptr || token.is_painted ||
        (macro->takes_arguments && !stream.Peek().Is(Tok::kLeftParen))) {
      out.push_back(token);
      continue;
    }
    const std::optional<Arguments> arguments =
        macro->takes_arguments ? ReadArguments(*macro, token, stream) : Arguments();
    if (arguments) stream.Push(*macro, Substitute(*macro, token, *arguments));
  }
}

Token Macros::EvaluateDefined(const Token& keyword, Stream& stream) {
  Token operand = stream.Next();
  const bool has_parentheses = operand.Is(Tok::kLeftParen);
  if (has_parentheses) operand = stream.Next();
  if (!operand.Is(Tok::kIdentifier) || (has_parentheses && !stream.Next().Is(Tok::kRightParen))) {
    diagnostics_.Error(keyword.loc, "expected 'defined NAME' or 'defined(NAME)'");
  }
  return MakeToken(Tok::kNumber, IsDefined(operand.name) ? "1" : "0", keyword.loc);
}

std::optional<Macros::Arguments> Macros::ReadArguments(const Macro& macro, const Token& use,
                                                       Stream& stream) {
  const size_t wanted = macro.parameters.size();
  Arguments arguments(1);
  stream.Next();
  for (int depth = 0;;) {
    Token token = stream.Next();
    if (token.Is(Tok::kEnd)) {
      diagnostics_.Error(use.loc, "the arguments of the macro '$0' are never closed", use.text);
      return std::nullopt;
    }
    if (token.Is(Tok::kLeftParen)) ++depth;
    if (token.Is(Tok::kRightParen) && depth-- == 0) break;
    if (token.Is(Tok::kComma) && depth == 0 && !(macro.is_variadic && arguments.size() == wanted)) {
      arguments.emplace_back();
      continue;
    }
    if (const auto named = defined_.find(token.name); named != defined_.end()) {
      token.is_painted |= named->second->is_expanding;
    }
    arguments.back().push_back(token);
  }
  if (wanted == 0 && arguments.size() == 1 && arguments[0].empty()) arguments.clear();
  if (macro.is_variadic && arguments.size() + 1 == wanted) arguments.emplace_back();
  if (arguments.size() == wanted) return arguments;
  diagnostics_
      .Error(use.loc, "the macro '$0' takes $1 argument(s), not $2", use.text, wanted,
             arguments.size())
      .Note(macro.loc, "it is defined here");
  return std::nullopt;
}

bool Macros::Spend(size_t tokens, const Token& use) {
  if (tokens_made_ > kMaxExpandedTokens) return false;
  tokens_made_ += tokens + 1;
  if (depth_ > kMaxArgumentDepth) {
    diagnostics_.Error(use.loc, "macro arguments nest deeper than $0", kMaxArgumentDepth);
    tokens_made_ = kMaxExpandedTokens + 1;
  } else if (text_made_ > kMaxTextMade) {
    diagnostics_.Error(use.loc, "'#' and '##' make more than 16 MiB of text");
    tokens_made_ = kMaxExpandedTokens + 1;
  } else if (tokens_made_ > kMaxExpandedTokens) {
    diagnostics_.Error(use.loc, "macros expand to more than $0 tokens", kMaxExpandedTokens);
  }
  return tokens_made_ <= kMaxExpandedTokens;
}

std::vector<Token> Macros::Substitute(const Macro& macro, const Token& use,
                                      const Arguments& arguments) {
  const auto index_of = [&](const Token& token) {
    return static_cast<size_t>(std::ranges::find(macro.parameters, token.name) -
                               macro.parameters.begin());
  };
  std::vector<std::optional<std::vector<Token>>> expanded(arguments.size());
  std::vector<Token> out;
  bool left_is_empty = false;  // The left side of a coming '##' gave no token.
  const std::vector<Token>& body = macro.body;
  for (size_t i = 0; i < body.size(); ++i) {
    const bool pastes = body[i].Is(Tok::kHashHash) && i + 1 < body.size();
    if (pastes) ++i;
    Token token = body[i];
    token.loc = sources_.AddExpansion({token.loc, use.loc, macro.name->text});
    std::span<const Token> piece(&token, 1);
    if (token.Is(Tok::kHash) && macro.takes_arguments) {
      token = MakeToken(Tok::kString, Stringize(arguments[index_of(body[++i])]), token.loc);
      text_made_ += token.text.size();
    } else if (const size_t index = index_of(token); index < arguments.size()) {
      piece = arguments[index];
      if (!pastes && (i + 1 == body.size() || !body[i + 1].Is(Tok::kHashHash))) {
        ++depth_;
        if (!expanded[index] && Spend(piece.size(), use)) expanded[index] = Expand(piece);
        --depth_;
        if (expanded[index]) piece = *expanded[index];
      }
    }
    const bool joins = pastes && !left_is_empty && !piece.empty();
    if (joins) text_made_ += out.back().text.size() + piece[0].text.size();
    if (!Spend(piece.size(), use)) return {};

    const size_t first = out.size();
    if (joins) Paste(out, piece[0]);
    out.insert(out.end(), piece.begin() + (joins ? 1 : 0), piece.end());
    if (!joins && !piece.empty())
      out[first].follows_space = i == 0 ? use.follows_space : body[i].follows_space;
    left_is_empty = piece.empty() && (!pastes || left_is_empty);
  }
  return out;
}

// Text that doesn't join into one token stays several, as HLSL's compilers leave it.
void Macros::Paste(std::vector<Token>& out, const Token& right) {
  const Token left = out.back();
  out.pop_back();
  for (Token token :
       Lex(sources_.Keep(absl::StrCat(left.text, right.text)), {}, names_, sources_)) {
    token.loc = left.loc;
    token.starts_line = false;
    token.follows_space = left.follows_space;
    if (!token.Is(Tok::kEnd)) out.push_back(token);
  }
}

Token Macros::MakeToken(Tok kind, std::string text, SourceLoc loc) {
  return {.kind = kind, .loc = loc, .text = sources_.Keep(std::move(text))};
}

}  // namespace argot::frontend
