#include "backends/spirv/raise/atomics.h"

#include "backends/spirv/raise/arithmetic.h"

namespace argot::spirv {
namespace {

using ir::Op;
using ir::TypeId;
using ir::Value;

// Points to the same bytes as `pointer`, as the integer type `word`.
Value AsWordPointer(ir::Builder& builder, Value pointer, TypeId word) {
  const ir::Function& function = builder.function();
  ir::TypeTable& types = builder.types();
  const TypeId type = types.Pointer(types[builder.TypeOf(pointer)].space, word);
  if (builder.IsOp(pointer, Op::kFromAddress)) {
    return builder.Emit(Op::kFromAddress, type, {function.operand(pointer.inst(), 0)});
  }
  Value index = builder.module().U32(0);
  const auto advance = [&](Value count, uint64_t bytes) {
    const Value step = builder.module().U32(bytes / types[word].size);
    const Value words = builder.Binary(Op::kMul, CastInteger(builder, ir::kU32, count), step);
    index = builder.Binary(Op::kAdd, index, words);
  };
  while (true) {
    const ir::Inst step = function[pointer.inst()];
    const Value parent = function.operand(pointer.inst(), 0);
    const ir::Type& parent_type = types[builder.TypeOf(parent)];
    if (step.op == Op::kFieldPtr) {
      advance(builder.module().U32(1), types.PartOffset(parent_type.element, step.imm));
    } else if (step.op == Op::kElementPtr) {
      advance(function.operand(pointer.inst(), 1), types[parent_type.element].stride);
    } else {
      const TypeId element = types[step.type].element;
      advance(function.operand(pointer.inst(), 1),
              element == parent_type.element ? parent_type.stride : types[element].size);
      return builder.Emit(Op::kBufferElement, type, {parent, index});
    }
    pointer = parent;
  }
}

// Replaces the word at `pointer` by what `update` makes of it, and gives the one from before.
Value UpdateInLoop(ir::Builder& builder, Value pointer, uint32_t order,
                   absl::FunctionRef<Value(Value)> update) {
  const TypeId word = builder.PointeeOf(pointer);
  const Value first = builder.Emit(Op::kAtomicLoad, word, {pointer});
  const ir::InstId loop = builder.Loop({&first, 1}, ir::Unroll::kNever);
  ir::Function& function = builder.function();
  const Value expected = function[function.blocks(loop)[0]].params[0];
  {
    const ir::InBlock body(builder, loop, 0);
    const Value wanted = update(expected);
    const Value found =
        builder.Emit(Op::kAtomicCompareExchange, word, {pointer, expected, wanted}, order);
    builder.Continue(loop, {&found, 1});
  }
  const ir::InBlock continuing(builder, loop, 1);
  const Value found = function.AddParam(builder.block(), word);
  builder.Repeat(loop, builder.Binary(Op::kNe, found, expected), {&found, 1}, {&found, 1});
  return function.AddResult(loop, word);
}

Op ArithmeticOf(Op atomic) {
  if (atomic == Op::kAtomicAdd) return Op::kAdd;
  return atomic == Op::kAtomicMin ? Op::kMin : Op::kMax;
}

// Works on the 32 bits around the half that `operands[0]` points to.
Value UpdateHalf(ir::Builder& builder, Op op, std::span<const Value> operands, uint32_t order) {
  ir::Module& module = builder.module();
  const ir::InstId half = AsWordPointer(builder, operands[0], ir::kU16).inst();
  const TypeId type = module.types.Pointer(module.types[builder.TypeOf(half)].space, ir::kU32);
  ir::Values place(builder.function().operands(half).begin(),
                   builder.function().operands(half).end());
  Value halves = place.back();
  if (builder.IsOp(half, Op::kFromAddress)) {
    halves = builder.Binary(Op::kShr, CastInteger(builder, ir::kU32, place[0]), module.U32(1));
    place[0] = builder.Binary(Op::kAnd, place[0], module.Integer(ir::kU64, -4));
  } else {
    place[1] = builder.Binary(Op::kShr, halves, module.U32(1));
  }
  const Value pointer = builder.Emit(builder.function()[half].op, type, place);
  const Value shift =
      builder.Binary(Op::kShl, builder.Binary(Op::kAnd, halves, module.U32(1)), module.U32(4));
  const auto bits_in = [&](Value word) {
    return builder.Convert(ir::kU16, builder.Binary(Op::kShr, word, shift));
  };
  const Value before = UpdateInLoop(builder, pointer, order, [&](Value word) {
    const Value old = bits_in(word);
    const Value result =
        builder.Binary(ArithmeticOf(op), builder.Bitcast(ir::kF16, old), operands[1]);
    const Value change = builder.Binary(Op::kXor, old, builder.Bitcast(ir::kU16, result));
    return builder.Binary(Op::kXor, word,
                          builder.Binary(Op::kShl, builder.Convert(ir::kU32, change), shift));
  });
  return builder.Bitcast(ir::kF16, bits_in(before));
}

}  // namespace

Value RaiseAtomic(ir::Builder& builder, Op op, TypeId type, std::span<const Value> operands,
                  uint32_t order, const FeatureSet& features) {
  const ir::Type& pointer = builder.types()[builder.TypeOf(operands[0])];
  const TypeId number = pointer.element;
  const bool computes = op == Op::kAtomicAdd || op == Op::kAtomicMin || op == Op::kAtomicMax;
  const bool has_words = (number == ir::kF16 && computes) || number == ir::kF32 ||
                         (number == ir::kF64 && features.Has(Feature::kBufferInt64Atomics));
  if (!has_words || pointer.space == ir::AddressSpace::kGroup ||
      features.Has(FloatAtomicFeature(op, builder.types().kind(number), false))) {
    return builder.Emit(op, type, operands, order);
  }
  if (number == ir::kF16) return UpdateHalf(builder, op, operands, order);
  const TypeId word = number == ir::kF32 ? ir::kU32 : ir::kU64;
  ir::Values words = {AsWordPointer(builder, operands[0], word)};
  if (computes) {
    const Value before = UpdateInLoop(builder, words[0], order, [&](Value old) {
      return builder.Bitcast(
          word, builder.Binary(ArithmeticOf(op), builder.Bitcast(type, old), operands[1]));
    });
    return builder.Bitcast(type, before);
  }
  if (operands.size() > 1) words.push_back(builder.Bitcast(word, operands[1]));
  if (type == ir::kVoid) return builder.Emit(op, type, words, order);
  return builder.Bitcast(type, builder.Emit(op, word, words, order));
}

}  // namespace argot::spirv
