// Types and values, as OpenCL C writes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "argot/ir.hpp"

namespace opencl {

namespace ir = argot::portable;

inline void Append(std::string& text, std::string_view piece) { text += piece; }
inline void Append(std::string& text, uint64_t number) { text += std::to_string(number); }

template <typename... Pieces>
std::string Cat(const Pieces&... pieces) {
  std::string text;
  (Append(text, pieces), ...);
  return text;
}

// Joins `piece(0)` to `piece(count - 1)` with commas.
template <typename Piece>
std::string List(size_t count, Piece piece) {
  std::string text;
  for (uint32_t i = 0; i < count; ++i) text += Cat(i == 0 ? "" : ", ", piece(i));
  return text;
}

// An f16 is kept as its bits, in a ushort, since few devices have `half`.
std::string ScalarName(uint32_t kind);
// The unsigned integer of a number's width.
std::string BitsName(uint32_t kind);
std::string TypeName(const ir::Type& type);
// The typedef of a vector, array or struct, each of which becomes a struct. Else empty.
std::string TypeDefinition(const ir::Type& type);
// What selects a part of a composite, such as ".e[2]".
std::string Member(const ir::Type& type, uint32_t part);

// Whether a pointer is into memory whose layout the host sees. Such a pointer is a pointer to
// bytes. The rest are typed, and the OpenCL compiler lays their memory out.
bool IsLaidOut(const ir::Type& pointer);

// An expression that can stand beside any operator. Functions reach globals through `g`.
std::string Spell(const ir::Value& value);
// What follows the `=` in the declaration of a table.
std::string Initializer(const ir::Constant& constant);

}  // namespace opencl
