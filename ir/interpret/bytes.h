#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "ir/module.h"

// The interpreter holds a value as the bytes that it has in memory, by its type's layout.
namespace argot::ir::interpret {

struct BufferHandle {
  uint64_t address;
  uint64_t size;
};

// Pointers are never in memory, so they are free to carry more than an address.
struct Pointer {
  // The first index on the way to it that was out of range.
  struct Stray {
    enum Kind : uint8_t {
      kNone,
      kPart,     // Of an array or vector. The address is that of the last.
      kElement,  // Of a buffer.
      kByte,     // Of a raw buffer.
    };

    explicit operator bool() const { return kind != kNone; }

    Kind kind = kNone;
    uint64_t base = 0;  // The address of what was indexed.
    uint64_t index = 0;
    uint64_t count = 0;
  };

  bool is_outside_buffer() const { return stray && stray.kind != Stray::kPart; }

  uint64_t address;
  Stray stray = {};
};

template <typename T>
T Get(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(T));
  return value;
}

template <typename T>
void Put(std::byte* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof(T));
}

inline uint64_t AddressOf(const std::byte* bytes) { return reinterpret_cast<uintptr_t>(bytes); }
inline std::byte* BytesAt(uint64_t address) {
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline uint64_t ValueSize(const Type& type) {
  return type.kind == TypeKind::kPointer ? sizeof(Pointer) : type.size;
}

// A bool is true if any of its bits is set.
uint64_t GetScalar(TypeKind kind, const std::byte* bytes);
void PutScalar(TypeKind kind, std::byte* bytes, uint64_t bits);

// Copies all but the padding.
void CopyValue(const TypeTable& types, TypeId type, const std::byte* from, std::byte* to);

// `bytes` are zero.
void PutConstant(const Module& module, ConstantId constant, std::byte* bytes);

}  // namespace argot::ir::interpret
