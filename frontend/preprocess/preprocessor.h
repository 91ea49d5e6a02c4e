#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "frontend/lex/names.h"
#include "frontend/lex/token.h"
#include "frontend/preprocess/file_finder.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace argot::frontend {

struct Preprocessed {
  std::vector<Token> tokens;  // Closed by Tok::kEnd.
  int language_version = 0;   // From `#language`; 0 if the file names none.
};

// Obeys the directives of `file` and expands its macros, starting from `defines` alone.
Preprocessed Preprocess(const SourceFile& file,
                        std::span<const std::pair<std::string, std::string>> defines,
                        FileFinder& finder, NameTable& names, SourceManager& sources,
                        Diagnostics& diagnostics);

}  // namespace argot::frontend
