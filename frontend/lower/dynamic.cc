// Interface-typed values: putting a value in, taking it out, and choosing by its real type.

#include "frontend/lower/function_lowering.h"
#include "frontend/lower/words.h"

namespace argot::frontend {

ir::Value FunctionLowering::Pack(Value value, Type member, Type dynamic) {
  const Union* layout = types_.Admit(dynamic, member, Here());
  const ir::TypeId type = Ir(dynamic);
  if (layout == nullptr) return module_.Zero(type);
  const uint32_t field = layout->field_of.at(member);
  if (field == layout->words_field) {
    const ir::TypeId words = module_.types.PartType(type, field);
    value = b_.Construct(
        words,
        ToWords(b_,
                Lose(value, types_.IsDifferentiated(dynamic) ? Loss::kExposed : Loss::kInterface),
                module_.types.PartCount(words)));
  }
  const Value tag = module_.U32(layout->conformers.tags.at(member));
  return b_.Insert(b_.Insert(module_.Zero(type), layout->tag_field, tag), field, value);
}

ir::Value FunctionLowering::DynamicObject(const Place& tag, const Place& data, Type dynamic) {
  if (!dynamic->is_interface())
    return Refuse(dynamic, absl::Substitute("'createDynamicObject' needs an interface, not '$0'",
                                            checker_.Describe(dynamic)))
        .value;
  if (module_.types[Ir(data.type)].holds_resource)
    return Refuse(dynamic, "a resource has no bits to reinterpret").value;
  if (types_.IsDifferentiated(dynamic) && !discoveries_.conformers[dynamic].members.empty()) {
    // Bits would hold no derivative, so the value is made as its own type.
    const Value tagged =
        b_.Insert(Zero(dynamic), types_.UnionOf(dynamic, Here()).tag_field, Load(tag));
    return Dispatch(tagged, dynamic, dynamic, [&](Type member) {
      types_.Expose(member);
      const ir::Type& type = module_.types[Ir(member)];
      if (type.holds_resource)
        return Refuse(dynamic, "a resource has no bits to reinterpret").value;
      return Pack(FromWords(b_, Ir(member), ToWords(b_, Load(data), (type.size + 3) / 4)), member,
                  dynamic);
    });
  }
  types_.Expose(dynamic);
  const Union& layout = types_.UnionOf(dynamic, Here());
  const ir::TypeId words = module_.types.PartType(Ir(dynamic), layout.words_field);
  const Value tagged = b_.Insert(Zero(dynamic), layout.tag_field, Load(tag));
  return b_.Insert(tagged, layout.words_field,
                   b_.Construct(words, ToWords(b_, Load(data), module_.types.PartCount(words))));
}

ir::Value FunctionLowering::Unpack(Value value, Type dynamic, Type member) {
  const Union& layout = types_.UnionOf(dynamic, Here());
  const auto field = layout.field_of.find(member);
  if (field == layout.field_of.end()) return Zero(member);  // No value can be one.
  const Value held = b_.Extract(value, field->second);
  if (field->second != layout.words_field) return held;
  ir::Values words((PackedSize(module_.types, Ir(member)) + 3) / 4);
  for (uint32_t i = 0; i < words.size(); ++i) words[i] = b_.Extract(held, i);
  return FromWords(b_, Ir(member), words);
}

// Runs `each` for the type that `value` really has.
ir::Value FunctionLowering::Dispatch(Value value, Type dynamic, Type result,
                                     absl::FunctionRef<Value(Type)> each) {
  const Union& layout = types_.UnionOf(dynamic, Here());
  const std::vector<Type>& members = layout.conformers.members;
  if (members.empty() && layout.conformers.is_exposed) {
    return Refuse(result, absl::Substitute("nothing says which types a '$0' can hold; name each "
                                           "with -conformance TYPE:$0=ID",
                                           checker_.Describe(dynamic)))
        .value;
  }
  if (members.empty()) return Zero(result);
  if (members.size() == 1) return each(members[0]);
  const ir::InstId choice = b_.Switch(b_.Extract(value, layout.tag_field));
  for (const Type member : members) {
    const ir::BlockId block = b_.function().AddBlockTo(choice);
    if (member != members.back())
      b_.function()[block].cases = {module_.U32(layout.conformers.tags.at(member))};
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
