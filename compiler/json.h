#pragma once

#include <string>

#include "compiler/program.h"
#include "support/diagnostics.h"
#include "support/source.h"

// The JSON formats, which docs/json.md describes. Bytes that are not UTF-8 become U+FFFD.
namespace argot::compiler {

std::string ReflectionJson(const Program& program);

// A type as reflection gives it.
std::string TypeJson(const ir::TypeTable& types, ir::TypeId type);
// The same for a pointer. `pointee.type` is null if that is not known.
std::string PointerJson(const ir::TypeTable& types, Pointee pointee);

// One line, with its newline.
std::string DiagnosticJson(const Diagnostic& diagnostic, const SourceManager& sources);

}  // namespace argot::compiler
