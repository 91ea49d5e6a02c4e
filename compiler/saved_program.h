#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "compiler/program.h"

// A public format: the code and reflection of one source for several targets, and no report.
namespace argot::compiler {

std::string SavePrograms(std::span<const Program> programs);

// `name` is for messages.
absl::StatusOr<std::vector<Program>> LoadPrograms(std::string_view file, std::string_view name);

}  // namespace argot::compiler
