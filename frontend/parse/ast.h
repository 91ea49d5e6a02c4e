#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "frontend/lex/literals.h"
#include "frontend/lex/names.h"
#include "frontend/lex/token.h"
#include "support/source_loc.h"

// The program as written. Types are expressions, since only the checker can tell them apart.
namespace argot::frontend {

struct Decl;
struct DeclInfo;
struct Stmt;

// The comments give the operands.
enum class ExprKind : uint8_t {
  kError,
  kName,
  kGlobalName,  // `::name`
  kNumber,
  kString,
  kMember,   // base; `op` is `.`, `::` or `->`
  kApply,    // generic, arguments...
  kCall,     // callee, arguments...
  kIndex,    // base, indices...; an array type too
  kPrefix,   // operand
  kPostfix,  // operand; with `*`, a pointer type
  kBinary,   // left, right; assignments and commas too
  kConditional,
  kCast,      // type, operand
  kList,      // `{...}`
  kTuple,     // `(a, b)` from language version 2026
  kLambda,    // `decl` is the function
  kIs,        // operand, type
  kAs,        // operand, type
  kKeyword,   // `name` applied to operands: sizeof, try, expand, fwd_diff and the like
  kFunctype,  // result, parameters...
};

// Kept small: a long program is mostly these, and touching new memory is what its parse costs.
struct Expr {
  ExprKind kind;
  Tok op = Tok::kEnd;
  ir::TypeKind scalar = ir::TypeKind::kVoid;  // With `has_suffix` and `bits`, a Number.
  bool has_suffix = false;
  SourceLoc loc;
  Name name = nullptr;  // A string's bytes too.
  std::span<Expr*> operands = {};
  union {
    uint64_t bits = 0;  // For a named type, the Modifiers before it that say how it is stored.
    Decl* decl;
  };
};

struct Attribute {
  std::string_view name;  // `vk::binding` is "vk_binding".
  SourceLoc loc;
  std::span<Expr*> arguments = {};
};

enum class StmtKind : uint8_t {
  kEmpty,
  kBlock,
  kExpr,
  kDecl,
  kIf,       // `expr`, or for `if (let x = ...)` one of `decls`; children: then, else
  kFor,      // `expr`, `step`; children: start, body. A `while` too.
  kDoWhile,  // `expr`; children: body
  kSwitch,   // `expr`; children: its statements, labels among them
  kCase,     // No `expr` for `default`.
  kBreak,
  kContinue,
  kReturn,
  kDiscard,
  kLabel,  // children: the statement
  kDefer,  // children: the statement
  kThrow,
  kCatch,        // The error is one of `decls`, if named; children: body, handler
  kUnsupported,  // `name` says what.
};

struct Stmt {
  StmtKind kind;
  SourceLoc loc;
  Name name = nullptr;
  Expr* expr = nullptr;
  Expr* step = nullptr;
  std::span<Stmt*> children = {};  // One that is left out is null.
  std::span<Decl*> decls = {};
  std::span<Attribute> attributes = {};
};

enum class DeclKind : uint8_t {
  kFile,
  kNamespace,
  kImport,   // `name` is the path as written, with `/` for `.`.
  kInclude,  // The same.
  kUsing,
  kStruct,
  kInterface,
  kEnum,
  kExtension,
  kEnumCase,
  kTypeAlias,
  kAssociatedType,
  kTypeParameter,
  kValueParameter,
  kVariable,
  kParameter,
  kFunction,
  kConstructor,
  kSubscript,
  kProperty,
  kGetter,
  kSetter,
  kRefGetter,
  kAssertion,  // `static_assert(...)` outside a function.
};

enum Modifier : uint32_t {
  kConst = 1 << 0,
  kStatic = 1 << 1,
  kUniform = 1 << 2,
  kGroupshared = 1 << 3,
  kIn = 1 << 4,
  kOut = 1 << 5,
  kRef = 1 << 6,
  kPublic = 1 << 7,
  kPrivate = 1 << 8,
  kInternal = 1 << 9,
  kExtern = 1 << 10,
  kExport = 1 << 11,
  kExported = 1 << 12,
  kOverride = 1 << 13,
  kRowMajor = 1 << 14,
  kColumnMajor = 1 << 15,
  kPrecise = 1 << 16,
  kCoherent = 1 << 17,
  kNoDiff = 1 << 18,
  kLet = 1 << 19,          // Immutable without being a constant.
  kPack = 1 << 20,         // A generic parameter declared with `each`.
  kTransparent = 1 << 21,  // The variable of a `cbuffer`, whose fields are in the outer scope.
  kModule = 1 << 22,       // A file that starts with `module`.
  kImplementing = 1 << 23,
  kMutating = 1 << 24,
  kNonmutating = 1 << 25,
  kByReference = 1 << 26,  // A method that sees its object in place, without changing it.
  kBodyless = 1 << 27,     // `struct S;`
  kUnorm = 1 << 28,
  kSnorm = 1 << 29,
};

struct Constraint {
  enum class Kind : uint8_t { kConforms, kEqual, kConverts, kNonEmpty };

  Kind kind;
  Expr* subject;
  Expr* bound;
  bool is_optional = false;
};

struct Decl {
  bool Has(uint32_t any_of) const { return (modifiers & any_of) != 0; }
  bool Is(DeclKind other) const { return kind == other; }
  const Attribute* FindAttribute(std::string_view text) const {
    for (const Attribute& attribute : attributes) {
      if (attribute.name == text) return &attribute;
    }
    return nullptr;
  }

  DeclKind kind;
  SourceLoc loc;
  Name name = nullptr;
  uint32_t modifiers = 0;
  // `register(...)` and `packoffset(...)` are here too.
  std::span<Attribute> attributes = {};
  std::span<Decl*> generics = {};
  std::span<Constraint> constraints = {};

  // A variable's type, a function's result, or what an alias, extension or `using` names.
  Expr* type = nullptr;
  Expr* value = nullptr;  // An initializer or a default.
  Expr* throws = nullptr;
  Expr* bit_width = nullptr;
  Name semantic = nullptr;
  std::span<Expr*> bases = {};
  std::span<Decl*> parameters = {};
  std::span<Decl*> members = {};
  Stmt* body = nullptr;

  DeclInfo* info = nullptr;  // The checker's.
};

}  // namespace argot::frontend
