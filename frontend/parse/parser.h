#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "frontend/parse/parse.h"

namespace argot::frontend {

// Recursive descent. It never backtracks: where the grammar is ambiguous it scans ahead over
// tokens. After an error every token reads as the end, until a statement or declaration recovers.
class Parser {
 public:
  Parser(std::vector<Token> tokens, const ParseContext& context);

  void ParseFile(Decl& file);
  Expr* ParseWholeGenericArgument();

 private:
  static constexpr int kMaxNesting = 1024;

  using Decls = std::vector<Decl*>;
  using Exprs = absl::InlinedVector<Expr*, 4>;
  enum class Place : uint8_t { kFile, kType, kLocal };

  struct Prefix {
    uint32_t modifiers = 0;
    std::vector<Attribute> attributes;
    Decls generics;
    std::vector<Constraint> constraints;
  };

  // Counts the nesting of constructs, against the limit.
  class Nested {
   public:
    // A chain adds no level until it is told to.
    enum Chain : uint8_t { kChain };

    Nested(Parser& parser, Chain /*tag*/) : parser_(parser), outer_(parser.depth_) {}
    explicit Nested(Parser& parser) : Nested(parser, kChain) { Deepen(); }
    ~Nested() { parser_.depth_ = outer_; }
    void Deepen() {
      if (++parser_.depth_ > kMaxNesting) [[unlikely]]
        parser_.FailTooDeep();
    }

   private:
    Parser& parser_;
    int outer_;
  };

  // Forgets the variables declared during its life.
  class VariableScope {
   public:
    explicit VariableScope(Parser& parser) : parser_(parser), size_(parser.variables_.size()) {}
    ~VariableScope();

   private:
    Parser& parser_;
    size_t size_;
  };

  // parser.cc: tokens, errors and looking ahead.
  const Token& At(size_t index) const { return tokens_[std::min(index, tokens_.size() - 1)]; }
  const Token& Peek(size_t ahead = 0) const { return failed_ ? tokens_.back() : At(at_ + ahead); }
  const Token& Next();
  template <typename Kind>
  bool Accept(Kind kind) {
    if (!Peek().Is(kind)) return false;
    ++at_;
    return true;
  }
  bool AcceptWord(std::string_view word);
  // For loops over a list: false at the end of the input too.
  bool Until(Tok closer);
  void Expect(Tok kind);
  Name ExpectName(std::string_view what);
  bool AcceptGreater();
  void Fail(std::string_view expected);
  void FailAt(SourceLoc loc, std::string_view message);
  void FailTooDeep();
  void Recover(size_t start);
  size_t SkipBalanced(size_t index) const;
  std::optional<size_t> SkipGenericArguments(size_t index, bool in_type) const;
  std::optional<size_t> SkipType(size_t index) const;
  bool NamesAType(const Token& token) const;
  void DeclareVariable(Name name);

  // expressions.cc
  Expr* NewExpr(ExprKind kind, SourceLoc loc, std::initializer_list<Expr*> operands = {},
                Tok op = Tok::kEnd);
  Expr* NewExpr(ExprKind kind, SourceLoc loc, const Exprs& operands);
  Expr* NewName(Name name, SourceLoc loc);
  Expr* ParseExpression();
  Expr* ParseAssignment();
  Expr* ParseBinary(int least);
  Expr* ParseUnary();
  Expr* ParsePostfix(Expr* base);
  Expr* ParsePrimary();
  Expr* ParseNamed();
  Expr* ParseLiteral(bool is_negated);
  Expr* ParseParenthesized();
  Expr* ParseLambda();
  Expr* ParseMember(Expr* base);
  Expr* ParseApplication(Expr* generic);
  Expr* ParseGenericArgument();
  Expr* ParseType();
  Expr* ParseSimpleType();
  Expr* ParseFunctype();
  Expr* ParseArraySuffixes(Expr* element);
  void ParseArguments(Tok closer, Exprs& out);
  Name ParseOperatorName();
  bool AtCast() const;
  bool AtGenericArguments(const Expr& generic) const;

  // statements.cc
  Stmt* NewStmt(StmtKind kind, SourceLoc loc, std::initializer_list<Stmt*> children = {});
  Stmt* ParseBlock();
  Stmt* ParseStatement();
  Stmt* ParseKeywordStatement();
  Stmt* ParseSimpleStatement();
  Stmt* ParseIf();
  Stmt* ParseLoop();
  Stmt* ParseDo();
  Stmt* ParseJump(StmtKind kind);
  Stmt* ParseInternalSyntax();
  Expr* ParseCondition();
  bool AtDeclaration() const;

  // modifiers.cc
  void ParsePrefix(Prefix& prefix);
  bool AtModifier(size_t index) const;
  void ParseAttributes(std::vector<Attribute>& out);
  void ParseGenericParameters(Prefix& prefix);
  Decl* ParseGenericParameter(Prefix& prefix);
  void ParseWhereClauses(Prefix& prefix);
  void ParseSemantics(Decl& decl, Prefix& prefix);
  void Finish(Decl& decl, const Prefix& prefix);

  // declarations.cc
  Decl* NewDecl(DeclKind kind, SourceLoc loc, Name name = nullptr);
  Decl* NewNamedDecl(DeclKind kind, std::string_view what);
  void ParseDeclarations(Place place, Tok closer, Decls& out);
  void ParseDeclaration(Place place, Decls& out);
  bool ParseKeywordDeclaration(Place place, Prefix& prefix, Decls& out);
  void ParseDeclarators(Expr* type, Place place, Prefix& prefix, Decls& out);
  void ParseTypedef(Prefix& prefix, Decls& out);
  Expr* ParseTypeOrDefinition(Prefix& prefix, Decls& out);
  Decl* ParseAggregate(DeclKind kind, Prefix& prefix);
  void ParseEnumCases(Decl& decl);
  void ParseBases(Decl& decl);
  Decl* ParseAlias(DeclKind kind, Prefix& prefix);
  Decl* ParseModernVariable(Prefix& prefix);
  Decl* ParseFunction(Decl* decl, Prefix& prefix);
  Decl* ParseProperty(Prefix& prefix);
  void ParseAccessors(Decl& decl);
  void ParseParameters(Decl& decl);
  Decl* ParseParameter();
  Decl* ParseNamespace();
  void ParseConstantBuffer(Prefix& prefix, Decls& out);
  Decl* ParseModuleReference(DeclKind kind, const Prefix& prefix);

  std::vector<Token> tokens_;
  ParseContext context_;
  Arena& arena_;
  Decl* file_ = nullptr;
  size_t at_ = 0;
  int depth_ = 0;
  bool failed_ = false;
  bool in_generic_arguments_ = false;  // Where `>` closes instead of comparing.
  std::vector<Name> variables_;
};

}  // namespace argot::frontend
