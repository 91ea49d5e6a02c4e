#pragma once

#include <cstdint>
#include <span>

#include "absl/container/flat_hash_set.h"
#include "absl/container/inlined_vector.h"
#include "frontend/parse/ast.h"
#include "ir/opcode.h"
#include "ir/types.h"
#include "support/arena.h"

namespace argot::frontend {

// The types of the core library that the compiler itself understands.
enum class Builtin : uint8_t {
  kNone,
  kVoid,
  kScalar,
  kVector,    // <T, N>
  kMatrix,    // <T, R, C>
  kArray,     // <T, N>; N is kUnsized for `T[]`
  kPointer,   // <T, access, address space, layout>
  kOptional,  // <T>
  kTuple,     // <pack>
  kAtomic,    // <T>
  kString,
  kNoneLiteral,
  kNullLiteral,
  kDescriptor,  // <T>; two words that a kernel may not use
                // Resources.
  kBlock,       // ConstantBuffer<T>, ParameterBlock<T>
  kBuffer,      // Structured and typed, <T>
  kRawBuffer,
  kTexture,  // <texel, dimensions (4 for a cube), arrayed, writable>
  kSampler,  // <compares>

  kOpaque,  // May be declared, but not used by a kernel.
};

inline constexpr int64_t kUnsized = -1;
// `AddressSpace.GroupShared` in the core library.
inline constexpr int64_t kGroupSharedSpace = 1;

enum class TermKind : uint8_t {
  kError,
  kNominal,      // `decl`, a struct, enum or interface, applied to `args`.
  kParameter,    // The generic parameter `decl`; `value` is its index.
  kMember,       // `decl`, an associated type or constant, of the last of `args`.
  kConjunction,  // Of interfaces.
  kConstant,     // `value`: an extended integer, or a float's bits.
  kOperation,    // `value` packs an Operation.
  kSizeOf,
  kAlignOf,
  kCountOf,
  kPack,
  kExpand,      // A pattern, and a pack that gives the length.
  kEach,        // The current element of a pack.
  kPackEnd,     // The first element of a pack, or if `value` is 1 the last.
  kPackRest,    // All the others.
  kPackBranch,  // A pack, a type for when it is empty, and one for when it is not.
  kList,        // Generic arguments.
};

// A type, or a value known at compile time. Terms are interned, so equal terms are equal pointers
// and a large type is a graph, not a tree.
struct Term {
  bool Is(TermKind other) const { return kind == other; }
  bool Is(Builtin other) const { return builtin == other; }
  bool Is(DeclKind other) const { return kind == TermKind::kNominal && decl->kind == other; }
  // Stands for any number of types or values.
  bool is_pack() const {
    return Is(TermKind::kPack) || Is(TermKind::kExpand) || Is(TermKind::kPackRest) ||
           (Is(TermKind::kParameter) && decl->Has(kPack));
  }
  bool is_plain_struct() const { return Is(DeclKind::kStruct) && Is(Builtin::kNone); }
  bool is_interface() const { return Is(DeclKind::kInterface) || Is(TermKind::kConjunction); }
  bool is_unsupported() const { return Is(Builtin::kOpaque) || Is(Builtin::kDescriptor); }
  bool is_group_pointer() const {
    return Is(Builtin::kPointer) && args[2]->value == kGroupSharedSpace;
  }
  bool is_unsized_array() const {
    return Is(Builtin::kArray) && args[1]->Is(TermKind::kConstant) && args[1]->value == kUnsized;
  }
  // Its values carry their real type: an interface, or an associated type of one.
  bool is_dynamic() const {
    return Is(TermKind::kMember) ? args.back()->is_dynamic() : is_interface();
  }

  TermKind kind = TermKind::kError;
  Decl* decl = nullptr;
  std::span<const Term* const> args = {};
  int64_t value = 0;

  Builtin builtin = Builtin::kNone;
  ir::TypeKind scalar = ir::TypeKind::kVoid;
  bool is_dependent = false;  // Mentions a generic parameter.
  bool has_error = false;
  uint32_t depth = 0;
  uint32_t serial = 0;  // Orders terms the same way in every run.
};

using Type = const Term*;
using Terms = absl::InlinedVector<const Term*, 4>;
// A TermKind::kList with an argument for each generic parameter in scope at a declaration, from
// the outermost. An interface's last parameter is its `This`.
using Args = const Term*;

struct Operation {
  ir::Op op;
  ir::TypeKind operand;
  ir::TypeKind result;
};

// Makes terms as they are given. The checker's own methods make those that need resolving.
class TermStore {
 public:
  explicit TermStore(Arena& arena);

  const Term* Make(TermKind kind, Decl* decl, std::span<const Term* const> args, int64_t value = 0);

  Type Error() const { return error_; }
  Args NoArgs() const { return no_args_; }
  Args List(std::span<const Term* const> args) { return Make(TermKind::kList, nullptr, args); }
  Type Nominal(Decl* decl, std::span<const Term* const> args) {
    return Make(TermKind::kNominal, decl, args);
  }
  const Term* Constant(int64_t value) { return Make(TermKind::kConstant, nullptr, {}, value); }
  // Splices the packs among `elements`.
  const Term* Pack(std::span<const Term* const> elements);
  const Term* Each(const Term* pack);
  const Term* Expand(const Term* pattern, const Term* pack);
  const Term* CountOf(const Term* pack);
  // A TermKind::kPackEnd or kPackRest, or what that is once the end of the pack is known.
  const Term* Split(TermKind kind, const Term* pack, bool is_last);
  // Folds constants, and puts sums and products in one form, so that `N + 1` equals `1 + N`.
  const Term* Operate(Operation operation, Terms operands);

 private:
  struct Hash {
    size_t operator()(const Term* term) const;
  };
  struct Equal {
    bool operator()(const Term* a, const Term* b) const;
  };

  Arena& arena_;
  absl::flat_hash_set<const Term*, Hash, Equal> terms_;
  Type error_;
  Args no_args_;
};

// What an array holds, through all its dimensions; any other type itself.
inline Type Innermost(Type type) {
  return type->Is(Builtin::kArray) ? Innermost(type->args[0]) : type;
}

Operation OperationOf(const Term& term);

// The packs whose elements `pattern` mentions, outside any expansion of its own.
void CollectPacks(const Term* pattern, Terms& packs);

// Whether `pack` is a list whose length is known.
bool HasKnownLength(const Term* pack);
bool IsKnownNonEmpty(const Term* pack);

}  // namespace argot::frontend
