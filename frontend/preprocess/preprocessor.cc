#include "frontend/preprocess/preprocessor.h"

#include <deque>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "frontend/lex/lexer.h"
#include "frontend/preprocess/condition.h"
#include "frontend/preprocess/macros.h"
#include "support/work_counter.h"

namespace argot::frontend {
namespace {

constexpr size_t kMaxIncludeDepth = 200;
// Of the files that are included again, which a few short ones can do without end.
constexpr size_t kMaxRepeats = 65'536;
constexpr size_t kMaxRepeatedBytes = 64 << 20;
constexpr size_t kMaxRepeatedTokens = 4'000'000;
constexpr int kLatestVersion = 2026;

using Line = std::span<const Token>;

std::string Join(Line line) {
  std::string text;
  for (const Token& token : line) {
    absl::StrAppend(&text, token.follows_space && !text.empty() ? " " : "", token.text);
  }
  return text;
}

// Gives the tokens of the active lines of a file and its includes, obeying directives on the way.
class Preprocessor : public Macros::Input {
 public:
  Preprocessor(FileFinder& finder, NameTable& names, SourceManager& sources,
               Diagnostics& diagnostics)
      : finder_(finder),
        names_(names),
        sources_(sources),
        diagnostics_(diagnostics),
        macros_(names, sources, diagnostics) {}

  void Predefine(std::string_view name, std::string_view value) {
    const SourceFile& file = sources_.AddFile("<command line>", absl::StrCat(name, " ", value));
    const std::vector<Token> tokens = Lex(file.text, file.start, names_, sources_);
    macros_.Define(Line(tokens).first(tokens.size() - 1), file.start);
  }

  Preprocessed Run(const SourceFile& file) && {
    Enter(file, {});
    // Room that is never touched costs nothing, and growing would copy every token.
    result_.tokens.reserve(file.text.size() / 2 + 1);
    macros_.Expand(*this, result_.tokens);
    std::erase_if(result_.tokens, [&, reported = false](const Token& token) mutable {
      // Inline target code, which the parser skips, has dollar signs.
      if (!token.Is(Tok::kInvalid) || token.text == "$") return false;
      if (!std::exchange(reported, true)) ReportInvalid(token, diagnostics_);
      return true;
    });
    result_.tokens.push_back(end_);
    CountWork<"tokens">(result_.tokens.size());
    return std::move(result_);
  }

  const Token& Peek() override {
    while (!files_.empty()) {
      File& file = files_.back();
      const Token& token = file.lexer.token();
      if (token.Is(Tok::kEnd)) {
        for (const Condition& open : file.conditions) {
          diagnostics_.Error(open.loc, "this conditional has no #endif");
        }
        end_ = token;
        files_.pop_back();
      } else if (token.Is(Tok::kHash) && token.starts_line) {
        line_.clear();
        for (file.lexer.Advance(); !token.starts_line; file.lexer.Advance()) line_.push_back(token);
        if (!line_.empty()) Obey(line_[0], Line(line_).subspan(1));
      } else if (file.is_active()) {
        return token;
      } else {
        file.lexer.Advance();
      }
    }
    return end_;
  }

  Token Next() override {
    const Token token = Peek();
    if (files_.empty()) return token;
    files_.back().lexer.Advance();
    repeated_tokens_ += files_.back().is_repeat ? 1 : 0;
    return token;
  }

 private:
  struct Condition {
    SourceLoc loc;
    bool is_active;
    bool is_settled;  // No later branch can be taken.
    bool has_else = false;
  };
  struct File {
    bool is_active() const { return conditions.empty() || conditions.back().is_active; }

    const SourceFile* source;
    std::string identity;  // Empty until needed, for the main file.
    Lexer lexer;
    std::vector<Condition> conditions = {};
    bool is_repeat = false;
  };

  void Enter(const SourceFile& file, std::string identity) {
    files_.push_back({&file, std::move(identity), Lexer(file.text, file.start, names_, sources_)});
  }

  void Obey(const Token& directive, Line line) {
    const std::string_view name = directive.text;
    if (name == "if" || name == "ifdef" || name == "ifndef") return Open(directive, line);
    if (name == "elif" || name == "else" || name == "endif") return Branch(directive, line);
    if (!files_.back().is_active()) return;
    if (name == "define") return macros_.Define(line, directive.loc);
    if (name == "undef") return macros_.Undefine(OneName(directive, line));
    if (name == "include") return Include(directive, line);
    if (name == "line") return Renumber(directive, line);
    if (name == "pragma") return Pragma(line);
    if (name == "language" || name == "lang") return Language(directive, line);
    if (name == "error" || name == "warning") {
      diagnostics_.Report(name == "error" ? Severity::kError : Severity::kWarning, directive.loc,
                          absl::StrCat("#", name, " ", Join(line)));
    } else if (name == "version" || name == "extension") {
      diagnostics_.Error(directive.loc, "'#$0' is GLSL, which is not supported", name);
    } else {
      diagnostics_.Error(directive.loc, "unknown preprocessor directive '#$0'", name);
    }
  }

  Name OneName(const Token& directive, Line line) {
    if (line.empty() || !line[0].Is(Tok::kIdentifier)) {
      diagnostics_.Error(directive.loc, "'#$0' needs the name of a macro", directive.text);
      return nullptr;
    }
    ExpectEnd(directive, line.subspan(1));
    return line[0].name;
  }

  void ExpectEnd(const Token& directive, Line rest) {
    if (!rest.empty())
      diagnostics_.Error(rest[0].loc, "unexpected text after '#$0'", directive.text);
  }

  bool Test(const Token& directive, Line line) {
    if (directive.text.ends_with("def")) {
      return macros_.IsDefined(OneName(directive, line)) == (directive.text == "ifdef");
    }
    return EvaluateCondition(macros_.Expand(line, /*is_condition=*/true), directive.loc,
                             diagnostics_);
  }

  void Open(const Token& directive, Line line) {
    File& file = files_.back();
    const bool is_reached = file.is_active();
    const bool is_taken = is_reached && Test(directive, line);
    file.conditions.push_back({directive.loc, is_taken, is_taken || !is_reached});
  }

  void Branch(const Token& directive, Line line) {
    std::vector<Condition>& conditions = files_.back().conditions;
    if (conditions.empty()) {
      diagnostics_.Error(directive.loc, "'#$0' has no '#if' before it", directive.text);
      return;
    }
    const bool is_elif = directive.text == "elif";
    if (!is_elif && (conditions.size() == 1 || conditions.end()[-2].is_active))
      ExpectEnd(directive, line);
    if (directive.text == "endif") return conditions.pop_back();
    Condition& condition = conditions.back();
    if (condition.has_else)
      diagnostics_.Error(directive.loc, "'#$0' follows '#else'", directive.text);
    condition.has_else = !is_elif;
    condition.is_active = !condition.is_settled && (!is_elif || Test(directive, line));
    condition.is_settled |= condition.is_active;
  }

  void Include(const Token& directive, Line line) {
    const std::vector<Token> expanded =
        !line.empty() && line[0].Is(Tok::kIdentifier) ? macros_.Expand(line) : std::vector<Token>();
    if (!expanded.empty()) line = expanded;
    const bool is_angled =
        line.size() > 2 && line[0].Is(Tok::kLess) && line.back().Is(Tok::kGreater);
    if (!is_angled && (line.empty() || !line[0].Is(Tok::kString))) {
      diagnostics_.Error(directive.loc, "'#include' needs \"FILE\" or <FILE>");
      return;
    }
    if (!is_angled) ExpectEnd(directive, line.subspan(1));
    const std::string spelling = is_angled
                                     ? Join(line.subspan(1, line.size() - 2))
                                     : std::string(line[0].text.substr(1, line[0].text.size() - 2));
    if (files_.size() > kMaxIncludeDepth) {
      return GiveUp(line[0].loc, absl::StrCat("includes nest deeper than ", kMaxIncludeDepth,
                                              "; does a file include itself?"));
    }
    std::optional<FileFinder::File> found = finder_.Find({&spelling, 1}, line[0].loc, is_angled);
    if (!found || once_.contains(found->identity)) return;
    const bool is_repeat = !included_.insert(found->identity).second;
    if (is_repeat) repeated_bytes_ += found->text.size();
    if (is_repeat && (++repeats_ > kMaxRepeats || repeated_bytes_ > kMaxRepeatedBytes ||
                      repeated_tokens_ > kMaxRepeatedTokens)) {
      return GiveUp(line[0].loc, absl::StrCat("files are included again more than ", kMaxRepeats,
                                              " times, or for more than 64 MiB or ",
                                              kMaxRepeatedTokens, " tokens; use '#pragma once'"));
    }
    Enter(sources_.AddView(std::move(found->path), found->text, directive.loc),
          std::move(found->identity));
    files_.back().is_repeat = is_repeat;
  }

  void GiveUp(SourceLoc loc, std::string_view reason) {
    diagnostics_.Error(loc, "$0", reason);
    for (File& file : files_) {
      file.lexer.SkipToEnd();
      file.conditions.clear();
    }
  }

  void Renumber(const Token& directive, Line line) {
    const std::vector<Token> tokens = macros_.Expand(line);
    if (tokens.empty() || tokens[0].Is(Keyword::kDefault)) {
      return sources_.AddLineDirective(directive.loc, std::nullopt, {});
    }
    uint32_t number = 0;
    if (!absl::SimpleAtoi(tokens[0].text, &number)) {
      diagnostics_.Error(tokens[0].loc, "'#line' needs a line number");
      return;
    }
    const bool has_path = tokens.size() > 1 && tokens[1].Is(Tok::kString);
    sources_.AddLineDirective(directive.loc, number,
                              has_path ? tokens[1].text.substr(1, tokens[1].text.size() - 2) : "");
  }

  void Pragma(Line line) {
    if (line.empty() || line[0].text == "warning") return;
    if (line[0].text == "once") {
      const File& file = files_.back();
      once_.insert(file.identity.empty() ? finder_.Identity(file.source->path) : file.identity);
    } else if (line[0].text == "pack_matrix") {
      diagnostics_.Warning(line[0].loc,
                           "'#pragma pack_matrix' is ignored; use row_major, column_major or a "
                           "-matrix-layout flag");
    } else {
      diagnostics_.Warning(line[0].loc, "unknown '#pragma $0' is ignored", line[0].text);
    }
  }

  void Language(const Token& directive, Line line) {
    if (!line.empty() && line[0].text == "slang") line = line.subspan(1);
    const std::string_view version = line.size() == 1 ? line[0].text : "";
    if (version == "latest" || version == "next" || version == "202c") {
      result_.language_version = kLatestVersion;
    } else if (version == "legacy") {
      result_.language_version = 2018;
    } else if (!absl::SimpleAtoi(version, &result_.language_version)) {
      diagnostics_.Error(directive.loc, "expected '#language slang VERSION'");
    }
  }

  FileFinder& finder_;
  NameTable& names_;
  SourceManager& sources_;
  Diagnostics& diagnostics_;
  Macros macros_;
  std::deque<File> files_;
  absl::flat_hash_set<std::string> once_;
  absl::flat_hash_set<std::string> included_;
  size_t repeats_ = 0;
  size_t repeated_bytes_ = 0;
  size_t repeated_tokens_ = 0;
  std::vector<Token> line_;  // Of the directive that is being obeyed.
  Token end_;
  Preprocessed result_;
};

}  // namespace

Preprocessed Preprocess(const SourceFile& file,
                        std::span<const std::pair<std::string, std::string>> defines,
                        FileFinder& finder, NameTable& names, SourceManager& sources,
                        Diagnostics& diagnostics) {
  Preprocessor preprocessor(finder, names, sources, diagnostics);
  for (const auto& [name, value] : defines) preprocessor.Predefine(name, value);
  return std::move(preprocessor).Run(file);
}

}  // namespace argot::frontend
