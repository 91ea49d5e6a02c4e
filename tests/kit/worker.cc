#include "tests/kit/worker.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"

namespace argot::kit {
namespace {

constexpr size_t kMaxText = 4096;

int OrThrow(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

Verdict Judge(const Check& check) {
  try {
    return {Verdict::kPassed, check.run()};
  } catch (const Skipped& skipped) {
    return {Verdict::kSkipped, skipped.what()};
  } catch (const Failure& failure) {
    return {Verdict::kFailed, failure.what()};
  } catch (const std::exception& error) {
    return {Verdict::kFailed, absl::StrCat("an exception escaped: ", error.what())};
  }
}

// Forked processes share their addresses. This gives each its own, and its own garbage in fresh
// memory, so that an artifact that holds either differs.
void DisturbHeap() {
  const pid_t self = getpid();
  mallopt(M_PERTURB, 1 + self % 255);
  static void* volatile kept;
  for (size_t size = 16; size <= 4096; size += 16) {
    for (int i = 0; i <= self % 7; ++i) kept = std::malloc(size);
  }
  static_cast<void>(kept);
}

}  // namespace

Verdict Worker::Run(uint32_t index) {
  if (child_ < 0) Start();
  send(socket_, &index, sizeof(index), MSG_NOSIGNAL);
  pollfd reply{.fd = socket_, .events = POLLIN};
  if (OrThrow(poll(&reply, 1, static_cast<int>(timeout_seconds_ * 1000)), "poll") == 0) {
    Stop();
    return {Verdict::kFailed, absl::StrCat("it did not end within ", timeout_seconds_, " s")};
  }
  std::string message(1 + kMaxText, '\0');
  const ssize_t size = recv(socket_, message.data(), message.size(), 0);
  const std::string output = TakeOutput();
  if (size <= 0) {
    const int status = Stop();
    return {Verdict::kFailed,
            absl::StrCat(
                WIFSIGNALED(status)
                    ? absl::StrCat("it crashed: ", strsignal(WTERMSIG(status)))
                    : absl::StrCat("it ended the process, with code ", WEXITSTATUS(status)),
                output.empty() ? "" : ", after printing: ", absl::StripAsciiWhitespace(output))};
  }
  Verdict verdict = {static_cast<Verdict::Kind>(message[0]), message.substr(1, size - 1)};
  if (verdict.kind != Verdict::kFailed && !output.empty() && !checks_[index].may_print) {
    verdict = {Verdict::kFailed, absl::StrCat("it printed: ", absl::StripAsciiWhitespace(output))};
  }
  // What a failure leaves behind must not fail the next check.
  if (verdict.kind == Verdict::kFailed) Stop();
  return verdict;
}

void Worker::Start() {
  int ends[2];
  OrThrow(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends), "socketpair");
  output_ = OrThrow(memfd_create("output", MFD_CLOEXEC), "memfd_create");
  OrThrow(fcntl(output_, F_SETFL, O_APPEND), "fcntl");
  std::fflush(nullptr);
  child_ = OrThrow(fork(), "fork");
  close(ends[child_ == 0 ? 0 : 1]);
  if (child_ == 0) Serve(ends[1]);
  socket_ = ends[0];
}

void Worker::Serve(int socket) const {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core = {};
  setrlimit(RLIMIT_CORE, &no_core);
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) std::signal(number, SIG_DFL);
  dup2(output_, STDOUT_FILENO);
  dup2(output_, STDERR_FILENO);
  DisturbHeap();
  for (uint32_t index = 0; recv(socket, &index, sizeof(index), 0) > 0;) {
    // Filling memory is slow, and some drivers read what they have freed.
    if (checks_[index].may_print) mallopt(M_PERTURB, 0);
    const Verdict verdict = Judge(checks_[index]);
    std::fflush(nullptr);
    const std::string message = static_cast<char>(verdict.kind) + verdict.text.substr(0, kMaxText);
    send(socket, message.data(), message.size(), MSG_NOSIGNAL);
  }
  std::_Exit(0);
}

int Worker::Stop() {
  if (child_ < 0) return 0;
  // One that has closed its socket by ending keeps the status that it ended with.
  kill(child_, SIGKILL);
  int status = 0;
  waitpid(std::exchange(child_, -1), &status, 0);
  close(socket_);
  close(output_);
  return status;
}

std::string Worker::TakeOutput() const {
  std::string output(kMaxText, '\0');
  output.resize(
      OrThrow(static_cast<int>(pread(output_, output.data(), output.size(), 0)), "pread"));
  OrThrow(ftruncate(output_, 0), "ftruncate");
  return output;
}

}  // namespace argot::kit
