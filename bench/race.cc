#include "bench/race.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <deque>
#include <thread>

#include "absl/strings/str_cat.h"
#include "support/status_macros.h"

namespace argot::bench {
namespace {

// Lets the last contender's idle workers stop spinning.
constexpr std::chrono::milliseconds kPause{5};

struct Reply {
  double seconds = 0;
  double processor_seconds = 0;
  bool failed = false;
  std::array<char, 2048> message = {};
};

double Now(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

// Answers each byte that arrives with a run, until the socket is shut.
void Serve(const Contender& contender, int socket) {
  const absl::StatusOr<Contender::Work> work = contender.prepare();
  std::fflush(stdout);
  for (char request = 0; read(socket, &request, 1) == 1;) {
    const double processor_start = Now(CLOCK_PROCESS_CPUTIME_ID);
    const double start = Now(CLOCK_MONOTONIC);
    const absl::Status status = work.ok() ? (*work)() : work.status();
    Reply reply = {Now(CLOCK_MONOTONIC) - start, Now(CLOCK_PROCESS_CPUTIME_ID) - processor_start,
                   !status.ok()};
    status.message().copy(reply.message.data(), reply.message.size() - 1);
    send(socket, &reply, sizeof(reply), MSG_NOSIGNAL);
  }
}

class Process {
 public:
  explicit Process(const Contender& contender) : contender_(contender) {}
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (socket_ < 0) return;
    // Later children hold copies of the descriptor, so closing it would not be noticed.
    shutdown(socket_, SHUT_RDWR);
    close(socket_);
    if (child_ > 0) waitpid(child_, nullptr, 0);
  }

  absl::Status Start() {
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) {
      return absl::ErrnoToStatus(errno, "socketpair");
    }
    socket_ = ends[0];
    std::fflush(stdout);
    child_ = fork();
    if (child_ == 0) {
      close(socket_);
      Serve(contender_, ends[1]);
      _exit(0);
    }
    const absl::Status status = child_ < 0 ? absl::ErrnoToStatus(errno, "fork") : absl::OkStatus();
    close(ends[1]);
    return status;
  }

  absl::StatusOr<Reply> Run() const {
    Reply reply;
    if (send(socket_, "r", 1, MSG_NOSIGNAL) != 1 ||
        read(socket_, &reply, sizeof(reply)) != sizeof(reply)) {
      return absl::AbortedError(absl::StrCat(contender_.name, ": its process died"));
    }
    if (!reply.failed) return reply;
    return absl::AbortedError(absl::StrCat(contender_.name, ": ", reply.message.data()));
  }

 private:
  const Contender& contender_;
  int socket_ = -1;
  pid_t child_ = -1;
};

}  // namespace

absl::StatusOr<std::vector<Timings>> Race(std::span<const Contender> contenders, int rounds) {
  std::deque<Process> processes;
  for (const Contender& contender : contenders) {
    ARGOT_RETURN_IF_ERROR(processes.emplace_back(contender).Start());
    ARGOT_RETURN_IF_ERROR(processes.back().Run().status());  // To warm up.
  }
  std::vector<Timings> timings(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < processes.size(); ++i) {
      std::this_thread::sleep_for(kPause);
      ARGOT_ASSIGN_OR_RETURN(const Reply reply, processes[i].Run());
      timings[i].seconds.push_back(reply.seconds);
      timings[i].processor_seconds.push_back(reply.processor_seconds);
    }
  }
  return timings;
}

}  // namespace argot::bench
