#include "tools/run/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <exception>
#include <string_view>

#include "absl/strings/str_cat.h"

namespace argot::tools {
namespace {

using Result = absl::StatusOr<std::vector<std::string>>;

// The exit code of a tool that has blamed a crash on its input.
constexpr int kBadInput = 1;

// On the pipe: the status's code, the number of strings, and each after its size. An error's one
// string is its message.
bool Send(const Result& result, FILE* pipe) {
  const std::vector<std::string> message = {std::string(result.status().message())};
  const std::vector<std::string>& strings = result.ok() ? *result : message;
  const auto put = [&](size_t number) { std::fwrite(&number, sizeof(number), 1, pipe); };
  put(static_cast<size_t>(result.status().code()));
  put(strings.size());
  for (const std::string& text : strings) {
    put(text.size());
    std::fwrite(text.data(), 1, text.size(), pipe);
  }
  return std::ferror(pipe) == 0 && std::fclose(pipe) == 0;
}

Result Receive(FILE* pipe) {
  const auto get = [&] {
    size_t number = 0;
    return std::fread(&number, sizeof(number), 1, pipe) == 1 ? number : 0;
  };
  const auto code = static_cast<absl::StatusCode>(get());
  std::vector<std::string> strings(get());
  for (std::string& text : strings) {
    text.resize(get());
    text.resize(std::fread(text.data(), 1, text.size(), pipe));
  }
  if (std::feof(pipe) != 0) return absl::InternalError("its process ended with no result");
  if (code != absl::StatusCode::kOk) return absl::Status(code, strings[0]);
  return strings;
}

[[noreturn]] void BeChild(absl::FunctionRef<Result()> work, unsigned cpu_seconds, int pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (cpu_seconds != 0) {
    const rlimit limit = {cpu_seconds, rlim_t{cpu_seconds} + 1};
    setrlimit(RLIMIT_CPU, &limit);
  }
  Result result;
  try {
    result = work();
  } catch (const std::exception& error) {
    result = absl::InternalError(error.what());
  }
  _exit(Send(result, fdopen(pipe, "w")) ? 0 : EX_IOERR);
}

}  // namespace

Result RunInChild(absl::FunctionRef<Result()> work, unsigned cpu_seconds) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return absl::ErrnoToStatus(errno, "cannot make a pipe");
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) BeChild(work, cpu_seconds, ends[1]);
  const int error = errno;
  close(ends[1]);
  FILE* const pipe = fdopen(ends[0], "r");
  Result result = child < 0 ? absl::ErrnoToStatus(error, "cannot start a process") : Receive(pipe);
  std::fclose(pipe);
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) {
    return absl::InternalError(absl::StrCat("its process died: ", strsignal(WTERMSIG(status))));
  }
  if (WEXITSTATUS(status) == kBadInput)
    return absl::InvalidArgumentError("its process ended with an error");
  return result;
}

}  // namespace argot::tools
