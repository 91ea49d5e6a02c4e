#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace argot::ir {

enum class Op : uint16_t {
#define ARGOT_OP(name, number, ...) k##name = (number),
#include "ir/opcodes.def"
#undef ARGOT_OP
};

// What an instruction's one immediate word holds.
enum class Immediate : uint8_t {
  kNone,
  kIndex,      // Of a part.
  kAxis,       // 0, 1 or 2.
  kFunction,   // A FunctionId.
  kConstruct,  // The InstId of an enclosing construct.
  kUnroll,     // An Unroll.
  kOrder,      // A MemoryOrder.
  kMemory,     // A set of MemoryFlags.
  kReduction,  // A Reduction.
};

enum class Unroll : uint8_t { kDefault, kNever, kPrefer, kForce };
enum class MemoryOrder : uint8_t { kRelaxed, kAcquire, kRelease, kAcquireRelease, kSequential };
enum class Reduction : uint8_t { kAdd, kMul, kMin, kMax, kAnd, kOr, kXor };
enum MemoryFlags : uint8_t { kGroupMemory = 1, kDeviceMemory = 2 };

// The rule that an opcode's operand and result types follow.
enum class Typing : uint8_t {
  kSpecial,        // Its own: see its meaning.
  kNumber,         // All one type of integers or floats.
  kInteger,        // All one type of integers.
  kLogic,          // All one type of integers or bools.
  kFloat,          // All one type of floats.
  kEquality,       // Operands of one scalar or vector type; as many bools.
  kOrder,          // The same, for numbers only.
  kAtomic,         // A pointer to a number, then values of that type, which is the result's.
  kAtomicInteger,  // The same, for integers only.
  kPosition,       // A u32.
  kNothing,        // Void.
};

enum OpFlags : uint16_t {
  kPure = 0,
  kReads = 1 << 0,       // Depends on memory.
  kWrites = 1 << 1,      // Stays even if its result is unused.
  kConvergent = 1 << 2,  // Depends on which lanes are active, so it stays in its block.
  kUnique = 1 << 3,      // Two of them are never the same value.
  kEach = 1 << 4,
  kCommutes = 1 << 5,
  kConstruct = 1 << 6,
  kTerminator = 1 << 7,
};

struct OpInfo {
  static constexpr int kAny = -1;

  Op op;
  std::string_view name;
  int operands;
  Immediate immediate;
  Typing typing;
  uint16_t flags;
  std::string_view meaning;
};

// The tables are here so that a look-up, which every pass makes for every instruction, is inlined.
namespace internal {

inline constexpr int kAny = OpInfo::kAny;

inline constexpr OpInfo kOps[] = {
#define ARGOT_OP(name, number, text, operands, immediate, typing, flags, meaning) \
  {Op::k##name, text, operands, Immediate::k##immediate, Typing::k##typing, flags, meaning},
#include "ir/opcodes.def"
#undef ARGOT_OP
};

inline constexpr size_t kNumberLimit = 512;
inline constexpr uint8_t kNoRow = 0xFF;

inline constexpr auto kRowOfNumber = [] {
  std::array<uint8_t, kNumberLimit> rows{};
  rows.fill(kNoRow);
  for (size_t row = 0; row < std::size(kOps); ++row) rows[static_cast<size_t>(kOps[row].op)] = row;
  return rows;
}();

}  // namespace internal

constexpr std::span<const OpInfo> AllOps() { return internal::kOps; }
// The opcode's position in AllOps().
constexpr size_t RowOf(Op op) { return internal::kRowOfNumber[static_cast<size_t>(op)]; }
constexpr const OpInfo& Info(Op op) { return internal::kOps[RowOf(op)]; }
std::optional<Op> OpNamed(std::string_view name);
std::optional<Op> OpNumbered(uint32_t number);

inline std::string_view Name(Op op) { return Info(op).name; }
inline bool HasFlag(Op op, uint16_t flags) { return (Info(op).flags & flags) != 0; }
inline bool IsConstruct(Op op) { return op >= Op::kIf && op <= Op::kScope; }
inline bool IsTerminator(Op op) { return op >= Op::kExit && op <= Op::kUnreachable; }
inline bool IsElementwise(Op op) { return HasFlag(op, kEach); }
inline bool IsAtomic(Op op) { return Info(op).immediate == Immediate::kOrder; }
inline bool IsTextureOp(Op op) { return op >= Op::kTexelPtr && op <= Op::kTextureGatherCompare; }
// Whether it depends on its operands alone, so that it may be merged, moved or dropped.
inline bool IsPure(Op op) { return (Info(op).flags & ~(kEach | kCommutes)) == 0; }

// Indexed by RowOf.
using OpSet = std::bitset<AllOps().size()>;

// The elementwise opcode that a reduction repeats.
Op OpOf(Reduction reduction);

}  // namespace argot::ir
