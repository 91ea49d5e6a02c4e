#include "passes/legalize/texture_access.h"

#include <vector>

#include "support/check.h"

namespace argot::passes {
namespace {

using ir::kF32;
using ir::kI32;
using ir::kU32;
using ir::Op;
using ir::TypeId;
using ir::Value;

// Byte offsets.
constexpr uint32_t kSize = 0, kLevels = 12, kLevelOffsets = 16, kFirstLevel = 80;
constexpr uint32_t kFilter = 0, kLevelFilter = 4, kAddressing = 8, kComparison = 20;

constexpr uint32_t kMaxLevel = 15;

class Emitter {
 public:
  Emitter(TextureAccess& access, ir::Builder& builder, Op op, TypeId texture,
          std::span<const Value> operands)
      : access_(access),
        b_(builder),
        module_(builder.module()),
        op_(op),
        type_(builder.types()[texture]),
        is_cube_(type_.shape == ir::TextureShape::kCube),
        filtered_axes_(is_cube_ ? 2 : ir::Dimensions(type_.shape)),
        operands_(operands) {}

  Value Run() {
    switch (op_) {
      case Op::kTextureLevels:
        return Levels();
      case Op::kTextureSize:
        return SizeOf(operands_[1]);
      case Op::kTexelPtr:
        return CheckedPointer(U32(0), module_.Bool(true));
      case Op::kTextureLoad:
        return b_.Load(CheckedPointer(b_.Binary(Op::kMin, operands_[2], U32(kMaxLevel)),
                                      b_.Binary(Op::kLt, operands_[2], Levels())));
      case Op::kTextureSample:
      case Op::kTextureCompare:
        return Sample();
      default:
        return Gather();
    }
  }

 private:
  struct Level {
    Value extent;  // With each face of a cube as a layer.
    Value offset;
  };

  Value U32(uint32_t number) const { return module_.U32(number); }
  Value F32(double number) const { return module_.Real(kF32, number); }
  TypeId Vector(TypeId scalar, uint32_t count) const { return b_.types().Vector(scalar, count); }
  Value Call(std::string_view name, std::initializer_list<Value> arguments) {
    return access_.Call(b_, name, arguments);
  }
  Value PointerAt(Value buffer, Value offset, TypeId type) {
    return b_.Emit(Op::kBufferAt, b_.types().Pointer(ir::AddressSpace::kStorage, type),
                   {buffer, offset});
  }
  Value TextureWords(Value offset, uint32_t count = 1) {
    return b_.Load(PointerAt(operands_[0], offset, Vector(kU32, count)));
  }
  Value SamplerWords(uint32_t offset, uint32_t count = 1) {
    return b_.Load(PointerAt(operands_[1], U32(offset), Vector(kU32, count)));
  }
  bool Compares() const { return op_ == Op::kTextureCompare || op_ == Op::kTextureGatherCompare; }

  Value Levels() { return TextureWords(U32(kLevels)); }
  Value SizeOf(Value level) {
    return Call("__texel_extent", {TextureWords(U32(kSize), 3), level,
                                   module_.Bool(type_.shape == ir::TextureShape::k3D)});
  }

  Level LevelAt(Value level) {
    Value extent = SizeOf(level);
    if (is_cube_) extent = b_.Insert(extent, 2, b_.Binary(Op::kMul, b_.Extract(extent, 2), U32(6)));
    if (module_.AsInteger(level) == 0) return {extent, U32(kFirstLevel)};
    const Value entry = b_.Binary(Op::kAdd, b_.Binary(Op::kMul, level, U32(4)), U32(kLevelOffsets));
    return {extent, TextureWords(entry)};
  }

  // A position or an offset as three components, with any layer in the last.
  Value Spread(Value vector) {
    const TypeId scalar = b_.types().ScalarOf(b_.TypeOf(vector));
    const uint32_t axes = ir::Dimensions(type_.shape);
    ir::Values parts(3, module_.Zero(scalar));
    for (uint32_t i = 0; i < axes; ++i) parts[i] = b_.Extract(vector, i);
    if (!is_cube_ && b_.types().Components(b_.TypeOf(vector)) > axes) {
      parts[2] = b_.Extract(vector, axes);
    }
    return b_.Construct(Vector(scalar, 3), parts);
  }

  Value ByteOffset(const Level& level, Value index) {
    const Value stride = U32(b_.types()[type_.element].size);
    return b_.Binary(Op::kAdd, level.offset, b_.Binary(Op::kMul, b_.Convert(kU32, index), stride));
  }
  Value IsInside(Value index) { return b_.Binary(Op::kNe, index, module_.Integer(kI32, -1)); }

  // A texel that is not there is past the end of the buffer, where that has the same meaning.
  Value CheckedPointer(Value level_number, Value has_level) {
    const Level level = LevelAt(level_number);
    const Value index = Call("__texel_index", {Spread(operands_[1]), level.extent});
    const Value is_there = b_.Binary(Op::kAnd, IsInside(index), has_level);
    const Value offset = ByteOffset(level, index);
    const Value end = b_.Convert(kU32, b_.Emit(Op::kBufferLength, ir::kU64, {operands_[0]}));
    return PointerAt(operands_[0], b_.Select(is_there, offset, end), type_.element);
  }

  // The sampler's position in units of texels.
  Value Scale(const Level& level) {
    const Value position = Spread(operands_[2]);
    if (!is_cube_) {
      return Call("__texel_scale",
                  {position, Spread(operands_[3]), level.extent, U32(filtered_axes_)});
    }
    const Value cube = type_.arrayed ? b_.Extract(operands_[2], 3) : F32(0);
    return Call("__texel_scale_cube", {position, cube, level.extent});
  }

  // The value of a texel after addressing, or the outcome of comparing with it.
  Value Fetch(const Level& level, Value texel, bool is_linear) {
    const Value address =
        is_cube_ ? Call("__texel_address_cube", {texel, level.extent, module_.Bool(is_linear)})
                 : Call("__texel_address",
                        {texel, level.extent, SamplerWords(kAddressing, 3), U32(filtered_axes_)});
    const Value index = Call("__texel_index", {address, level.extent});
    const Value value = b_.IfElse(
        type_.element, IsInside(index),
        [&] { return b_.Load(PointerAt(operands_[0], ByteOffset(level, index), type_.element)); },
        [&] { return module_.Zero(type_.element); });
    if (!Compares()) return value;
    const Value first = b_.Convert(kF32, b_.Extract(value, 0));
    return Call("__texel_compare", {operands_.back(), first, SamplerWords(kComparison)});
  }

  struct Footprint {
    Value corner;
    Value fraction;
  };

  Footprint FootprintAt(Value position) {
    const Value shifted = b_.Binary(Op::kSub, position, module_.Real(b_.TypeOf(position), 0.5));
    const Value corner = b_.Unary(Op::kFloor, shifted);
    return {corner, b_.Binary(Op::kSub, shifted, corner)};
  }

  // Bit n of `which` steps one texel along axis n.
  Value FetchNeighbor(const Level& level, Value corner, uint32_t which) {
    ir::Values parts(3);
    for (uint32_t axis = 0; axis < 3; ++axis) {
      parts[axis] = b_.Extract(corner, axis);
      if ((which >> axis & 1) != 0) parts[axis] = b_.Binary(Op::kAdd, parts[axis], F32(1));
    }
    return Fetch(level, b_.Construct(b_.TypeOf(corner), parts), /*is_linear=*/true);
  }

  Value Widen(Value value) {
    return b_.Convert(b_.types().WithScalar(b_.TypeOf(value), kF32), value);
  }

  // Exact where the two are equal or the fraction is zero.
  Value Blend(Value from, Value to, Value fraction) {
    const Value difference = b_.Binary(Op::kSub, to, from);
    return b_.Binary(Op::kAdd, from,
                     b_.Binary(Op::kMul, difference, b_.Splat(b_.TypeOf(from), fraction)));
  }

  Value Nearest(const Level& level, Value position) {
    return Fetch(level, b_.Unary(Op::kFloor, position), /*is_linear=*/false);
  }

  Value Linear(const Level& level, Value position) {
    const auto [corner, fraction] = FootprintAt(position);
    std::vector<Value> values(size_t{1} << filtered_axes_);
    for (uint32_t i = 0; i < values.size(); ++i) values[i] = Widen(FetchNeighbor(level, corner, i));
    for (uint32_t axis = 0; axis < filtered_axes_; ++axis) {
      const Value weight = b_.Extract(fraction, axis);
      for (size_t i = 0; i < values.size() / 2; ++i) {
        values[i] = Blend(values[2 * i], values[2 * i + 1], weight);
      }
      values.resize(values.size() / 2);
    }
    return values[0];
  }

  Value IsSet(uint32_t word) { return b_.Binary(Op::kNe, SamplerWords(word), U32(0)); }

  Value Sample() {
    const TypeId result = Compares() ? kF32 : type_.element;
    const bool can_blend = ir::IsFloat(b_.types().ScalarKind(result));
    const Value blends = can_blend ? IsSet(kLevelFilter) : module_.Bool(false);
    const Value detail = Call("__texel_level", {operands_[4], Levels(), blends});
    const Value whole = b_.Unary(Op::kFloor, detail);
    const Value first = b_.Convert(kU32, whole);
    if (!can_blend) {
      const Level level = LevelAt(first);
      return Nearest(level, Scale(level));
    }
    return b_.Convert(result, SampleLevels(b_.types().WithScalar(result, kF32), first,
                                           b_.Binary(Op::kSub, detail, whole)));
  }

  // A loop that runs a second time, for the next level, only if that has any weight.
  Value SampleLevels(TypeId type, Value first, Value fraction) {
    ir::Function& function = b_.function();
    const ir::InstId loop = b_.Loop(ir::Values{first, module_.Zero(type)}, ir::Unroll::kNever);
    const Value number = function[function.blocks(loop)[0]].params[0];
    const Value finer = function[function.blocks(loop)[0]].params[1];
    {
      const ir::InBlock body(b_, loop, 0);
      const Level level = LevelAt(number);
      const Value position = Scale(level);
      const Value value = b_.IfElse(
          type, IsSet(kFilter), [&] { return Linear(level, position); },
          [&] { return Widen(Nearest(level, position)); });
      b_.Continue(loop, {&value, 1});
    }
    const ir::InBlock continuing(b_, loop, 1);
    const Value value = function.AddParam(b_.block(), type);
    const Value is_first = b_.Binary(Op::kEq, number, first);
    const Value again = b_.Binary(Op::kAnd, is_first, b_.Binary(Op::kLt, F32(0), fraction));
    const Value result = b_.Select(is_first, value, Blend(finer, value, fraction));
    b_.Repeat(loop, again, ir::Values{b_.Binary(Op::kAdd, number, U32(1)), value}, {&result, 1});
    return function.AddResult(loop, type);
  }

  Value Gather() {
    const Level level = LevelAt(U32(0));
    const Value corner = FootprintAt(Scale(level)).corner;
    ir::Values parts;
    for (const uint32_t which : {2, 3, 1, 0}) {
      const Value value = FetchNeighbor(level, corner, which);
      parts.push_back(Compares() ? value : b_.ExtractAt(WithFourComponents(value), operands_[4]));
    }
    return b_.Construct(Vector(b_.TypeOf(parts[0]), 4), parts);
  }

  // What a texel lacks is 0, or 1 for alpha.
  Value WithFourComponents(Value texel) {
    const TypeId scalar = b_.types().ScalarOf(type_.element);
    ir::Values parts(4);
    for (uint32_t i = 0; i < 4; ++i) {
      parts[i] = i < b_.types().Components(type_.element) ? b_.Extract(texel, i)
                                                          : module_.Integer(scalar, i == 3 ? 1 : 0);
    }
    return b_.Construct(Vector(scalar, 4), parts);
  }

  TextureAccess& access_;
  ir::Builder& b_;
  ir::Module& module_;
  const Op op_;
  const ir::Type& type_;
  const bool is_cube_;
  const uint32_t filtered_axes_;
  const std::span<const Value> operands_;
};

}  // namespace

Value TextureAccess::Emit(ir::Builder& builder, Op op, TypeId texture,
                          std::span<const Value> operands) {
  return Emitter(*this, builder, op, texture, operands).Run();
}

Value TextureAccess::Call(ir::Builder& builder, std::string_view name,
                          std::initializer_list<Value> arguments) {
  ir::FunctionId& function = functions_[name];
  if (!function) {
    std::vector<TypeId> types;
    for (const Value argument : arguments) types.push_back(builder.TypeOf(argument));
    function = library_->Instantiate(builder.module(), name, types);
    ARGOT_CHECK(function, name);
  }
  return builder.Call(function, arguments);
}

}  // namespace argot::passes
