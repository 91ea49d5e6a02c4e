#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace argot::tools {

// In order of precedence: when several things go wrong, the greatest is returned.
enum class Exit : uint8_t { kSuccess = 0, kBadInput = 1, kBadUsage = 2, kInternalError = 70 };

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The body of a tool's `main`. An exception or a crash ends in a message and the right exit code.
int RunTool(std::string_view program, absl::FunctionRef<Exit()> body);

// Ends the process without freeing what it built, which can take a tenth of a large compile. Under
// the sanitizer, which looks for leaks, it returns `exit` instead.
Exit ExitWithoutTeardown(Exit exit);

// While one of these lives, a crash is the input's fault, and `message` explains it.
class BlameInputForCrash {
 public:
  explicit BlameInputForCrash(const char* message);
  BlameInputForCrash(const BlameInputForCrash&) = delete;
  BlameInputForCrash& operator=(const BlameInputForCrash&) = delete;
  ~BlameInputForCrash();
};

// What -version prints.
std::string VersionLine(std::string_view program);

void PrintToStderr(std::string_view text);
absl::Status PrintToStdout(std::string_view text);

}  // namespace argot::tools
