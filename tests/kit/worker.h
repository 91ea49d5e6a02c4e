#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

#include "tests/kit/check.h"

namespace argot::kit {

struct Verdict {
  enum Kind : uint8_t { kPassed, kFailed, kSkipped };
  Kind kind = kPassed;
  std::string text;
};

// Runs checks in a child process, so that a plugin that crashes, exits, hangs or prints fails one
// check and stops no other.
class Worker {
 public:
  Worker(const Checks& checks, uint32_t timeout_seconds)
      : checks_(checks), timeout_seconds_(timeout_seconds) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { Stop(); }

  Verdict Run(uint32_t index);

 private:
  void Start();
  [[noreturn]] void Serve(int socket) const;
  // Ends the child, if there is one, and gives its wait status.
  int Stop();
  std::string TakeOutput() const;

  const Checks& checks_;
  uint32_t timeout_seconds_;
  pid_t child_ = -1;
  int socket_ = -1;
  int output_ = -1;  // The child's standard output and error.
};

}  // namespace argot::kit
