#include "bench/race.h"

#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <deque>
#include <optional>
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
  EventCounters::Counts events = {};
  uint64_t peak_memory_bytes = 0;
  bool failed = false;
  std::array<char, 2048> message = {};
};

double Now(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

rusage ChildrensUsage() {
  rusage usage = {};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

double ProcessorSeconds() {
  const rusage usage = ChildrensUsage();
  return Now(CLOCK_PROCESS_CPUTIME_ID) +
         static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
}

// Answers each byte that arrives with a run, until the socket is shut. An exception must not
// unwind into the parent's code, of which this process has a copy.
void Serve(const Contender& contender, bool count_events, int socket) noexcept {
  std::optional<EventCounters> counters;
  if (count_events) counters.emplace();
  const absl::StatusOr<Contender::Work> work = contender.prepare();
  std::fflush(stdout);
  for (char request = 0; read(socket, &request, 1) == 1;) {
    absl::Status status = work.status();
    if (status.ok() && contender.reset) status = contender.reset();
    if (counters) counters->Take();
    const double processor_start = ProcessorSeconds();
    const double start = Now(CLOCK_MONOTONIC);
    if (status.ok()) status = (*work)();
    const double end = Now(CLOCK_MONOTONIC);
    Reply reply = {.seconds = end - start,
                   .processor_seconds = ProcessorSeconds() - processor_start,
                   .events = counters ? counters->Take() : EventCounters::Counts(),
                   .peak_memory_bytes = uint64_t{1024} * ChildrensUsage().ru_maxrss,
                   .failed = !status.ok()};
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

  absl::Status Start(bool count_events) {
    std::array<int, 2> ends = {};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()) != 0) {
      return absl::ErrnoToStatus(errno, "socketpair");
    }
    socket_ = ends[0];
    std::fflush(stdout);
    child_ = fork();
    if (child_ == 0) {
      close(socket_);
      Serve(contender_, count_events, ends[1]);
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

absl::StatusOr<std::vector<Timings>> Race(std::span<const Contender> contenders, int rounds,
                                          RaceOptions options) {
  std::deque<Process> processes;
  for (const Contender& contender : contenders) {
    ARGOT_RETURN_IF_ERROR(processes.emplace_back(contender).Start(options.count_events));
    if (options.warm_up) ARGOT_RETURN_IF_ERROR(processes.back().Run().status());
  }
  std::vector<Timings> timings(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < processes.size(); ++i) {
      std::this_thread::sleep_for(kPause);
      ARGOT_ASSIGN_OR_RETURN(const Reply reply, processes[i].Run());
      timings[i].seconds.push_back(reply.seconds);
      timings[i].processor_seconds.push_back(reply.processor_seconds);
      timings[i].peak_memory_bytes = reply.peak_memory_bytes;
      for (size_t event = 0; event < reply.events.size(); ++event) {
        if (reply.events[event]) timings[i].events[event].push_back(*reply.events[event]);
      }
    }
  }
  return timings;
}

}  // namespace argot::bench
