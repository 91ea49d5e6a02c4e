#pragma once

#include <span>
#include <string_view>

#include "ir/module.h"

namespace argot::ir {

// Gives passes the built-in functions that are written in the language, without their depending on
// the frontend.
class Library {
 public:
  virtual ~Library() = default;

  // Adds to `module`, with all that it calls, the built-in function `name` whose parameters have
  // the given scalar or vector types. The new functions are not optimized. Gives nothing if there
  // is no such function. Each call adds a new copy.
  virtual FunctionId Instantiate(Module& module, std::string_view name,
                                 std::span<const TypeId> parameters) = 0;
};

}  // namespace argot::ir
