#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/types.h"

namespace argot::spirv {

// Marks a read-only texture that Argot's own device must bind as a depth image.
inline constexpr std::string_view kDepthFormat = "depth";

// See raise/texel_buffers.h.
inline bool IsTexelBuffer(const ir::Type& type) {
  return type.kind == ir::TypeKind::kTexture && type.buffer_kind == ir::BufferKind::kTyped;
}

struct ImageFormat {
  std::string_view name;
  uint32_t number;      // SPIR-V's.
  ir::TypeKind scalar;  // What a kernel reads from it: f32, i32 or u32.
  bool is_extended;     // Needs shaderStorageImageExtendedFormats.
};

// By the spelling of GLSL or of DXC. Null if there is none.
const ImageFormat* FindImageFormat(std::string_view name);

// The name of the format that holds `texel` exactly, with three components padded to four.
std::string ExactImageFormat(const ir::TypeTable& types, ir::TypeId texel);

// The 32-bit scalar that image instructions use for texels of `scalar`.
constexpr ir::TypeId SampledType(ir::TypeKind scalar) {
  if (ir::IsFloat(scalar)) return ir::kF32;
  return ir::IsSigned(scalar) ? ir::kI32 : ir::kU32;
}

}  // namespace argot::spirv
