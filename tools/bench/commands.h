#pragma once

#include "absl/status/status.h"

// The subcommands of argot-bench. Each takes the arguments from its own name on, and throws
// UsageError.
namespace argot::tools {

absl::Status Compare(int argc, char** argv);
absl::Status CompileTime(int argc, char** argv);
absl::Status Generate(int argc, char** argv);
absl::Status Predict(int argc, char** argv);
absl::Status Scaling(int argc, char** argv);

}  // namespace argot::tools
