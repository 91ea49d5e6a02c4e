#pragma once

#include <span>

#include "frontend/lex/token.h"
#include "support/diagnostics.h"

namespace argot::frontend {

// The truth of the expression after `#if` or `#elif`, whose macros are already expanded. It is
// computed in 64-bit integers, and a name that is left counts as 0.
bool EvaluateCondition(std::span<const Token> tokens, SourceLoc directive,
                       Diagnostics& diagnostics);

}  // namespace argot::frontend
