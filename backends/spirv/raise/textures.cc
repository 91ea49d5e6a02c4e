#include "backends/spirv/raise/textures.h"

#include <algorithm>
#include <string>

#include "backends/spirv/image_formats.h"
#include "backends/spirv/raise/arithmetic.h"

namespace argot::spirv {

using ir::Op;
using ir::TextureShape;
using ir::TypeId;
using ir::Value;
using ir::Values;

void ChooseImageFormat(const ir::TypeTable& types, ir::Global& texture, TextureUses uses,
                       const Options& options, backend::Host& host) {
  const ir::Type* type = &types[texture.type];
  while (type->kind == ir::TypeKind::kArray) type = &types[type->element];
  if (type->kind != ir::TypeKind::kTexture) return;
  std::string& name = texture.image_format;
  // SPIR-V has no name for bgra8.
  if (!type->writable || name == "unknown" || name == "bgra8") name.clear();
  if (uses.is_compared && options.for_own_device) {
    name = kDepthFormat;
    if (uses.is_read && types.Components(type->element) > 1) {
      host.AddError(
          texture.loc.raw,
          "'" + texture.name +
              "' is both compared and read, which on Vulkan needs a texel of one component");
    }
  }
  if (!type->writable) return;
  if (uses.has_atomics || options.for_own_device) name = ExactImageFormat(types, type->element);
  if (name.empty()) return;
  const ImageFormat* format = FindImageFormat(name);
  if (format == nullptr) {
    host.AddError(texture.loc.raw, "unknown image format '" + name + "'");
  } else if (ir::ScalarType(format->scalar) != SampledType(types.ScalarKind(type->element))) {
    host.AddError(texture.loc.raw, "the image format '" + name +
                                       "' does not hold the kind of number in '" + texture.name +
                                       "'");
  }
}

Value TextureRaiser::Raise(Op op, TypeId type, std::span<const Value> in) {
  switch (op) {
    case Op::kTextureLevels:
      return Levels(in[0]);
    case Op::kTextureSize:
      return Size(in[0], in[1]);
    case Op::kTextureLoad:
      return IfInRange(in[0], in[1], in[2], type,
                       [&] { return Resize(builder_.Emit(op, Quad(type), in), type); });
    default:
      return Sample(op, type, Values(in.begin(), in.end()));
  }
}

Value TextureRaiser::Load(Value texel) {
  const TypeId type = builder_.PointeeOf(texel);
  return Guard(texel, type,
               [&] { return Resize(builder_.Emit(Op::kLoad, Quad(type), {texel}), type); });
}

void TextureRaiser::Store(Value texel, Value value) {
  Guard(texel, ir::kVoid, [&] {
    builder_.Store(texel, Resize(value, Quad(builder_.TypeOf(value))));
    return Value();
  });
}

Value TextureRaiser::Guard(Value texel, TypeId type, absl::FunctionRef<Value()> access) {
  const ir::Function& function = builder_.function();
  return IfInRange(function.operand(texel.inst(), 0), function.operand(texel.inst(), 1),
                   module_.U32(0), type, access);
}

TypeId TextureRaiser::Quad(TypeId texel) {
  return types_.Vector(SampledType(types_.ScalarKind(texel)), 4);
}

// Converts `value`, and drops components or adds zeros.
Value TextureRaiser::Resize(Value value, TypeId type) {
  const TypeId from = builder_.TypeOf(value);
  Values parts(types_.Components(type), module_.Zero(types_.ScalarOf(from)));
  for (uint32_t i = 0; i < std::min(types_.Components(from), types_.Components(type)); ++i) {
    parts[i] = builder_.Extract(value, i);
  }
  return builder_.Convert(
      type, builder_.Construct(types_.WithScalar(type, types_.ScalarOf(from)), parts));
}

Value TextureRaiser::Levels(Value texture) {
  if (TypeOf(texture).writable) return module_.U32(1);
  return builder_.Emit(Op::kTextureLevels, ir::kU32, {texture});
}

Value TextureRaiser::SafeLevel(Value texture, Value level) {
  if (level == Value(module_.U32(0))) return level;
  return builder_.Binary(Op::kMin, level,
                         builder_.Binary(Op::kSub, Levels(texture), module_.U32(1)));
}

Value TextureRaiser::NativeSize(Value texture, Value level) {
  const ir::Type& type = TypeOf(texture);
  const uint32_t count = ir::CoordinateCount(type) - (type.shape == TextureShape::kCube ? 1 : 0);
  return builder_.Emit(Op::kTextureSize, types_.Vector(ir::kU32, count),
                       {texture, SafeLevel(texture, level)});
}

Value TextureRaiser::Size(Value texture, Value level) {
  const Value native = NativeSize(texture, level);
  const uint32_t count = types_.Components(builder_.TypeOf(native));
  Values parts(3, module_.U32(1));
  for (uint32_t i = 0; i < count; ++i) {
    parts[TypeOf(texture).arrayed && i == count - 1 ? 2 : i] = builder_.Extract(native, i);
  }
  return builder_.Construct(types_.Vector(ir::kU32, 3), parts);
}

Value TextureRaiser::IfInRange(Value texture, Value position, Value level, TypeId type,
                               absl::FunctionRef<Value()> access) {
  // The host has checked what it took for a buffer.
  if (!options_.checked || IsTexelBuffer(TypeOf(texture))) return access();
  const Value size = NativeSize(texture, level);
  const Value each =
      builder_.Binary(Op::kLt, CastInteger(builder_, builder_.TypeOf(size), position), size);
  Value all = level == Value(module_.U32(0)) ? module_.Bool(true)
                                             : builder_.Binary(Op::kLt, level, Levels(texture));
  for (uint32_t i = 0; i < ir::CoordinateCount(TypeOf(texture)); ++i) {
    all = builder_.Binary(Op::kAnd, all, builder_.Extract(each, i));
  }
  return builder_.IfElse(type, all, access,
                         [&] { return type == ir::kVoid ? Value() : module_.Zero(type); });
}

// Every device takes a constant from -8 to 7.
bool TextureRaiser::IsNativeOffset(Value offset) {
  if (!offset.is_constant()) return false;
  for (uint32_t i = 0; i < types_.Components(builder_.TypeOf(offset)); ++i) {
    const int64_t part = module_.AsInteger(builder_.Extract(offset, i)).value_or(0);
    if (part < -8 || part > 7) return false;
  }
  return true;
}

Value TextureRaiser::Moved(Value texture, Value position, Value offset, Value level) {
  const Value size = NativeSize(texture, level);
  for (uint32_t i = 0; i < ir::Dimensions(TypeOf(texture).shape); ++i) {
    const Value texels = builder_.Convert(ir::kF32, builder_.Extract(offset, i));
    const Value step =
        builder_.Binary(Op::kDiv, texels, builder_.Convert(ir::kF32, builder_.Extract(size, i)));
    const Value moved = builder_.Binary(Op::kAdd, builder_.Extract(position, i), step);
    position = builder_.Insert(position, i, moved);
  }
  return position;
}

Value TextureRaiser::Sample(Op op, TypeId type, Values in) {
  const Value no_offset = module_.Zero(builder_.TypeOf(in[3]));
  if (TypeOf(in[0]).shape == TextureShape::kCube) in[3] = no_offset;
  if (!IsNativeOffset(in[3])) {
    Value level = module_.U32(0);
    if (op == Op::kTextureSample || op == Op::kTextureCompare) {
      const Value nearest = builder_.Unary(Op::kRound, in[4]);
      level = RaiseElementwise(builder_, Op::kConvert, ir::kU32, {&nearest, 1}, options_);
    }
    in[2] = Moved(in[0], in[2], in[3], level);
    in[3] = no_offset;
  }
  if (op == Op::kTextureCompare || op == Op::kTextureGatherCompare)
    return builder_.Emit(op, type, in);
  if (op == Op::kTextureSample) return Resize(builder_.Emit(op, Quad(type), in), type);

  const Value wanted = in[4];
  Value result = module_.Zero(Quad(type));
  for (uint32_t i = 0; i < types_.Components(TypeOf(in[0]).element); ++i) {
    in[4] = module_.U32(i);
    const Value is_wanted = builder_.Binary(Op::kEq, wanted, in[4]);
    result = builder_.Select(is_wanted, builder_.Emit(op, Quad(type), in), result);
  }
  return builder_.Convert(type, result);
}

}  // namespace argot::spirv
