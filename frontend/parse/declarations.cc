#include <string>

#include "absl/strings/str_cat.h"
#include "frontend/parse/parser.h"

namespace argot::frontend {

Decl* Parser::NewDecl(DeclKind kind, SourceLoc loc, Name name) {
  return arena_.New<Decl>(Decl{.kind = kind, .loc = loc, .name = name});
}

Decl* Parser::NewNamedDecl(DeclKind kind, std::string_view what) {
  const SourceLoc loc = Peek().loc;
  if (!Peek().Is(Keyword::kOperator)) return NewDecl(kind, loc, ExpectName(what));
  Decl* decl = NewDecl(kind, loc, ParseOperatorName());
  if (!Peek().Is(Tok::kLeftParen) && !Peek().Is(Tok::kLess)) {
    FailAt(loc, "only a function can be named after an operator");
  }
  return decl;
}

void Parser::ParseDeclarations(Place place, Tok closer, Decls& out) {
  const Nested nested(*this);
  while (closer == Tok::kEnd ? !Peek().Is(closer) : Until(closer)) {
    const size_t start = at_;
    ParseDeclaration(place, out);
    Recover(start);
  }
}

void Parser::ParseDeclaration(Place place, Decls& out) {
  Prefix prefix;
  ParsePrefix(prefix);
  if (Accept(Tok::kSemicolon) || ParseKeywordDeclaration(place, prefix, out)) return;
  if (Peek().text == "static_assert" && Peek(1).Is(Tok::kLeftParen)) {
    out.push_back(NewDecl(DeclKind::kAssertion, Peek().loc));
    out.back()->value = ParseExpression();
    return Expect(Tok::kSemicolon);
  }
  if (Peek().text == "type_param" && !Peek().name->names_a_type)
    return FailAt(Peek().loc, "'type_param' is not supported; make the entry point generic");
  if (!Peek().Is(Tok::kIdentifier) && !Peek().Is(Tok::kScope) && !Peek().Is(Tok::kLeftParen)) {
    return Fail("a declaration");
  }
  const size_t count = out.size();
  Expr* type = ParseTypeOrDefinition(prefix, out);
  if (out.size() > count) {
    // The `;` after a type's body may be left out, so only a name on the same line is a variable.
    const bool has_variable = Peek().Is(Tok::kIdentifier) &&
                              (!Peek().starts_line || Peek(1).Is(Tok::kSemicolon)) &&
                              !Peek(1).Is(Tok::kIdentifier);
    if (!has_variable) return;
  }
  ParseDeclarators(type, place, prefix, out);
}

bool Parser::ParseKeywordDeclaration(Place place, Prefix& prefix, Decls& out) {
  const Token& token = Peek();
  const bool name_follows = Peek(1).Is(Tok::kIdentifier);
  const bool path_follows = name_follows || Peek(1).Is(Tok::kString);
  const auto add = [&](Decl* decl) {
    out.push_back(decl);
    return true;
  };
  switch (token.keyword()) {
    case Keyword::kInterface:
      return add(ParseAggregate(DeclKind::kInterface, prefix));
    case Keyword::kExtension:
      return add(ParseAggregate(DeclKind::kExtension, prefix));
    case Keyword::kTypealias:
      return add(ParseAlias(DeclKind::kTypeAlias, prefix));
    case Keyword::kAssociatedType:
      return add(ParseAlias(DeclKind::kAssociatedType, prefix));
    case Keyword::kNamespace:
      return add(ParseNamespace());
    case Keyword::kProperty:
      return name_follows && add(ParseProperty(prefix));
    case Keyword::kImport:
      return path_follows && add(ParseModuleReference(DeclKind::kImport, prefix));
    case Keyword::kInclude:
      return add(ParseModuleReference(DeclKind::kInclude, prefix));
    case Keyword::kInit:
      return add(ParseFunction(NewDecl(DeclKind::kConstructor, token.loc, Next().name), prefix));
    case Keyword::kSubscript:
      return add(ParseFunction(NewDecl(DeclKind::kSubscript, token.loc, Next().name), prefix));
    case Keyword::kFunc:
      if (!name_follows) return false;
      Next();
      return add(ParseFunction(NewNamedDecl(DeclKind::kFunction, "a function's name"), prefix));
    case Keyword::kLet:
    case Keyword::kVar:
      add(ParseModernVariable(prefix));
      if (place == Place::kLocal) DeclareVariable(out.back()->name);
      Expect(Tok::kSemicolon);
      return true;
    case Keyword::kUsing:
      Next();
      Accept(Keyword::kNamespace);
      add(NewDecl(DeclKind::kUsing, Peek().loc));
      out.back()->type = ParseSimpleType();
      Expect(Tok::kSemicolon);
      return true;
    case Keyword::kModule:
    case Keyword::kImplementing:
      if (!path_follows && !Peek(1).Is(Tok::kSemicolon)) return false;
      file_->modifiers |=
          (token.Is(Keyword::kModule) ? kModule : kImplementing) | (prefix.modifiers & kPublic);
      while (Until(Tok::kSemicolon)) Next();
      return true;
    case Keyword::kTypedef:
      ParseTypedef(prefix, out);
      return true;
    case Keyword::kCbuffer:
      ParseConstantBuffer(prefix, out);
      return true;
    case Keyword::kIgnoredBlock:
      at_ = SkipBalanced(at_ + 1);
      return true;
    case Keyword::kTransparentBlock:
      Next();
      Expect(Tok::kLeftBrace);
      ParseDeclarations(place, Tok::kRightBrace, out);
      return true;
    default:
      return false;
  }
}

Expr* Parser::ParseTypeOrDefinition(Prefix& prefix, Decls& out) {
  const Token& token = Peek();
  const bool is_struct = token.Is(Keyword::kStruct) || token.Is(Keyword::kClass);
  if (!is_struct && !token.Is(Keyword::kEnum)) return ParseType();
  if (Peek(1).Is(Tok::kIdentifier) && Peek(2).Is(Tok::kIdentifier) &&
      !Peek(1).Is(Keyword::kClass) && !Peek(2).Is(Keyword::kWhere)) {
    Next();  // As in C: `struct S s;`.
    return ParseType();
  }
  // Storage modifiers belong to the variable that may follow.
  Prefix own = prefix;
  own.modifiers &= kPublic | kPrivate | kInternal | kExtern | kExport;
  prefix.attributes.clear();
  prefix.generics.clear();
  prefix.constraints.clear();
  out.push_back(ParseAggregate(is_struct ? DeclKind::kStruct : DeclKind::kEnum, own));
  return NewName(out.back()->name, out.back()->loc);
}

void Parser::ParseDeclarators(Expr* type, Place place, Prefix& prefix, Decls& out) {
  // In `T* a, b` only `a` is a pointer.
  Expr* base = type;
  while (base->kind == ExprKind::kPostfix) base = base->operands[0];
  do {
    while (Peek().Is(Tok::kStar))
      type = NewExpr(ExprKind::kPostfix, Next().loc, {type}, Tok::kStar);
    Decl* decl = NewNamedDecl(DeclKind::kVariable, "a name to declare");
    out.push_back(decl);
    if (Peek().Is(Tok::kLeftParen) ||
        (Peek().Is(Tok::kLess) &&
         At(SkipGenericArguments(at_, true).value_or(at_)).kind != Tok::kSemicolon)) {
      decl->kind = DeclKind::kFunction;
      decl->type = type;
      ParseFunction(decl, prefix);
      return;
    }
    decl->type = ParseArraySuffixes(type);
    const size_t shared_attributes = prefix.attributes.size();
    ParseSemantics(*decl, prefix);
    if (Accept(Tok::kAssign)) decl->value = ParseAssignment();
    Finish(*decl, prefix);
    prefix.attributes.resize(shared_attributes);
    if (place == Place::kLocal) DeclareVariable(decl->name);
    type = base;
  } while (Accept(Tok::kComma));
  Expect(Tok::kSemicolon);
}

void Parser::ParseTypedef(Prefix& prefix, Decls& out) {
  Next();
  ParsePrefix(prefix);
  Expr* type = ParseTypeOrDefinition(prefix, out);
  do {
    Decl* alias = NewNamedDecl(DeclKind::kTypeAlias, "a name for the type");
    alias->name->names_a_type = true;
    alias->type = ParseArraySuffixes(type);
    Finish(*alias, prefix);
    // `typedef struct S {...} S;` adds nothing.
    if (alias->type->kind != ExprKind::kName || alias->type->name != alias->name)
      out.push_back(alias);
  } while (Accept(Tok::kComma));
  Expect(Tok::kSemicolon);
}

Decl* Parser::ParseAggregate(DeclKind kind, Prefix& prefix) {
  Decl* decl = NewDecl(kind, Next().loc);
  if (kind == DeclKind::kEnum) Accept(Keyword::kClass);
  ParseAttributes(prefix.attributes);
  if (kind != DeclKind::kExtension && Peek().Is(Tok::kIdentifier)) {
    decl->loc = Peek().loc;
    decl->name = Next().name;
  } else if (kind != DeclKind::kExtension) {
    decl->name = context_.names.Intern(absl::StrCat("(anonymous ", decl->loc.raw, ")"));
    prefix.attributes.push_back({"UnscopedEnum", decl->loc});
  }
  ParseGenericParameters(prefix);
  if (kind == DeclKind::kExtension) decl->type = ParseType();
  ParseBases(*decl);
  ParseWhereClauses(prefix);
  Finish(*decl, prefix);
  if (kind == DeclKind::kStruct && Accept(Tok::kAssign)) {  // A link-time type.
    decl->kind = DeclKind::kTypeAlias;
    decl->type = ParseType();
  }
  if (Accept(Tok::kSemicolon)) {
    if (decl->Is(DeclKind::kStruct)) decl->modifiers |= kBodyless;
    return decl;
  }
  Expect(Tok::kLeftBrace);
  if (kind == DeclKind::kEnum) {
    ParseEnumCases(*decl);
  } else {
    Decls members;
    ParseDeclarations(Place::kType, Tok::kRightBrace, members);
    decl->members = arena_.Copy(members);
  }
  return decl;
}

void Parser::ParseBases(Decl& decl) {
  if (!Accept(Tok::kColon)) return;
  Exprs bases;
  do {
    bases.push_back(ParseType());
  } while (Accept(Tok::kComma));
  decl.bases = arena_.Copy(bases);
}

void Parser::ParseEnumCases(Decl& decl) {
  Decls cases;
  while (Until(Tok::kRightBrace)) {
    Prefix prefix;
    ParseAttributes(prefix.attributes);
    cases.push_back(NewNamedDecl(DeclKind::kEnumCase, "the name of a case"));
    if (Accept(Tok::kAssign)) cases.back()->value = ParseAssignment();
    if (!Peek().Is(Tok::kRightBrace)) Expect(Tok::kComma);
  }
  decl.members = arena_.Copy(cases);
}

Decl* Parser::ParseAlias(DeclKind kind, Prefix& prefix) {
  Next();
  Decl* alias = NewNamedDecl(kind, "a name for the type");
  ParseGenericParameters(prefix);
  ParseBases(*alias);
  ParseWhereClauses(prefix);
  if (kind == DeclKind::kTypeAlias || Peek().Is(Tok::kAssign)) {
    Expect(Tok::kAssign);
    alias->type = ParseType();
  }
  ParseWhereClauses(prefix);
  Expect(Tok::kSemicolon);
  Finish(*alias, prefix);
  return alias;
}

Decl* Parser::ParseModernVariable(Prefix& prefix) {
  if (Next().Is(Keyword::kLet)) prefix.modifiers |= kLet;
  Decl* variable = NewNamedDecl(DeclKind::kVariable, "a variable's name");
  if (Accept(Tok::kColon)) variable->type = ParseType();
  ParseSemantics(*variable, prefix);
  if (Accept(Tok::kAssign)) variable->value = ParseAssignment();
  Finish(*variable, prefix);
  return variable;
}

Decl* Parser::ParseFunction(Decl* decl, Prefix& prefix) {
  const VariableScope scope(*this);
  ParseGenericParameters(prefix);
  ParseParameters(*decl);
  if (Accept(Keyword::kThrows)) decl->throws = ParseType();
  if (Accept(Tok::kArrow)) decl->type = ParseType();
  if (Accept(Keyword::kThrows)) decl->throws = ParseType();
  ParseSemantics(*decl, prefix);
  ParseWhereClauses(prefix);
  Finish(*decl, prefix);
  if (decl->Is(DeclKind::kSubscript)) {
    if (decl->type == nullptr) FailAt(decl->loc, "a subscript needs a result type, after '->'");
    ParseAccessors(*decl);
  } else if (Peek().Is(Tok::kLeftBrace)) {
    decl->body = ParseBlock();
  } else if (Peek().Is(Tok::kSemicolon) && Peek(1).Is(Tok::kLeftBrace)) {
    FailAt(Next().loc, "this ';' ends the function before its body");
  } else if (!Accept(Tok::kSemicolon)) {
    Fail("a function's body or ';'");
  }
  return decl;
}

Decl* Parser::ParseProperty(Prefix& prefix) {
  Next();
  const bool name_is_first = Peek(1).Is(Tok::kColon);
  Expr* type = name_is_first ? nullptr : ParseType();
  Decl* property = NewNamedDecl(DeclKind::kProperty, "a property's name");
  property->type = name_is_first && Accept(Tok::kColon) ? ParseType() : ParseArraySuffixes(type);
  Finish(*property, prefix);
  ParseAccessors(*property);
  return property;
}

void Parser::ParseAccessors(Decl& decl) {
  Decls accessors;
  if (!Accept(Tok::kSemicolon)) {
    Expect(Tok::kLeftBrace);
    while (Until(Tok::kRightBrace)) {
      const VariableScope scope(*this);
      Prefix prefix;
      ParsePrefix(prefix);
      const std::string_view word = Peek().text;
      if (word != "get" && word != "set" && word != "ref") Fail("'get', 'set' or 'ref'");
      const DeclKind kind = word == "get"   ? DeclKind::kGetter
                            : word == "set" ? DeclKind::kSetter
                                            : DeclKind::kRefGetter;
      Decl* accessor = accessors.emplace_back(NewDecl(kind, Next().loc, decl.name));
      if (Peek().Is(Tok::kLeftParen) && Peek(2).Is(Tok::kRightParen)) {  // `set(name)`
        Next();
        accessor->parameters =
            arena_.Copy(Decls{NewNamedDecl(DeclKind::kParameter, "a parameter")});
        Next();
      } else if (Peek().Is(Tok::kLeftParen)) {
        ParseParameters(*accessor);
      }
      if (!Accept(Tok::kSemicolon)) accessor->body = ParseBlock();
      Finish(*accessor, prefix);
    }
  }
  if (accessors.empty()) accessors.push_back(NewDecl(DeclKind::kGetter, decl.loc, decl.name));
  decl.members = arena_.Copy(accessors);
}

void Parser::ParseParameters(Decl& decl) {
  Decls parameters;
  Expect(Tok::kLeftParen);
  if (Peek(1).Is(Tok::kRightParen)) AcceptWord("void");
  while (Until(Tok::kRightParen)) {
    if (!parameters.empty() && !Accept(Tok::kComma)) Fail("',' or ')'");
    if (!Peek().Is(Tok::kRightParen)) parameters.push_back(ParseParameter());
  }
  decl.parameters = arena_.Copy(parameters);
}

Decl* Parser::ParseParameter() {
  Prefix prefix;
  ParsePrefix(prefix);
  Decl* parameter = nullptr;
  if (Peek().Is(Tok::kIdentifier) && Peek(1).Is(Tok::kColon)) {
    parameter = NewNamedDecl(DeclKind::kParameter, "a parameter");
    Next();
    ParsePrefix(prefix);
    if ((prefix.modifiers & kOut) == 0) prefix.modifiers |= kLet;
    parameter->type = ParseType();
  } else {
    Expr* type = ParseType();
    parameter = NewDecl(DeclKind::kParameter, type->loc);
    if (Peek().Is(Tok::kIdentifier)) parameter = NewNamedDecl(DeclKind::kParameter, "a parameter");
    parameter->type = ParseArraySuffixes(type);
  }
  ParseSemantics(*parameter, prefix);
  if (Accept(Tok::kAssign)) parameter->value = ParseAssignment();
  Finish(*parameter, prefix);
  DeclareVariable(parameter->name);
  return parameter;
}

// `namespace a.b {}` is `namespace a { namespace b {} }`.
Decl* Parser::ParseNamespace() {
  const Nested nested(*this);
  Next();
  Decl* space = NewNamedDecl(DeclKind::kNamespace, "a namespace's name");
  Decls members;
  if (Peek().Is(Tok::kDot) || Peek().Is(Tok::kScope)) {
    members.push_back(ParseNamespace());
  } else {
    Expect(Tok::kLeftBrace);
    ParseDeclarations(Place::kFile, Tok::kRightBrace, members);
  }
  space->members = arena_.Copy(members);
  return space;
}

// `cbuffer B {...}` is a struct, and a transparent `ConstantBuffer` of it named B.
void Parser::ParseConstantBuffer(Prefix& prefix, Decls& out) {
  const SourceLoc loc = Next().loc;
  Decl* variable =
      NewDecl(DeclKind::kVariable, loc, Peek().Is(Tok::kIdentifier) ? Next().name : nullptr);
  ParseSemantics(*variable, prefix);
  prefix.modifiers |= kTransparent;
  Finish(*variable, prefix);

  const std::string label = variable->name != nullptr ? variable->name->text : "";
  Decl* contents = NewDecl(DeclKind::kStruct, loc,
                           context_.names.Intern(absl::StrCat("cbuffer ", label, " ", loc.raw)));
  contents->modifiers = (prefix.modifiers & kPublic) | kTransparent;
  Decls fields;
  Expect(Tok::kLeftBrace);
  ParseDeclarations(Place::kType, Tok::kRightBrace, fields);
  contents->members = arena_.Copy(fields);
  variable->members = contents->members;
  // With a name after it, its fields are reached through that.
  if (Peek().Is(Tok::kIdentifier) && Peek(1).Is(Tok::kSemicolon)) {
    variable->name = Next().name;
    variable->members = {};
    variable->modifiers &= ~kTransparent;
    contents->modifiers &= ~kTransparent;
  }
  variable->type = NewExpr(
      ExprKind::kApply, loc,
      {NewName(context_.names.Intern("ConstantBuffer"), loc), NewName(contents->name, loc)});
  out.insert(out.end(), {contents, variable});
}

Decl* Parser::ParseModuleReference(DeclKind kind, const Prefix& prefix) {
  Next();
  Decl* reference = NewDecl(kind, Peek().loc);
  std::string path;
  if (Peek().Is(Tok::kString)) {
    // As in an #include, a backslash separates folders.
    const std::string_view quoted = Next().text;
    path = quoted.substr(1, quoted.size() - 2);
  } else {
    path = ExpectName("a module's name")->text;
    while (Accept(Tok::kDot)) absl::StrAppend(&path, "/", ExpectName("a module's name")->text);
  }
  reference->name = context_.names.Intern(path);
  Finish(*reference, prefix);
  Expect(Tok::kSemicolon);
  if (!failed_) context_.hooks.Load(*reference);
  return reference;
}

}  // namespace argot::frontend
