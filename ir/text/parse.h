#pragma once

#include <optional>

#include "ir/module.h"
#include "support/diagnostics.h"
#include "support/source.h"

namespace argot::ir {

// Reads the text form, and verifies the module. It folds nothing, and stops at the first error.
// Each instruction's location is that of its opcode in `file`, except in a function that is marked
// `builtin`, which has no locations.
std::optional<Module> Parse(const SourceFile& file, Diagnostics& diagnostics);

// For tests, whose text is their own: a mistake in it is an internal error.
Module ParseOrThrow(std::string_view text);

}  // namespace argot::ir
