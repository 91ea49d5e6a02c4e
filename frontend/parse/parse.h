#pragma once

#include <vector>

#include "frontend/lex/names.h"
#include "frontend/lex/token.h"
#include "frontend/parse/ast.h"
#include "support/arena.h"
#include "support/diagnostics.h"

namespace argot::frontend {

// What the parser needs to know of the world outside its file, to tell `(T) - x` from `(a) - x`.
class ParseHooks {
 public:
  virtual ~ParseHooks() = default;
  virtual bool IsBuiltinType(Name name) = 0;
  // Called at each `import` and `__include`, so that the types there are known from then on.
  virtual void Load(Decl& reference) = 0;
};

struct ParseContext {
  Arena& arena;
  NameTable& names;
  Diagnostics& diagnostics;
  ParseHooks& hooks;
  int language_version = 0;
};

// Fills in `file`, a DeclKind::kFile. After an error it goes on at the next statement or
// declaration.
void ParseFile(std::vector<Token> tokens, const ParseContext& context, Decl& file);

// All of `tokens` as one generic argument.
Expr* ParseGenericArgument(std::vector<Token> tokens, const ParseContext& context);

}  // namespace argot::frontend
