// A lambda is a struct of what it captures, which conforms to IFunc. So is a function that is
// passed as a value.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {

void Checker::Capture(Decl& variable) {
  for (Body* body = context_.body;
       body->outer != nullptr && variable.info->parent != body->function; body = body->outer) {
    if (std::ranges::count(body->captures, &variable) == 0) body->captures.push_back(&variable);
  }
}

// Makes `function` the call operator of a new struct. It still sees the scope that it is written
// in.
Decl* Checker::NewClosure(Decl& function) {
  Decl* closure = NewDecl(DeclKind::kStruct, function.loc, names_.Intern("lambda"));
  Declare(*closure, *context_.owner, *context_.scope);
  closure->info->is_closure = closure->info->is_synthesized = true;
  Declare(function, *closure, *context_.scope);
  (*closure->info->members->names)[function.name] = &function;
  function.info->is_synthesized = true;
  function.info->body_progress = Progress::kDone;
  return closure;
}

Type Checker::FinishClosure(Decl& closure, Decl& function, Type result) {
  SetType(function, result);
  closure.info->bases = arena_.Copy(Terms{
      CoreType("IFunc", {result, terms_.Pack(ParameterTypes(function, Identity(&function)))})});
  closure.info->bases_progress = Progress::kDone;
  return SelfType(closure);
}

Node* Checker::CheckLambda(Expr& expr) {
  Decl& function = *expr.decl;
  if (function.info != nullptr)
    return Fail(expr.loc, "a lambda inside an 'expand' over a tuple is not supported");
  Decl& closure = *NewClosure(function);
  Body body{.function = &function,
            .self = context_.body != nullptr ? context_.body->self : nullptr,
            .outer = context_.body};
  CheckFunctionBody(function, body);
  closure.info->captures = arena_.Copy(body.captures);
  Nodes captured;
  for (Decl* variable : body.captures)
    captured.push_back(ReferToVariable(*variable, nullptr, expr.loc));
  return NewNode(NodeKind::kClosure, expr.loc,
                 FinishClosure(closure, function, body.result != nullptr ? body.result : Void()),
                 captured);
}

Type Checker::FunctionType(const Node& overloads) {
  const Found& found = (*overloads.found)[0];
  if (overloads.found->size() != 1 || !IsOverloadable(*found.decl)) return nullptr;
  const Args args = InferWritten(found, overloads.term, nullptr);
  if (args == nullptr) return nullptr;
  return CoreType("IFunc", {Substitute(TypeOf(*found.decl), args),
                            terms_.Pack(ParameterTypes(*found.decl, args))});
}

// For a function, or a lambda that captures nothing and returns another type than is wanted.
Checker::Cost Checker::CallableCost(const Node* callable, Type interface) {
  constexpr Cost kAdapt = 100;
  const bool is_function = callable->Is(NodeKind::kOverloads);
  if ((!is_function && !callable->Is(NodeKind::kClosure)) || !callable->operands.empty() ||
      interface->decl != &CoreDecl("IFunc") || !HasKnownLength(interface->args[1])) {
    return kImpossible;
  }
  Nodes arguments;
  for (const Type type : interface->args[1]->args) arguments.push_back(AnyOf(type));
  const std::vector<Match> best =
      is_function ? BestMatches(*callable->found, callable->term, arguments)
                  : BestMatches(LookupMember(callable->type, call_name_), nullptr, arguments);
  if (best.size() != 1 || best[0].cost != 0) return kImpossible;
  return std::min(
      kAdapt + CostOf(Substitute(TypeOf(*best[0].found.decl), best[0].args), interface->args[0]),
      kImpossible);
}

Node* Checker::AdaptCallable(Node* callable, Type interface) {
  const SourceLoc loc = callable->loc;
  Decl& function = *NewDecl(DeclKind::kFunction, loc, call_name_);
  Decl& closure = *NewClosure(function);
  std::vector<Decl*> parameters;
  for (const Type type : interface->args[1]->args)
    parameters.push_back(NewParameter(function, nullptr, type, 0));
  function.info->parameters = arena_.Copy(parameters);
  {
    Body body{.function = &function};
    const Within within(*this, {context_.scope, &function, &body});
    Nodes arguments;
    for (Decl* parameter : parameters)
      arguments.push_back(ReferToVariable(*parameter, nullptr, loc));
    function.info->body = NewNode(NodeKind::kReturn, loc, Void(),
                                  {Coerce(Call(callable, arguments, loc), interface->args[0])});
  }
  return Coerce(
      NewNode(NodeKind::kClosure, loc, FinishClosure(closure, function, interface->args[0])),
      interface);
}

}  // namespace argot::frontend
