#pragma once

#include <string_view>

namespace argot::compiler {

// The ELF build ID of the loaded program or library that holds `address`; empty if it has none. It
// is read from memory, so it is that of the running code even if the file has been replaced.
std::string_view BuildIdAt(const void* address);

}  // namespace argot::compiler
