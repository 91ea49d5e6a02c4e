#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "frontend/parse/parser.h"

namespace argot::frontend {
namespace {

// Whether a token can only begin an operand, never continue an expression.
bool BeginsOperand(const Token& token) {
  switch (token.kind) {
    case Tok::kIdentifier:
      return !token.Is(Keyword::kIs) && !token.Is(Keyword::kAs);
    case Tok::kNumber:
    case Tok::kString:
    case Tok::kCharacter:
    case Tok::kBang:
    case Tok::kTilde:
      return true;
    default:
      return false;
  }
}

uint32_t QualifierOf(const Token& token) {
  if (token.Is(Keyword::kRowMajor)) return kRowMajor;
  if (token.Is(Keyword::kColumnMajor)) return kColumnMajor;
  if (token.Is(Keyword::kNoDiff)) return kNoDiff;
  if (token.text == "unorm") return kUnorm;
  return token.text == "snorm" ? uint32_t{kSnorm} : 0;
}

bool IsPrefixOperator(Tok kind) {
  return kind == Tok::kPlus || kind == Tok::kMinus || kind == Tok::kBang || kind == Tok::kTilde ||
         kind == Tok::kStar || kind == Tok::kAmp || kind == Tok::kIncrement ||
         kind == Tok::kDecrement;
}

}  // namespace

Expr* Parser::NewExpr(ExprKind kind, SourceLoc loc, std::initializer_list<Expr*> operands, Tok op) {
  return arena_.New<Expr>(
      Expr{.kind = kind, .op = op, .loc = loc, .operands = arena_.Copy(operands)});
}

Expr* Parser::NewExpr(ExprKind kind, SourceLoc loc, const Exprs& operands) {
  return arena_.New<Expr>(Expr{.kind = kind, .loc = loc, .operands = arena_.Copy(operands)});
}

Expr* Parser::NewName(Name name, SourceLoc loc) {
  return arena_.New<Expr>(Expr{.kind = ExprKind::kName, .loc = loc, .name = name});
}

Expr* Parser::ParseExpression() {
  Nested nested(*this, Nested::kChain);
  Expr* left = ParseAssignment();
  while (Peek().Is(Tok::kComma)) {
    nested.Deepen();
    const SourceLoc loc = Next().loc;
    left = NewExpr(ExprKind::kBinary, loc, {left, ParseAssignment()}, Tok::kComma);
  }
  return left;
}

Expr* Parser::ParseAssignment() {
  const Nested nested(*this);
  if (Peek().Is(Keyword::kExpand) && Peek().name->variables_in_scope == 0 &&
      (BeginsOperand(Peek(1)) || Peek(1).Is(Tok::kLeftParen))) {
    const Token& keyword = Next();
    Expr* expand = NewExpr(ExprKind::kKeyword, keyword.loc, {ParseAssignment()});
    expand->name = keyword.name;
    return expand;
  }
  Expr* left = ParseBinary(1);
  const Token& op = Peek();
  if (Accept(Tok::kQuestion)) {
    Expr* then = ParseExpression();
    Expect(Tok::kColon);
    return NewExpr(ExprKind::kConditional, op.loc, {left, then, ParseAssignment()});
  }
  if (!IsAssignment(op.kind) || in_generic_arguments_) return left;
  Next();
  return NewExpr(ExprKind::kBinary, op.loc, {left, ParseAssignment()}, op.kind);
}

// A chain such as `a + b + c` doesn't count as nesting: later stages walk its left side in a loop.
Expr* Parser::ParseBinary(int least) {
  Nested nested(*this, Nested::kChain);
  Expr* left = ParseUnary();
  while (true) {
    const Token& op = Peek();
    if ((op.Is(Keyword::kIs) || op.Is(Keyword::kAs)) && Precedence(Tok::kLess) >= least) {
      nested.Deepen();
      Next();
      left = NewExpr(op.Is(Keyword::kIs) ? ExprKind::kIs : ExprKind::kAs, op.loc,
                     {left, ParseSimpleType()});
      continue;
    }
    const bool closes = in_generic_arguments_ && op.text.starts_with('>');
    if (closes || Precedence(op.kind) < least) return left;
    if (Precedence(op.kind) <= Precedence(Tok::kAndAnd)) nested.Deepen();
    Next();
    left =
        NewExpr(ExprKind::kBinary, op.loc, {left, ParseBinary(Precedence(op.kind) + 1)}, op.kind);
  }
}

bool Parser::AtCast() const {
  size_t first = at_ + 1;
  while (AtModifier(first)) ++first;
  const std::optional<size_t> end = SkipType(first);
  if (!end || !At(*end).Is(Tok::kRightParen)) return false;
  const Token& after = At(*end + 1);
  if (BeginsOperand(after) && !after.Is(Keyword::kElse)) return true;
  if (!IsPrefixOperator(after.kind) && !after.Is(Tok::kLeftParen) && !after.Is(Tok::kLeftBrace))
    return false;
  const Token& last = At(*end - 1);
  return last.Is(Tok::kIdentifier) ? NamesAType(last)
                                   : !last.Is(Tok::kRightBracket) || NamesAType(At(first));
}

Expr* Parser::ParseUnary() {
  const Token& token = Peek();
  if (token.Is(Tok::kIdentifier) && token.Is(Keyword::kNone))
    return ParsePostfix(NewName(Next().name, token.loc));
  const bool is_word =
      (token.Is(Keyword::kTry) || token.Is(Keyword::kNoDiff) || token.Is(Keyword::kEach)) &&
      token.name->variables_in_scope == 0 &&
      (BeginsOperand(Peek(1)) || Peek(1).Is(Tok::kLeftParen) || Peek(1).Is(Tok::kMinus));
  const bool is_cast = token.Is(Tok::kLeftParen) && AtCast();
  if (!is_word && !is_cast && !IsPrefixOperator(token.kind)) return ParsePostfix(ParsePrimary());

  const Nested nested(*this);
  Next();
  if (is_cast) {
    Expr* type = ParseType();
    Expect(Tok::kRightParen);
    return NewExpr(ExprKind::kCast, token.loc, {type, ParseUnary()});
  }
  const bool negates_literal = token.Is(Tok::kMinus) && Peek().Is(Tok::kNumber);
  Expr* operand = negates_literal ? ParsePostfix(ParseLiteral(true)) : ParseUnary();
  Expr* result =
      NewExpr(is_word ? ExprKind::kKeyword : ExprKind::kPrefix, token.loc, {operand}, token.kind);
  result->name = token.name;
  return result;
}

void Parser::ParseArguments(Tok closer, Exprs& out) {
  const bool outer = std::exchange(in_generic_arguments_, false);
  while (Until(closer)) {
    out.push_back(ParseAssignment());
    if (!Peek().Is(closer) && !Accept(Tok::kComma))
      Fail(absl::StrCat("',' or '", Spelling(closer), "'"));
  }
  in_generic_arguments_ = outer;
}

bool Parser::AtGenericArguments(const Expr& generic) const {
  const bool is_name = generic.kind == ExprKind::kName || generic.kind == ExprKind::kGlobalName;
  if (!is_name && generic.kind != ExprKind::kMember) return false;
  if (is_name && generic.name->variables_in_scope != 0) return false;
  const std::optional<size_t> end =
      SkipGenericArguments(at_, is_name && generic.name->names_a_type);
  if (!end) return false;
  const Token& after = At(*end);
  if (after.Is(Tok::kPlus) || after.Is(Tok::kMinus) || after.Is(Tok::kIncrement) ||
      after.Is(Tok::kDecrement)) {
    return false;
  }
  return !BeginsOperand(after) || after.Is(Keyword::kWhere);
}

Expr* Parser::ParsePostfix(Expr* base) {
  Nested nested(*this, Nested::kChain);
  for (;; nested.Deepen()) {
    const Token& token = Peek();
    if (Accept(Tok::kLeftParen) || Accept(Tok::kLeftBracket)) {
      const bool is_call = token.Is(Tok::kLeftParen);
      Exprs operands = {base};
      ParseArguments(is_call ? Tok::kRightParen : Tok::kRightBracket, operands);
      base = NewExpr(is_call ? ExprKind::kCall : ExprKind::kIndex, is_call ? base->loc : token.loc,
                     operands);
    } else if (token.Is(Tok::kDot) || token.Is(Tok::kScope) || token.Is(Tok::kArrow)) {
      base = ParseMember(base);
    } else if (token.Is(Tok::kLess) && AtGenericArguments(*base)) {
      base = ParseApplication(base);
    } else if (token.Is(Tok::kIncrement) || token.Is(Tok::kDecrement) ||
               (token.Is(Tok::kStar) && (Peek(1).Is(Tok::kRightParen) || Peek(1).Is(Tok::kComma) ||
                                         Peek(1).text.starts_with('>')))) {
      base = NewExpr(ExprKind::kPostfix, Next().loc, {base}, token.kind);
    } else {
      return base;
    }
  }
}

Expr* Parser::ParseMember(Expr* base) {
  const Tok op = Next().kind;
  Expr* member = NewExpr(ExprKind::kMember, Peek().loc, {base}, op);
  member->name =
      Peek().Is(Keyword::kOperator) ? ParseOperatorName() : ExpectName("a member's name");
  return member;
}

Name Parser::ParseOperatorName() {
  Next();
  const Token& op = Peek();
  std::string text = absl::StrCat("operator", op.text);
  if ((op.Is(Tok::kLeftParen) && Peek(1).Is(Tok::kRightParen)) ||
      (op.Is(Tok::kLeftBracket) && Peek(1).Is(Tok::kRightBracket)) ||
      (op.Is(Tok::kQuestion) && Peek(1).Is(Tok::kColon))) {
    Next();
    text += Next().text;
  } else if (Precedence(op.kind) != 0 || IsPrefixOperator(op.kind) || IsAssignment(op.kind) ||
             op.Is(Tok::kComma)) {
    Next();
  } else {
    Fail("an operator that can be overloaded");
  }
  return context_.names.Intern(text);
}

Expr* Parser::ParseApplication(Expr* generic) {
  const Nested nested(*this);
  Exprs operands = {generic};
  Next();
  while (!failed_ && !AcceptGreater()) {
    if (operands.size() > 1 && !Accept(Tok::kComma)) Fail("',' or '>'");
    operands.push_back(ParseGenericArgument());
  }
  return NewExpr(ExprKind::kApply, generic->loc, operands);
}

Expr* Parser::ParseGenericArgument() {
  const bool outer = std::exchange(in_generic_arguments_, true);
  const std::optional<size_t> end = SkipType(at_);
  const bool is_type =
      AtModifier(at_) || (end && At(*end - 1).Is(Tok::kStar) &&
                          (At(*end).Is(Tok::kComma) || At(*end).text.starts_with('>')));
  Expr* argument = is_type ? ParseType() : ParseAssignment();
  in_generic_arguments_ = outer;
  return argument;
}

Expr* Parser::ParsePrimary() {
  const Token& token = Peek();
  switch (token.kind) {
    case Tok::kIdentifier:
      return ParseNamed();
    case Tok::kNumber:
    case Tok::kCharacter:
    case Tok::kString:
      return ParseLiteral(false);
    case Tok::kLeftParen:
      return At(SkipBalanced(at_)).Is(Tok::kFatArrow) ? ParseLambda() : ParseParenthesized();
    case Tok::kLeftBrace: {
      Next();
      Exprs elements;
      ParseArguments(Tok::kRightBrace, elements);
      return NewExpr(ExprKind::kList, token.loc, elements);
    }
    case Tok::kScope: {
      Next();
      Expr* name = NewName(ExpectName("a name"), token.loc);
      name->kind = ExprKind::kGlobalName;
      return name;
    }
    default:
      Fail("an expression");
      return NewExpr(ExprKind::kError, token.loc);
  }
}

Expr* Parser::ParseNamed() {
  const Token& token = Peek();
  switch (token.keyword()) {
    case Keyword::kSizeof:
    case Keyword::kAlignof:
    case Keyword::kCountof:
    case Keyword::kFwdDiff:
    case Keyword::kBwdDiff:
    case Keyword::kFirst:
    case Keyword::kLast:
    case Keyword::kTrimFirst:
    case Keyword::kTrimLast:
    case Keyword::kPackBranch:
    case Keyword::kGetAddress: {
      if (!Peek(1).Is(Tok::kLeftParen)) break;
      at_ += 2;
      Exprs operands;
      ParseArguments(Tok::kRightParen, operands);
      if (operands.empty()) FailAt(token.loc, absl::StrCat("'", token.text, "' needs an operand"));
      Expr* result = NewExpr(ExprKind::kKeyword, token.loc, operands);
      result->name = token.name;
      return result;
    }
    case Keyword::kInternalSyntax:
      if (!Peek(1).Is(Tok::kLeftBrace)) break;
      at_ = SkipBalanced(at_ + 1);
      return arena_.New<Expr>(
          Expr{.kind = ExprKind::kKeyword, .loc = token.loc, .name = token.name});
    case Keyword::kNew:
      if (Peek(1).Is(Tok::kIdentifier) && BeginsOperand(Peek(1)))
        FailAt(token.loc, "'new' is not supported");
      break;
    case Keyword::kFunctype:
      return ParseFunctype();
    case Keyword::kOperator:
      return NewName(ParseOperatorName(), token.loc);
    default:
      break;
  }
  return NewName(Next().name, token.loc);
}

Expr* Parser::ParseLiteral(bool is_negated) {
  const SourceLoc loc = Peek().loc;
  if (Peek().Is(Tok::kString)) {
    std::string bytes;
    while (Peek().Is(Tok::kString)) bytes += ReadString(Next(), context_.diagnostics);
    return arena_.New<Expr>(
        Expr{.kind = ExprKind::kString, .loc = loc, .name = context_.names.Intern(bytes)});
  }
  const std::optional<Number> number = ReadNumber(Next(), context_.diagnostics, is_negated);
  if (!number) return NewExpr(ExprKind::kError, loc);
  return arena_.New<Expr>(Expr{.kind = ExprKind::kNumber,
                               .scalar = number->kind,
                               .has_suffix = number->has_suffix,
                               .loc = loc,
                               .bits = number->bits});
}

Expr* Parser::ParseParenthesized() {
  const SourceLoc loc = Next().loc;
  if (context_.language_version >= 2026) {
    Exprs elements;
    ParseArguments(Tok::kRightParen, elements);
    return elements.size() == 1 ? elements[0] : NewExpr(ExprKind::kTuple, loc, elements);
  }
  const bool outer = std::exchange(in_generic_arguments_, false);
  Expr* inner = ParseExpression();
  in_generic_arguments_ = outer;
  Expect(Tok::kRightParen);
  return inner;
}

Expr* Parser::ParseLambda() {
  const VariableScope scope(*this);
  Expr* lambda = NewExpr(ExprKind::kLambda, Peek().loc);
  Decl* function = lambda->decl =
      NewDecl(DeclKind::kFunction, lambda->loc, context_.names.Intern("operator()"));
  ParseParameters(*function);
  Expect(Tok::kFatArrow);
  if (Peek().Is(Tok::kLeftBrace)) {
    function->body = ParseBlock();
  } else {
    Stmt* result = NewStmt(StmtKind::kReturn, Peek().loc);
    result->expr = ParseAssignment();
    function->body = NewStmt(StmtKind::kBlock, result->loc, {result});
  }
  return lambda;
}

Expr* Parser::ParseFunctype() {
  const SourceLoc loc = Next().loc;
  Exprs operands(1);
  Expect(Tok::kLeftParen);
  while (Until(Tok::kRightParen)) {
    if (operands.size() > 1) Expect(Tok::kComma);
    operands.push_back(ParseType());
  }
  Expect(Tok::kArrow);
  operands[0] = ParseType();
  return NewExpr(ExprKind::kFunctype, loc, operands);
}

Expr* Parser::ParseType() {
  Nested nested(*this);
  uint32_t qualifiers = 0;
  while (AtModifier(at_) && !Peek().Is(Keyword::kUnsigned)) qualifiers |= QualifierOf(Next());
  Expr* type = ParseSimpleType();
  if (type->kind == ExprKind::kName || type->kind == ExprKind::kApply) type->bits = qualifiers;
  for (;; nested.Deepen()) {
    const SourceLoc loc = Peek().loc;
    if (Accept(Tok::kStar)) {
      type = NewExpr(ExprKind::kPostfix, loc, {type}, Tok::kStar);
    } else if (Accept(Tok::kAmp)) {
      type = NewExpr(ExprKind::kBinary, loc, {type, ParseSimpleType()}, Tok::kAmp);
    } else if (Peek().Is(Tok::kLeftBracket)) {
      Exprs operands = {type};
      Next();
      ParseArguments(Tok::kRightBracket, operands);
      type = NewExpr(ExprKind::kIndex, loc, operands);
    } else {
      return type;
    }
  }
}

Expr* Parser::ParseSimpleType() {
  Nested nested(*this);
  const Token& token = Peek();
  if (token.Is(Keyword::kFunctype)) return ParseFunctype();
  if (Accept(Keyword::kUnsigned)) {
    AcceptWord("int");
    return NewName(context_.names.Intern("uint"), token.loc);
  }
  if ((token.Is(Keyword::kExpand) || token.Is(Keyword::kEach)) && Peek(1).Is(Tok::kIdentifier)) {
    Next();
    Expr* result = NewExpr(ExprKind::kKeyword, token.loc,
                           {token.Is(Keyword::kEach) ? ParseSimpleType() : ParseType()});
    result->name = token.name;
    return result;
  }
  if (!token.Is(Tok::kIdentifier) && !token.Is(Tok::kScope) && !token.Is(Tok::kLeftParen)) {
    Fail("a type");
    return NewExpr(ExprKind::kError, token.loc);
  }
  Expr* type = token.Is(Tok::kIdentifier) && !IsPackOperator(token.keyword())
                   ? NewName(Next().name, token.loc)
                   : ParsePrimary();
  for (;; nested.Deepen()) {
    if (Peek().Is(Tok::kLess)) {
      type = ParseApplication(type);
    } else if (Peek().Is(Tok::kDot) || Peek().Is(Tok::kScope)) {
      type = ParseMember(type);
    } else {
      return type;
    }
  }
}

// In `T a[2][3]` the first bound is the outermost.
Expr* Parser::ParseArraySuffixes(Expr* element) {
  const SourceLoc loc = Peek().loc;
  if (!Accept(Tok::kLeftBracket)) return element;
  const Nested nested(*this);
  Exprs operands(1);
  ParseArguments(Tok::kRightBracket, operands);
  operands[0] = ParseArraySuffixes(element);
  return NewExpr(ExprKind::kIndex, loc, operands);
}

}  // namespace argot::frontend
