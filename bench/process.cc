#include "bench/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "support/files.h"

namespace argot::bench {
namespace {

constexpr size_t kMaxErrorText = 1000;

absl::StatusOr<std::string> Contents(int file) {
  return ReadFile(absl::StrCat("/proc/self/fd/", file));
}

}  // namespace

absl::StatusOr<Words> SplitWords(const std::string& text) {
  wordexp_t expanded = {};
  if (wordexp(text.c_str(), &expanded, WRDE_NOCMD) != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot split '", text,
        "' into words: it has an open quote, or an unquoted | & ; < > ( ) { } or `, which only a "
        "shell would understand"));
  }
  Words words(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
  wordfree(&expanded);
  return words;
}

absl::StatusOr<std::string> RunProgram(const Words& words, RunOptions options) {
  if (words.empty()) return absl::InvalidArgumentError("the command is empty");
  // Unlike a pipe, a file needs no reader to compete with the program for a processor.
  const int output = options.keep_output ? memfd_create("output", MFD_CLOEXEC)
                                         : open("/dev/null", O_WRONLY | O_CLOEXEC);
  const int errors = memfd_create("errors", MFD_CLOEXEC);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const absl::Cleanup clean_up = [&] {
    posix_spawn_file_actions_destroy(&actions);
    close(output);
    close(errors);
  };
  if (output < 0 || errors < 0)
    return absl::ErrnoToStatus(errno, "cannot catch a program's output");
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, options.errors_as_output ? output : errors,
                                   STDERR_FILENO);

  std::vector<char*> argv;
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ)) {
    return absl::ErrnoToStatus(error, absl::StrCat("cannot run '", words[0], "'"));
  }
  int status = 0;
  if (waitpid(child, &status, 0) < 0) return absl::ErrnoToStatus(errno, "waitpid");
  if (WIFEXITED(status) && WEXITSTATUS(status) <= options.highest_good_exit_code) {
    return options.keep_output ? Contents(output) : std::string();
  }
  const std::string said = Contents(errors).value_or("").substr(0, kMaxErrorText);
  return absl::AbortedError(
      absl::StrCat("'", words[0], "' ",
                   WIFEXITED(status) ? absl::StrCat("exited with ", WEXITSTATUS(status))
                                     : absl::StrCat("was ended by signal ", WTERMSIG(status)),
                   said.empty() ? "" : ":\n", absl::StripTrailingAsciiWhitespace(said)));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

absl::Status ScratchFolder::Create() {
  std::error_code error;
  std::string path = std::filesystem::temp_directory_path(error) / "argot-bench-XXXXXX";
  if (error || mkdtemp(path.data()) == nullptr) {
    return absl::ErrnoToStatus(error ? error.value() : errno, "cannot create a temporary folder");
  }
  path_ = path;
  return absl::OkStatus();
}

}  // namespace argot::bench
