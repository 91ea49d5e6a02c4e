#include "support/check.h"

#include "absl/strings/str_cat.h"

namespace argot {

void FailCheck(const char* file, int line, std::string_view what, std::string_view detail) {
  throw InternalError(
      absl::StrCat(file, ":", line, ": ", what, detail.empty() ? "" : ": ", detail));
}

}  // namespace argot
