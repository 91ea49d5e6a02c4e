// What surrounds a declaration: attributes, modifiers, generic parameters, constraints, semantics.

#include <string>

#include "absl/strings/str_cat.h"
#include "frontend/parse/parser.h"

namespace argot::frontend {
namespace {

std::optional<uint32_t> ModifierOf(Keyword keyword) {
  switch (keyword) {
    case Keyword::kConst:
    case Keyword::kConstexpr:
      return kConst;
    case Keyword::kStatic:
      return kStatic;
    case Keyword::kUniform:
      return kUniform;
    case Keyword::kGroupshared:
      return kGroupshared;
    case Keyword::kIn:
      return kIn;
    case Keyword::kOut:
      return kOut;
    case Keyword::kInout:
      return kIn | kOut;
    case Keyword::kRef:
      return kIn | kOut | kRef;
    case Keyword::kConstRef:
      return kIn | kLet;
    case Keyword::kPublic:
      return kPublic;
    case Keyword::kPrivate:
      return kPrivate;
    case Keyword::kInternal:
      return kInternal;
    case Keyword::kExtern:
      return kExtern;
    case Keyword::kExport:
      return kExport;
    case Keyword::kExported:
      return kExported;
    case Keyword::kOverride:
      return kOverride;
    case Keyword::kRowMajor:
      return kRowMajor;
    case Keyword::kColumnMajor:
      return kColumnMajor;
    case Keyword::kPrecise:
      return kPrecise;
    case Keyword::kCoherent:
    case Keyword::kVolatile:
      return kCoherent;
    case Keyword::kNoDiff:
      return kNoDiff;
    case Keyword::kIgnored:
      return 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

bool Parser::AtModifier(size_t index) const {
  const Token& token = At(index);
  const Token& next = At(index + 1);
  return !failed_ && ModifierOf(token.keyword()) && token.name->variables_in_scope == 0 &&
         !token.name->names_a_type &&
         (next.Is(Tok::kIdentifier) || (next.Is(Tok::kScope) && !token.Is(Keyword::kIgnored)) ||
          (next.Is(Tok::kLeftBracket) && !token.Is(Keyword::kIgnored) && !token.Is(Keyword::kOut) &&
           !token.Is(Keyword::kIn)));
}

void Parser::ParsePrefix(Prefix& prefix) {
  while (true) {
    if (Peek().Is(Tok::kLeftBracket)) {
      ParseAttributes(prefix.attributes);
    } else if (AtModifier(at_)) {
      prefix.modifiers |= ModifierOf(Next().keyword()).value_or(0);
    } else if (Accept(Keyword::kGeneric)) {
      ParseGenericParameters(prefix);
    } else if (Peek().text == "__func_extension") {
      FailAt(Next().loc,
             "'__func_extension' is not supported; use [ForwardDerivativeOf] or "
             "[BackwardDerivativeOf]");
    } else if (Peek().text.starts_with("__") && Peek().Is(Keyword::kNone) &&
               Peek(1).Is(Tok::kLeftParen)) {
      // One of slangc's own, such as `__intrinsic_op(...)`. Its function is left with no body.
      at_ = SkipBalanced(at_ + 1);
    } else if (Peek().text == "layout" && Peek(1).Is(Tok::kLeftParen)) {
      // `layout(binding = 1, row_major)`: each item becomes an attribute.
      for (at_ += 2; Until(Tok::kRightParen); Accept(Tok::kComma)) {
        const SourceLoc loc = Peek().loc;
        const Name name = context_.names.Intern("layout_" + ExpectName("a layout qualifier")->text);
        prefix.attributes.push_back(
            {name->text, loc, arena_.Copy(Accept(Tok::kAssign) ? Exprs{ParseBinary(1)} : Exprs{})});
      }
    } else {
      break;
    }
  }
  for (const Attribute& attribute : prefix.attributes) {
    if (attribute.name == "mutating" || attribute.name == "__ref") prefix.modifiers |= kMutating;
    if (attribute.name == "nonmutating") prefix.modifiers |= kNonmutating;
    if (attribute.name == "constref") prefix.modifiers |= kByReference;
  }
}

void Parser::ParseAttributes(std::vector<Attribute>& out) {
  while (Accept(Tok::kLeftBracket)) {
    const bool is_doubled = Accept(Tok::kLeftBracket);
    while (Until(Tok::kRightBracket)) {
      const SourceLoc loc = Peek().loc;
      Name name = ExpectName("an attribute");
      while (Accept(Tok::kScope) || Accept(Tok::kDot)) {
        name =
            context_.names.Intern(absl::StrCat(name->text, "_", ExpectName("an attribute")->text));
      }
      Exprs arguments;
      if (Accept(Tok::kLeftParen)) ParseArguments(Tok::kRightParen, arguments);
      out.push_back({name->text, loc, arena_.Copy(arguments)});
      Accept(Tok::kComma);
    }
    if (is_doubled) Expect(Tok::kRightBracket);
  }
}

void Parser::ParseGenericParameters(Prefix& prefix) {
  if (!Accept(Tok::kLess)) return;
  for (bool is_first = true; !failed_ && !AcceptGreater(); is_first = false) {
    if (!is_first && !Accept(Tok::kComma)) Fail("',' or '>'");
    prefix.generics.push_back(ParseGenericParameter(prefix));
  }
}

Decl* Parser::ParseGenericParameter(Prefix& prefix) {
  const bool is_let = Accept(Keyword::kLet);
  const bool is_pack = Peek(1).Is(Tok::kIdentifier) && Accept(Keyword::kEach);
  Accept(Keyword::kTypename);
  const bool type_is_first =
      !is_let && (Peek(1).Is(Tok::kIdentifier) || Peek(1).Is(Tok::kDot) || Peek(1).Is(Tok::kScope));
  Expr* type = type_is_first ? ParseSimpleType() : nullptr;
  Decl* parameter =
      NewNamedDecl(is_let || type_is_first ? DeclKind::kValueParameter : DeclKind::kTypeParameter,
                   "a generic parameter");
  parameter->type = type;
  parameter->modifiers = is_pack ? uint32_t{kPack} : 0;
  if (Accept(Tok::kColon)) {
    if (is_let) {
      parameter->type = ParseType();
    } else {
      prefix.constraints.push_back(
          {Constraint::Kind::kConforms, NewName(parameter->name, parameter->loc), ParseType()});
    }
  }
  if (Accept(Tok::kAssign)) parameter->value = ParseGenericArgument();
  if (parameter->Is(DeclKind::kTypeParameter)) parameter->name->names_a_type = true;
  return parameter;
}

void Parser::ParseWhereClauses(Prefix& prefix) {
  using Kind = Constraint::Kind;
  while (Accept(Keyword::kWhere)) {
    const bool is_optional = Peek(1).Is(Tok::kIdentifier) && AcceptWord("optional");
    if (Peek(1).Is(Tok::kLeftParen) && AcceptWord("nonempty")) {
      prefix.constraints.push_back({Kind::kNonEmpty, ParseCondition(), nullptr});
      continue;
    }
    const bool is_count = Peek().Is(Keyword::kCountof);
    Expr* subject = is_count ? ParsePrimary() : ParseType();
    if (Accept(Tok::kEqual)) {
      Expr* bound = is_count || Peek().Is(Tok::kNumber) ? ParseBinary(Precedence(Tok::kShiftLeft))
                                                        : ParseType();
      prefix.constraints.push_back({Kind::kEqual, subject, bound, is_optional});
    } else if (Accept(Tok::kLeftParen)) {
      prefix.constraints.push_back({Kind::kConverts, subject, ParseType(), is_optional});
      Expect(Tok::kRightParen);
      AcceptWord("implicit");
    } else {
      Expect(Tok::kColon);
      do {
        prefix.constraints.push_back({Kind::kConforms, subject, ParseType(), is_optional});
      } while (Accept(Tok::kComma));
    }
  }
}

void Parser::ParseSemantics(Decl& decl, Prefix& prefix) {
  while (Accept(Tok::kColon)) {
    const Token& token = Peek();
    if (!token.Is(Tok::kIdentifier)) {
      decl.bit_width = ParseBinary(1);
      continue;
    }
    Next();
    if (Accept(Tok::kLeftParen)) {
      Exprs arguments;
      ParseArguments(Tok::kRightParen, arguments);
      prefix.attributes.push_back({token.name->text, token.loc, arena_.Copy(arguments)});
    } else {
      decl.semantic = token.name;
    }
  }
}

void Parser::Finish(Decl& decl, const Prefix& prefix) {
  decl.modifiers |= prefix.modifiers;
  decl.attributes = arena_.Copy(prefix.attributes);
  decl.generics = arena_.Copy(prefix.generics);
  decl.constraints = arena_.Copy(prefix.constraints);
}

}  // namespace argot::frontend
