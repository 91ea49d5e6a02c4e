#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ir/types.h"

// What a kernel that calls `printf` or `assert` and its host agree on. To everything between them
// the buffer is a parameter like any other. A string is its hash, which the reflection explains.
namespace argot::ir::output {

// A writable buffer of u32, whose header is zero before each launch.
inline constexpr std::string_view kParameter = "__output";

enum Header : uint8_t {
  kUsed,        // The words after the header that messages have claimed; it may pass the end.
  kLost,        // The messages that did not fit.
  kFailures,    // Of assertions. The first to fail fills in the rest.
  kPlace,       // A string.
  kReason,      // A string.
  kInvocation,  // Three words: its position in the dispatch.
  kHeaderWords = kInvocation + 3,
};

// A message starts with these words. Then each argument has a tag, and its components packed as in
// C, a bool in 4 bytes, up to a whole number of words.
enum Message : uint8_t {
  kSize,    // In words. It is written even if the rest does not fit.
  kSender,  // Three words: its position in the dispatch.
  kFormat = kSender + 3,
  kMessageWords,
};

struct Tag {
  static constexpr TypeKind kString = TypeKind::kVoid;

  static Tag From(uint32_t word) { return {static_cast<TypeKind>(word & 0xFF), word >> 8}; }
  uint32_t word() const { return static_cast<uint32_t>(kind) | components << 8; }
  uint32_t component_bytes() const { return kind <= TypeKind::kBool ? 4 : BitWidth(kind) / 8; }
  uint32_t words() const { return (components * component_bytes() + 3) / 4; }

  TypeKind kind;
  uint32_t components;
};

// A stretch of a format: plain text, or a conversion such as `%08llx` or `%.2v3f`.
struct Piece {
  enum class Kind : uint8_t { kText, kInteger, kFloat, kString, kInvalid };

  bool Accepts(TypeKind argument) const;

  Kind kind;
  std::string_view text;          // As it is printed if it has no argument.
  std::string_view options = {};  // Its flags, width and precision.
  char letter = 0;
};

std::vector<Piece> ParseFormat(std::string_view format);

}  // namespace argot::ir::output
