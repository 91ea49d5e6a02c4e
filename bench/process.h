#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace argot::bench {

// A program, which is searched for on PATH if it has no slash, and its arguments.
using Words = std::vector<std::string>;

// Splits and expands as a shell does, but refuses pipes, redirections and commands in commands.
absl::StatusOr<Words> SplitWords(const std::string& text);

struct RunOptions {
  bool keep_output = false;
  bool errors_as_output = false;
  int highest_good_exit_code = 0;
};

// Runs a program to its end, with no input, and gives its standard output if that is kept. If it
// fails, the status holds the start of its standard error. NotFound means there is no such program.
absl::StatusOr<std::string> RunProgram(const Words& words, RunOptions options = {});

// A new temporary folder, which is removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder() = default;
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  absl::Status Create();
  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace argot::bench
