// Choosing among functions, constructors or subscripts, and building the call.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "frontend/check/checker.h"
#include "support/work_counter.h"

namespace argot::frontend {
namespace {

constexpr size_t kMaxCandidatesShown = 8;

int OverloadRank(const Decl& decl) {
  const Attribute* rank = decl.FindAttribute("OverloadRank");
  if (rank == nullptr || rank->arguments.empty()) return 0;
  const Expr& value = *rank->arguments[0];
  return value.kind == ExprKind::kPrefix ? -static_cast<int>(value.operands[0]->bits)
                                         : static_cast<int>(value.bits);
}

// The variable or expression whose real type an interface-typed value must have.
const void* OriginOf(const Node* value) {
  if (value->Is(NodeKind::kVariable)) {
    const DeclInfo& info = *value->decl->info;
    const bool is_inferred =
        value->decl->type == nullptr || value->decl->type->kind == ExprKind::kMember;
    return info.is_local && is_inferred && info.body != nullptr ? OriginOf(info.body) : value->decl;
  }
  if (!value->Is(NodeKind::kCall) && !value->Is(NodeKind::kAccess)) return value;
  const DeclInfo& callee = *value->decl->info;
  if (callee.type == nullptr || !callee.type->Is(TermKind::kParameter)) return value;
  // A static method has the value that it was called on last.
  if (IsSelfParameter(*callee.type->decl) &&
      (value->has_object || value->operands.size() > callee.parameters.size()))
    return OriginOf(value->has_object ? value->operands.front() : value->operands.back());
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    if (callee.parameters[i]->info->type == callee.type)
      return OriginOf(value->operands[i + (value->has_object ? 1 : 0)]);
  }
  return value;
}

// An argument that must have the same real type as an earlier one, for the generic parameter
// `index`, but may not. Null if there is none.
const Node* FindRival(const Node& call, uint32_t index) {
  const DeclInfo& callee = *call.decl->info;
  const size_t first = call.has_object ? 1 : 0;
  const void* origin = nullptr;
  for (size_t i = 0; i < first + callee.parameters.size(); ++i) {
    const Type type = (i < first ? callee.self : callee.parameters[i - first])->info->type;
    if (type == nullptr || !type->Is(TermKind::kParameter) || type->value != index) continue;
    const void* own = OriginOf(call.operands[i]);
    if (origin != nullptr && own != origin) return call.operands[i];
    origin = own;
  }
  return nullptr;
}

}  // namespace

Checker::Cost Checker::ArgumentCost(const Decl& parameter, Node* argument, Type type) {
  constexpr Cost kWriteBack = 800;
  const Type actual = argument->type;
  if (!parameter.Has(kOut))
    return type->is_pack() && actual != type ? kImpossible : CostOf(argument, type);
  if (actual == type || actual->has_error) return 0;
  if (type->is_plain_struct() && actual->is_plain_struct() && Conforms(actual, type))
    return CostOf(actual, type);
  if (type->is_unsized_array()) return CostOf(actual, type);
  // Integers of one shape are converted on the way in and on the way back.
  const auto is_integer = [&](Type number) {
    return ir::IsInteger(ShapeOf(number).value_or(Shape{number}).scalar->scalar);
  };
  if (!is_integer(actual) || !is_integer(type) || parameter.Has(kRef) ||
      CostOf(actual, type) >= kExplicitOnly)
    return kImpossible;
  return std::min(kWriteBack + CostOf(type, actual), kImpossible);
}

Checker::Match Checker::TryCandidate(const Found& found, const Term* written,
                                     std::span<Node* const> arguments, bool explain) {
  CountWork<"overload candidates">();
  Match match{found};
  Decl& callable = *found.decl;
  for (const Node* argument :
       callable.info->is_elementwise ? arguments : std::span<Node* const>()) {
    const std::optional<Shape> shape = ShapeOf(argument->type);
    if (shape && shape->columns != nullptr &&
        (!match.lifted || match.lifted->columns == terms_.Constant(1)))
      match.lifted = shape;
  }
  const std::span<Decl*> parameters = callable.info->parameters;
  const bool has_pack =
      std::ranges::any_of(parameters, [&](Decl* p) { return TypeOf(*p)->is_pack(); });
  const size_t least =
      std::ranges::find_if(parameters, [](const Decl* p) { return p->value != nullptr; }) -
      parameters.begin();
  const auto refuse_count = [&](size_t wanted) {
    if (explain)
      match.why_not = absl::Substitute("it takes $0 argument(s), not $1", wanted, arguments.size());
    return match;
  };
  if (!has_pack && (arguments.size() < least || arguments.size() > parameters.size())) {
    return refuse_count(arguments.size() < least ? least : parameters.size());
  }
  match.args = InferCall(found, written, arguments, match.lifted.has_value(),
                         explain ? &match.why_not : nullptr);
  if (match.args == nullptr) return match;

  absl::InlinedVector<const Decl*, 4> owners;
  for (Decl* parameter : parameters) {
    if (owners.size() >= arguments.size() && parameter->value != nullptr) break;
    Type type = ApplyEqualities(Substitute(TypeOf(*parameter), match.args));
    if (match.lifted) type = Reshape(*match.lifted, type);
    for (const Type part : type->Is(TermKind::kPack) ? type->args : std::span(&type, 1)) {
      match.parameter_types.push_back(part);
      owners.push_back(parameter);
    }
  }
  if (owners.size() != arguments.size()) return refuse_count(owners.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Cost cost = ArgumentCost(*owners[i], arguments[i], match.parameter_types[i]);
    match.cost += cost;
    if (cost < kExplicitOnly) continue;
    if (explain) {
      match.blame = arguments[i]->loc;
      const std::string given = arguments[i]->Is(NodeKind::kList) ? "a list"
                                : arguments[i]->Is(NodeKind::kOverloads)
                                    ? "a function"
                                    : "'" + Describe(arguments[i]->type) + "'";
      match.why_not = absl::Substitute("argument $0 is $1, but '$2$3' is needed", i + 1, given,
                                       !owners[i]->Has(kOut) ? ""
                                       : owners[i]->Has(kIn) ? "inout "
                                                             : "out ",
                                       Describe(match.parameter_types[i]));
    }
    return match;
  }
  match.is_viable = true;
  return match;
}

// Whether every call that `a` accepts, `b` accepts too, and not the other way around.
bool Checker::IsMoreConstrained(const Match& a, const Match& b) {
  const auto accepts_all_of = [&](const Match& wide, const Match& narrow) {
    Decl& callable = *narrow.found.decl;
    const Within within(*this, callable);
    Nodes arguments;
    for (Decl* parameter : callable.info->parameters)
      arguments.push_back(AnyOf(TypeOf(*parameter)));
    const Args outer = callable.info->parent == wide.found.decl->info->parent
                           ? Identity(callable.info->parent)
                           : wide.found.args;
    const Match match = TryCandidate({wide.found.decl, outer}, nullptr, arguments, false);
    return match.is_viable && match.cost == 0;
  };
  return accepts_all_of(b, a) && !accepts_all_of(a, b);
}

// Negative if `a` is the better.
int Checker::Compare(const Match& a, const Match& b) {
  const auto key = [](const Match& match) {
    const Decl& decl = *match.found.decl;
    return std::tuple(match.cost, IsInInterface(decl), !decl.generics.empty(),
                      decl.info->unit->is_core, -OverloadRank(decl));
  };
  if (key(a) != key(b)) return key(a) < key(b) ? -1 : 1;
  if (!a.found.decl->generics.empty() && IsMoreConstrained(a, b)) return -1;
  if (!a.found.decl->generics.empty() && IsMoreConstrained(b, a)) return 1;
  // An extension of one type comes before a generic one.
  const Decl& a_parent = *a.found.decl->info->parent;
  const Decl& b_parent = *b.found.decl->info->parent;
  if (a_parent.Is(DeclKind::kExtension) && b_parent.Is(DeclKind::kExtension) &&
      a_parent.generics.empty() != b_parent.generics.empty())
    return a_parent.generics.empty() ? -1 : 1;
  const auto tie = [](const Match& match) {
    const Decl& decl = *match.found.decl;
    // Of two subscripts, the one with more accessors wins.
    return std::tuple(!decl.Has(kOverride), -std::ssize(decl.members), match.found.distance,
                      match.lifted.has_value(), decl.generics.size(), decl.constraints.empty());
  };
  return tie(a) < tie(b) ? -1 : tie(b) < tie(a) ? 1 : 0;
}

std::vector<Checker::Match> Checker::BestMatches(std::span<const Found> candidates,
                                                 const Term* written,
                                                 std::span<Node* const> arguments) {
  std::vector<Match> best;
  for (const Found& found : candidates) {
    if (!IsOverloadable(*found.decl)) continue;
    Match match = TryCandidate(found, written, arguments, false);
    if (!match.is_viable) continue;
    const bool is_repeat = std::ranges::any_of(best, [&](const Match& other) {
      return &Definition(*other.found.decl) == &Definition(*found.decl) && other.args == match.args;
    });
    const int order = is_repeat ? 1 : best.empty() ? -1 : Compare(match, best[0]);
    if (order < 0) best.clear();
    if (order <= 0) best.push_back(std::move(match));
  }
  return best;
}

Node* Checker::Resolve(std::span<const Found> candidates, const Term* written, Node* object,
                       std::span<Node* const> arguments, SourceLoc loc) {
  if (AnyHasError(arguments)) return Invalid(loc);
  const std::vector<Match> best = BestMatches(candidates, written, arguments);
  if (best.empty()) return FailNoMatch(candidates, written, arguments, loc);
  if (best.size() == 1 || terms_.List(best[0].parameter_types)->has_error)
    return BuildCall(best[0], object, arguments, loc);
  Diagnostic& error =
      diagnostics_.Error(loc, "the call to '$0' is ambiguous", best[0].found.decl->name->text);
  for (const Match& match : std::span(best).first(std::min(best.size(), kMaxCandidatesShown))) {
    error.Note(match.found.decl->loc, "'$0' fits", Describe(*match.found.decl, match.found.args));
  }
  return Invalid(loc);
}

Node* Checker::FailNoMatch(std::span<const Found> candidates, const Term* written,
                           std::span<Node* const> arguments, SourceLoc loc) {
  if (candidates.empty())
    return Fail(loc, "no constructor that can be used here takes these arguments");
  std::vector<std::pair<std::string, Match>> refusals;
  for (const Found& found : candidates.first(std::min(candidates.size(), kMaxCandidatesShown))) {
    if (IsOverloadable(*found.decl))
      refusals.emplace_back(Describe(*found.decl, found.args),
                            TryCandidate(found, written, arguments, true));
  }
  const Found& first = candidates[0];
  const std::string name =
      first.decl->Is(DeclKind::kConstructor) ? Describe(first.owner) : first.decl->name->text;
  if (refusals.size() == 1) {
    const auto& [signature, match] = refusals[0];
    diagnostics_.Error(match.blame ? match.blame : loc, "cannot call '$0': $1", name, match.why_not)
        .Note(first.decl->loc, "it is declared as '$0'", signature);
    return Invalid(loc);
  }
  const std::string types =
      absl::StrJoin(arguments, ", ", [&](std::string* out, const Node* argument) {
        *out += argument->Is(NodeKind::kList) ? "{...}" : Describe(argument->type);
      });
  Diagnostic& error = diagnostics_.Error(loc, "no overload of '$0' takes ($1)", name, types);
  for (const auto& [signature, match] : refusals)
    error.Note(match.found.decl->loc, "'$0': $1", signature, match.why_not);
  if (candidates.size() > refusals.size())
    error.Note({}, "$0 more are not shown", candidates.size() - refusals.size());
  return Invalid(loc);
}

// The object that the instance member `found` is used on: the one written, or `this`.
Node* Checker::ObjectFor(const Found& found, Node* object, SourceLoc loc) {
  Decl& container = *ContainerOf(*found.decl);
  if (object == nullptr && container.Has(kTransparent))
    return Unwrap(ReferToVariable(*container.info->partner, terms_.NoArgs(), loc));
  if (object == nullptr) {
    Decl* self = context_.body != nullptr ? context_.body->self : nullptr;
    if (self == nullptr ||
        (TypeOf(*self) != found.owner && !Conforms(TypeOf(*self), found.owner))) {
      return Fail(loc, "'$0' is not static, so it needs an object", found.decl->name->text);
    }
    object = CheckThis(loc);
  }
  return CoerceToBase(object, SelfType(container)->decl);
}

Node* Checker::PassArgument(const Decl& parameter, Node* argument, Type type) {
  if (!parameter.Has(kOut)) return Coerce(argument, type);
  if (!RequireWritable(argument, parameter.Has(kIn) ? "pass this to an 'inout' parameter"
                                                    : "pass this to an 'out' parameter"))
    return Invalid(argument->loc);
  return CoerceToBase(argument, type->decl);
}

Node* Checker::BuildCall(const Match& match, Node* object, std::span<Node* const> arguments,
                         SourceLoc loc) {
  Decl& callable = *match.found.decl;
  if (callable.info->derivative != nullptr) RequireDerivative(*callable.info->derivative, loc);
  Nodes operands;
  const bool has_object = IsInstanceMember(callable);
  if (has_object) {
    if (operands.emplace_back(ObjectFor(match.found, object, loc))->type->has_error)
      return Invalid(loc);
    if (IsMutating(callable))
      RequireWritable(operands[0], absl::Substitute("call the mutating method '$0' on this",
                                                    callable.name->text));
  }
  size_t next = 0;
  const auto pass_next = [&](const Decl& parameter) {
    ++next;
    return PassArgument(parameter, arguments[next - 1], match.parameter_types[next - 1]);
  };
  for (Decl* parameter : callable.info->parameters) {
    if (TypeOf(*parameter)->is_pack()) {
      const Type pack = ApplyEqualities(Substitute(TypeOf(*parameter), match.args));
      Nodes elements(pack->Is(TermKind::kPack) ? pack->args.size() : 1);
      for (Node*& element : elements) element = pass_next(*parameter);
      operands.push_back(NewNode(NodeKind::kPack, loc, pack, elements));
    } else {
      operands.push_back(next < arguments.size() ? pass_next(*parameter)
                                                 : InContext(BodyOf(*parameter), match.args, loc));
    }
  }
  // A static method of an interface-typed value needs the value, to know its type.
  if (!has_object && object != nullptr && object->type->is_dynamic()) operands.push_back(object);

  Type result = ApplyEqualities(Substitute(TypeOf(callable), match.args));
  if (match.lifted && !result->Is(Builtin::kVoid)) result = Reshape(*match.lifted, result);
  if (ThrownBy(callable) != nullptr && !context_.in_try)
    diagnostics_.Error(loc, "'$0' can throw, so the call needs 'try'", callable.name->text);
  Node* call = NewNode(callable.Is(DeclKind::kSubscript) ? NodeKind::kAccess : NodeKind::kCall, loc,
                       result, operands);
  call->decl = &callable;
  call->term = match.args;
  call->has_object = has_object;
  call->is_lifted = match.lifted.has_value();
  for (uint32_t index = 0; index < match.args->args.size(); ++index) {
    const Type type = match.args->args[index];
    if (!type->is_interface() || !IsConstrained(callable, index)) continue;
    if (has_object) TypeOf(*callable.info->self);
    if (const Node* rival = FindRival(*call, index)) {
      return Fail(rival->loc,
                  "'$0' needs this to have the same type as an earlier argument, but two values of "
                  "'$1' may differ",
                  callable.name->text, Describe(type));
    }
  }
  return call;
}

Decl* Checker::ResolveCoreCall(Name name, std::span<const Type> arguments, Args& args) {
  Nodes nodes;
  for (const Type type : arguments) nodes.push_back(AnyOf(type));
  const std::vector<Match> best = BestMatches(LookupCore(name), nullptr, nodes);
  if (best.empty() || best[0].cost != 0) return nullptr;
  args = best[0].args;
  return best[0].found.decl;
}

}  // namespace argot::frontend
