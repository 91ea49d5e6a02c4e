#include "frontend/parse/parser.h"

namespace argot::frontend {

Stmt* Parser::NewStmt(StmtKind kind, SourceLoc loc, std::initializer_list<Stmt*> children) {
  return arena_.New<Stmt>(Stmt{.kind = kind, .loc = loc, .children = arena_.Copy(children)});
}

Stmt* Parser::ParseBlock() {
  const VariableScope scope(*this);
  Stmt* block = NewStmt(StmtKind::kBlock, Peek().loc);
  absl::InlinedVector<Stmt*, 8> children;
  Expect(Tok::kLeftBrace);
  while (Until(Tok::kRightBrace)) {
    const size_t start = at_;
    children.push_back(ParseStatement());
    Recover(start);
  }
  block->children = arena_.Copy(children);
  return block;
}

Stmt* Parser::ParseStatement() {
  const Nested nested(*this);
  const size_t start = at_;
  std::vector<Attribute> attributes;
  ParseAttributes(attributes);
  const Token& token = Peek();
  Stmt* statement = token.Is(Tok::kLeftBrace) ? ParseBlock() : ParseKeywordStatement();
  if (statement != nullptr) {
    statement->attributes = arena_.Copy(attributes);
    return statement;
  }
  if (token.Is(Tok::kIdentifier) && Peek(1).Is(Tok::kColon)) {
    at_ += 2;
    Stmt* label = NewStmt(StmtKind::kLabel, token.loc, {ParseStatement()});
    label->name = token.name;
    return label;
  }
  if (!attributes.empty() && !failed_ && AtDeclaration()) at_ = start;  // They are its own.
  return ParseSimpleStatement();
}

bool Parser::AtDeclaration() const {
  const Token& token = Peek();
  if (token.Is(Tok::kLeftBracket)) return true;
  if (IsAssignment(Peek(1).kind)) return false;
  switch (token.keyword()) {
    case Keyword::kLet:
    case Keyword::kVar:
    case Keyword::kTypedef:
    case Keyword::kTypealias:
    case Keyword::kUsing:
    case Keyword::kFunc:
      return Peek(1).Is(Tok::kIdentifier);
    case Keyword::kStruct:
    case Keyword::kEnum:
    case Keyword::kFunctype:
      return true;
    case Keyword::kTry:
    case Keyword::kEach:
    case Keyword::kExpand:
      return false;
    case Keyword::kNoDiff: {
      const std::optional<size_t> end = SkipType(at_ + 1);
      return end && At(*end).Is(Tok::kIdentifier);
    }
    default:
      break;
  }
  if (AtModifier(at_)) return true;
  const std::optional<size_t> end = SkipType(at_);
  if (!end) return false;
  const Token& after = At(*end);
  if (after.Is(Tok::kAmp)) return NamesAType(token);
  if (!after.Is(Tok::kIdentifier) || after.Is(Keyword::kIs) || after.Is(Keyword::kAs)) return false;
  // `a * b` multiplies if `a` is a variable.
  return !At(*end - 1).Is(Tok::kStar) || NamesAType(token) || NamesAType(At(*end - 2)) ||
         At(*end + 1).Is(Tok::kAssign);
}

Stmt* Parser::ParseSimpleStatement() {
  Stmt* statement = NewStmt(StmtKind::kEmpty, Peek().loc);
  if (Accept(Tok::kSemicolon)) return statement;
  if (AtDeclaration()) {
    Decls decls;
    ParseDeclaration(Place::kLocal, decls);
    statement->kind = StmtKind::kDecl;
    statement->decls = arena_.Copy(decls);
  } else {
    statement->kind = StmtKind::kExpr;
    statement->expr = ParseExpression();
    Expect(Tok::kSemicolon);
  }
  return statement;
}

Stmt* Parser::ParseKeywordStatement() {
  const Token& token = Peek();
  switch (token.keyword()) {
    case Keyword::kIf:
      return ParseIf();
    case Keyword::kFor:
    case Keyword::kWhile:
      return ParseLoop();
    case Keyword::kDo:
      return ParseDo();
    case Keyword::kBreak:
      return ParseJump(StmtKind::kBreak);
    case Keyword::kContinue:
      return ParseJump(StmtKind::kContinue);
    case Keyword::kReturn:
      return ParseJump(StmtKind::kReturn);
    case Keyword::kThrow:
      return ParseJump(StmtKind::kThrow);
    case Keyword::kDiscard:
      return ParseJump(StmtKind::kDiscard);
    case Keyword::kInternalSyntax:
      return ParseInternalSyntax();
    case Keyword::kDefer:
      Next();
      return NewStmt(StmtKind::kDefer, token.loc, {ParseStatement()});
    case Keyword::kSwitch: {
      Next();
      Expr* selector = ParseCondition();
      Stmt* statement = ParseBlock();
      statement->kind = StmtKind::kSwitch;
      statement->loc = token.loc;
      statement->expr = selector;
      return statement;
    }
    case Keyword::kCase:
    case Keyword::kDefault: {
      Stmt* label = NewStmt(StmtKind::kCase, Next().loc);
      if (token.Is(Keyword::kCase)) label->expr = ParseAssignment();
      Expect(Tok::kColon);
      return label;
    }
    case Keyword::kElse:
      FailAt(token.loc, "this 'else' has no 'if'");
      return nullptr;
    default:
      return nullptr;
  }
}

Expr* Parser::ParseCondition() {
  Expect(Tok::kLeftParen);
  Expr* condition = ParseExpression();
  Expect(Tok::kRightParen);
  return condition;
}

Stmt* Parser::ParseIf() {
  const VariableScope scope(*this);
  Stmt* statement = NewStmt(StmtKind::kIf, Next().loc, {nullptr, nullptr});
  if (Peek(1).Is(Keyword::kLet) && Peek(2).Is(Tok::kIdentifier)) {
    Expect(Tok::kLeftParen);
    Prefix prefix;
    statement->decls = arena_.Copy(Decls{ParseModernVariable(prefix)});
    Expect(Tok::kRightParen);
  } else {
    statement->expr = ParseCondition();
  }
  statement->children[0] = ParseStatement();
  if (Accept(Keyword::kElse)) statement->children[1] = ParseStatement();
  return statement;
}

Stmt* Parser::ParseLoop() {
  const VariableScope scope(*this);
  const Token& keyword = Next();
  Stmt* loop = NewStmt(StmtKind::kFor, keyword.loc, {nullptr, nullptr});
  if (keyword.Is(Keyword::kWhile)) {
    loop->expr = ParseCondition();
  } else {
    Expect(Tok::kLeftParen);
    loop->children[0] = ParseSimpleStatement();
    if (!Peek().Is(Tok::kSemicolon)) loop->expr = ParseExpression();
    Expect(Tok::kSemicolon);
    if (!Peek().Is(Tok::kRightParen)) loop->step = ParseExpression();
    Expect(Tok::kRightParen);
  }
  loop->children[1] = ParseStatement();
  return loop;
}

Stmt* Parser::ParseDo() {
  const SourceLoc loc = Next().loc;
  Stmt* statement = ParseStatement();
  if (Accept(Keyword::kWhile)) {
    statement = NewStmt(StmtKind::kDoWhile, loc, {statement});
    statement->expr = ParseCondition();
    Expect(Tok::kSemicolon);
    return statement;
  }
  if (!Peek().Is(Keyword::kCatch)) Fail("'while' or 'catch'");
  for (Nested nested(*this); Peek().Is(Keyword::kCatch); nested.Deepen()) {
    const VariableScope scope(*this);
    statement = NewStmt(StmtKind::kCatch, Next().loc, {statement, nullptr});
    if (Accept(Tok::kLeftParen)) {
      statement->decls = arena_.Copy(Decls{ParseParameter()});
      Expect(Tok::kRightParen);
    }
    statement->children[1] = ParseStatement();
  }
  return statement;
}

Stmt* Parser::ParseJump(StmtKind kind) {
  Stmt* jump = NewStmt(kind, Next().loc);
  if (kind == StmtKind::kBreak && Peek().Is(Tok::kIdentifier)) jump->name = Next().name;
  if (kind == StmtKind::kThrow || (kind == StmtKind::kReturn && !Peek().Is(Tok::kSemicolon))) {
    jump->expr = ParseExpression();
  }
  Expect(Tok::kSemicolon);
  return jump;
}

Stmt* Parser::ParseInternalSyntax() {
  Stmt* statement = NewStmt(StmtKind::kUnsupported, Peek().loc);
  statement->name = Next().name;
  if (Peek().Is(Tok::kLeftBrace)) {
    at_ = SkipBalanced(at_);
  } else {
    while (Until(Tok::kSemicolon)) Next();
  }
  return statement;
}

}  // namespace argot::frontend
