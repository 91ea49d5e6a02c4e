// Reaching into places, and reading and writing them.

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "frontend/check/flow.h"
#include "frontend/lower/function_lowering.h"

namespace argot::frontend {

using Kind = Place::Kind;
using ir::Op;

namespace {

// A statement often reads the local that the last one wrote. No pass then has that load to remove.
ir::Value JustStored(const ir::Builder& b, ir::Value pointer) {
  const ir::Function& function = b.function();
  const auto& insts = function[b.block()].insts;
  if (insts.empty() || !b.IsOp(pointer, Op::kVar) || function[insts.back()].op != Op::kStore)
    return {};
  return function.operand(insts.back(), 0) == pointer ? function.operand(insts.back(), 1)
                                                      : ir::Value();
}

}  // namespace

Place FunctionLowering::Inside(Kind kind, Type type, const Place& base) {
  return {.kind = kind, .type = type, .base = &places_.emplace_back(base)};
}

Place FunctionLowering::FromParameter(const Parameter& parameter, std::span<const Place> indices) {
  // The checker refuses each use of it, so here it is only copied with the struct that holds it.
  if (parameter.type->Is(Builtin::kOpaque)) return Of(Zero(parameter.type), parameter.type);
  if (parameter.kind == Parameter::Kind::kUnsupported) {
    return Unsupported(parameter.type, absl::StrCat("a shader parameter of type '",
                                                    checker_.Describe(parameter.type), "'"));
  }
  if (parameter.kind == Parameter::Kind::kParts || parameter.kind == Parameter::Kind::kArray)
    return {.kind = Kind::kParameter,
            .type = parameter.type,
            .operands = indices,
            .parameter = &parameter};
  Value at = parameter.global;
  for (size_t next = 0; const uint32_t step : parameter.path) {
    if (step == Parameter::kIndex) {
      const Value index = indices[next++].value;
      at = module_.types[b_.TypeOf(at)].holds_resource ? b_.ExtractAt(at, index)
                                                       : b_.ElementPtr(at, index);
    } else {
      at = step == Parameter::kEnter ? b_.BufferElement(at, module_.U32(0)) : b_.PartPtr(at, step);
    }
  }
  return parameter.kind == Parameter::Kind::kData ? At(at, parameter.type) : Of(at, parameter.type);
}

ir::Value FunctionLowering::LoadParameter(const Place& place) {
  const Parameter& parameter = *place.parameter;
  if (parameter.parts.empty()) return Zero(place.type);
  ir::Values parts;
  if (parameter.kind == Parameter::Kind::kParts) {
    for (const Parameter& part : parameter.parts)
      parts.push_back(Load(FromParameter(part, place.operands)));
    return b_.Construct(Ir(place.type), parts);
  }
  if (parameter.type->is_unsized_array())
    return Unsupported(place.type, "copying an array of structs or blocks that has no length")
        .value;
  Place array = place;
  array.type = parameter.type;
  for (int64_t i = 0; i < array.type->args[1]->value; ++i)
    parts.push_back(Load(Element(array, module_.U32(i), array.type->args[0])));
  return b_.Construct(Ir(place.type), parts);
}

// Drops a buffer's counter, if it has one.
ir::Value FunctionLowering::ElementsOf(Value buffer) {
  return module_.types.kind(b_.TypeOf(buffer)) == ir::TypeKind::kStruct ? b_.Extract(buffer, 0)
                                                                        : buffer;
}

Place FunctionLowering::Part(const Place& whole, uint32_t index, Type type) {
  if (whole.kind == Kind::kValue || whole.kind == Kind::kPointer) {
    const ir::TypeId id =
        whole.kind == Kind::kValue ? b_.TypeOf(whole.value) : b_.PointeeOf(whole.value);
    // Only a type that was refused lacks the part.
    if (ir::IsComposite(module_.types.kind(id)) && index >= module_.types.PartCount(id))
      return Temporary(type);
    if (whole.kind == Kind::kValue) return Of(b_.Extract(whole.value, index), type);
    const Place part = At(b_.PartPtr(whole.value, index), type);
    return whole.is_detached ? WithoutDerivative(part) : part;
  }
  if (whole.is_address()) {
    const ir::TypeId id = Ir(whole.type);
    const bool has_parts = ir::IsComposite(module_.types.kind(id));
    const Value address =
        Advance(b_, whole.value, has_parts ? module_.types.PartOffset(id, index) : 0);
    return whole.kind == Kind::kMarked ? Place{Kind::kMarked, type, address}
                                       : Beside(address, Part(*whole.base, index, type));
  }
  if (whole.kind == Kind::kParameter) {
    Place part = whole.parameter->parts.empty()
                     ? Of(Zero(type), type)
                     : FromParameter(whole.parameter->parts[index], whole.operands);
    part.type = type;
    return part;
  }
  Place part = Inside(Kind::kPart, type, whole);
  part.index = index;
  return part;
}

Place FunctionLowering::Field(const Place& whole, const Decl& field, Type type) {
  const Storage& storage = checker_.StorageOf(*field.info->parent);
  const auto [slot, shift, width] = storage.positions.at(&field);
  module_.precise |= field.Has(kPrecise);
  if (field.bit_width == nullptr) {
    const Place part = Part(whole, slot, type);
    const bool is_own = whole.type->decl == field.info->parent;
    return is_own && LacksDerivative(whole.type, slot) ? WithoutDerivative(part) : part;
  }
  if (width == 0) return Of(Zero(type), type);
  Place bits = Inside(Kind::kBits, type, Part(whole, slot, storage.slots[slot].type));
  bits.index = shift;
  bits.width = width;
  return bits;
}

Place FunctionLowering::Element(const Place& whole, Value index, Type type) {
  if (whole.kind == Kind::kParameter && whole.parameter->kind == Parameter::Kind::kArray) {
    Places& indices = operand_lists_.emplace_back(whole.operands.begin(), whole.operands.end());
    indices.push_back(Of(index, nullptr));
    Place element = FromParameter(whole.parameter->parts[0], indices);
    element.type = type;
    return element;
  }
  if (whole.type->args[1]->value == 0 || whole.kind == Kind::kParameter) return Temporary(type);
  if (whole.kind == Kind::kValue) return Of(b_.ExtractAt(whole.value, index), type);
  if (whole.kind == Kind::kPointer) {
    // A constant past the end is dead code in a generic, or the program's own mistake.
    const auto known = whole.type->is_unsized_array() ? std::nullopt : module_.AsInteger(index);
    const uint64_t last = std::max<int64_t>(whole.type->args[1]->value, 1) - 1;
    const Place element = At(
        b_.ElementPtr(whole.value, known ? module_.U32(std::min<uint64_t>(*known, last)) : index),
        type);
    return whole.is_detached ? WithoutDerivative(element) : element;
  }
  if (whole.is_address()) return Pointee(whole, index, type);
  Place element = Inside(Kind::kElement, type, whole);
  element.value = index;
  return element;
}

Place FunctionLowering::Index(const Node& node) {
  const Type type = TypeOf(node);
  Place whole = Evaluate(*node.operands[0]);
  const bool is_handle = whole.type->Is(Builtin::kBuffer) || whole.type->Is(Builtin::kPointer);
  if (is_handle) whole = Snapshot(whole);
  const Value index = Lower(*node.operands[1]);
  Locate(node);
  if (whole.type->Is(Builtin::kBuffer)) {
    const bool is_wide = module_.types[b_.TypeOf(index)].size == 8;
    return At(
        b_.BufferElement(ElementsOf(Load(whole)), b_.Convert(is_wide ? ir::kU64 : ir::kU32, index)),
        type);
  }
  const bool is_open_memory = whole.type->is_unsized_array() && whole.kind != Kind::kParameter &&
                              !module_.types[Ir(whole.type)].unbounded;
  return is_handle || is_open_memory ? Pointee(whole, index, type) : Element(whole, index, type);
}

// One index of a swizzle.
Place FunctionLowering::Component(const Place& whole, uint32_t index, Type type) {
  if (whole.type->Is(Builtin::kTuple)) return Part(whole, index, types_.PartsOf(whole.type)[index]);
  const Shape shape = checker_.ShapeOf(whole.type).value_or(Shape{type});
  const auto within = [](uint32_t at, const Term* count) {
    return count == nullptr ? 0 : std::min<uint32_t>(at, count->value - 1);
  };
  if (shape.rows == nullptr) return Part(whole, within(index, shape.columns), shape.scalar);
  const Place row = Part(whole, within(index / 4, shape.rows),
                         checker_.Reshape({nullptr, shape.columns}, shape.scalar));
  return Part(row, within(index % 4, shape.columns), shape.scalar);
}

Place FunctionLowering::Swizzle(const Place& whole, const Node& node, Type type) {
  if (node.indices->size() == 1) return Component(whole, (*node.indices)[0], type);
  Place swizzle = Inside(Kind::kSwizzle, type, whole);
  swizzle.node = &node;
  return swizzle;
}

Place FunctionLowering::Access(const Node& node) {
  Decl* getter = FindAccessor(*node.decl, DeclKind::kGetter);
  Decl* referrer = FindAccessor(*node.decl, DeclKind::kRefGetter);
  Places& operands = operand_lists_.emplace_back();
  for (const Node* operand : node.operands) {
    const bool is_object = node.has_object && operands.empty();
    const Place place = Evaluate(*operand);
    operands.push_back(is_object ? place : Snapshot(place));
  }
  Locate(node);
  const Place access{.kind = Kind::kAccess,
                     .type = TypeOf(node),
                     .node = &node,
                     .args = checker_.Substitute(node.term, args_, pack_index_),
                     .operands = operands};
  return referrer != nullptr && getter == nullptr ? Reference(access, *referrer) : access;
}

Place FunctionLowering::Reference(const Place& access, Decl& accessor) {
  if (IsInInterface(accessor)) {
    if (!access.operands.empty() && access.operands[0].type->is_dynamic())
      return Unsupported(access.type, "a 'ref' accessor of an interface-typed value");
    return Invoke(accessor, access.args, Places(access.operands.begin(), access.operands.end()),
                  access.type);
  }
  return accessor.info->intrinsic.empty()
             ? ReturnedPlace(accessor, access.args, access.operands, access.type)
             : Intrinsic(accessor, access.args,
                         Places(access.operands.begin(), access.operands.end()), access.type);
}

// No function of the IR can return a reference, so the body is lowered where it is called.
Place FunctionLowering::ReturnedPlace(Decl& callee, Args args, std::span<const Place> inputs,
                                      Type result) {
  constexpr int kMaxDepth = 64;
  Node* body = checker_.BodyOf(callee);
  if (body != nullptr && body->Is(NodeKind::kUnsupported))
    return Unsupported(result, body->name->text);
  const std::span<Node* const> steps = body == nullptr              ? std::span<Node*>()
                                       : body->Is(NodeKind::kBlock) ? body->operands
                                                                    : std::span(&body, 1);
  if (steps.empty() || !steps.back()->Is(NodeKind::kReturn) ||
      std::ranges::count_if(steps, HoldsReturn) != 1)
    return Unsupported(result, "returning a reference other than by one 'return' at the end");
  if (references_ == kMaxDepth)
    throw Refusal{Here(),
                  absl::StrCat("'", NameOf(callee), "' calls itself; recursion is not supported")};
  ++references_;
  const Args outer = std::exchange(args_, args);
  for (size_t i = 0; Decl* input : InputsOf(callee)) {
    const Place& given = inputs[i++];
    input->Has(kOut) ? void(locals_.insert_or_assign(input, given)) : Bind(*input, given);
  }
  const size_t defers = defers_.size();
  for (const Node* step : steps.first(steps.size() - 1)) Statement(step);
  const Place place = Evaluate(*steps.back()->operands[0]);
  RunDefers(defers);
  defers_.resize(defers);
  args_ = outer;
  --references_;
  return place;
}

ir::Value FunctionLowering::Load(const Place& place) {
  switch (place.kind) {
    case Kind::kValue:
      return place.value;
    case Kind::kPointer: {
      const Value stored = JustStored(b_, place.value);
      const Value value = stored.is_inst() ? stored : b_.Load(place.value);
      return place.is_detached ? Detach(value) : value;
    }
    case Kind::kMarked:
    case Kind::kAnywhere:
      return ByAddress(
          place, Ir(place.type),
          [&] { return program_.addressed().Load(b_, place.value, Ir(place.type)); },
          [&](const Place& in_device) { return Load(in_device); });
    case Kind::kRaw:
      return b_.Load(RawPointer(place));
    case Kind::kPart:
      return Part(Snapshot(*place.base), place.index, place.type).value;
    case Kind::kElement:
      return b_.ExtractAt(Load(*place.base), place.value);
    case Kind::kBits:
      return LoadBits(place);
    case Kind::kView:
      return Load(*place.base, place.type);
    case Kind::kParameter:
      return LoadParameter(place);
    case Kind::kSwizzle: {
      const Place whole = Snapshot(*place.base);
      ir::Values parts;
      for (const uint32_t index : *place.node->indices)
        parts.push_back(Load(Component(whole, index, place.type)));
      return b_.Construct(Ir(place.type), parts);
    }
    case Kind::kAccess:
      break;
  }
  Decl* getter = FindAccessor(*place.node->decl, DeclKind::kGetter);
  if (getter == nullptr) return Refuse(place.type, "this has no getter").value;
  return Load(
      Invoke(*getter, place.args, Places(place.operands.begin(), place.operands.end()), place.type),
      place.type);
}

void FunctionLowering::Store(const Place& place, Value value) {
  switch (place.kind) {
    case Kind::kValue:
    case Kind::kParameter:
      return;  // Only what was refused, or has no bits, is written as a value.
    case Kind::kPointer:
      return b_.Store(place.value, place.is_detached ? Lose(value, Loss::kPlace) : value);
    case Kind::kMarked:
    case Kind::kAnywhere:
      value = Lose(value, Loss::kPlace);
      ByAddress(
          place, ir::kVoid,
          [&] {
            program_.addressed().Store(b_, place.value, value);
            return Value();
          },
          [&](const Place& in_device) {
            Store(in_device, value);
            return Value();
          });
      return;
    case Kind::kRaw:
      return b_.Store(RawPointer(place), value);
    case Kind::kPart:
      return Store(*place.base, b_.Insert(Load(*place.base), place.index, value));
    case Kind::kBits:
      return Store(*place.base, MergeBits(Load(*place.base), value, place.index, place.width));
    case Kind::kView:
      return Store(*place.base, Convert(value, place.type, place.base->type));
    case Kind::kElement:
    case Kind::kSwizzle: {
      // Memory is written a component at a time, since other invocations may own the rest.
      const bool is_direct = place.base->kind == Kind::kPointer || place.base->is_address();
      const Place whole = is_direct ? *place.base : Temporary(place.base->type);
      if (!is_direct) Store(whole, Load(*place.base));
      if (place.kind == Kind::kElement) {
        Store(Element(whole, place.value, place.type), value);
      } else {
        for (uint32_t i = 0; const uint32_t index : *place.node->indices)
          Store(Component(whole, index, place.type), b_.Extract(value, i++));
      }
      if (!is_direct) Store(*place.base, Load(whole));
      return;
    }
    case Kind::kAccess:
      break;
  }
  Decl* setter = FindAccessor(*place.node->decl, DeclKind::kSetter);
  if (setter == nullptr)
    return Store(Reference(place, *FindAccessor(*place.node->decl, DeclKind::kRefGetter)), value);
  Places inputs(place.operands.begin(), place.operands.end());
  inputs.push_back(Of(value, place.type));
  Invoke(*setter, place.args, inputs, checker_.Scalar(ir::TypeKind::kVoid));
}

ir::Value FunctionLowering::LoadBits(const Place& place) {
  const Value group = Load(*place.base);
  const uint32_t total = ir::BitWidth(module_.types.kind(b_.TypeOf(group)));
  const ir::TypeId type = Ir(place.type);
  const ir::TypeId wide =
      ir::ScalarType(ir::IntegerKind(total, ir::IsSigned(module_.types.kind(type))));
  const Value topmost = b_.Binary(Op::kShl, b_.Bitcast(wide, group),
                                  module_.Integer(wide, total - place.index - place.width));
  return b_.Convert(type, b_.Binary(Op::kShr, topmost, module_.Integer(wide, total - place.width)));
}

ir::Value FunctionLowering::MergeBits(Value group, Value value, uint32_t shift, uint32_t width) {
  const ir::TypeId type = b_.TypeOf(group);
  const Value mask =
      module_.Integer(type, static_cast<int64_t>(~uint64_t{0} >> (64 - width) << shift));
  const Value moved = b_.Binary(Op::kShl, b_.Convert(type, value), module_.Integer(type, shift));
  return b_.Binary(Op::kOr, b_.Binary(Op::kAnd, group, b_.Unary(Op::kNot, mask)),
                   b_.Binary(Op::kAnd, moved, mask));
}

ir::Value FunctionLowering::RawPointer(const Place& place) {
  const ir::TypeId type = Ir(place.type);
  if (module_.types[type].holds_resource) throw Refusal{Here(), "a buffer cannot hold a resource"};
  return b_.Emit(Op::kBufferAt, module_.types.Pointer(ir::AddressSpace::kStorage, type),
                 {place.base->value, place.value});
}

// Nothing, unless the place is one piece of memory.
ir::Value FunctionLowering::PointerTo(const Place& place) {
  if (place.kind == Kind::kPointer) return place.value;
  const ir::TypeKind scalar = module_.types.ScalarKind(Ir(place.type));
  const bool is_number = ir::IsInteger(scalar) || ir::IsFloat(scalar);
  if (place.kind == Kind::kRaw && is_number) return RawPointer(place);
  Decl* referrer =
      place.kind == Kind::kAccess ? FindAccessor(*place.node->decl, DeclKind::kRefGetter) : nullptr;
  return referrer != nullptr ? PointerTo(Reference(place, *referrer)) : Value();
}

}  // namespace argot::frontend
