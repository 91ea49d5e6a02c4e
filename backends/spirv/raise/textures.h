#pragma once

#include <span>

#include "absl/functional/function_ref.h"
#include "argot/backend.hpp"
#include "backends/spirv/options.h"
#include "ir/builder.h"

namespace argot::spirv {

struct TextureUses {
  bool has_atomics = false;
  bool is_compared = false;
  bool is_read = false;  // Other than by a comparison.
};

// Sets the `image_format` of a texture to the one to declare, or to nothing for code that takes
// any.
void ChooseImageFormat(const ir::TypeTable& types, ir::Global& texture, TextureUses uses,
                       const Options& options, backend::Host& host);

// Emits texture operations as SPIR-V has them: a texel is four 32-bit numbers, a size has only the
// components of its shape, an offset or a component is a constant, and nothing is out of range.
class TextureRaiser {
 public:
  TextureRaiser(ir::Builder& builder, const Options& options)
      : builder_(builder), module_(builder.module()), types_(builder.types()), options_(options) {}

  // Any texture opcode but `texel_ptr`.
  ir::Value Raise(ir::Op op, ir::TypeId type, std::span<const ir::Value> operands);

  // `texel` is a `texel_ptr`.
  ir::Value Load(ir::Value texel);
  void Store(ir::Value texel, ir::Value value);
  // Emits `access` for when `texel` is in range. The result is otherwise zero.
  ir::Value Guard(ir::Value texel, ir::TypeId type, absl::FunctionRef<ir::Value()> access);

 private:
  const ir::Type& TypeOf(ir::Value texture) const { return types_[builder_.TypeOf(texture)]; }
  ir::TypeId Quad(ir::TypeId texel);
  ir::Value Resize(ir::Value value, ir::TypeId type);
  ir::Value Levels(ir::Value texture);
  ir::Value SafeLevel(ir::Value texture, ir::Value level);
  ir::Value NativeSize(ir::Value texture, ir::Value level);
  ir::Value Size(ir::Value texture, ir::Value level);
  ir::Value IfInRange(ir::Value texture, ir::Value position, ir::Value level, ir::TypeId type,
                      absl::FunctionRef<ir::Value()> access);
  ir::Value Sample(ir::Op op, ir::TypeId type, ir::Values operands);
  bool IsNativeOffset(ir::Value offset);
  ir::Value Moved(ir::Value texture, ir::Value position, ir::Value offset, ir::Value level);

  ir::Builder& builder_;
  ir::Module& module_;
  ir::TypeTable& types_;
  const Options& options_;
};

}  // namespace argot::spirv
