#pragma once

#include <string_view>
#include <vector>

#include "frontend/lex/names.h"
#include "frontend/lex/token.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace argot::frontend {

// The tokens of `text`, whose first byte is at `start`, closed by Tok::kEnd. What is malformed
// becomes Tok::kInvalid, because `#if 0` may hold anything. `sources` keeps the text of tokens that
// span a line continuation.
std::vector<Token> Lex(std::string_view text, SourceLoc start, NameTable& names,
                       SourceManager& sources);

// Says what is wrong with a Tok::kInvalid.
void ReportInvalid(const Token& token, Diagnostics& diagnostics);

}  // namespace argot::frontend
