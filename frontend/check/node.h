#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "absl/container/inlined_vector.h"
#include "frontend/check/term.h"
#include "frontend/parse/ast.h"

// The checked program: names are resolved, every expression has a type, and every conversion is
// explicit. It is still generic.
namespace argot::frontend {

// The comments give the operands.
enum class NodeKind : uint8_t {
  kError,

  // What an expression may be before its context is known. None is left in a checked body.
  kType,       // `term`
  kNamespace,  // `decl`
  kOverloads,  // `found`; the object, if any; `term` lists generic arguments that were written
  kList,       // The elements of `{...}`.

  kLiteral,  // `bits`; a float's are those of a double
  kTerm,     // `term`, a value that is known once generic arguments are
  kZero,
  kDefault,      // What `{}` gives: zeros, initializers of fields, default constructors.
  kString,       // `name`
  kVariable,     // `decl` with `term` as its Args
  kField,        // struct; `decl`
  kPart,         // tuple or pack, or a struct whose base it is; `bits` is the index
  kSwizzle,      // base; `indices`, where a matrix's are 4 * row + column
  kIndex,        // array, vector, matrix, buffer or pointer; index
  kAddressOf,    // place
  kCall,         // the object if `has_object`, arguments; `decl` with `term` as its Args
  kAccess,       // The same, for a property or subscript.
  kUnary,        // operand; `op`
  kBinary,       // left, right, of one type; `op`; `term` is a shift's count, if constant
  kLogical,      // left, right; `op` short-circuits
  kConditional,  // condition, then, else
  kAssign,       // place, value
  kCurrent,      // In an assignment's value: what its place holds.
  kComma,
  kConvert,      // operand
  kConstruct,    // parts; for a vector or matrix, whatever holds its components
  kIs,           // the value, unless a type is tested; `term` lists its type and the one asked for
  kAs,           // value
  kClosure,      // captured values
  kPack,         // elements, some of which may be packs
  kExpand,       // pattern; `term` is a pack of the same length
  kEach,         // pack or tuple
  kPackEnd,      // pack or tuple; its first element, or if `bits` is 1 its last
  kPackRest,     // The same, for all the others.
  kTry,          // call; `target` is the kCatch, or null to pass the error on
  kInContext,    // operand, which belongs to another declaration; `term` is that one's Args
  kNoDiff,       // operand
  kUnsupported,  // `name` says what. It is an error if a kernel reaches it.

  // Statements. An operand that is left out is null.
  kBlock,
  kDeclare,  // initializer; `decl`
  kIf,       // condition, then, else
  kLoop,     // condition, step, body; `bits` is an ir::Unroll; `term` is [MaxIters], if given
  kSwitch,   // selector, statements and cases
  kCase,     // `term`, or none for `default`
  kLabel,    // statement
  kBreak,    // `target`
  kContinue,
  kReturn,
  kDefer,
  kThrow,  // error; `target` as for kTry
  kCatch,  // body, handler; `decl` is the error, if named
};

// A declaration that a name may mean.
struct Found {
  Decl* decl;
  Args args;              // Of what encloses it.
  Type owner = nullptr;   // The type in which it was looked up, if it is a member.
  uint32_t distance = 0;  // Of two that fit equally well, the nearer wins.
};
using FoundList = absl::InlinedVector<Found, 2>;

template <typename Predicate>
void EraseIf(FoundList& found, Predicate predicate) {
  found.erase(std::remove_if(found.begin(), found.end(), predicate), found.end());
}

struct Node {
  bool Is(NodeKind other) const { return kind == other; }
  bool is_value() const { return kind >= NodeKind::kLiteral; }

  NodeKind kind;
  Tok op = Tok::kEnd;
  bool has_object : 1 = false;
  bool is_lifted : 1 = false;    // Calls a scalar function on each component.
  bool is_postfix : 1 = false;   // An assignment that gives the old value.
  bool tests_last : 1 = false;   // A do-while loop.
  bool is_flexible : 1 = false;  // A literal with no suffix.
  bool is_open : 1 = false;      // A block whose variables outlive it, as in `int a, b;`.
  SourceLoc loc = {};
  Type type = nullptr;
  std::span<Node*> operands = {};
  Decl* decl = nullptr;
  const Term* term = nullptr;
  union {
    uint64_t bits = 0;
    Name name;
    Node* target;
    const std::span<const Found>* found;
    const std::span<const uint32_t>* indices;
  };
};
using Nodes = absl::InlinedVector<Node*, 4>;

inline bool AnyHasError(std::span<Node* const> nodes) {
  return std::ranges::any_of(nodes, [](const Node* node) { return node->type->has_error; });
}

}  // namespace argot::frontend
