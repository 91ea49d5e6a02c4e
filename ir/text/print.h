#pragma once

#include <string>
#include <vector>

#include "ir/module.h"

namespace argot::ir {

// The text form, which Parse reads back. It holds everything but source locations, and leaves out
// the types and constants that nothing uses.
std::string Print(const Module& module);
// Also gives the location of each line's instruction, or none.
std::string Print(const Module& module, std::vector<SourceLoc>& lines);

// As the text form writes it, for messages. A struct is only named.
std::string Print(const TypeTable& types, TypeId type);

}  // namespace argot::ir
