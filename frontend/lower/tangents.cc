// Between a `T.Differential` and a tangent, which is the IR's derivative of a T and has T's shape.

#include <algorithm>

#include "absl/strings/substitute.h"
#include "frontend/lower/function_lowering.h"

namespace argot::frontend {
namespace {

// Longer arrays are converted by a loop.
constexpr uint32_t kMaxListedElements = 16;

}  // namespace

bool FunctionLowering::IsOwnTangent(Type type) {
  if (type->is_dynamic() && types_.UnionOf(type, Here()).conformers.is_exposed) {
    throw Refusal{Here(),
                  absl::Substitute("'$0' cannot have a derivative, since the host sees its values",
                                   checker_.Describe(type))};
  }
  if (checker_.ShapeOf(type)) return true;
  if (type->Is(Builtin::kArray)) return type->args[1]->value == 0 || IsOwnTangent(type->args[0]);
  if (type->is_dynamic() || type->Is(Builtin::kOptional) || checker_.DifferentialOf(type) != type)
    return false;
  const std::vector<Type>& parts = types_.PartsOf(type);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (DifferentialPart(type, i) != i || !IsOwnTangent(parts[i])) return false;
  }
  return true;
}

// Which part of the differential of `type` goes with one of its own.
std::optional<uint32_t> FunctionLowering::DifferentialPart(Type type, uint32_t index) {
  if (type->is_plain_struct()) return checker_.DifferentialSlot(type, index);
  return checker_.IsDifferentiable(types_.PartsOf(type)[index]) ? std::optional(index)
                                                                : std::nullopt;
}

// A part of a differential that belongs to no field would be dropped unnoticed.
void FunctionLowering::RequireMatchingParts(Type type) {
  const Type differential = checker_.DifferentialOf(type);
  const std::vector<Type>& wanted = types_.PartsOf(differential);
  std::vector<bool> is_matched(wanted.size());
  for (uint32_t i = 0; i < types_.PartsOf(type).size(); ++i) {
    if (const std::optional<uint32_t> part = DifferentialPart(type, i)) is_matched[*part] = true;
  }
  bool is_whole = !wanted.empty() || !ir::HoldsFloats(module_.types, Ir(differential));
  for (uint32_t i = 0; i < wanted.size(); ++i) {
    is_whole &= is_matched[i] || !ir::HoldsFloats(module_.types, Ir(wanted[i])) ||
                !DifferentialPart(differential, i);
  }
  if (is_whole) return;
  Refuse(type, absl::Substitute("'$0' holds a derivative that belongs to no field of '$1'; pair "
                                "the fields by name or with [DerivativeMember]",
                                checker_.Describe(differential), checker_.Describe(type)));
}

ir::Value FunctionLowering::MapElements(ir::TypeId result,
                                        absl::FunctionRef<Value(Value)> element) {
  const uint32_t count = module_.types[result].count;
  if (count <= kMaxListedElements) {
    ir::Values parts;
    for (uint32_t i = 0; i < count; ++i) parts.push_back(element(module_.U32(i)));
    return b_.Construct(result, parts);
  }
  const Value array = b_.Var(result);
  b_.CountedLoop(count, [&](Value at) { b_.Store(b_.ElementPtr(array, at), element(at)); });
  return b_.Load(array);
}

ir::Value FunctionLowering::ToTangent(Value differential, Type type) {
  if (IsOwnTangent(type)) return differential;
  if (type->Is(Builtin::kArray)) {
    return MapElements(Ir(type), [&](Value at) {
      return ToTangent(b_.ExtractAt(differential, at), type->args[0]);
    });
  }
  if (type->is_dynamic()) {
    // Each member that can have a derivative has a field of its own.
    const Union& layout = types_.UnionOf(type, Here());
    Value tangent = Zero(type);
    for (const Type member : layout.conformers.members) {
      const uint32_t field = layout.field_of.at(member);
      if (field == layout.words_field) continue;
      const Value held =
          Unpack(differential, checker_.DifferentialOf(type), checker_.DifferentialOf(member));
      tangent = b_.Insert(tangent, field, ToTangent(held, member));
    }
    return tangent;
  }
  RequireMatchingParts(type);
  ir::Values parts;
  for (const Type part : types_.PartsOf(type)) {
    const std::optional<uint32_t> at = DifferentialPart(type, parts.size());
    parts.push_back(at ? ToTangent(b_.Extract(differential, *at), part) : Zero(part));
  }
  return parts.empty() ? Zero(type) : b_.Construct(Ir(type), parts);
}

// `primal` says whether an optional has a value, and what type an interface holds. Without it an
// optional has one.
ir::Value FunctionLowering::FromTangent(Value tangent, Value primal, Type type) {
  if (IsOwnTangent(type)) return tangent;
  const Type differential = checker_.DifferentialOf(type);
  if (type->Is(Builtin::kArray)) {
    return MapElements(Ir(differential), [&](Value at) {
      return FromTangent(b_.ExtractAt(tangent, at), primal ? b_.ExtractAt(primal, at) : primal,
                         type->args[0]);
    });
  }
  if (type->is_dynamic()) {
    if (!primal)
      return Unsupported(differential, "a custom backward derivative of an interface-typed result")
          .value;
    return Dispatch(primal, type, differential, [&](Type member) {
      const Value held =
          FromTangent(Unpack(tangent, type, member), Unpack(primal, type, member), member);
      return Pack(held, checker_.DifferentialOf(member), differential);
    });
  }
  RequireMatchingParts(type);
  const std::vector<Type>& given = types_.PartsOf(type);
  ir::Values parts;
  for (const Type part : types_.PartsOf(differential)) parts.push_back(Zero(part));
  for (uint32_t i = 0; i < given.size(); ++i) {
    const Value own = primal ? b_.Extract(primal, i) : primal;
    if (const std::optional<uint32_t> at = DifferentialPart(type, i)) {
      parts[*at] = FromTangent(b_.Extract(tangent, i), own, given[i]);
    } else if (type->Is(Builtin::kOptional)) {
      parts[i] = own ? own : module_.Bool(true);
    }
  }
  return parts.empty() ? Zero(differential) : b_.Construct(Ir(differential), parts);
}

}  // namespace argot::frontend
