// Making a value of a type: `T(...)`, `{...}` and `T x;`.

#include <algorithm>

#include "frontend/check/checker.h"

namespace argot::frontend {
namespace {

bool IsKnown(const Term* count) { return count == nullptr || count->Is(TermKind::kConstant); }

bool IsSequence(Type type) {
  return type->Is(Builtin::kArray) || type->Is(Builtin::kVector) || type->Is(Builtin::kMatrix);
}

int64_t ComponentCount(Shape shape) {
  return (shape.columns != nullptr ? shape.columns->value : 1) *
         (shape.rows != nullptr ? shape.rows->value : 1);
}

}  // namespace

FoundList Checker::ConstructorsOf(Type type) {
  FoundList found = LookupMember(type, init_name_);
  // A concrete type's own constructors are what satisfy its interfaces.
  EraseIf(found, [&](const Found& f) {
    return !IsAccessible(*f.decl) ||
           (type->Is(TermKind::kNominal) && IsInInterface(*f.decl) && !HasImplementation(*f.decl));
  });
  return found;
}

// A struct is filled field by field unless it declares a constructor that takes arguments.
bool Checker::TakesMemberwise(Type type) {
  if (!type->is_plain_struct()) return false;
  return std::ranges::none_of(type->decl->members, [](const Decl* member) {
    return member->Is(DeclKind::kConstructor) && !member->parameters.empty();
  });
}

Node* Checker::InContext(Node* node, Args args, SourceLoc loc) {
  if (node == nullptr) return Invalid(loc);
  if (node->Is(NodeKind::kLiteral) || node->type->has_error) return node;
  Node* moved = NewNode(NodeKind::kInContext, loc, Substitute(node->type, args), {node});
  moved->term = args;
  return moved;
}

Node* Checker::Construct(Type type, Nodes arguments, SourceLoc loc) {
  if (type->has_error || AnyHasError(arguments)) return Invalid(loc);
  if (type->is_unsupported()) return PostponeUseOf(type, loc);
  const bool is_single = arguments.size() == 1 && !arguments[0]->type->is_pack();
  if (is_single && arguments[0]->type == type && !type->is_plain_struct())
    return NewNode(NodeKind::kConvert, loc, type, arguments);
  const std::optional<Shape> shape = ShapeOf(type);
  if (shape && std::ranges::all_of(arguments, [&](const Node* a) {
        return ShapeOf(a->type) || a->type == shape->scalar || a->type->Is(DeclKind::kEnum);
      })) {
    return ConstructNumeric(type, *shape, std::move(arguments), loc);
  }

  const FoundList constructors = ConstructorsOf(type);
  if (!BestMatches(constructors, nullptr, arguments).empty())
    return Resolve(constructors, nullptr, nullptr, arguments, loc);
  if (is_single && CostOf(arguments[0], type) < kImpossible) return Cast(arguments[0], type);
  if (type->Is(Builtin::kTuple) && !arguments.empty() && !HasKnownLength(type->args[0])) {
    Terms types;
    for (const Node* argument : arguments) types.push_back(argument->type);
    if (terms_.Pack(types) == type->args[0]) return NewNode(NodeKind::kPack, loc, type, arguments);
  }
  const bool has_parts =
      TakesMemberwise(type) || type->Is(Builtin::kTuple) || type->Is(Builtin::kArray);
  if (arguments.empty() && (has_parts || constructors.empty() || type->is_dependent) &&
      !type->is_dynamic() && (has_parts || !type->is_plain_struct())) {
    return NewNode(NodeKind::kDefault, loc, type);
  }
  if (has_parts) return FromAllElements(type, arguments, loc);
  if (!constructors.empty()) return FailNoMatch(constructors, nullptr, arguments, loc);
  return is_single ? Cast(arguments[0], type)
                   : Fail(loc, "'$0' has no constructor that takes $1 arguments", Describe(type),
                          arguments.size());
}

Node* Checker::ConstructNumeric(Type type, Shape shape, Nodes arguments, SourceLoc loc) {
  if (arguments.empty()) return NewNode(NodeKind::kZero, loc, type);
  if (arguments.size() == 1) return Cast(arguments[0], type);
  int64_t given = 0;
  bool is_countable = IsKnown(shape.columns) && IsKnown(shape.rows);
  for (Node*& argument : arguments) {
    const Shape part = ShapeOf(argument->type).value_or(Shape{});
    is_countable &= IsKnown(part.columns) && IsKnown(part.rows);
    given += ComponentCount(part);
    argument = Cast(argument, Reshape(part, shape.scalar));
  }
  if (is_countable && given != ComponentCount(shape)) {
    return Fail(loc, "'$0' has $1 component(s), but $2 are given", Describe(type),
                ComponentCount(shape), given);
  }
  return NewNode(NodeKind::kConstruct, loc, type, arguments);
}

Checker::Cost Checker::ListCost(Node* list, Type type) {
  constexpr Cost kList = 500;
  // Trying it is the only way to know; its errors go nowhere.
  Diagnostics kept = std::exchange(diagnostics_, {});
  FromList(list, type);
  const bool fits = !std::exchange(diagnostics_, std::move(kept)).has_errors();
  return fits ? kList : kImpossible;
}

Node* Checker::FromList(Node* list, Type type) {
  const SourceLoc loc = list->loc;
  if (type->has_error) return Invalid(loc);
  const std::span<Node* const> elements = list->operands;
  if (elements.empty() && !type->is_unsized_array()) {
    const FoundList constructors = ShapeOf(type) ? FoundList() : ConstructorsOf(type);
    const bool must_construct = type->is_plain_struct() && !TakesMemberwise(type);
    if (must_construct || !BestMatches(constructors, nullptr, {}).empty())
      return Resolve(constructors, nullptr, nullptr, {}, loc);
    return NewNode(NodeKind::kDefault, loc, type);
  }
  if (elements.size() == 1 && elements[0]->type == type) return elements[0];
  if (type->Is(Builtin::kOptional) && elements.size() > 1)
    return Coerce(FromList(list, type->args[0]), type);
  if (IsSequence(type) || (type->Is(Builtin::kTuple) && HasKnownLength(type->args[0])) ||
      (TakesMemberwise(type) && BestMatches(ConstructorsOf(type), nullptr, elements).empty())) {
    return FromAllElements(type, elements, loc);
  }
  if (elements.size() == 1 && !type->is_plain_struct() && CostOf(elements[0], type) < kExplicitOnly)
    return Coerce(elements[0], type);
  if (type->Is(Builtin::kScalar) && elements.size() > 1)
    return Fail(elements[1]->loc, "too many values for '$0'", Describe(type));
  return Construct(type, Nodes(elements.begin(), elements.end()), loc);
}

Node* Checker::FromAllElements(Type type, std::span<Node* const> elements, SourceLoc loc) {
  Node* result = FromElements(type, elements, false, loc);
  return elements.empty() ? result
                          : Fail(elements[0]->loc, "too many values for '$0'", Describe(type));
}

// One part's value: the next element, or as in C as many as the part has parts itself. In a list
// that `is_flat`, scalars fill a vector one by one, though each would convert to a whole one.
Node* Checker::TakeElement(Type type, std::span<Node* const>& elements, bool is_flat,
                           SourceLoc loc) {
  Node* next = elements[0];
  const bool is_whole = next->Is(NodeKind::kList) || next->type->has_error ||
                        (CostOf(next, type) < kExplicitOnly &&
                         !(is_flat && IsScalarLike(next->type) && ShapeOf(type)));
  if (!is_whole && (IsSequence(type) || TakesMemberwise(type)) && !type->is_dependent) {
    const size_t before = elements.size();
    Node* spread = FromElements(type, elements, is_flat, loc);
    if (elements.size() < before) return spread;
  }
  elements = elements.subspan(1);
  return Coerce(next, type);
}

Node* Checker::FromElements(Type type, std::span<Node* const>& elements, bool is_flat,
                            SourceLoc loc) {
  if (type->is_plain_struct()) return Memberwise(type, elements, is_flat, loc);
  Nodes parts;
  if (type->Is(Builtin::kTuple)) {
    for (const Type part : type->args[0]->args) {
      parts.push_back(elements.empty() ? NewNode(NodeKind::kDefault, loc, part)
                                       : TakeElement(part, elements, is_flat, loc));
    }
    return NewNode(NodeKind::kConstruct, loc, type, parts);
  }
  const Term* count = type->args[1];
  const bool is_open = type->is_unsized_array() || count->is_dependent;
  const Type part =
      type->Is(Builtin::kMatrix) ? Reshape({nullptr, type->args[2]}, type->args[0]) : type->args[0];
  is_flat |= is_open || type->Is(Builtin::kMatrix) || std::ssize(elements) > count->value;
  for (int64_t filled = 0; !elements.empty() && (is_open || filled < count->value); ++filled) {
    const std::optional<Shape> inner =
        type->Is(Builtin::kVector) ? ShapeOf(elements[0]->type) : std::nullopt;
    if (inner && inner->columns != nullptr && filled + ComponentCount(*inner) <= count->value) {
      filled += ComponentCount(*inner) - 1;
      parts.push_back(Coerce(elements[0], Reshape(*inner, part)));
      elements = elements.subspan(1);
    } else {
      parts.push_back(TakeElement(part, elements, is_flat, loc));
    }
  }
  return NewNode(
      NodeKind::kConstruct, loc,
      type->is_unsized_array() ? ArrayOf(part, terms_.Constant(std::ssize(parts))) : type, parts);
}

// The operands are the base, if there is one, and then each field.
Node* Checker::Memberwise(Type type, std::span<Node* const>& elements, bool is_flat,
                          SourceLoc loc) {
  const Storage& storage = StorageOf(*type->decl);
  const Args args = ArgsOf(type);
  is_flat |= storage.base == nullptr && elements.size() > storage.fields.size();
  Nodes parts;
  if (storage.base != nullptr) {
    const Type base = Substitute(storage.base, args);
    const bool is_whole =
        !elements.empty() && (elements[0]->type == base || !TakesMemberwise(base));
    parts.push_back(elements.empty() ? NewNode(NodeKind::kDefault, loc, base)
                    : is_whole       ? TakeElement(base, elements, is_flat, loc)
                                     : Memberwise(base, elements, is_flat, loc));
  }
  // As in Slang, a list passes over fields that are less visible than the struct if they all have
  // initializers, and over bit fields if the others can take it all.
  const auto is_inner = [&](const Decl* field) { return AccessOf(*field) < AccessOf(*type->decl); };
  const bool skips_inner = std::ranges::all_of(storage.fields, [&](const Decl* field) {
    return !is_inner(field) || field->value != nullptr;
  });
  const bool skips_bits =
      std::ssize(elements) <= std::ranges::count(storage.fields, nullptr, &Decl::bit_width);
  for (Decl* field : storage.fields) {
    const Type field_type = Substitute(TypeOf(*field), args);
    const bool is_given = !elements.empty() && !(skips_inner && is_inner(field)) &&
                          !(skips_bits && field->bit_width != nullptr);
    if (is_given && IsAccessible(*field)) {
      parts.push_back(TakeElement(field_type, elements, is_flat, loc));
    } else if (field->value != nullptr && field->info->body_progress != Progress::kStarted) {
      parts.push_back(InContext(BodyOf(*field), args, loc));
    } else if (is_given) {
      elements = {};
      parts.push_back(Fail(
          loc,
          "cannot fill '$0' from here: its field '$1' is not accessible and has no initializer",
          Describe(type), field->name->text));
    } else {
      parts.push_back(NewNode(NodeKind::kDefault, loc, field_type));
    }
  }
  return NewNode(NodeKind::kConstruct, loc, type, parts);
}

Node* Checker::DefaultOf(Type type) {
  if (const auto [known, is_new] = defaults_.try_emplace(type); !is_new) return known->second;
  Node* value = MakeDefault(type);
  return defaults_[type] = value;
}

Node* Checker::MakeDefault(Type type) {
  if (type->Is(Builtin::kArray)) {
    return type->args[1]->value > 0 && DefaultOf(type->args[0]) != nullptr
               ? NewNode(NodeKind::kConstruct, {}, type)
               : nullptr;
  }
  if (!type->is_plain_struct() || type->decl->info->is_closure) return nullptr;
  const Within within(*this, *type->decl);
  const std::vector<Match> matches = BestMatches(ConstructorsOf(type), nullptr, {});
  return matches.empty() ? FieldDefaultsOf(type) : BuildCall(matches[0], nullptr, {}, {});
}

Node* Checker::FieldDefaultsOf(Type type) {
  if (!type->is_plain_struct()) return nullptr;
  const Within within(*this, *type->decl);
  std::span<Node* const> none;
  Node* value = Memberwise(type, none, false, {});
  const bool is_needed = std::ranges::any_of(value->operands, [&](const Node* part) {
    return !part->Is(NodeKind::kDefault) || DefaultOf(part->type) != nullptr;
  });
  return is_needed ? value : nullptr;
}

}  // namespace argot::frontend
