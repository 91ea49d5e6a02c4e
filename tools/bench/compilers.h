#pragma once

#include <string>

#include "absl/status/status.h"

namespace argot::tools {

// The path of the argotc in this program's folder.
std::string ArgotcBeside();

// The one line of a failed compiler's messages that says most: its first error, less the place.
std::string FirstError(const absl::Status& failure);

}  // namespace argot::tools
