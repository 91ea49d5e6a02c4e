// Pointers: taking an address, and reaching what is at one.

#include "frontend/lower/function_lowering.h"

namespace argot::frontend {

using Kind = Place::Kind;
using ir::AddressSpace;
using ir::Op;

Place FunctionLowering::AtAddress(Value address, Type type, bool may_be_device) {
  if (module_.types[Ir(type)].holds_resource) return Unsupported(type, "a pointer to a resource");
  if (!may_be_device) return {Kind::kMarked, type, address};
  return Beside(address, InDevice(address, type));
}

// Where a pointer leads: to `in_device`, unless `address`, which follows C's layout, is marked.
Place FunctionLowering::Beside(Value address, const Place& in_device) {
  if (!discoveries_.mixes_addresses) return in_device;
  Place either = Inside(Kind::kAnywhere, in_device.type, in_device);
  either.value = address;
  return either;
}

Place FunctionLowering::InDevice(Value address, Type type) {
  return At(
      b_.Emit(Op::kFromAddress, module_.types.Pointer(AddressSpace::kDevice, Ir(type)), {address}),
      type);
}

// In device memory, at a stride that only the target's layout settles.
Place FunctionLowering::LaidOutPointee(const Place& pointer, Value index, Type type) {
  ir::TypeTable& types = module_.types;
  const ir::TypeId buffer = types_.BufferBehind(pointer.type, Here());
  const Value stride =
      b_.Convert(ir::kU64, b_.Emit(Op::kBufferStride, ir::kU32, {module_.Zero(buffer)}));
  const Value address =
      b_.Binary(Op::kAdd, pointer.value, b_.Binary(Op::kMul, b_.Convert(ir::kU64, index), stride));
  if (types[buffer].layout == ir::Layout::kPointee) return InDevice(address, type);
  // Only a struct can state a layout.
  ir::Type holder = types[types.Struct("", {{.name = "value", .type = Ir(type)}})];
  holder.layout = types[buffer].layout;
  const ir::TypeId to_holder =
      types.Pointer(AddressSpace::kDevice, types.Intern(std::move(holder)));
  return At(b_.PartPtr(b_.Emit(Op::kFromAddress, to_holder, {address}), 0), type);
}

// `whole` is a pointer, or an array with no length.
Place FunctionLowering::Pointee(const Place& whole, Value index, Type type) {
  const bool is_pointer = whole.type->Is(Builtin::kPointer);
  const bool is_device =
      whole.kind == Kind::kPointer && SpaceOf(whole.value) == AddressSpace::kDevice;
  if (!is_pointer && !is_device && !whole.is_address())
    return Refuse(type, "the length of this array is not known here");
  types_.Expose(type);
  if (module_.types[Ir(type)].holds_resource) return Unsupported(type, "a pointer to a resource");
  const bool may_be_device =
      is_pointer ? !whole.type->is_group_pointer() : whole.kind != Kind::kMarked;
  const std::optional<Extent> extent = checker_.ExtentOf(type);
  const uint64_t size = module_.types[Ir(type)].size;
  const auto address = [&] {
    const Value stride =
        module_.Integer(ir::kU64, static_cast<int64_t>(extent ? extent->size : size));
    const Value start = is_device ? Address(whole) : whole.value;
    return b_.Binary(Op::kAdd, start, b_.Binary(Op::kMul, b_.Convert(ir::kU64, index), stride));
  };
  if (is_pointer && may_be_device) {
    if (LayoutOf(whole.type->args[3]).layout != ir::Layout::kDefault)
      return LaidOutPointee(whole, index, type);
    const ir::TypeKind scalar = module_.types.ScalarKind(Ir(type));
    if (!ir::IsFloat(scalar) && !ir::IsInteger(scalar) && extent.value_or(Extent{}).size == size)
      return Beside(address(), LaidOutPointee(whole, index, type));
  }
  if (!is_pointer && whole.kind == Kind::kAnywhere && !whole.type->is_unsized_array())
    return Beside(address(), Element(*whole.base, index, type));
  if (!is_pointer && whole.kind == Kind::kAnywhere)
    return Beside(address(), *Pointee(*whole.base, index, type).base);
  return AtAddress(address(), type, may_be_device);
}

// Runs `marked` or `in_device`, whichever the address of `place` calls for.
ir::Value FunctionLowering::ByAddress(const Place& place, ir::TypeId result,
                                      absl::FunctionRef<Value()> marked,
                                      absl::FunctionRef<Value(const Place&)> in_device) {
  if (place.kind == Kind::kMarked) return marked();
  const Value is_marked = AddressedVariables::IsMarked(b_, place.value);
  const auto otherwise = [&] { return in_device(*place.base); };
  if (const auto known = module_.AsInteger(is_marked)) return *known != 0 ? marked() : otherwise();
  if (result != ir::kVoid) return b_.IfElse(result, is_marked, marked, otherwise);
  b_.IfThen(is_marked, [&] { marked(); });
  b_.IfThen(b_.Unary(Op::kNot, is_marked), [&] { otherwise(); });
  return {};
}

ir::Value FunctionLowering::AtomicAtAddress(Op op, const Place& target,
                                            std::span<const Value> operands, uint32_t order) {
  const ir::TypeId type = Ir(target.type);
  const ir::TypeKind kind = module_.types.kind(type);
  if (!ir::IsScalar(kind) || ir::BitWidth(kind) < 16 ||
      (ir::IsFloat(kind) && ir::Info(op).typing == ir::Typing::kAtomicInteger))
    return Unsupported(
               target.type,
               absl::Substitute("this atomic operation on '$0' through a pointer to a variable",
                                checker_.Describe(target.type)))
        .value;
  // A variable keeps its own type, and no target has atomics that view one scalar as another.
  if (discoveries_.puns_variables)
    return Unsupported(target.type,
                       "an atomic operation through a pointer to a variable, in a program that "
                       "casts such pointers,")
        .value;
  const bool is_store = op == Op::kAtomicStore;
  const Value before = ByAddress(
      target, is_store ? ir::kVoid : type,
      [&] { return program_.addressed().Atomic(b_, op, target.value, type, operands, order); },
      [&](const Place& in_device) { return Atomic(op, in_device, operands, order); });
  return is_store ? Value() : before;
}

void FunctionLowering::NoteCast(Type from, Type to) {
  if (!from->Is(Builtin::kPointer)) return;
  if (from->is_group_pointer() && !to->is_group_pointer())
    discoveries_.Learn(discoveries_.mixes_addresses);
  if (!to->Is(Builtin::kPointer) || from->args[0] == to->args[0]) return;
  if (from->is_group_pointer() || discoveries_.mixes_addresses)
    discoveries_.Learn(discoveries_.puns_variables);
}

// Memory that any function can name, for what a pointer points to.
Place FunctionLowering::Addressable(const Decl& variable, Type type) {
  return At(module_.globals.Add({.name = NameOf(variable),
                                 .type = module_.types.Pointer(AddressSpace::kPrivate, Ir(type)),
                                 .loc = variable.loc}),
            type);
}

Place FunctionLowering::Variable(const Decl& variable, Type type) {
  program_.CheckSize(variable, Ir(type), has_locations_ ? variable.loc : Here());
  return discoveries_.addressed.contains(&variable) ? Addressable(variable, type) : Temporary(type);
}

// Nothing, unless the place is one piece of memory that can have an address.
ir::Value FunctionLowering::Address(const Place& place) {
  if (place.kind == Kind::kMarked) return place.value;
  if (place.kind == Kind::kAnywhere)
    return b_.Select(AddressedVariables::IsMarked(b_, place.value), place.value,
                     Address(*place.base));

  if (place.kind != Kind::kPointer) return {};
  const AddressSpace space = SpaceOf(place.value);
  if (b_.IsOp(place.value, Op::kFromAddress)) return b_.function().operand(place.value.inst(), 0);
  const Value root = RootOf(b_, place.value);
  if (space == AddressSpace::kDevice ||
      (space == AddressSpace::kStorage && !b_.IsOp(root, Op::kParam)))
    return b_.Emit(Op::kToAddress, ir::kU64, {place.value});
  if (ir::IsImmutable(space)) return {};
  if (root.is_global()) return program_.addressed().AddressOf(b_, place.value);
  // The next round moves the variable, or has the caller pass its address.
  const auto variable = roots_.find(root.inst());
  if (variable == roots_.end()) return {};
  discoveries_.has_grown |= discoveries_.addressed.insert(variable->second).second;
  return module_.Zero(ir::kU64);
}

bool FunctionLowering::IsInVariable(const Place& place) const {
  return place.is_address() ||
         (place.kind == Kind::kPointer && !ir::IsExternal(SpaceOf(place.value)));
}

ir::Value FunctionLowering::AddressOf(const Node& node) {
  const Type type = TypeOf(node);
  Place place = Evaluate(*node.operands[0]);
  Decl* referrer =
      place.kind == Kind::kAccess ? FindAccessor(*place.node->decl, DeclKind::kRefGetter) : nullptr;
  if (referrer != nullptr) place = Reference(place, *referrer);
  Locate(node);
  // A pointer that states a layout keeps it.
  if (place.kind == Kind::kPointer && LayoutOf(type->args[3]).layout != ir::Layout::kDefault &&
      b_.IsOp(place.value, Op::kFieldPtr)) {
    const Value whole = b_.function().operand(place.value.inst(), 0);
    if (module_.types[b_.PointeeOf(whole)].layout != ir::Layout::kDefault) place.value = whole;
  }
  const Value address = Address(place);
  if (!address)
    return Refuse(type,
                  "only a variable, or what is in a buffer or behind a pointer, has an address")
        .value;
  if (IsInVariable(place) && !type->is_group_pointer())
    discoveries_.Learn(discoveries_.mixes_addresses);
  return address;
}

}  // namespace argot::frontend
