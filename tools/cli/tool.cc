#include "tools/cli/tool.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <exception>
#include <new>

#include "absl/strings/str_cat.h"
#include "support/blame.h"
#include "support/version.h"

namespace argot::tools {
namespace {

std::atomic<const char*> input_crash_message;

void OnCrash(int /*signal*/) {
  const char* blame = input_crash_message;
  const auto say = [](std::string_view text) {
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
  };
  if (blame != nullptr) {
    say(blame);
    _exit(static_cast<int>(Exit::kBadInput));
  }
  say("error: internal error: Argot crashed");
  if (const std::string_view step = StepToBlame(); !step.empty()) {
    for (const std::string_view part : {std::string_view(" in '"), step, {"'"}}) say(part);
  }
  say("\n");
  _exit(static_cast<int>(Exit::kInternalError));
}

void CatchCrashes() {
  // A stack of its own lets the handler run when the fault is an overflow.
  static std::array<char, size_t{64} << 10> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action = {};
  action.sa_handler = OnCrash;
  action.sa_flags = SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    sigaction(number, &action, nullptr);
  }
}

}  // namespace

int RunTool(std::string_view program, absl::FunctionRef<Exit()> body) {
  CatchCrashes();
  Exit exit = Exit::kSuccess;
  try {
    exit = body();
  } catch (const UsageError& error) {
    PrintToStderr(absl::StrCat("error: ", error.what(), "\nTry '", program, " -help'.\n"));
    exit = Exit::kBadUsage;
  } catch (const std::bad_alloc&) {
    PrintToStderr("error: out of memory\n");
    exit = Exit::kBadInput;
  } catch (const std::exception& error) {
    PrintToStderr(absl::StrCat("error: internal error: ", error.what(), "\n"));
    exit = Exit::kInternalError;
  }
  return static_cast<int>(exit);
}

Exit ExitWithoutTeardown(Exit exit) {
  if (__has_feature(address_sanitizer)) return exit;
  std::fflush(nullptr);
  _exit(static_cast<int>(exit));
}

BlameInputForCrash::BlameInputForCrash(const char* message) { input_crash_message = message; }
BlameInputForCrash::~BlameInputForCrash() { input_crash_message = nullptr; }

std::string VersionLine(std::string_view program) {
  return absl::StrCat(program, " ", kVersion, "\n");
}

void PrintToStderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

absl::Status PrintToStdout(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write to standard output");
}

}  // namespace argot::tools
