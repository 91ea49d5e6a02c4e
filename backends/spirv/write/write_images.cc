#include "backends/spirv/image_formats.h"
#include "backends/spirv/write/function_writer.h"
#include "support/check.h"

namespace argot::spirv {

using ir::InstId;
using ir::Op;
using ir::Value;

bool FunctionWriter::IsTexel(Value pointer) const {
  return pointer.is_inst() && function_[pointer.inst()].op == Op::kTexelPtr;
}

FunctionWriter::Handle FunctionWriter::HandlePointer(Value handle) {
  const GlobalVariable variable = ViewOf(handle, TypeOf(handle));
  const AccessChain chain = ChainToResource(handle, variable);
  return {Follow(chain, variable.resource_type), variable.resource_type, chain.is_non_uniform};
}

FunctionWriter::Handle FunctionWriter::LoadHandle(Value value) {
  Handle handle = HandlePointer(value);
  handle.id = Compute(spv::OpLoad, handle.type, {handle.id});
  if (handle.is_non_uniform) declarations_.Decorate(handle.id, spv::DecorationNonUniform);
  return handle;
}

SpvId FunctionWriter::WriteTexelPointer(InstId texel) {
  const Handle image = HandlePointer(function_.operand(texel, 0));
  const SpvId scalar = declarations_.Type(module_.types[function_[texel].type].element);
  const SpvId id =
      Compute(spv::OpImageTexelPointer, declarations_.Pointer(spv::StorageClassImage, scalar),
              {image.id, IdOf(function_.operand(texel, 1)), declarations_.U32(0)});
  if (image.is_non_uniform) declarations_.Decorate(id, spv::DecorationNonUniform);
  return id;
}

SpvId FunctionWriter::WriteTexelAccess(InstId id) {
  const InstId texel = function_.operand(id, 0).inst();
  const Value texture = function_.operand(texel, 0);
  const bool is_load = function_[id].op == Op::kLoad;
  const bool is_writable = module_.types[TypeOf(texture)].writable;
  if (is_writable && module_.globals[GlobalOf(texture)].image_format.empty()) {
    declarations_.Require(is_load ? Feature::kReadWithoutFormat : Feature::kWriteWithoutFormat,
                          "a writable texture with no [vk::image_format]");
  }
  const SpvId image = LoadHandle(texture).id;
  const SpvId position = IdOf(function_.operand(texel, 1));
  if (is_load) {
    return Compute(is_writable ? spv::OpImageRead : spv::OpImageFetch,
                   declarations_.Type(function_[id].type), {image, position});
  }
  code_.Add(spv::OpImageWrite, {image, position, IdOf(function_.operand(id, 1))});
  return 0;
}

SpvId FunctionWriter::WriteTextureOperation(InstId id) {
  const Op op = function_[id].op;
  const std::span<const Value> in = function_.operands(id);
  const SpvId type = declarations_.Type(function_[id].type);
  const Handle image = LoadHandle(in[0]);
  if (op == Op::kTextureLoad) {
    return Compute(spv::OpImageFetch, type,
                   {image.id, IdOf(in[1]), spv::ImageOperandsLodMask, IdOf(in[2])});
  }
  if (op != Op::kTextureSize && op != Op::kTextureLevels) return WriteSampling(id, image);
  declarations_.AddCapability(spv::CapabilityImageQuery);
  if (op == Op::kTextureLevels) return Compute(spv::OpImageQueryLevels, type, {image.id});
  if (const ir::Type& texture = module_.types[TypeOf(in[0])];
      texture.writable || IsTexelBuffer(texture))
    return Compute(spv::OpImageQuerySize, type, {image.id});
  return Compute(spv::OpImageQuerySizeLod, type, {image.id, IdOf(in[1])});
}

SpvId FunctionWriter::WriteSampling(InstId id, const Handle& image) {
  const Op op = function_[id].op;
  const std::span<const Value> in = function_.operands(id);
  const Handle sampler = LoadHandle(in[1]);
  const SpvId both =
      Compute(spv::OpSampledImage, declarations_.UniqueType(spv::OpTypeSampledImage, {image.type}),
              {image.id, sampler.id});
  if (image.is_non_uniform || sampler.is_non_uniform) {
    declarations_.Decorate(both, spv::DecorationNonUniform);
  }
  if (op == Op::kTextureCompare && module_.types[TypeOf(in[0])].shape == ir::TextureShape::k3D) {
    declarations_.Error("Vulkan can't compare the texels of a 3D texture");
  }

  // The component or the reference, then a mask and the operands that it names.
  Operands operands = {both, IdOf(in[2])};
  if (op != Op::kTextureSample) operands.push_back(IdOf(in.back()));
  const bool has_level = op == Op::kTextureSample || op == Op::kTextureCompare;
  const bool has_offset = !module_.constants[in[3].constant()].is_zero();
  if (has_level || has_offset) {
    operands.push_back(
        (has_level ? spv::ImageOperandsLodMask : spv::ImageOperandsMaskNone) |
        (has_offset ? spv::ImageOperandsConstOffsetMask : spv::ImageOperandsMaskNone));
  }
  if (has_level) operands.push_back(IdOf(in[4]));
  if (has_offset) operands.push_back(IdOf(in[3]));

  const SpvId type = declarations_.Type(function_[id].type);
  switch (op) {
    case Op::kTextureSample:
      return Compute(spv::OpImageSampleExplicitLod, type, operands);
    case Op::kTextureCompare:
      return Compute(spv::OpImageSampleDrefExplicitLod, type, operands);
    case Op::kTextureGather:
      return Compute(spv::OpImageGather, type, operands);
    case Op::kTextureGatherCompare:
      return Compute(spv::OpImageDrefGather, type, operands);
    default:
      ARGOT_UNREACHABLE(ir::Name(op));
  }
}

}  // namespace argot::spirv
