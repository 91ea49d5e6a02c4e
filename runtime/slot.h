#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "compiler/reflection.h"
#include "ir/types.h"

namespace argot::runtime {

// The place among a program's parameters that a name such as `scene.lights[2].color` stands for.
struct Slot {
  enum class Kind : uint8_t {
    kBuffer,
    kTexture,
    kSampler,
    kPointer,  // An address in a block of uniforms.
    kUniform,  // Any other part of such a block, or all of it.
  };

  bool SamePlace(const Slot& other) const {
    return parameter == other.parameter && position == other.position && kind == other.kind;
  }

  Kind kind = Kind::kUniform;
  std::string name;
  uint32_t parameter = 0;  // An index into the reflection's parameters.
  // The index in an array of handles, or the offset in a block or in an array of blocks.
  uint64_t position = 0;
  // Of a uniform, a texel, or an element of the memory. Memory that is just bytes has none.
  ir::TypeId type = {};
  uint64_t stride = 0;     // The bytes that one value of `type` takes.
  ir::TypeId handle = {};  // The type of a buffer, texture or sampler.
};

// Parameters of `entry_point` hide those of the file, and other entry points' are not seen.
absl::StatusOr<Slot> FindSlot(const compiler::Reflection& reflection, std::string_view entry_point,
                              std::string_view name);

// The number of handles in a resource of this type, and the type of each.
struct HandleArray {
  uint32_t count = 1;
  ir::TypeId handle;
};
HandleArray FlattenHandles(const ir::TypeTable& types, ir::TypeId resource);

// As the source would spell it: "float3", "int[4]", "Light".
std::string TypeName(const ir::TypeTable& types, ir::TypeId type);
// "a buffer of float3", "a uniform int", "a Texture2D<float4>".
std::string Describe(const ir::TypeTable& types, const Slot& slot);
std::string_view ScalarName(ir::TypeKind kind);

}  // namespace argot::runtime
