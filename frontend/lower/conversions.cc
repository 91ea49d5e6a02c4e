// Changing a value's type: among numbers, and into and out of interface-typed values.

#include "frontend/lower/function_lowering.h"
#include "frontend/lower/words.h"

namespace argot::frontend {

// A scalar's, vector's or matrix's, row by row.
ir::Values FunctionLowering::Components(Value value) {
  const ir::TypeId type = b_.TypeOf(value);
  if (!ir::IsComposite(module_.types.kind(type)) || module_.types.PartCount(type) == 0)
    return {value};
  ir::Values all;
  for (uint32_t i = 0; i < module_.types.PartCount(type); ++i) {
    const ir::Values part = Components(b_.Extract(value, i));
    all.insert(all.end(), part.begin(), part.end());
  }
  return all;
}

// Components that are missing are zero.
ir::Value FunctionLowering::FromComponents(ir::TypeId type, std::span<const Value> components) {
  if (components.empty()) return module_.Zero(type);
  if (ir::IsScalar(module_.types.kind(type))) return b_.Convert(type, components[0]);
  ir::Values parts(module_.types.PartCount(type));
  for (uint32_t i = 0; i < parts.size(); ++i) {
    const ir::TypeId part = module_.types.PartType(type, i);
    parts[i] = FromComponents(part, components);
    components =
        components.subspan(std::min<size_t>(module_.types.Components(part), components.size()));
  }
  return b_.Construct(type, parts);
}

ir::Value FunctionLowering::ConvertNumbers(Value value, Shape from, Shape to, ir::TypeId result) {
  if (from.columns == to.columns && from.rows == to.rows)
    return Elementwise(ir::Op::kConvert, result, {&value, 1});
  const auto count = [](const Term* term) {
    return term != nullptr ? static_cast<size_t>(term->value) : 1;
  };
  ir::Values components = Components(value);
  if (components.size() == 1) {
    components.assign(count(to.rows) * count(to.columns), b_.Convert(Ir(to.scalar), components[0]));
  } else if (from.rows != nullptr && to.rows != nullptr &&
             count(to.columns) < count(from.columns)) {
    for (size_t i = 0; i < count(from.rows) * count(to.columns); ++i)
      components[i] =
          components[i / count(to.columns) * count(from.columns) + i % count(to.columns)];
  }
  return FromComponents(result, components);
}

ir::Value FunctionLowering::Convert(Value value, Type from, Type to) {
  if (from == to) return value;
  if (to->Is(Builtin::kVoid) || from->Is(Builtin::kNoneLiteral)) return Zero(to);
  const bool is_address_cast = (from->Is(Builtin::kPointer) && to->Is(Builtin::kVector)) ||
                               (from->Is(Builtin::kVector) && to->Is(Builtin::kPointer));
  if (is_address_cast) return Reinterpret(Of(value, from), to, true);
  from = types_.Underlying(from);
  to = types_.Underlying(to);
  if (from == to) return value;
  if (from->is_dynamic() && to->is_dynamic()) {
    return Dispatch(value, from, to,
                    [&](Type member) { return Pack(Unpack(value, from, member), member, to); });
  }
  if (to->is_dynamic()) return Pack(value, from, to);
  if (from->is_dynamic()) return Unpack(value, from, to);
  const ir::TypeId result = Ir(to);
  const std::optional<Shape> from_shape = checker_.ShapeOf(from);
  const std::optional<Shape> to_shape = checker_.ShapeOf(to);
  if (from_shape && to_shape) return ConvertNumbers(value, *from_shape, *to_shape, result);

  // The same generic at other arguments, as when `This` is put back into its interface.
  const bool is_array = from->Is(Builtin::kArray) && from->args[1] == to->args[1];
  if (from->decl != to->decl || (from->Is(Builtin::kArray) && !is_array) ||
      from->builtin > Builtin::kTuple) {
    return Unsupported(to, absl::Substitute("converting '$0' to '$1' here", checker_.Describe(from),
                                            checker_.Describe(to)))
        .value;
  }
  ir::Values parts(module_.types.PartCount(result));
  for (uint32_t i = 0; i < parts.size(); ++i) {
    parts[i] = Convert(b_.Extract(value, i), is_array ? from->args[0] : types_.PartsOf(from)[i],
                       is_array ? to->args[0] : types_.PartsOf(to)[i]);
  }
  return b_.Construct(result, parts);
}

ir::Value FunctionLowering::Pack(Value value, Type member, Type dynamic) {
  const Union* layout = types_.Admit(dynamic, member, Here());
  const ir::TypeId type = Ir(dynamic);
  if (layout == nullptr || module_.types.PartCount(type) == 0) return module_.Zero(type);
  const uint32_t field = layout->field_of.at(member);
  if (field == Union::kWords) {
    const ir::TypeId words = module_.types.PartType(type, field);
    value = b_.Construct(words, ToWords(b_, value, module_.types[words].count));
  }
  return b_.Insert(b_.Insert(module_.Zero(type), Union::kTag, module_.U32(types_.TagOf(member))),
                   field, value);
}

ir::Value FunctionLowering::Unpack(Value value, Type dynamic, Type member) {
  const Union& layout = types_.UnionOf(dynamic, Here());
  const auto field = layout.field_of.find(member);
  if (field == layout.field_of.end() || module_.types.PartCount(Ir(dynamic)) == 0)
    return Zero(member);  // No value can be one.
  const Value held = b_.Extract(value, field->second);
  if (field->second != Union::kWords) return held;
  ir::Values words((module_.types[Ir(member)].size + 3) / 4);
  for (uint32_t i = 0; i < words.size(); ++i) words[i] = b_.Extract(held, i);
  return FromWords(b_, Ir(member), words);
}

// Runs `each` for the type that `value` really has.
ir::Value FunctionLowering::Dispatch(Value value, Type dynamic, Type result,
                                     absl::FunctionRef<Value(Type)> each) {
  const std::vector<Type>& members = types_.UnionOf(dynamic, Here()).members;
  if (members.empty() || module_.types.PartCount(Ir(dynamic)) == 0) return Zero(result);
  if (members.size() == 1) return each(members[0]);
  const ir::InstId choice = b_.Switch(b_.Extract(value, Union::kTag));
  for (const Type member : members) {
    const ir::BlockId block = b_.function().AddBlockTo(choice);
    if (member != members.back()) b_.function()[block].cases = {module_.U32(types_.TagOf(member))};
    const ir::InBlock inside(b_, block);
    const Value outcome = each(member);
    b_.Exit(choice, {&outcome, 1});
  }
  return b_.function().AddResult(choice, Ir(result));
}

ir::Value FunctionLowering::TypeTest(const Node& node) {
  const Type result = TypeOf(node);
  const Type wanted = Concrete(node.term->args[1]);
  const Place subject = node.operands.empty() ? Of({}, Concrete(node.term->args[0]))
                                              : Snapshot(Evaluate(*node.operands[0]));
  Locate(node);
  const auto outcome = [&](Type actual, absl::FunctionRef<Value()> read) -> Value {
    const bool holds =
        actual == wanted || (wanted->is_interface() && checker_.Conforms(actual, wanted));
    if (node.Is(NodeKind::kIs)) return module_.Bool(holds);
    return holds ? b_.Construct(Ir(result),
                                ir::Values{Convert(read(), actual, wanted), module_.Bool(true)})
                 : Zero(result);
  };
  if (node.operands.empty() || !subject.type->is_dynamic() || subject.type == wanted)
    return outcome(subject.type, [&] { return Load(subject); });
  return Dispatch(subject.value, subject.type, result, [&](Type member) {
    return outcome(member, [&] { return Load(subject, member); });
  });
}

}  // namespace argot::frontend
