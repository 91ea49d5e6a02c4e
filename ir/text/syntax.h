#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ir/module.h"

// What the printer and the parser must agree on. docs/ir.md describes the text form.
namespace argot::ir::text {

// The words that follow an opcode after a dot, indexed by the immediate's value or, for
// Immediate::kMemory, by its bit. An empty word is the default, which is not written.
std::span<const std::string_view> ImmediateWords(Immediate immediate);

inline constexpr std::string_view kGlobalWords[] = {"global", "resource", "uniforms",
                                                    "push_constants"};
inline constexpr std::string_view kInliningWords[] = {"", "always_inline", "never_inline"};
inline constexpr std::string_view kMatrixOrderWords[] = {"", "row_major", "column_major"};
// Indexed by twice the BufferKind, plus one if it is writable.
inline constexpr std::string_view kBufferWords[] = {
    "buffer",     "rw_buffer",     "typed_buffer",    "rw_typed_buffer",
    "raw_buffer", "rw_raw_buffer", "constant_buffer", "rw_constant_buffer"};
inline constexpr std::string_view kLayoutWords[] = {"",       "plain_c", "c",          "scalar",
                                                    "std430", "std140",  "dx_uniform", "pointee"};
inline constexpr std::string_view kSizeIdWords[] = {"x_id", "y_id", "z_id"};
// Indexed by twice the TextureShape, plus one if it is arrayed.
inline constexpr std::string_view kShapeWords[] = {"line",   "lines",   "plane", "planes",
                                                   "volume", "volumes", "cube",  "cubes"};
// Indexed by whether it is writable, or compares.
inline constexpr std::string_view kTextureWords[] = {"texture", "rw_texture"};
inline constexpr std::string_view kSamplerWords[] = {"sampler", "comparing_sampler"};

bool IsNameCharacter(char c);

// Whether the result's type is written because the operands don't imply it.
bool StatesType(Op op);

// The type that a bare literal takes as the next operand of `inst`, after `earlier`. If there is
// none, an integer is a u32, or an i32 if it is negative, and any other number an f32.
TypeId LiteralType(const Module& module, const Function& function, const Inst& inst,
                   std::span<const Value> earlier);

// A vector, array or buffer like `type`, but with the size and alignment that go without saying.
Type WithImpliedLayout(const TypeTable& types, Type type);

}  // namespace argot::ir::text
