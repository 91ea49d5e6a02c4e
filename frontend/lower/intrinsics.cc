// The core library's functions that have no body. Most name an opcode, with its immediate as the
// attribute's second argument; the rest are listed in Intrinsic.

#include "absl/strings/str_cat.h"
#include "frontend/lower/function_lowering.h"
#include "frontend/lower/words.h"
#include "support/check.h"

namespace argot::frontend {

using ir::Op;

Place FunctionLowering::Intrinsic(Decl& callee, Args args, const Places& given, Type result) {
  const std::string_view name = callee.info->intrinsic;
  if (name == "unsupported") {
    const Attribute* reason = callee.FindAttribute("__unsupported");
    return Unsupported(result, reason->arguments.empty() ? absl::StrCat("'", callee.name->text, "'")
                                                         : reason->arguments[0]->name->text);
  }
  // A dispatch leaves arguments of `This` type in their interface.
  Places inputs = given;
  for (size_t i = 0; Decl* declared : InputsOf(callee)) {
    Place& input = inputs[i++];
    if (input.type->is_dynamic())
      input = View(input, checker_.Substitute(checker_.TypeOf(*declared), args));
  }
  const Type own = program_.ResultOf(callee, args);
  const Type type = result->is_dynamic() ? own : result;
  const auto done = [&](Value value) { return Of(value ? value : Zero(type), type); };

  if (name == "texel_ptr") {
    const ir::TypeId pointer = module_.types.Pointer(ir::AddressSpace::kStorage, Ir(type));
    return At(b_.Emit(Op::kTexelPtr, pointer, {Load(inputs[0]), Load(inputs[1])}), type);
  }
  if (const std::optional<Op> op = ir::OpNamed(name); op && op != Op::kSelect)
    return done(Opcode(*op, callee, inputs, type));
  if (name == "identity") return done(Load(inputs[0]));
  if (name == "detach") return done(Detach(Load(inputs[0])));
  if (name == "zero") return done({});
  if (name == "dynamic_object") return Of(DynamicObject(inputs[0], inputs[1], own), own);
  if (name == "bit_cast" || name == "reinterpret")
    return done(Reinterpret(inputs[0], type, name == "bit_cast"));
  if (name == "add_differentials") return done(AddDifferentials(Load(inputs[0]), Load(inputs[1])));
  if (name == "part")
    return Part(inputs[0], callee.FindAttribute("__intrinsic")->arguments[1]->bits, type);
  if (name == "count") {
    if (inputs[0].type->is_unsized_array())
      return Refuse(type, "the length of this array is not known here");
    return done(module_.Integer(Ir(type), inputs[0].type->args[1]->value));
  }
  if (name == "counter") {
    discoveries_.has_grown |= discoveries_.counted.insert(inputs[0].type).second;
    const Value buffer = Load(inputs[0]);
    return done(ElementsOf(buffer) == buffer ? Value() : b_.Extract(buffer, 1));
  }
  if (name == "raw") {
    types_.Expose(type);
    Place raw = Inside(Place::Kind::kRaw, type, Snapshot(inputs[0]));
    raw.value = Load(inputs[1]);
    return raw;
  }
  if (name == "select") {
    const ir::Values operands = {Load(inputs[0]), Load(inputs[1], type), Load(inputs[2], type)};
    return done(b_.TypeOf(operands[0]) == ir::kBool
                    ? b_.Select(operands[0], operands[1], operands[2])
                    : Elementwise(Op::kSelect, Ir(type), operands));
  }
  if (name == "printf") {
    Print(inputs[0], inputs[1]);
    return done({});
  }
  if (name == "assert") {
    program_.output().Assert(b_, Here(), Load(inputs[0]), Load(inputs[1]));
    return done({});
  }
  ARGOT_UNREACHABLE(name);
}

void FunctionLowering::Print(const Place& format, const Place& pack) {
  const Value values = Load(pack);
  std::vector<OutputBuffer::Argument> arguments;
  for (const Type type : types_.PartsOf(pack.type)) {
    if (!ir::IsScalar(module_.types.ScalarKind(Ir(type)))) {
      program_.diagnostics().Error(Here(), "printf takes scalars, vectors and strings, not '$0'",
                                   checker_.Describe(type));
      return;
    }
    // The kernel never reads it back, so no derivative is lost.
    arguments.push_back({Detach(b_.Extract(values, arguments.size())), type->Is(Builtin::kString)});
  }
  program_.output().Print(b_, Here(), Load(format), arguments);
}

Place FunctionLowering::StaticAssert(const Node& call) {
  const Type result = TypeOf(call);
  const std::optional<int64_t> holds = module_.AsInteger(Lower(*call.operands[0]));
  Locate(call);
  if (!holds) return Refuse(result, "a static assertion must be known at compile time");
  const std::string_view message =
      call.operands[1]->Is(NodeKind::kString) ? std::string_view(call.operands[1]->name->text) : "";
  return *holds != 0 ? Of(Zero(result), result)
                     : Refuse(result, absl::StrCat("static assertion failed: ", message));
}

ir::Value FunctionLowering::Opcode(Op op, const Decl& callee, const Places& inputs, Type result) {
  const std::span<Expr*> arguments = callee.FindAttribute("__intrinsic")->arguments;
  uint32_t immediate = arguments.size() > 1 ? arguments[1]->bits : 0;
  const bool is_atomic = ir::IsAtomic(op);
  ir::Values operands;
  for (const Place& input : std::span(inputs).subspan(is_atomic ? 1 : 0))
    operands.push_back(Load(input));
  if (op == Op::kBufferLength || op == Op::kBufferStride) operands[0] = ElementsOf(operands[0]);
  if (is_atomic) {
    // One more operand than the opcode takes is the order.
    if (std::ssize(operands) == ir::Info(op).operands) {
      immediate = module_.AsInteger(operands.back())
                      .value_or(static_cast<int64_t>(ir::MemoryOrder::kSequential));
      operands.pop_back();
    }
    return Atomic(op, inputs[0], operands, immediate);
  }
  if (result->Is(Builtin::kVoid)) {
    b_.Emit(op, ir::kVoid, operands, immediate);
    return {};
  }
  if (ir::IsElementwise(op)) {
    return operands.size() == 2 ? Arithmetic(op, Ir(result), operands[0], operands[1])
                                : Elementwise(op, Ir(result), operands);
  }
  if (op < Op::kWaveFirst || op > Op::kWavePrefix)
    return b_.Emit(op, Ir(result), operands, immediate);
  return EachScalar(operands[0], [&](Value scalar) {
    operands[0] = scalar;
    return b_.Emit(op, b_.TypeOf(scalar), operands, immediate);
  });
}

ir::Value FunctionLowering::EachScalar(Value value, absl::FunctionRef<Value(Value)> apply) {
  const ir::TypeId type = b_.TypeOf(value);
  if (ir::IsScalar(module_.types.kind(type))) return apply(value);
  if (!ir::IsComposite(module_.types.kind(type))) {
    program_.diagnostics().Error(Here(), "a resource cannot be passed between lanes");
    return value;
  }
  ir::Values parts(module_.types.PartCount(type));
  for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = EachScalar(b_.Extract(value, i), apply);
  return b_.Construct(type, parts);
}

ir::Value FunctionLowering::Atomic(Op op, const Place& target, std::span<const Value> operands,
                                   uint32_t order) {
  if (target.is_address()) return AtomicAtAddress(op, target, operands, order);
  const Value pointer = PointerTo(target);
  const ir::TypeId type = Ir(target.type);
  const ir::TypeKind kind = module_.types.kind(type);
  if (pointer && kind == ir::TypeKind::kVector) {
    ir::Values parts(module_.types[type].count);
    for (uint32_t i = 0; i < parts.size(); ++i) {
      ir::Values own;
      for (const Value operand : operands) own.push_back(b_.Extract(operand, i));
      parts[i] = Atomic(op, At(b_.PartPtr(pointer, i), types_.Underlying(target.type)->args[0]),
                        own, order);
    }
    return op == Op::kAtomicStore ? Value() : b_.Construct(type, parts);
  }
  const ir::AddressSpace space =
      pointer ? module_.types[b_.TypeOf(pointer)].space : ir::AddressSpace::kFunction;
  if (space == ir::AddressSpace::kFunction || space == ir::AddressSpace::kPrivate) {
    program_.diagnostics().Error(Here(),
                                 "an atomic operation needs a buffer or groupshared memory");
    return {};
  }
  if (!ir::IsScalar(kind) || ir::BitWidth(kind) < 16 ||
      (ir::IsFloat(kind) && ir::Info(op).typing == ir::Typing::kAtomicInteger &&
       op != Op::kAtomicCompareExchange)) {
    return Unsupported(target.type, absl::StrCat("this atomic operation on '",
                                                 checker_.Describe(target.type), "'"))
        .value;
  }
  ir::Values all = {pointer};
  all.insert(all.end(), operands.begin(), operands.end());
  if (ir::IsFloat(kind) && op == Op::kAtomicCompareExchange) {
    // Compared as bits, which takes an integer's view of the same memory.
    const ir::TypeId bits = ir::ScalarType(ir::IntegerKind(ir::BitWidth(kind), false));
    if (!b_.IsOp(pointer, Op::kBufferAt) && !b_.IsOp(pointer, Op::kFromAddress)) {
      return Unsupported(target.type,
                         "comparing and exchanging a float outside a byte-address buffer")
          .value;
    }
    all = {b_.Emit(b_.function()[pointer.inst()].op, module_.types.Pointer(space, bits),
                   b_.function().operands(pointer.inst())),
           b_.Bitcast(bits, operands[0]), b_.Bitcast(bits, operands[1])};
    return b_.Bitcast(type, b_.Emit(op, bits, all, order));
  }
  const Value before = b_.Emit(op, op == Op::kAtomicStore ? ir::kVoid : type, all, order);
  return op == Op::kAtomicStore ? Value() : before;
}

ir::Value FunctionLowering::Reinterpret(const Place& source, Type result, bool must_fit_exactly) {
  NoteCast(source.type, result);
  types_.Expose(source.type);
  types_.Expose(result);
  const Value value = Load(source);
  const ir::TypeId from = b_.TypeOf(value);
  const ir::TypeId to = Ir(result);
  if (from == to) return value;
  const ir::TypeTable& types = module_.types;
  if (types[from].holds_resource || types[to].holds_resource)
    return Refuse(result, "a resource has no bits to reinterpret").value;
  if (must_fit_exactly && types[from].size != types[to].size &&
      PackedSize(types, from) != PackedSize(types, to)) {
    return Refuse(result, absl::Substitute("'$0' has $1 bytes, but '$2' has $3",
                                           checker_.Describe(source.type), types[from].size,
                                           checker_.Describe(result), types[to].size))
        .value;
  }
  const auto is_numeric = [&](ir::TypeId id) {
    return ir::IsInteger(types.ScalarKind(id)) || ir::IsFloat(types.ScalarKind(id));
  };
  if (is_numeric(from) && is_numeric(to) && types[from].size == types[to].size &&
      types.Components(from) == types.Components(to)) {
    return b_.Bitcast(to, value);
  }
  return FromWords(b_, to, ToWords(b_, value, (types[to].size + 3) / 4));
}

// Adds the floats in two values of one type, and keeps the rest of the first. A bool says that an
// optional has a value.
ir::Value FunctionLowering::AddDifferentials(Value a, Value b) {
  const ir::TypeId type = b_.TypeOf(a);
  if (ir::IsFloat(module_.types.ScalarKind(type))) return b_.Binary(Op::kAdd, a, b);
  if (type == ir::kBool) return b_.Binary(Op::kOr, a, b);
  if (!ir::IsAggregate(module_.types.kind(type))) return a;
  ir::Values parts(module_.types.PartCount(type));
  for (uint32_t i = 0; i < parts.size(); ++i)
    parts[i] = AddDifferentials(b_.Extract(a, i), b_.Extract(b, i));
  return b_.Construct(type, parts);
}

}  // namespace argot::frontend
