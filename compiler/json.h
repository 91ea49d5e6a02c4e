#pragma once

#include <string>

#include "compiler/program.h"
#include "support/diagnostics.h"
#include "support/source.h"

// The JSON formats, which docs/tools.md describes. Bytes that are not UTF-8 become U+FFFD.
namespace argot::compiler {

std::string ReflectionJson(const Program& program);

// One line, with its newline.
std::string DiagnosticJson(const Diagnostic& diagnostic, const SourceManager& sources);

}  // namespace argot::compiler
