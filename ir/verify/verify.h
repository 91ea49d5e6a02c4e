#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ir/module.h"
#include "support/source_loc.h"

namespace argot::ir {

struct Violation {
  SourceLoc loc;
  std::string message;
};

// Finds the first broken rule of the IR: in types, constants, globals, the structure and scoping of
// code, operand types, the call graph or ir/limits.h. It trusts no id, takes linear time, and
// ignores types, constants and instructions that nothing uses.
std::optional<Violation> Verify(const Module& module);

// A violation is an internal error, blamed on `producer`.
void VerifyOrThrow(const Module& module, std::string_view producer);

}  // namespace argot::ir
