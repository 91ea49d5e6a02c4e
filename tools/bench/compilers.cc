#include "tools/bench/compilers.h"

#include <filesystem>
#include <string_view>
#include <system_error>

namespace argot::tools {

std::string ArgotcBeside() {
  std::error_code unknown;  // Then PATH is searched.
  return std::filesystem::read_symlink("/proc/self/exe", unknown).replace_filename("argotc");
}

std::string FirstError(const absl::Status& failure) {
  std::string_view text = failure.message();
  // argotc writes "error: ", and slangc "error[E30015]: ".
  for (const std::string_view mark : {"error: ", "error["}) {
    const size_t error = text.find(mark);
    if (error != std::string_view::npos) text.remove_prefix(error);
  }
  return std::string(text.substr(0, text.find('\n')));
}

}  // namespace argot::tools
