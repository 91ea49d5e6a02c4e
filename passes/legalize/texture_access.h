#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "ir/builder.h"
#include "ir/library.h"

namespace argot::passes {

// Emits texture operations on the raw buffers that stand in for textures and samplers. The
// library's
// `__texel_` functions choose the texels; this loads and blends them, whatever their type.
//
// A texture's words are its width, its height, its depth or number of layers or cubes, its number
// of levels, and the byte offset of each of 16 levels; the first starts right after them. A level
// holds packed texels, x fastest, and a cube has six layers.
//
// A sampler's words say whether it is linear within a level and between levels, how it addresses
// each of three axes, and how it compares, as ArgotSampler numbers those.
class TextureAccess {
 public:
  explicit TextureAccess(ir::Library* library) : library_(library) {}

  // `texture` is the type that the first operand had.
  ir::Value Emit(ir::Builder& builder, ir::Op op, ir::TypeId texture,
                 std::span<const ir::Value> operands);

  // Calls the library's function, which is added to the module the first time.
  ir::Value Call(ir::Builder& builder, std::string_view name,
                 std::initializer_list<ir::Value> arguments);

 private:
  ir::Library* library_;
  absl::flat_hash_map<std::string_view, ir::FunctionId> functions_;
};

}  // namespace argot::passes
