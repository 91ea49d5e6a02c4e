#pragma once

#include <deque>
#include <string>

#include "frontend/check/checker.h"

namespace argot::frontend {

// The functions of the first unit and the shader parameters of all, with their types as the source
// has them, generic ones included. docs/json.md describes the format. The units are checked.
std::string DeclarationsJson(Checker& checker, const std::deque<Unit>& units);

// What `[shader("...")]` says, or "compute" for a function with only `[numthreads]`.
std::string_view StageOf(const Decl& decl);

}  // namespace argot::frontend
