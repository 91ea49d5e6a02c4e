// The bodies of functions.

#include <algorithm>

#include "frontend/check/checker.h"
#include "frontend/check/flow.h"
#include "support/trace_span.h"

namespace argot::frontend {
namespace {

// Most bodies do, which spares them the search.
bool EndsInReturn(const Node& body) {
  return !body.operands.empty() && body.operands.back()->Is(NodeKind::kReturn);
}

ir::Unroll UnrollOf(const Stmt& loop) {
  for (const Attribute& attribute : loop.attributes) {
    if (attribute.name == "ForceUnroll") return ir::Unroll::kForce;
    if (attribute.name == "unroll") return ir::Unroll::kPrefer;
    if (attribute.name == "loop") return ir::Unroll::kNever;
  }
  return ir::Unroll::kDefault;
}

}  // namespace

Node* Checker::BodyOf(Decl& decl) {
  DeclInfo& info = *decl.info;
  if (!IsCallable(decl)) {
    CheckInitializer(decl);
  } else if (decl.body != nullptr && Begin(info.body_progress, decl)) {
    const TraceSpan span("check function", [&] { return NameOf(decl); });
    Body body{.function = &decl,
              .self = info.self,
              .result = decl.Is(DeclKind::kConstructor) ? Void() : TypeOf(decl)};
    CheckFunctionBody(decl, body);
    info.body_progress = Progress::kDone;
  }
  return info.body;
}

void Checker::CheckFunctionBody(Decl& function, Body& body) {
  const Within within(*this, {NewScope(function.info->scope), &function, &body});
  for (Decl* parameter : function.info->parameters) {
    TypeOf(*parameter);
    if (parameter->name == nullptr) continue;
    if (context_.scope->names->contains(parameter->name)) {
      diagnostics_.Error(parameter->loc, "there are two parameters named '$0'",
                         parameter->name->text);
    }
    Enter(*parameter, *context_.scope);
  }
  Node* checked = CheckStatement(function.body);
  function.info->body = UnlessUnsupported(function, checked, Void());
  const bool has_result =
      body.result != nullptr && !body.result->Is(Builtin::kVoid) && !body.result->has_error;
  if (has_result && !CurrentUnit().is_core && !diagnostics_.has_errors() &&
      function.info->body == checked && !EndsInReturn(*checked) &&
      MayRunOffEnd(checked, [&](const Node* test) { return Fold(test) == terms_.Constant(1); })) {
    diagnostics_.Warning(function.loc, "'$0' can end with no 'return', and then gives zero",
                         function.name->text);
  }
}

Checker::Context Checker::InNewScope() {
  Context inner = context_;
  inner.scope = NewScope(context_.scope);
  return inner;
}

Node* Checker::CheckScoped(Stmt* stmt) {
  if (stmt == nullptr) return nullptr;
  const bool needs_scope = stmt->kind == StmtKind::kDecl || stmt->kind == StmtKind::kDefer;
  return needs_scope ? CheckBlock({&stmt, 1}, stmt->loc) : CheckStatement(stmt);
}

Node* Checker::CheckEnclosed(Node* construct, Name label, Stmt* stmt) {
  context_.body->enclosing.emplace_back(construct, label);
  Node* checked = CheckScoped(stmt);
  context_.body->enclosing.pop_back();
  return checked;
}

Node* Checker::CheckBlock(std::span<Stmt* const> statements, SourceLoc loc) {
  const bool declares = std::ranges::count(statements, StmtKind::kDecl, &Stmt::kind) != 0;
  const Within within(*this, declares ? InNewScope() : context_);
  Nodes checked;
  for (Stmt* stmt : statements) checked.push_back(CheckStatement(stmt));
  return NewNode(NodeKind::kBlock, loc, Void(), checked);
}

Node* Checker::CheckStatement(Stmt* stmt) {
  const SourceLoc loc = stmt->loc;
  switch (stmt->kind) {
    case StmtKind::kEmpty:
    case StmtKind::kBlock:
      return CheckBlock(stmt->children, loc);
    case StmtKind::kExpr:
      return CheckValue(stmt->expr);
    case StmtKind::kDecl:
      return CheckLocals(*stmt);
    case StmtKind::kIf:
      return stmt->expr != nullptr ? CheckIf(*stmt) : CheckIfLet(*stmt);
    case StmtKind::kFor:
    case StmtKind::kDoWhile:
      return CheckLoop(*stmt);
    case StmtKind::kSwitch:
      return CheckSwitch(*stmt);
    case StmtKind::kCase:
      return Fail(loc, "a case must stand directly in a 'switch'");
    case StmtKind::kBreak:
    case StmtKind::kContinue:
      return CheckJump(*stmt);
    case StmtKind::kReturn:
      return CheckReturn(*stmt);
    case StmtKind::kCatch:
      return CheckCatch(*stmt);
    case StmtKind::kDiscard:
      return NewUnsupported(loc, Void(), "'discard'");
    case StmtKind::kUnsupported:
      return NewUnsupported(loc, Void(), "inline target code ('" + stmt->name->text + "')");
    case StmtKind::kThrow: {
      Node* error = CheckValue(stmt->expr);
      return FindHandler(error->type, loc, *NewNode(NodeKind::kThrow, loc, Void(), {error}));
    }
    case StmtKind::kLabel:
    case StmtKind::kDefer: {
      Node* construct =
          NewNode(stmt->kind == StmtKind::kLabel ? NodeKind::kLabel : NodeKind::kDefer, loc, Void(),
                  {nullptr});
      construct->operands[0] = CheckEnclosed(construct, stmt->name, stmt->children[0]);
      return construct;
    }
  }
  return Invalid(loc);
}

// Brings `variable` into scope, after its initializer, so that `float dot = dot(a, b)` works.
Node* Checker::DeclareLocal(Decl& variable, Type type, Node* initializer) {
  DeclInfo& info = *variable.info;
  SetType(variable, type);
  info.body = initializer;
  info.body_progress = Progress::kDone;
  Enter(variable, *context_.scope);
  if (const Decl* previous = std::exchange(info.previous, nullptr)) {
    diagnostics_.Error(variable.loc, "'$0' is already declared in this scope", variable.name->text)
        .Note(previous->loc, "it is declared here");
  }
  Node* declaration = NewNode(NodeKind::kDeclare, variable.loc, Void(), {initializer});
  declaration->decl = &variable;
  return declaration;
}

Node* Checker::CheckLocals(Stmt& stmt) {
  Nodes declarations;
  for (Decl* decl : stmt.decls) {
    Declare(*decl, *context_.owner, *context_.scope);
    if (decl->Is(DeclKind::kVariable)) {
      const Type type =
          InferVariable(*decl, decl->type != nullptr ? ResolveType(decl->type) : nullptr);
      declarations.push_back(DeclareLocal(*decl, type, decl->info->body));
      ValidateVariable(*decl);
      continue;
    }
    Enter(*decl, *context_.scope);
    if (decl->Is(DeclKind::kUsing)) {
      std::vector<Decl*> usings(context_.scope->usings.begin(), context_.scope->usings.end());
      usings.push_back(decl);
      context_.scope->usings = arena_.Copy(usings);
    }
    ValidateDecl(*decl);
  }
  if (declarations.size() == 1) return declarations[0];
  Node* group = NewNode(NodeKind::kBlock, stmt.loc, Void(), declarations);
  group->is_open = true;
  return group;
}

Node* Checker::CheckIf(Stmt& stmt) {
  Node* condition = Condition(stmt.expr);
  // Under `if (T is I)`, T conforms to I.
  std::vector<Bound>& proven = context_.body->proven;
  const size_t before = proven.size();
  const auto prove = [&](const auto& again, const Node* test) -> void {
    if (test->Is(NodeKind::kLogical) && test->op == Tok::kAndAnd) {
      for (const Node* side : test->operands) again(again, side);
    }
    if (!test->Is(NodeKind::kIs)) return;
    for (const Bound& bound : Assumptions(/*want_optional=*/true)) {
      if (bound.subject == test->term->args[0] && bound.bound == test->term->args[1])
        proven.push_back(bound);
    }
  };
  prove(prove, condition);
  Node* then = CheckScoped(stmt.children[0]);
  proven.resize(before);
  return NewNode(NodeKind::kIf, stmt.loc, Void(), {condition, then, CheckScoped(stmt.children[1])});
}

// `if (let x = e) A else B` is `{ let t = e; if (t.hasValue) { let x = t.value; A } else B }`.
Node* Checker::CheckIfLet(Stmt& stmt) {
  Decl& named = *stmt.decls[0];
  const SourceLoc loc = named.loc;
  if (named.value == nullptr)
    return Fail(loc, "'if (let $0 ...)' needs '= VALUE'", named.name->text);
  Node* optional = CheckValue(named.value);
  Decl& held = *NewDecl(DeclKind::kVariable, loc, nullptr, kLet);
  Declare(held, *context_.owner, *context_.scope);
  Node* hold = DeclareLocal(held, optional->type, optional);
  const auto part = [&](std::string_view name) {
    return AsValue(Member(ReferToVariable(held, nullptr, loc), names_.Intern(name), loc));
  };
  Node* condition = Coerce(part("hasValue"), Bool());
  Node* then = nullptr;
  {
    const Within within(*this, InNewScope());
    Node* value = condition->type->has_error ? condition : part("value");
    Declare(named, *context_.owner, *context_.scope);
    Node* declaration = DeclareLocal(named, value->type, value);
    then = NewNode(NodeKind::kBlock, loc, Void(), {declaration, CheckScoped(stmt.children[0])});
  }
  Node* branch =
      NewNode(NodeKind::kIf, stmt.loc, Void(), {condition, then, CheckScoped(stmt.children[1])});
  return NewNode(NodeKind::kBlock, stmt.loc, Void(), {hold, branch});
}

Node* Checker::CheckLoop(Stmt& stmt) {
  const bool is_for = stmt.kind == StmtKind::kFor;
  const Within within(*this, InNewScope());
  Node* start = is_for && stmt.children[0] != nullptr ? CheckStatement(stmt.children[0]) : nullptr;
  Node* loop = NewNode(NodeKind::kLoop, stmt.loc, Void(), {nullptr, nullptr, nullptr});
  loop->tests_last = !is_for;
  loop->bits = static_cast<uint64_t>(UnrollOf(stmt));
  for (const Attribute& attribute : stmt.attributes) {
    if (attribute.name == "MaxIters" && attribute.arguments.size() == 1) {
      Node* bound = CheckValue(attribute.arguments[0]);
      loop->term = RequireConstant(Cast(bound, Int()), "'MaxIters'");
    }
  }
  if (stmt.expr != nullptr) loop->operands[0] = Condition(stmt.expr);
  if (stmt.step != nullptr) loop->operands[1] = CheckValue(stmt.step);
  loop->operands[2] = CheckEnclosed(loop, nullptr, stmt.children.back());
  return start != nullptr ? NewNode(NodeKind::kBlock, stmt.loc, Void(), {start, loop}) : loop;
}

Node* Checker::CheckSwitch(Stmt& stmt) {
  Node* selector = Unwrap(CheckValue(stmt.expr));
  const ir::TypeKind kind = ConstantKind(selector->type);
  if (kind == ir::TypeKind::kBool ||
      (selector->type->is_dependent && !selector->type->Is(DeclKind::kEnum))) {
    selector = Cast(selector, Int());
  } else if (!ir::IsInteger(kind) && !selector->type->has_error) {
    selector = Fail(selector->loc, "'switch' needs an integer or an enum, not '$0'",
                    Describe(selector->type));
  }
  const Within within(*this, InNewScope());
  Node* result = NewNode(NodeKind::kSwitch, stmt.loc, Void());
  context_.body->enclosing.emplace_back(result, nullptr);
  Nodes operands = {selector};
  absl::flat_hash_set<const Term*> seen;
  for (Stmt* child : stmt.children) {
    if (child->kind != StmtKind::kCase) {
      operands.push_back(CheckStatement(child));
      continue;
    }
    Node* label = operands.emplace_back(NewNode(NodeKind::kCase, child->loc, Void()));
    if (child->expr != nullptr)
      label->term = RequireConstant(Cast(CheckValue(child->expr), selector->type), "a case");
    if (!seen.insert(label->term).second && (label->term == nullptr || !label->term->has_error)) {
      diagnostics_.Error(child->loc, "the 'switch' has this case already");
    }
  }
  context_.body->enclosing.pop_back();
  result->operands = arena_.Copy(operands);
  return result;
}

Node* Checker::CheckJump(Stmt& stmt) {
  const bool is_break = stmt.kind == StmtKind::kBreak;
  const std::string_view word = is_break ? "break" : "continue";
  for (const auto& [construct, label] : std::views::reverse(context_.body->enclosing)) {
    if (construct->Is(NodeKind::kDefer)) return Fail(stmt.loc, "'$0' cannot leave a 'defer'", word);
    const bool is_target =
        stmt.name != nullptr
            ? label == stmt.name
            : construct->Is(NodeKind::kLoop) || (is_break && construct->Is(NodeKind::kSwitch));
    if (!is_target) continue;
    Node* jump = NewNode(is_break ? NodeKind::kBreak : NodeKind::kContinue, stmt.loc, Void());
    jump->target = construct;
    return jump;
  }
  if (stmt.name != nullptr)
    return Fail(stmt.loc, "no enclosing statement has the label '$0'", stmt.name->text);
  return Fail(stmt.loc, "'$0' is not inside a loop$1", word, is_break ? " or a 'switch'" : "");
}

Node* Checker::CheckReturn(Stmt& stmt) {
  Body& body = *context_.body;
  if (std::ranges::any_of(body.enclosing,
                          [](const auto& entry) { return entry.first->Is(NodeKind::kDefer); })) {
    return Fail(stmt.loc, "'return' cannot leave a 'defer'");
  }
  Node* value = stmt.expr != nullptr ? AsArgument(Check(stmt.expr)) : nullptr;
  if (body.result == nullptr && value != nullptr) value = AsValue(value);
  if (body.result == nullptr) body.result = value != nullptr ? value->type : Void();
  if (value == nullptr) {
    if (!body.result->Is(Builtin::kVoid) && !body.result->has_error)
      return Fail(stmt.loc, "'return' needs a value of type '$0'", Describe(body.result));
  } else if (body.function->Is(DeclKind::kConstructor)) {
    value = Coerce(value, TypeOf(*body.function));
  } else if (body.result->Is(Builtin::kVoid) && !value->type->has_error &&
             !value->type->Is(Builtin::kVoid)) {
    return Fail(value->loc, "the function returns 'void', so 'return' takes no value");
  } else {
    value = Coerce(value, body.result);
    if (body.function->info->returns_place && !CurrentUnit().is_core)
      RequireWritable(value, "return a reference to this");
  }
  return NewNode(NodeKind::kReturn, stmt.loc, Void(), {value});
}

Node* Checker::CheckCatch(Stmt& stmt) {
  Node* result = NewNode(NodeKind::kCatch, stmt.loc, Void(), {nullptr, nullptr});
  if (!stmt.decls.empty()) {
    result->decl = stmt.decls[0];
    Declare(*result->decl, *context_.owner, *context_.scope);
  }
  result->operands[0] = CheckEnclosed(result, nullptr, stmt.children[0]);
  const Within within(*this, InNewScope());
  if (result->decl != nullptr) Enter(*result->decl, *context_.scope);
  result->operands[1] = CheckScoped(stmt.children[1]);
  return result;
}

}  // namespace argot::frontend
