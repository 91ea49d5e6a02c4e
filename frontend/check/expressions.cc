// Names, calls and casts, and the switch over every kind of expression.

#include <algorithm>

#include "frontend/check/checker.h"
#include "support/large_stack.h"

namespace argot::frontend {
namespace {

bool NamesType(const Decl& decl) {
  return IsTypeContainer(decl) || decl.Is(DeclKind::kTypeAlias) ||
         decl.Is(DeclKind::kAssociatedType) || decl.Is(DeclKind::kTypeParameter);
}

}  // namespace

Node* Checker::Check(Expr* expr) {
  if (IsStackLow()) {
    diagnostics_.Error(expr->loc, "this nests too deeply, with all that it needs");
    return Invalid(expr->loc);
  }
  Node* node = CheckKind(*expr);
  if (node->type->is_unsupported()) return PostponeUseOf(node->type, node->loc);
  if (node->type->has_error) InheritUnsupported(*node);
  if (node->type->is_dependent) node->type = ApplyEqualities(node->type);
  return node;
}

Node* Checker::CheckKind(Expr& expr) {
  switch (expr.kind) {
    case ExprKind::kError:
      return Invalid(expr.loc);
    case ExprKind::kName:
    case ExprKind::kGlobalName:
      return CheckName(expr);
    case ExprKind::kNumber: {
      Node* literal = NewLiteral(expr.loc, expr.scalar, expr.bits);
      literal->is_flexible = !expr.has_suffix;
      return literal;
    }
    case ExprKind::kString: {
      Node* string = NewNode(NodeKind::kString, expr.loc, CoreType("String"));
      string->name = expr.name;
      return string;
    }
    case ExprKind::kMember:
      return CheckMember(expr);
    case ExprKind::kApply:
      return CheckApply(expr);
    case ExprKind::kCall:
      return CheckCall(expr);
    case ExprKind::kIndex:
      return CheckIndex(expr);
    case ExprKind::kPrefix:
      return CheckPrefix(expr);
    case ExprKind::kPostfix:
      return CheckPostfix(expr);
    case ExprKind::kBinary:
      return CheckBinary(expr);
    case ExprKind::kConditional:
      return CheckConditional(expr);
    case ExprKind::kCast:
      return CheckCast(expr);
    case ExprKind::kList:
      return NewNode(NodeKind::kList, expr.loc, Void(), CheckArguments(expr.operands));
    case ExprKind::kTuple:
      return Resolve(LookupCore(names_.Intern("makeTuple")), nullptr, nullptr,
                     CheckArguments(expr.operands), expr.loc);
    case ExprKind::kLambda:
      return CheckLambda(expr);
    case ExprKind::kIs:
    case ExprKind::kAs:
      return CheckTypeTest(expr);
    case ExprKind::kKeyword:
      return CheckKeyword(expr);
    case ExprKind::kFunctype: {
      Terms types;
      for (Expr* operand : expr.operands) types.push_back(ResolveType(operand));
      return NewType(expr.loc,
                     CoreType("IFunc", {types[0], terms_.Pack(std::span(types).subspan(1))}));
    }
  }
  return Invalid(expr.loc);
}

// A value, or a list or function that its parameter will make one of.
Node* Checker::AsArgument(Node* node) {
  const bool is_function =
      node->Is(NodeKind::kOverloads) && IsOverloadable(*(*node->found)[0].decl);
  return node->Is(NodeKind::kList) || is_function ? node : AsValue(node);
}

Node* Checker::AsValue(Node* node) {
  switch (node->kind) {
    case NodeKind::kType:
      return Fail(node->loc, "expected a value, but '$0' is a type", Describe(node->term));
    case NodeKind::kNamespace:
      return Fail(node->loc, "expected a value, but '$0' is a namespace", node->decl->name->text);
    case NodeKind::kList:
      return Fail(node->loc, "nothing here says what type this list has");
    case NodeKind::kOverloads: {
      const Decl& decl = *(*node->found)[0].decl;
      return Fail(node->loc, "expected a value, but '$0' is a $1", decl.name->text,
                  IsOverloadable(decl) ? "function" : "type");
    }
    default:
      return node;
  }
}

Nodes Checker::CheckArguments(std::span<Expr* const> exprs) {
  const bool in_try = std::exchange(context_.in_try, false);
  Nodes arguments;
  for (Expr* expr : exprs) {
    Node* argument = AsArgument(Check(expr));
    if (argument->Is(NodeKind::kPack) && argument->type->is_pack()) {
      arguments.insert(arguments.end(), argument->operands.begin(), argument->operands.end());
    } else {
      arguments.push_back(argument);
    }
  }
  context_.in_try = in_try;
  return arguments;
}

Node* Checker::CheckName(Expr& expr) {
  const Name name = expr.name;
  if (name->keyword == Keyword::kThis) return CheckThis(expr.loc);
  if (name->keyword == Keyword::kTrue || name->keyword == Keyword::kFalse) {
    return NewLiteral(expr.loc, ir::TypeKind::kBool, name->keyword == Keyword::kTrue ? 1 : 0);
  }
  if (name->keyword == Keyword::kThisType) {
    for (Decl* outer = context_.owner; outer != nullptr; outer = outer->info->parent) {
      if (IsTypeContainer(*outer) && !outer->info->is_closure)
        return NewType(expr.loc, SelfType(*outer));
    }
    return Fail(expr.loc, "'This' is only available inside a type");
  }
  // Unless something hides it, the name of a numeric type is spared the search.
  const Type builtin = BuiltinTypeNamed(name);
  if (builtin != nullptr && !hidden_builtins_.contains(name)) return NewType(expr.loc, builtin);
  FoundList found = expr.kind == ExprKind::kName ? Lookup(name) : LookupGlobal(name, CurrentUnit());
  if (found.empty() && builtin != nullptr) return NewType(expr.loc, builtin);
  if (found.empty()) found = LookupCore(name);
  if (!found.empty()) return Refer(std::move(found), nullptr, expr.loc);
  if (name->keyword == Keyword::kNoneValue)
    return NewNode(NodeKind::kZero, expr.loc, CoreType("__None"));
  if (name->keyword == Keyword::kNullptr)
    return NewNode(NodeKind::kZero, expr.loc, CoreType("__Null"));
  Node* unsupported = ReferToUnsupported(name, expr.loc);
  return unsupported != nullptr ? unsupported : FailUnknown(name, expr.loc, nullptr);
}

Node* Checker::CheckThis(SourceLoc loc) {
  if (context_.body == nullptr || context_.body->self == nullptr)
    return Fail(loc, "'this' is only available in a method that is not static");
  return ReferToVariable(*context_.body->self, nullptr, loc);
}

Node* Checker::Refer(FoundList found, Node* object, SourceLoc loc) {
  if (!found[0].decl->info->is_local && !KeepAccessible(found, loc)) return Invalid(loc);
  if (found.size() > 1) std::ranges::stable_sort(found, {}, &Found::distance);
  const Found& first = found[0];
  if (!IsOverloadable(*first.decl)) {
    Decl* rival = found.size() > 1 && found[1].distance == first.distance ? found[1].decl : nullptr;
    // Two in one scope of one module are reported where they are declared.
    if (rival != nullptr && &Definition(*rival) != &Definition(*first.decl) &&
        rival->info->parent != first.decl->info->parent) {
      diagnostics_.Error(loc, "'$0' is ambiguous", rival->name->text)
          .Note(first.decl->loc, "it may be this")
          .Note(rival->loc, "or this");
      return Invalid(loc);
    }
    if (first.decl->generics.empty()) return ReferToOne(first, object, loc);
    found.erase(found.begin() + 1, found.end());
  }
  Node* overloads =
      NewNode(NodeKind::kOverloads, loc, Void(), std::span(&object, object != nullptr ? 1 : 0));
  overloads->found = arena_.New<std::span<const Found>>(arena_.Copy(found));
  return overloads;
}

Node* Checker::ReferToOne(const Found& found, Node* object, SourceLoc loc) {
  Decl& decl = Definition(*found.decl);
  if (NamesType(decl)) {
    Node* type = NewType(loc, TypeNamedBy(found, nullptr, loc));
    if (type->Is(NodeKind::kType) && decl.Is(DeclKind::kTypeAlias)) type->decl = &decl;
    if (type->type->has_error && decl.info->unsupported != nullptr)
      return Postpone(loc, decl.info->unsupported->name->text);
    // Only the object knows what an associated type of its interface really is.
    if (object != nullptr && type->Is(NodeKind::kType) && type->term->is_dynamic())
      type->operands = arena_.Copy(Nodes{object});
    return type;
  }
  if (IsOverloadable(decl)) return Fail(loc, "'$0' is a function", decl.name->text);
  if (decl.Is(DeclKind::kNamespace)) {
    Node* space = NewNode(NodeKind::kNamespace, loc, Void());
    space->decl = &decl;
    return space;
  }
  if (decl.Is(DeclKind::kValueParameter)) {
    const Term* value = ParameterTerm(decl);
    return NewTerm(loc, decl.Has(kPack) ? terms_.Expand(TypeOf(decl), value) : TypeOf(decl), value);
  }
  if (decl.Is(DeclKind::kEnumCase)) {
    Decl& enumerator = decl.info->partner != nullptr ? *decl.info->partner : decl;
    // Among the cases themselves, another is just its number.
    const bool is_sibling = context_.owner->info->parent == enumerator.info->parent;
    const Type type = is_sibling ? TypeOf(*enumerator.info->parent) : TypeOf(enumerator);
    return NewTerm(loc, Substitute(type, found.args),
                   Substitute(ConstantOf(enumerator), found.args));
  }
  if (!decl.Is(DeclKind::kProperty) && !IsField(decl))
    return ReferToVariable(decl, found.args, loc);

  Nodes operands;
  if (IsInstanceMember(decl)) operands.push_back(ObjectFor(found, object, loc));
  if (AnyHasError(operands)) return Invalid(loc);
  Node* member = NewNode(IsField(decl) ? NodeKind::kField : NodeKind::kAccess, loc,
                         Substitute(TypeOf(decl), found.args), operands);
  member->decl = &decl;
  member->term = found.args;
  member->has_object = !operands.empty();
  return member;
}

Node* Checker::ReferToVariable(Decl& variable, Args args, SourceLoc loc) {
  const bool is_local = variable.info->is_local;
  const Type type = is_local ? TypeOf(variable) : Substitute(TypeOf(variable), args);
  if (is_local && !variable.Has(kStatic) && context_.body != nullptr) Capture(variable);
  Node* node = NewNode(NodeKind::kVariable, loc, type);
  node->decl = &variable;
  node->term = is_local ? nullptr : args;
  return node;
}

Node* Checker::CheckApply(Expr& expr) {
  Node* generic = Check(expr.operands[0]);
  if (generic->Is(NodeKind::kType) && generic->term->Is(Builtin::kOpaque)) return generic;
  Terms written;
  for (Expr* argument : expr.operands.subspan(1))
    written.push_back(AsGenericArgument(Check(argument)));
  if (generic->type->has_error || terms_.List(written)->has_error) return Invalid(expr.loc);
  if (!generic->Is(NodeKind::kOverloads))
    return written.empty()
               ? generic
               : Fail(expr.loc, "this is not generic, so it takes no arguments in '<>'");
  const Found& first = (*generic->found)[0];
  if (!IsOverloadable(*first.decl))
    return NewType(expr.loc,
                   KeepElementOrder(TypeNamedBy(first, terms_.List(written), expr.loc), expr));
  generic->term = terms_.List(written);
  return generic;
}

Node* Checker::CheckCall(Expr& expr) {
  Expr& callee = *expr.operands[0];
  const bool in_try = std::exchange(context_.in_try, false);
  Node* target = Check(&callee);
  context_.in_try = in_try;
  return Call(target, CheckArguments(expr.operands.subspan(1)), expr.loc);
}

Node* Checker::Call(Node* callee, const Nodes& arguments, SourceLoc loc) {
  if (callee->type->has_error) return Invalid(loc);
  if (callee->Is(NodeKind::kType)) return Construct(callee->term, arguments, loc);
  if (callee->Is(NodeKind::kOverloads)) {
    const Found& first = (*callee->found)[0];
    if (!IsOverloadable(*first.decl))
      return Construct(DeduceType(first, arguments, loc), arguments, loc);
    return Resolve(*callee->found, callee->term,
                   callee->operands.empty() ? nullptr : callee->operands[0], arguments, loc);
  }
  callee = Unwrap(AsValue(callee));
  if (callee->type->has_error) return Invalid(loc);
  const FoundList operators = LookupMember(callee->type, call_name_);
  if (operators.empty())
    return Fail(loc, "a value of type '$0' cannot be called", Describe(callee->type));
  return Resolve(operators, nullptr, callee, arguments, loc);
}

Node* Checker::CheckCast(Expr& expr) {
  const Type type = ResolveType(expr.operands[0]);
  Node* operand = AsArgument(Check(expr.operands[1]));
  if (operand->Is(NodeKind::kList)) return FromList(operand, type);
  // HLSL's `(S)0`.
  const bool is_zero =
      operand->Is(NodeKind::kLiteral) && operand->bits == 0 && !ir::IsFloat(operand->type->scalar);
  if (is_zero && (type->is_plain_struct() || type->Is(Builtin::kArray)) &&
      (TakesMemberwise(type) ||
       BestMatches(ConstructorsOf(type), nullptr, {&operand, 1}).empty())) {
    return NewNode(NodeKind::kDefault, expr.loc, type);
  }
  const bool has_many_fields = TakesMemberwise(type) && StorageOf(*type->decl).fields.size() != 1 &&
                               BestMatches(ConstructorsOf(type), nullptr, {&operand, 1}).empty();
  return has_many_fields ? Cast(operand, type) : Construct(type, {operand}, expr.loc);
}

Node* Checker::CheckTypeTest(Expr& expr) {
  Node* subject = Check(expr.operands[0]);
  const Type wanted = ResolveType(expr.operands[1]);
  const bool is_cast = expr.kind == ExprKind::kAs;
  const bool tests_type = subject->Is(NodeKind::kType) && !is_cast;
  if (!tests_type) subject = Unwrap(AsValue(subject));
  if (subject->type->has_error || wanted->has_error) return Invalid(expr.loc);
  const Type actual = tests_type ? subject->term : subject->type;
  if (is_cast && wanted->is_interface() && !Conforms(actual, wanted)) {
    return Fail(expr.loc, "'as' needs a concrete type, but '$0' is an interface", Describe(wanted));
  }
  Node* test = NewNode(is_cast ? NodeKind::kAs : NodeKind::kIs, expr.loc,
                       is_cast ? CoreType("Optional", {wanted}) : Bool(),
                       std::span(&subject, tests_type ? 0 : 1));
  test->term = terms_.List(Terms{actual, wanted});
  return test;
}

}  // namespace argot::frontend
