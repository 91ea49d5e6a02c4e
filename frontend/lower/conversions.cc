// Changing a value's type.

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
  NoteCast(from, to);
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

}  // namespace argot::frontend
